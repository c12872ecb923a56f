"""What the forms of the discrete uniform distribution share."""

from collections.abc import Iterator

import numpy as np

from opgold import declare
from opgold.declare import UNCHECKED, Distribution, DType, Ieee, RandomResult, Tensor, TensorSpec, dtypes, socs, torch

from . import _generators

DTYPES = declare.on_socs(
    (*dtypes.FLOATS, dtypes.FLOAT64, *_generators.INTEGERS, dtypes.BOOL), without=[socs.ASCEND310B, socs.ASCEND310P]
)
DTYPE_STATUS = declare.unchecked_if(
    "before ascend950 for complex dtypes and bfloat16",
    lambda self, soc: (
        soc != socs.ASCEND950 and (isinstance(self.dtype, declare.Complex) or self.dtype == dtypes.BFLOAT16)
    ),
)
_MOST_FROM_32_BITS = 2**28
NOTES = (
    "`low` and `high` are the API's `from` and `to`, and `high` itself must not occur. Each element is a whole number.",
    "With `whole_range`, the function without `from` and `to` is called. It gives numbers from 0 to the largest "
    "integer of the dtype, or for a float dtype to the end of the range in which it represents every integer.",
    "For a range of fewer than 2^28 numbers, a kernel may take the remainder of 32 random bits. If `low` and `high` "
    "are given, a kernel for a 16-bit dtype may start from only as many random bits as the dtype's fraction has.",
    "Unless aclnnSetPytorchRandom has chosen otherwise on ascend950, aclnn_random.cpp converts a uniform float. That "
    "causes these known failures: a negative number is truncated towards zero, a bool is true three times in four, a "
    "float can round up to `high`, and on ascend950 a float keeps its fraction.",
    "Before ascend950, the API takes complex tensors too. They are not covered.",
    _generators.POISON_NOTE,
)


def functions(suffix: str, seeds: str) -> Iterator[declare.Prototype]:
    prototype = "aclnnInplaceRandom{}(aclTensor *selfRef, {}, int64_t offset)"
    with_ends = prototype.format(suffix, f"int64_t from, int64_t to, {seeds}")
    yield declare.aclnn(with_ends, {"from": "low", "to": "high"}, given={"whole_range": False})
    yield declare.aclnn(prototype.format(f"WithoutFromTo{suffix}", seeds), given={"whole_range": True})


def _last_without_gap(dtype: DType) -> int:
    if isinstance(dtype, Ieee):
        return int(2 ** (dtype.fraction_bits + 1))
    return int(dtype.bounds[1]) if isinstance(dtype, declare.Integer) else 0


@declare.rule("low is less than high")
def ends_in_order(low: int, high: int, whole_range: bool) -> bool:
    return whole_range or low < high


@declare.rule("the dtype of self can represent low and high - 1", UNCHECKED, needs=["dtype", ends_in_order])
def ends_fit(self: TensorSpec, low: int, high: int, whole_range: bool) -> bool:
    return whole_range or _generators.can_hold(self.dtype, low, high - 1)


@declare.rule("whole_range is for ascend950, and not for float64", UNCHECKED, needs=["dtype"])
def whole_range_supported(self: TensorSpec, whole_range: bool, soc: str) -> bool:
    return not whole_range or (soc == socs.ASCEND950 and self.dtype != dtypes.FLOAT64)


RULES = (declare.rank_at_most(["self"]), ends_in_order, ends_fit, whole_range_supported)


def conversion_is_right(self: TensorSpec, low: int, high: int, whole_range: bool, soc: str) -> bool:
    """
    More calls that have the known failures of aclnn_random.cpp: a negative `low`, a `high` beyond the integers of the
    dtype or of float32, bools, and floats on ascend950.
    """
    if whole_range or self.dtype not in DTYPES[socs.ASCEND950]:
        return True
    is_wrong = self.dtype == dtypes.BOOL or (soc == socs.ASCEND950 and self.dtype in dtypes.FLOATS)
    return not is_wrong and low >= 0 and high <= min(_last_without_gap(self.dtype) + 1, 2**24)


def offset_is_aligned(offset: int, soc: str) -> bool:
    """stateless_random_impl.h follows torch, whose offsets are multiples of 4. No code checks that."""
    return offset % 4 == 0 or soc != socs.ASCEND950


def result(self: Tensor, low: int, high: int, whole_range: bool) -> RandomResult:
    dtype = self.dtype
    low, high = (0, _last_without_gap(dtype) + 1) if whole_range else (low, high)
    count, resolution = high - low, 2.0**-22
    resolution += count * 2.0**-34 if count < _MOST_FROM_32_BITS else 0
    if isinstance(dtype, Ieee) and not whole_range:
        resolution += 2.0**-dtype.fraction_bits
        if (farthest := max(-low, high - 1)) > _last_without_gap(dtype):  # the ends move inwards, and values round
            resolution += 2 * float(dtype.ulp(np.array(float(farthest)))) / count

    def quantile(chances: declare.Array) -> declare.Array:
        return np.asarray(np.floor(chances * float(count)) + float(low))

    return RandomResult(Distribution(quantile, resolution=resolution, low=low, high=high - 1, is_whole=True))


def in_torch(self: "torch.Tensor", low: int, high: int, whole_range: bool, seed: int, offset: int) -> "torch.Tensor":
    source = _generators.source_for(self, seed, offset)
    if whole_range:
        return self.new_empty(self.shape).random_(generator=source)
    return self.new_empty(self.shape, dtype=torch.int64).random_(low, high, generator=source).to(self.dtype)


def is_complex(self: TensorSpec) -> bool:
    """A complex self."""
    return isinstance(self.dtype, declare.Complex)
