"""Div and DivMod: the quotient of each pair of elements, as it is (mode 0), truncated (1) or floored (2)."""

from typing import TYPE_CHECKING

import numpy as np

from opgold.golden.numerics.sums import arithmetic_of, smallest_normal, unit_roundoff
from opgold.golden.ops.elementwise._elementwise import NUMBERS, binary
from opgold.golden.ops.elementwise._elementwise_contract import tensor
from opgold.golden.ops.elementwise._elementwise_values import floating, intermediate, outside
from opgold.golden.spec.constraints import no_private_format
from opgold.golden.spec.fields import Flag, Int32
from opgold.golden.spec.operator import Api, Attribute
from opgold.golden.spec.rules import INVALID, UNCHECKED, ErrorStatus, Rule, rule, unchecked_if
from opgold.golden.spec.signature import CType, Parameter
from opgold.golden.spec.socs import ASCEND310P, ASCEND950, on_socs
from opgold.golden.tensor.dtypes import BOOL, FLOAT32, FLOAT64
from opgold.golden.tensor.number_types import Array, Complex, DType, Integer
from opgold.golden.tensor.promotion import can_cast, promoted
from opgold.golden.tensor.tensors import TensorSpec

if TYPE_CHECKING:
    import torch

TRUE, TRUNC, FLOOR = range(3)
_WHOLE = {TRUNC: np.trunc, FLOOR: np.floor}

mode_range = Rule("mode_range", "mode is 0, 1 or 2", lambda mode: mode in (TRUE, TRUNC, FLOOR), INVALID)


# The API returns early for an empty tensor, as if tiling made this check.
@rule("a quotient that is rounded is not complex", ErrorStatus(INVALID.statuses, by_tiling=True))
def real_if_rounded(self: TensorSpec, other: TensorSpec, mode: int) -> bool:
    return mode not in _WHOLE or not any(isinstance(each.dtype, Complex) for each in (self, other))


def _skips_cast(self: TensorSpec, other: TensorSpec, out: TensorSpec, mode: int, soc: str) -> bool:
    return mode == TRUNC if soc == ASCEND950 else can_cast(promoted(self.dtype, other.dtype) or FLOAT32, out.dtype)


def _computed_in(promoted: DType, mode: int, div_mod: bool, soc: str) -> DType:
    detour = soc != ASCEND950 and (mode == TRUNC or (mode == TRUE and div_mod))
    if promoted == BOOL or (detour and promoted == FLOAT64):
        return FLOAT32
    return floating(promoted) if mode == TRUE or detour else promoted


def _value(self: Array, other: Array, mode: int, dtype: DType, soc: str) -> Array:
    quotient = np.asarray(self / other)
    return quotient if mode == TRUE else _WHOLE[mode](intermediate(dtype, soc).nearest(quotient))


def _integer(self: Array, other: Array, mode: int) -> Array:
    floor, remainder = np.divmod(self, other)
    return np.asarray(floor + ((mode == TRUNC) & (floor < 0) & (remainder != 0)))


def _error(self: Array, other: Array, result: Array, mode: int, dtype: DType, soc: str, roundoff: float) -> Array:
    if mode == TRUE:
        return np.asarray((6 if isinstance(dtype, Complex) else 2) * roundoff * np.abs(result))
    # Beside a whole number, the quotient's own error decides which way it goes. An exact one has none.
    quotient, holder = self / other, intermediate(dtype, soc)
    doubt = np.where(np.fmod(self, other) == 0, 0, 2 * unit_roundoff(holder))
    lesser = np.where(np.abs(quotient) < smallest_normal(holder), 0, quotient * (1 - doubt))
    return np.asarray(np.maximum(*(np.abs(_WHOLE[mode](end) - result) for end in (lesser, quotient * (1 + doubt)))))


def _undefined(self: Array, other: Array, mode: int, promoted: DType, dtype: DType) -> Array | bool:
    if isinstance(dtype, Complex):  # the plain formula multiplies by the conjugate
        least, most = smallest_normal(arithmetic_of(dtype)), dtype.part.bounds[1]
        square, product = np.abs(other) ** 2, np.abs(self) * np.abs(other)
        return np.asarray((square < least) | (square > most) | ((product < least) & (self != 0)) | (product > most))
    if mode == TRUE or not isinstance(promoted, Integer):
        return False
    if isinstance(dtype, Integer):
        return np.asarray((other == 0) | ((other == -1) & outside(-self, dtype)))
    return np.asarray((other == 0) | (np.maximum(np.abs(self), np.abs(other)) >= 2**24))


def _in_torch(self: "torch.Tensor", other: "torch.Tensor", mode: int) -> "torch.Tensor":
    if mode == TRUE or self.is_floating_point():
        return self / other if mode == TRUE else (self / other).trunc() if mode == TRUNC else (self / other).floor()
    negates = other.long() == -1  # like 0, this can trap
    quotient = self.div(other.masked_fill(negates | (other == 0), 1), rounding_mode=("trunc", "floor")[mode - 1])
    return quotient.where(~negates, -quotient)


_INPUTS, _MODE = (tensor("self"), tensor("other")), Parameter("mode", CType.INT32, "mode")

OPERATOR = binary(
    "div",
    api=[
        Api("aclnnDiv", (*_INPUTS, tensor("out")), given={"mode": TRUE, "div_mod": False}),
        Api("aclnnDivMod", (*_INPUTS, _MODE, tensor("out")), read=lambda mode: {"div_mod": mode == TRUE}),
    ],
    in_place=True,
    attributes=[Attribute("mode", Int32, default=TRUE), Attribute("div_mod", Flag, default=False)],
    dtypes=on_socs(NUMBERS, without=[ASCEND310P]),
    result_dtype=lambda promoted, mode: promoted if mode in _WHOLE else floating(promoted),
    computed_in=_computed_in,
    value=_value,
    integer=_integer,
    in_torch=_in_torch,
    error=_error,
    undefined=_undefined,
    may_flush=True,
    rules=[no_private_format(["self", "other", "out"]), mode_range, real_if_rounded],
    statuses={
        "out_dtype": UNCHECKED,
        "can_cast": unchecked_if(
            "for mode 1 on ascend950, and elsewhere if the inputs' dtype can be cast", _skips_cast
        ),
    },
    kernels=[("real_div", {"mode": TRUE}), ("truncate_div", {"mode": TRUNC}), ("floor_div", {"mode": FLOOR})],
    summary=__doc__,
    notes=(
        "Mode 0 goes to aclnnDiv, or with `div_mod` to aclnnDivMod. It may err by 2 roundoffs, or 6 if complex.",
        "Modes 1 and 2 round the computed quotient, where torch takes a remainder. Within 2 roundoffs of a whole "
        "number either side passes, unless the division is exact. Only ascend950 is held to float32 for 16-bit floats.",
        "Except on ascend950, aclnnDivMod takes float64 through float32 in modes 0 and 1, and integers in mode 1. "
        "Such integers are judged below 2^24.",
        "Not judged: a rounded quotient of integers that overflows or has a divisor of 0, and a complex one whose "
        "plain formula leaves the normal numbers.",
        "The kernel Div floors integers, and none of these APIs launches it.",
    ),
)
