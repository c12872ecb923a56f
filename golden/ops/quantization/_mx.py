"""Microscaling: each block of elements shares a power of two, which is stored as float8_e8m0."""

import math

import numpy as np

from opgold import declare
from opgold.declare import Array, BoundedArray, DType, MaskedResult, Minifloat, casts, dtypes, torch

from . import _quantized

BIAS, NAN_CODE = 127, 255
FLOAT8S = (dtypes.FLOAT8_E4M3FN, dtypes.FLOAT8_E5M2)
ROUNDINGS: dict[str, casts.Rounding] = {"rint": "nearest", "round": "away", "floor": "floor"}


def greatest_exponent(dtype: DType) -> int:
    return math.frexp(_quantized.largest(dtype))[1] - 1


def peaks(values: Array, blocksize: int) -> Array:
    """Of the blocks along the last axis."""
    return np.asarray(np.maximum.reduceat(np.abs(values), np.arange(0, values.shape[-1], blocksize), axis=-1))


def codes_of(scales: Array, *, rounds_up: bool) -> Array:
    fractions, exponents = np.frexp(scales)
    codes = np.clip(exponents - 1 + (rounds_up & (fractions > 0.5)) + BIAS, 0, NAN_CODE - 1)
    return np.where(np.isfinite(scales), np.where(scales == 0, 0, codes), NAN_CODE).astype(np.uint8)


def elements(values: Array, codes: Array, blocksize: int, dtype: DType, rounding: casts.Rounding) -> MaskedResult:
    """A zero may have either sign. Under the least scale, and where float32 underflows, a kernel may give 0."""
    assert isinstance(dtype, Minifloat)
    codes = codes[..., np.arange(values.shape[-1]) // blocksize]
    scaled = np.ldexp(values, BIAS - codes.astype(np.int32))
    result = casts.saturating_round(scaled, dtype, rounding)
    may_vanish = (codes == 0) | (np.abs(scaled) < dtypes.FLOAT32.smallest_normal)
    other = np.where(result == 0, -result, np.where(may_vanish, result * 0, result))
    return MaskedResult(dtype.round(result), codes == NAN_CODE, alternative=dtype.round(other))


def in_blocks(rows: BoundedArray, blocksize: int) -> BoundedArray:
    padded = rows.moved(lambda each: np.pad(each, ((0, 0), (0, -rows.shape[1] % blocksize))))
    return padded.reshape(len(rows), -1, blocksize)


def computed_codes(scales: BoundedArray, actual: Array | None, *, rounds_up: bool) -> tuple[Array, Array]:
    """Of scales that have an error, with where they are undefined. An actual code is kept if the error reaches it."""
    value, error = scales.value, scales.error
    codes, low, high = (
        codes_of(np.maximum(each, 0), rounds_up=rounds_up) for each in (value, value - error, value + error)
    )
    codes = codes if actual is None else np.where((low <= actual) & (actual <= high), actual, codes)
    return codes, ~np.isfinite(value + error)


def divided(blocks: BoundedArray, codes: Array, undefined: Array) -> BoundedArray:
    """Under the least scale, a kernel may give zeros."""
    inverse = declare.bounded(np.ldexp(1.0, BIAS - codes.astype(np.int32))).unspecified(undefined)
    return (blocks * inverse[..., None]).unspecified((codes == 0)[..., None] & (blocks.value != 0))


def powers_in_torch(scales: "torch.Tensor", *, rounds_up: bool) -> "torch.Tensor":
    bits = (scales.view(torch.int32) + (0x7FFFFF if rounds_up else 0)) & 0x7F800000
    return bits.view(torch.float32).clamp(min=2.0**-BIAS)
