"""What is left after a floored division, of two tensors or of a tensor and a scalar."""

from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import FLOATS, Array, BoundedArray, DType, Integer, Number, TensorSpec, dtypes, socs, torch

from ._values import ALL_FLOATS

DTYPES = declare.on_socs((*ALL_FLOATS, dtypes.INT32, dtypes.INT64), without=[socs.ASCEND310B])
OF_NODE = (*FLOATS, dtypes.INT32, dtypes.INT64)
_SAFE_INT32 = 2**24


def _by_fmod(self: BoundedArray, other: BoundedArray, dtype: DType) -> BoundedArray:
    """fmod is exact, and only the step to the other sign rounds."""
    left = np.fmod(self.value, other.value)
    step = np.where((left != 0) & ((left < 0) != (other.value < 0)), other.value, 0)
    has_two_casts = (self.error > 0) | (other.error > 0)
    return (declare.bounded(left, dtype=dtype) + step).unspecified(has_two_casts)


def _by_quotient(self: BoundedArray, other: BoundedArray, dtype: DType, roundoff: float) -> BoundedArray:
    """The document's `self - floor(self / other) * other` rounds a product, and next to a multiple may take either."""
    result, divisor = _by_fmod(self, other, dtype), other.value
    is_finite = np.isfinite(divisor)
    multiple = np.where(is_finite, np.abs(self.value - result.value), 0)
    reach = 3 * roundoff * np.abs(self.value)
    below, above = np.abs(result.value), np.abs(divisor - result.value)
    beside = np.where((below > 0) & (below < reach), divisor, np.where(above < reach, -divisor, 0))
    result = result.widened(roundoff * multiple).allowing(np.where(is_finite, result.value + beside, np.nan))
    return result.unspecified(np.isfinite(result.value) & (2 * reach > np.abs(divisor)))


def _built_in(self: BoundedArray, other: BoundedArray, dtype: DType, roundoff: float, soc: str) -> BoundedArray:
    is_published = soc == socs.ASCEND950 and dtype in FLOATS
    return _by_fmod(self, other, dtype) if is_published else _by_quotient(self, other, dtype, roundoff)


def _undefined(self: Array, other: Array, dtype: DType, soc: str) -> Array | bool:
    if not isinstance(dtype, Integer):
        return False
    is_large = np.maximum(np.abs(self), np.abs(other)) > _SAFE_INT32
    return np.asarray((other == 0) | (is_large & (dtype == dtypes.INT32 and soc != socs.ASCEND950)))


def _in_torch(self: "torch.Tensor", other: "torch.Tensor") -> "torch.Tensor":
    """An integer divisor of 0 or -1 can trap."""
    return self.remainder(other if self.is_floating_point() else other.masked_fill((other == 0) | (other == -1), 1))


def integers_take_the_scalar(self: TensorSpec | Number, other: TensorSpec | Number, soc: str) -> bool:
    """
    With integers, a scalar for which no element can be judged. Also a float scalar with integers: aclnn_remainder.cpp
    then computes in float64, and torch in float32.
    """
    tensor, number = (self, other) if isinstance(self, TensorSpec) else (other, self)
    assert isinstance(tensor, TensorSpec)
    if not isinstance(tensor.dtype, Integer) or not isinstance(number, int | float):
        return True
    dividend, divisor = (np.array(1 if each is tensor else float(number)) for each in (self, other))
    return isinstance(number, int) and not _undefined(dividend, divisor, tensor.dtype, soc)


FORMULAS: dict[str, Any] = {
    "dtypes": DTYPES,
    "reference": _by_quotient,
    "built_in_reference": _built_in,
    "integer": lambda self, other: np.mod(self, other),
    "in_torch": _in_torch,
    "undefined": _undefined,
}
NOTES = (
    "A kernel may follow the document's `self - floor(self / other) * other` in float32, so an element is not judged "
    "where that quotient has no correct digits left. CANN's own kernel on ascend950 computes an exact fmod, and is "
    "allowed only one rounding.",
    "An integer divisor of 0 is not judged, because the document and the kernel differ there. Before ascend950, an "
    "int32 beyond 2^24 is not judged either, because the document excludes it.",
)
WITH_SCALAR: dict[str, Any] = {
    **FORMULAS,
    "rounds_scalars": True,
    "well_defined": (integers_take_the_scalar,),
    "notes": (*NOTES, "The scalar is rounded to the common dtype, even if that dtype has 16 bits."),
}
