"""The classes that a loss is to predict, some of which it may ignore."""

from typing import Literal

import numpy as np

from opgold import declare
from opgold.declare import Array, DType, Shape, Tensor, TensorSpec, dtypes, fills

DTYPES = (dtypes.INT64, dtypes.INT32, dtypes.UINT8)
Ignored = Literal["none", "some", "all"]
_PLANTED = 8  # of `some`


def _last(dtype: DType, classes: int) -> int:
    assert isinstance(dtype, declare.Integer)
    return min(max(classes - 1, 0), dtype.bounds[1])


def default_fill(dtype: DType, classes: int) -> fills.Fill:
    """Any other dtype than those of targets makes a negative case."""
    if dtype not in DTYPES:
        return fills.AnyBits()
    return fills.uniform(dtype, 0, _last(dtype, classes), include=[_last(dtype, classes), 0])


def random(dtype: DType, shape: Shape, classes: int, ignore_index: int, ignored: Ignored) -> TensorSpec:
    if ignored == "none" or dtype not in DTYPES or 0 in shape:
        return TensorSpec(dtype, shape, default_fill(dtype, classes))
    last = _last(dtype, classes)
    some = fills.uniform(dtype, 0, last, include=[ignore_index, last, 0, *[ignore_index] * (_PLANTED - 1)])
    return TensorSpec(dtype, shape, some if ignored == "some" else fills.values(dtype, [ignore_index]))


def are_classes(target: TensorSpec, classes: int, ignore_index: int) -> bool:
    if target.dtype not in DTYPES:
        return True
    values = target.elements().astype(np.int64)
    return bool((((values >= 0) & (values < classes)) | (values == ignore_index)).all())


def counted(target: Tensor, ignore_index: int) -> tuple[Array, Array]:
    """Which rows count, and the class of each, with 0 for those that do not."""
    values = target.data.reshape(-1).astype(np.int64)
    counts = values != ignore_index
    return counts, np.where(counts, values, 0)
