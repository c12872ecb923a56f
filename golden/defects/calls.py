"""What many triggers ask of a call."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from opgold.golden.spec import lists
from opgold.golden.tensor.layout import row_major_strides
from opgold.golden.tensor.number_types import Array
from opgold.golden.tensor.tensors import TensorSpec

MISPLACED = ("mismatch", "unwritten", "overrun")  # how an output fails that was written to the wrong places


def null_members(name: str, arguments: Mapping[str, Any]) -> list[int]:
    """The places of null pointers in a list of tensors. A list that is itself null has none."""
    members = lists.members(name, arguments)
    return [at for at, each in enumerate(members) if arguments[each] is None and len(members) > 1]


def is_contiguous(spec: TensorSpec) -> bool:
    """As opbase sees it, which then hands the tensor to a kernel without a copy. An offset does not matter."""
    pairs = zip(spec.shape, spec.layout.strides, row_major_strides(spec.shape), strict=True)
    return not spec.size or all(length == 1 or stride == dense for length, stride, dense in pairs)


def changes_in_float32(values: Array | float) -> bool:
    """Whether float32 cannot hold one of these real numbers."""
    exact = np.asarray(values).astype(np.longdouble)  # which holds each int64, unlike float64
    with np.errstate(over="ignore", under="ignore"):
        return bool(((exact.astype(np.float32) != exact) & ~np.isnan(exact)).any())
