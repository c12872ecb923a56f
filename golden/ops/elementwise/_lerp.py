"""What the interpolations share."""

from opgold import declare
from opgold.declare import BoundedArray, DType

from ._values import intermediate

NOTE = "A kernel may interpolate from either end. The kernel of ascend950 starts from the nearer end."


def between(self: BoundedArray, end: BoundedArray, weight: BoundedArray, dtype: DType, soc: str) -> BoundedArray:
    held_in = intermediate(dtype, soc)
    span = (end - self).cast(held_in)
    from_end = end + ((weight - 1).cast(held_in) * span).cast(held_in)
    return declare.either(self + (weight * span).cast(held_in), from_end)
