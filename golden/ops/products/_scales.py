"""The scales of quantised products: data that suits the sums, and the 64-bit form in which the hardware takes one."""

import math
from dataclasses import dataclass, replace

import numpy as np

from opgold.declare import (
    Arguments,
    Array,
    BoundedArray,
    DType,
    Float,
    Tensor,
    TensorSpec,
    bounded,
    dtypes,
    fills,
    torch,
)

PACKED = (dtypes.UINT64, dtypes.INT64)
FLOAT8_RANGE, FLOAT4_RANGE = (-8, 8), (-6, 6)  # of the operands that the factors make
# What results come to. A packed scale can serve an int8 result, of which some elements then saturate.
RESULT_SIZE, _PACKED_RESULT_SIZE = 512, 64
_KEPT_BITS = 0xFFFFE000  # the hardware multiplies by the first 19 bits of a float32
_OFFSET_AT, _SIGNED_RESULT = 37, 1 << 46
_EXACT_TERMS = 1024  # products of two int8, any sum of which float32 holds
_PERIOD = 251  # a prime, so that no tile of columns has the scales of another


def operand(dtype: DType, shape: tuple[int, ...]) -> TensorSpec:
    """Narrow floats get more than the few values that they have in [-1, 1]."""
    bounds = FLOAT4_RANGE if dtype == dtypes.FLOAT4_E2M1 else FLOAT8_RANGE if dtype in dtypes.FLOAT8S else None
    return TensorSpec(dtype, shape, fills.uniform(dtype, *bounds) if bounds else None)


def size_of_sums(left: DType, right: DType, terms: int) -> float:
    """The deviation of a sum of products of such operands."""
    sizes = (74 if each == dtypes.INT8 else 0.6 if each in dtypes.FLOATS else 4.5 for each in (left, right))
    return math.prod(sizes) * math.sqrt(max(terms, 1))


def suited_to(dtype: DType, sums: float, *, with_offsets: bool = False) -> fills.Fill:
    """Scales that bring sums of that size to the size of a result."""
    if dtype in PACKED:
        return fills.Computed(_Packed(round(math.log2(_PACKED_RESULT_SIZE / sums)), with_offsets))
    return around(dtype, 2.0 ** round(math.log2(RESULT_SIZE / sums)))


def around(dtype: DType, size: float) -> fills.Fill:
    """Scales that differ by a factor of 4, or of 16 if they are powers of two."""
    if dtype == dtypes.FLOAT8_E8M0:
        return fills.among(dtype, [size * 2.0**power for power in range(-3, 2)])
    if dtype not in dtypes.FLOATS:  # a negative case
        return fills.default_fill(dtype, copied=False)
    return fills.uniform(dtype, size / 2, size * 2)


def addend(dtype: DType, shape: tuple[int, ...], size: float) -> TensorSpec:
    """A bias as large as what it is added to, so that neither hides the other."""
    if dtype not in (*dtypes.FLOATS, dtypes.INT32):
        return TensorSpec(dtype, shape)
    limit = min(math.ceil(size), 2**14 if isinstance(dtype, Float) else 2**30)
    return TensorSpec(dtype, shape, fills.uniform(dtype, -limit, limit))


def _offsets() -> Array:
    return (np.arange(_PERIOD) * 37 + 11) % 61 - 30


@dataclass(frozen=True)
class Offsets:
    """Those that the packed scales hold."""

    def __call__(self) -> Array:
        return _offsets().astype(np.float32)


@dataclass(frozen=True)
class _Packed:
    """As aclnnTransQuantParamV2 makes them. Some are negative."""

    exponent: int
    with_offsets: bool

    def __call__(self) -> Array:
        at = np.arange(_PERIOD)
        sizes = np.ldexp(1 + (at * 389 + 211) % 1024 / 1024, self.exponent - at % 2)
        bits = np.where(at % 5 == 3, -sizes, sizes).astype(np.float32).view(np.uint32).astype(np.int64)
        return np.asarray(bits | _SIGNED_RESULT | (_offsets() * self.with_offsets & 0x1FF) << _OFFSET_AT)


def cut_to_19_bits(scales: Array) -> Array:
    bits = np.asarray(scales, np.float32).view(np.uint32) & np.uint32(_KEPT_BITS)
    return np.asarray(bits).view(np.float32).astype(np.float64)


def values_of(scales: Tensor) -> Array:
    if scales.dtype not in PACKED:
        return scales.wide()
    return cut_to_19_bits(scales.data.astype(np.uint32).view(np.float32))


def offsets_in(scales: Tensor) -> Array:
    nine_bits = scales.data.astype(np.int64) >> _OFFSET_AT & 0x1FF
    return np.where(nine_bits < 256, nine_bits, nine_bits - 512).astype(np.float64)


def torch_values_of(scales: "torch.Tensor") -> "torch.Tensor":
    if scales.is_floating_point():
        return scales.float()
    return (scales.view(torch.int64).int() >> 13 << 13).view(torch.float32)


def torch_offsets_in(scales: "torch.Tensor") -> "torch.Tensor":
    return (scales.view(torch.int64) << 18 >> 55).float()


def with_real_scales(**tensors: TensorSpec | None) -> Arguments:
    """
    For a row of a table. A range of integers gives no packed scales, so such a tensor gets the operator's own data.
    """
    ranged = {name: each for name, each in tensors.items() if each and isinstance(each.fill, fills.Uniform)}
    return {
        name: replace(each, fill=None)
        for name, each in ranged.items()
        if each.dtype in PACKED or (name == "x2_offset" and each.dtype == dtypes.FLOAT32)
    }


def integer_sums(left: BoundedArray, right: BoundedArray, bias: BoundedArray | None) -> Array:
    """No order of these rounds in float64."""
    return np.asarray(left.value @ right.value + (0 if bias is None else bias.value))


def beyond_int32(sums: Array) -> Array:
    return np.asarray((sums < -(2**31)) | (sums >= 2**31))


def in_float32(sums: Array) -> BoundedArray:
    """As a kernel converts its int32 sums before it scales them."""
    return bounded(sums, abs(sums - sums.astype(np.float32))).unspecified(beyond_int32(sums))


def torch_integer_sums(left: "torch.Tensor", right: "torch.Tensor") -> "torch.Tensor":
    """Of integers that are held in float32, which every device can multiply."""
    runs = zip(torch.split(left, _EXACT_TERMS, -1), torch.split(right, _EXACT_TERMS, -2), strict=True)
    return sum(((rows @ columns).int() for rows, columns in runs), left.new_zeros((), dtype=torch.int32))


def requantized(sums: BoundedArray, scales: Tensor) -> BoundedArray:
    """For an int8 result, which then saturates."""
    return (sums * bounded(values_of(scales))).round().clip(-256, 255) + offsets_in(scales)


def torch_requantized(sums: "torch.Tensor", scales: "torch.Tensor") -> "torch.Tensor":
    whole = (sums.float() * torch_values_of(scales)).round().clamp(-256, 255)
    return (whole + torch_offsets_in(scales)).clamp(-128, 127).nan_to_num().to(torch.int8)


def spread(scales: Array, axis: int, group: int, length: int) -> Array:
    """One for each element along the axis. The last group may be short, or a padding that no element has."""
    return scales.take(np.arange(length) // group, axis)


def torch_spread(scales: "torch.Tensor", axis: int, group: int, length: int) -> "torch.Tensor":
    return scales.float().repeat_interleave(group, axis).narrow(axis, 0, length)
