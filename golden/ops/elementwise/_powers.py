"""What the forms of a power share."""

from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import Array, BoundedArray, DType, Integer, Number, TensorSpec, dtypes, fills

from ._scalars import common
from ._values import outside

NOTES = (
    "The kernel's arithmetic is not public. The result may have the error of exp(exponent * log(self)), which is 4 + "
    "3 |log(result)| roundoffs, relative to the result. A complex power is not judged where that bound reaches a "
    "tenth, for example at 0.",
    "Integers follow torch, which is upstream's reference: 0 ** 0 is 1, and a negative exponent gives 0 unless the "
    "base is 1 or -1. An overflow and 0 to a negative power are not judged. The document says that ascend310p and "
    "ascend910 saturate, and says nothing about the other SoCs.",
)


@declare.rule("self and exponent are not both bool")
def not_both_bool(self: TensorSpec | Number, exponent: TensorSpec | Number) -> bool:
    return common(self, exponent) != dtypes.BOOL


def int32_exponents_are_small(self: TensorSpec | Number, exponent: TensorSpec, out: TensorSpec) -> bool:
    """Large int32 exponents, for which aclnnPowTensorTensor&aclnnInplacePowTensorTensor.md warns of a timeout."""
    small = isinstance(exponent.fill, fills.Uniform | fills.Among) and not exponent.marks
    return small or not exponent.dtype == dtypes.INT32 == common(self, exponent) or out.size < 64


def as_held(scalar: BoundedArray, dtype: DType) -> list[BoundedArray]:
    """In the common dtype, and in that of the arithmetic. A rounding can make it whole or 0, which no error covers."""
    parts = dict.fromkeys((declare.float_of(dtype), declare.results.arithmetic_of(dtype)))
    if isinstance(dtype, declare.Complex):
        return [declare.bounded(scalar.value.astype(dtype.storage), dtype=dtype)]
    return [declare.bounded(part.nearest(scalar.value), dtype=dtype) for part in parts]


def raised(self: BoundedArray, exponent: BoundedArray) -> BoundedArray:
    """For a single exponent of 0.5, NumPy and torch may take a root. That is NaN at -Inf, where a power is +Inf."""
    power = self**exponent
    if exponent.size != 1 or exponent.value.item() != 0.5 or np.iscomplexobj(power.value):
        return power
    return power.allowing(np.where(self.value == -np.inf, np.inf, power.value))


def _integer(self: Array, exponent: Array) -> Array:
    power = self ** np.where(exponent < 0, exponent & 1, exponent)
    return np.where((exponent < 0) & (self != 1) & (self != -1), 0, power)


OF_INTEGERS: dict[str, Any] = {
    "integer": _integer,
    "undefined": lambda self, exponent, dtype: isinstance(dtype, Integer) and outside(self**exponent, dtype),
}
