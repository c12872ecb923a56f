"""Div and DivMod: the quotient of each pair of elements, as it is (mode 0), truncated (1) or floored (2)."""

import numpy as np

from opgold import declare
from opgold.declare import Array, Attribute, BoundedArray, Complex, DType, Integer, TensorSpec, dtypes, socs, torch

from ._values import KERNEL_INTEGERS, NUMBERS, binary_node, floating, intermediate, outside

TRUE, TRUNC, FLOOR = range(3)
_WHOLE = (TRUNC, FLOOR)
# The API returns early for an empty tensor, as if tiling made the check.
_UNLESS_EMPTY = declare.ErrorStatus(declare.INVALID.statuses, by_tiling=True)


@declare.rule("a quotient that is rounded is not complex", _UNLESS_EMPTY)
def real_if_rounded(self: TensorSpec, other: TensorSpec, mode: int) -> bool:
    return mode not in _WHOLE or not any(isinstance(each.dtype, Complex) for each in (self, other))


def _skips_cast(self: TensorSpec, other: TensorSpec, out: TensorSpec, mode: int, soc: str) -> bool:
    common = declare.promoted(self.dtype, other.dtype) or dtypes.FLOAT32
    return mode == TRUNC if soc == socs.ASCEND950 else declare.can_cast(common, out.dtype)


def _computed_in(promoted: DType, mode: int) -> DType:
    if promoted == dtypes.BOOL:
        return dtypes.FLOAT32
    return floating(promoted) if mode == TRUE else promoted


def _reference(self: BoundedArray, other: BoundedArray, mode: int, dtype: DType, soc: str) -> BoundedArray:
    quotient, held_in = self / other, intermediate(dtype, soc)
    if mode == TRUE:
        return quotient
    is_whole = np.fmod(self.value, other.value) == 0  # and then no kernel may fall short of it
    held = declare.where(is_whole, declare.bounded(quotient.value, dtype=dtype), quotient.cast(held_in))
    return held.rounded(held_in).trunc() if mode == TRUNC else held.rounded(held_in).floor()


def _integer(self: Array, other: Array, mode: int) -> Array:
    floor, remainder = np.divmod(self, other)
    return np.asarray(floor + ((mode == TRUNC) & (floor < 0) & (remainder != 0)))


def _undefined(self: Array, other: Array, mode: int, promoted: DType, dtype: DType) -> Array | bool:
    if mode == TRUE or not isinstance(promoted, Integer):
        return False
    return np.asarray((other == 0) | (isinstance(dtype, Integer) and (other == -1) & outside(-self, dtype)))


def _in_torch(self: "torch.Tensor", other: "torch.Tensor", mode: int) -> "torch.Tensor":
    if mode == TRUE or self.is_floating_point():
        return self / other if mode == TRUE else (self / other).trunc() if mode == TRUNC else (self / other).floor()
    negates = other.long() == -1  # like 0, this can trap
    quotient = self.div(other.masked_fill(negates | (other == 0), 1), rounding_mode=("trunc", "floor")[mode - 1])
    return quotient.where(~negates, -quotient)


_DIV = "aclnnDiv(aclTensor *self, aclTensor *other, aclTensor *out)"
_DIV_MOD = "aclnnDivMod(aclTensor *self, aclTensor *other, int mode, aclTensor *out)"
_WRONG_CAST = declare.unchecked_if(
    "for mode 1 on ascend950, and elsewhere if the inputs' dtype can be cast", _skips_cast
)

OPERATOR = declare.binary(
    "div",
    api=[
        declare.aclnn(_DIV, given={"mode": TRUE, "div_mod": False}),
        declare.aclnn(_DIV_MOD, read=lambda mode: {"div_mod": mode == TRUE}),
    ],
    in_place=True,
    attributes=[Attribute("mode", declare.Int32, default=TRUE), Attribute("div_mod", declare.Flag, default=False)],
    dtypes=declare.on_socs(NUMBERS, without=[socs.ASCEND310P]),
    result_dtype=lambda promoted, mode: promoted if mode in _WHOLE else floating(promoted),
    computed_in=_computed_in,
    reference=_reference,
    integer=_integer,
    in_torch=_in_torch,
    undefined=_undefined,
    rules=[declare.no_private_format(["self", "other", "out"]), declare.one_of("mode", range(3)), real_if_rounded],
    statuses={"out_dtype": declare.UNCHECKED, "can_cast": _WRONG_CAST},
    kernels=[
        (binary_node("RealDiv"), {"mode": TRUE}),
        (binary_node("TruncateDiv", *KERNEL_INTEGERS, dtypes.INT16, dtypes.INT64, constants=["x2"]), {"mode": TRUNC}),
        (binary_node("FloorDiv", *KERNEL_INTEGERS, dtypes.INT64), {"mode": FLOOR}),
    ],
    notes=(
        "Mode 0 goes to aclnnDiv, or with `div_mod` to aclnnDivMod. It may err by 2 roundoffs, or 6 if complex.",
        "Modes 1 and 2 round the computed quotient, where torch takes a remainder. Within 2 roundoffs of a whole "
        "number either side passes, unless the division is exact. Only ascend950 is held to float32 for 16-bit "
        "floats, as the document warns of the others.",
        "Before ascend950, aclnn_div.cpp takes float64 through float32 in modes 0 and 1, and integers in mode 1. That "
        "is a known failure. Upstream's 9d5856def mended it only for int32 on ascend910b and ascend910_93.",
        "Not judged, as the document defines neither: a rounded quotient of integers that overflows or has a divisor "
        "of 0, and a complex one whose plain formula leaves the normal numbers.",
        "The kernel Div floors integers, and none of these APIs launches it.",
    ),
)
