"""Add: `self + alpha * other` for each pair of elements."""

import numpy as np

from opgold import declare
from opgold.declare import Array, Attribute, BoundedArray, Complex, DType, Integer, Number, TensorSpec, dtypes, socs

from ._values import KERNEL_INTEGERS, NUMBERS, binary_node, intermediate, may_not_wrap


@declare.rule("alpha is whole for integers and bool, and complex only for complex numbers")
def alpha_kind(self: TensorSpec, other: TensorSpec, alpha: Number) -> bool:
    dtype = declare.promoted(self.dtype, other.dtype)
    return isinstance(dtype, Complex) or isinstance(alpha, int if isinstance(dtype, Integer) else int | float)


def _integer(self: Array, other: Array, alpha: int, dtype: DType) -> Array:
    factor = alpha != 0 if dtype == dtypes.BOOL else alpha % 2**64
    return np.asarray(self + other * np.array(factor).astype(dtype.storage))


def _reference(self: BoundedArray, other: BoundedArray, alpha: complex, dtype: DType, soc: str) -> BoundedArray:
    held_in = intermediate(dtype, soc)
    return self + (other if alpha == 1 else (declare.bounded(alpha, dtype=dtype).cast(held_in) * other).cast(held_in))


def _undefined(self: Array, other: Array, alpha: complex, dtype: DType, soc: str) -> Array | bool:
    if not isinstance(dtype, Integer):
        return False
    return may_not_wrap(self + alpha * other, dtype, soc) | may_not_wrap(alpha * other, dtype, soc)


OPERATOR = declare.binary(
    "add",
    api="aclnnAdd",
    in_place=True,
    attributes=[Attribute("alpha", Number, default=1, pointer=True)],
    dtypes=declare.on_socs(NUMBERS, without=[socs.ASCEND310B, socs.ASCEND310P]),
    reference=_reference,
    integer=_integer,
    in_torch=lambda self, other, alpha: self + other.mul(alpha).to(self.dtype),
    undefined=_undefined,
    rules=[alpha_kind],
    statuses={"out_dtype": declare.UNCHECKED},
    kernels=[
        (binary_node("Add", *KERNEL_INTEGERS, dtypes.INT64, dtypes.BOOL, dtypes.COMPLEX64), {"alpha": 1}),
        # It has int32 too, but takes alpha as a float.
        declare.Kernel("axpy", {"x1": "self", "x2": "other"}, node=binary_node("Axpy")),
    ],
    notes=(
        "With alpha 1 the sum is rounded once. Otherwise alpha and the product may be rounded too: to float32 on "
        "ascend950, and to the inputs' dtype elsewhere.",
        "Where the product alone overflows, a fused kernel differs, so both results pass.",
        "Integers wrap, and bool is OR. An overflow of 8 bits is judged only on ascend950: the document does not "
        "define one, and only the kernel in arch35 is published.",
        "aclnn_add.cpp takes an alpha of NaN for 1, and before ascend950 takes that of int32 as a float. Both are "
        "known failures.",
    ),
)
