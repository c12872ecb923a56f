"""Add: `self + alpha * other` for each pair of elements."""

import numpy as np

from opgold.golden.numerics.sums import unit_roundoff
from opgold.golden.ops.elementwise._elementwise import NUMBERS, binary
from opgold.golden.ops.elementwise._elementwise_values import intermediate, may_not_wrap
from opgold.golden.spec.fields import Number
from opgold.golden.spec.operator import Attribute, Kernel
from opgold.golden.spec.rules import INVALID, UNCHECKED, rule
from opgold.golden.spec.socs import ASCEND310B, ASCEND310P, ASCEND950, on_socs
from opgold.golden.tensor.dtypes import BOOL, INT32
from opgold.golden.tensor.number_types import Array, Complex, DType, Integer
from opgold.golden.tensor.promotion import promoted
from opgold.golden.tensor.tensors import TensorSpec


@rule("alpha is whole for integers and bool, and complex only for complex numbers", INVALID)
def alpha_kind(self: TensorSpec, other: TensorSpec, alpha: Number) -> bool:
    dtype = promoted(self.dtype, other.dtype)
    return isinstance(dtype, Complex) or isinstance(alpha, int if isinstance(dtype, Integer) else int | float)


def _integer(self: Array, other: Array, alpha: int, dtype: DType) -> Array:
    return np.asarray(self + other * np.array(alpha != 0 if dtype == BOOL else alpha % 2**64).astype(dtype.storage))


def _error(other: Array, alpha: complex, dtype: DType, soc: str) -> Array | float:
    roundings = 0 if alpha == 1 else 3 if isinstance(dtype, Complex) else 2
    return roundings and roundings * unit_roundoff(intermediate(dtype, soc)) * np.abs(alpha * other)


def _undefined(self: Array, other: Array, alpha: complex, result: Array, dtype: DType, soc: str) -> Array | bool:
    product = np.abs(alpha * other)
    if not isinstance(dtype, Integer):
        largest = intermediate(dtype, soc).bounds[1]
        return alpha != 1 and ((np.isfinite(other) & (product >= largest)) | (not abs(alpha) <= largest))
    if dtype == INT32 and alpha != 1 and soc != ASCEND950:
        return np.asarray(np.abs(self) + product > 2**24)
    return may_not_wrap(result, dtype, soc) | may_not_wrap(alpha * other, dtype, soc)


OPERATOR = binary(
    "add",
    api="aclnnAdd",
    in_place=True,
    attributes=[Attribute("alpha", Number, default=1, pointer=True)],
    dtypes=on_socs(NUMBERS, without=[ASCEND310B, ASCEND310P]),
    value=lambda self, other, alpha: self + alpha * other,
    integer=_integer,
    in_torch=lambda self, other, alpha: self + other.mul(alpha).to(self.dtype),
    error=_error,
    undefined=_undefined,
    rules=[alpha_kind],
    statuses={"out_dtype": UNCHECKED},
    kernels=[("add", {"alpha": 1}), Kernel("axpy", {"x1": "self", "x2": "other"})],
    summary=__doc__,
    notes=(
        "With alpha 1 the sum is rounded once. Otherwise alpha and the product may be rounded too: to float32 on "
        "ascend950, and to the inputs' dtype elsewhere.",
        "Where the product alone overflows, a fused kernel differs, so it is not judged. Nor is an alpha of NaN, "
        "which the API takes for 1.",
        "Integers wrap, and bool is OR. Only ascend950 is judged where 8 bits overflow, or where int32 passes 2^24 "
        "with an alpha, which the others take as a float.",
    ),
)
