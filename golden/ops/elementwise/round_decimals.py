"""RoundDecimals: each element, rounded to `decimals` places, with ties to even. With -1 it is a multiple of 10."""

import numpy as np

from opgold import declare
from opgold.declare import FLOATS, Array, BoundedArray, DType, Integer, dtypes, socs, torch

from ._values import ALL_FLOATS, NOT_310, intermediate, outside

_MOST_PLACES = 38  # whose power of ten float32 holds
_MOST_EXACT_PLACES = 10  # and holds exactly
_DOCUMENTED = 347000


def _power(decimals: int) -> int:
    return int(10 ** min(abs(decimals), _MOST_PLACES))


def _reference(self: BoundedArray, decimals: int, dtype: DType, soc: str) -> BoundedArray:
    held_in = intermediate(dtype, soc)
    power = declare.bounded(float(_power(decimals)), dtype=dtype).cast(held_in)
    scaled = (self / power if decimals < 0 else self * power).cast(held_in) if decimals else self
    if soc == socs.ASCEND950 and abs(decimals) <= _MOST_EXACT_PLACES:  # its kernel meets a true tie exactly
        is_tie = (scaled.value % 1 == 0.5) & (np.abs(scaled.value) < 2**23)
        scaled = declare.where(is_tie, declare.bounded(scaled.value, dtype=dtype), scaled)
    return scaled.round() * power if decimals < 0 else scaled.round() / power


def _integer(self: Array, decimals: int) -> Array:
    if decimals >= 0 or (power := _power(decimals)) > np.iinfo(self.dtype).max:
        return self * (decimals >= 0)
    below, left = np.divmod(self, np.array(power, self.dtype))
    return np.asarray((below + (left + below % 2 > power // 2)) * np.array(power, self.dtype))


def _undefined(self: Array, decimals: int, dtype: DType, soc: str) -> Array | bool:
    is_far = (np.abs(self) >= _DOCUMENTED) & (decimals != 0 and soc != socs.ASCEND950)
    if not isinstance(dtype, Integer):
        return np.asarray(is_far | (abs(decimals) > _MOST_PLACES))
    power = float(_power(decimals))
    return np.asarray(is_far | (outside(np.abs(np.round(self / power) * power) * (1 + 2**-50), dtype) & (decimals < 0)))


def _in_torch(self: "torch.Tensor", decimals: int) -> "torch.Tensor":
    """torch takes no decimals for integers."""
    if self.is_floating_point():
        return self.round(decimals=max(-_MOST_PLACES, min(decimals, _MOST_PLACES)))
    if decimals >= 0 or (power := _power(decimals)) > torch.iinfo(self.dtype).max:
        return self * (decimals >= 0)
    cut, past_half = self - self.fmod(power), self.fmod(power).abs() - power // 2
    is_odd = self.div(power, rounding_mode="trunc") % 2 == 1
    return cut.where((past_half < 0) | ((past_half == 0) & ~is_odd), cut + self.sign() * power)


def places_fit_float32(decimals: int) -> bool:
    """More than 38 places. round_tiling_arch35.cpp then gives NaN, and the document does not mention this."""
    return abs(decimals) <= _MOST_PLACES


_NODE = declare.Node("y", declare.on_950(*FLOATS, dtypes.INT32), in_tables=False)

OPERATOR = declare.unary(
    "round_decimals",
    api="aclnnRoundDecimals",
    in_place=True,
    attributes=[declare.Attribute("decimals", declare.Int, default=0)],
    dtypes=declare.on_socs((*ALL_FLOATS, dtypes.INT32, dtypes.INT64), without=NOT_310),
    casts_out=False,
    reference=_reference,
    integer=_integer,
    in_torch=_in_torch,
    undefined=_undefined,
    rules=[declare.no_private_format(["self", "out"])],
    ranges={"self": (-400, 400)},
    in_chunks=True,
    kernels=[declare.NameMap("round", {"x": "self"}, {"decimals": "decimals"}, node=_NODE)],
    well_defined=(places_fit_float32,),
    notes=(
        "A float is multiplied by the power of ten, rounded and scaled back, so near a tie the result on either side "
        "passes. Only ascend950 must round an exact tie to even, and must compute 16-bit floats with float32 "
        "precision.",
        "An integer that overflows is not judged. Before ascend950, an element with a magnitude of 347000 or more is "
        "not judged either, because the document warns about it.",
        "For int64, round_aicpu.cpp truncates instead of rounding, and can overflow in an intermediate step. That is "
        "a known failure.",
    ),
)
