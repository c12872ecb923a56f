"""Inputs made from the factors of a case, whichever dtype a `dtype: all` gives them."""

from collections.abc import Sequence

from opgold.golden import fills
from opgold.golden.dtypes import INT32, INT64
from opgold.golden.fields import Range, Shape
from opgold.golden.number_types import DType
from opgold.golden.tensor import TensorSpec


def drawn(dtype: DType, shape: Shape, bounds: Range | None, supported: Sequence[DType]) -> TensorSpec:
    """An unsupported dtype makes a negative case, and need not be able to hold the range."""
    return TensorSpec(dtype, shape, fills.uniform(dtype, *bounds) if bounds and dtype in supported else None)


def listed(dtype: DType, shape: Shape, numbers: Sequence[int]) -> TensorSpec:
    """Counts or pads. Any dtype but an index type makes a negative case, and need not be able to hold them."""
    return TensorSpec(dtype, shape, fills.values(dtype, numbers) if dtype in (INT32, INT64) else None)
