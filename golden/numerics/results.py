"""What a reference gives for one output, in the form in which it is stored and judged."""

from dataclasses import dataclass, replace

import numpy as np

from opgold.golden.tensor.dtypes import FLOAT32, FLOAT64
from opgold.golden.tensor.number_types import Array, DType, Float, Ieee, float_of, part_of

SCALES_ALLOWED = 3  # policies allow this many error scales
# Flags of BoundedResult.overflow. The third allows the largest finite value for a sum beyond it; the fourth, anything.
MAY_RISE_TO_INF, MAY_FALL_TO_INF, MAY_SATURATE, UNDEFINED = 1, 2, 4, 8

_SCALE_BITS, _FLOAT64_BITS = 16, 53


@dataclass(frozen=True, eq=False)
class MaskedResult:
    """An exact result, of which some elements have no defined value, such as an integer divided by zero."""

    elements: Array
    undefined: Array
    any_nan: Array | None = None  # the elements that are NaN, and whose sign and payload are unspecified
    alternative: Array | None = None  # a second right value, as next to a tie; the element itself where there is none


@dataclass(frozen=True, eq=False)
class BoundedResult:
    """A computed result before it is rounded. For a complex one, the scale holds for each part."""

    value: Array
    scale: Array  # 0 where every term is 0
    overflow: Array | None = None  # per element, which ways partial sums could overflow; None if none can
    via: Float | None = None  # a type that the sum is rounded to before it takes the output's
    hf32: bool = False  # its products are taken in HF32
    unbiased: bool = False  # the errors of a correct kernel lean neither way, as on random data
    alternative: Array | None = None  # a second right value, as beyond a step; `value` where there is none
    exact: bool = False  # where the scale is 0, every order of summation gives the value itself

    def flagged(self, where: Array, flag: int) -> "BoundedResult":
        if not where.any():
            return self
        earlier = np.zeros(self.value.shape, np.uint8) if self.overflow is None else self.overflow
        return replace(self, overflow=np.where(where, earlier | np.uint8(flag), earlier))

    def saturating(self, dtype: DType) -> "BoundedResult":
        """For a kernel that may give the largest value of the dtype where a finite sum overflows it."""
        dtype = float_of(dtype)
        largest = min(dtype.bounds[1], (self.via or dtype).bounds[1]) / 2
        if -largest < self.value.min(initial=0) and self.value.max(initial=0) < largest:
            return self
        beyond = ~np.isfinite((self.via or dtype).nearest(self.value)) | ~np.isfinite(dtype.nearest(self.value))
        return self.flagged(beyond & np.isfinite(self.value), MAY_SATURATE)

    def as_complex(self) -> "BoundedResult":
        alternative = None if self.alternative is None else self.alternative.astype(np.complex128)
        return replace(self, value=self.value.astype(np.complex128), alternative=alternative)

    def at(self, places: slice | Array) -> "BoundedResult":
        """Those of the elements in row-major order."""
        arrays = {name: getattr(self, name) for name in ("value", "scale", "overflow", "alternative")}
        return replace(self, **{name: each.reshape(-1)[places] for name, each in arrays.items() if each is not None})


def within(value: Array, error: Array | float = 0, *, via: Float | None = None) -> BoundedResult:
    """A result that a correct kernel misses by at most `error` before it rounds it. A complex one must be finite."""
    value, is_finite = np.asarray(value), np.isfinite(value)
    value = value if value.dtype.kind in "fc" else value.astype(np.float64)
    if is_finite.all() and np.isfinite(error).all():
        scale = shortened(np.asarray(error) / SCALES_ALLOWED)
        return BoundedResult(value, scale if scale.shape == value.shape else np.full(value.shape, scale), via=via)
    scale = shortened(np.where(is_finite & np.isfinite(error), error, 0) / SCALES_ALLOWED)
    no_bound = np.where(is_finite, ~np.isfinite(error), np.iscomplexobj(value))
    return BoundedResult(with_one_nan(value), scale, via=via).flagged(no_bound, UNDEFINED)


def with_one_nan(value: Array) -> Array:
    """Whichever the CPU made."""
    is_nan = np.isnan(value)
    return np.where(is_nan, np.nan, value) if is_nan.any() else np.asarray(value)


def same(left: Array, right: Array) -> Array:
    return np.asarray((left == right) | (np.isnan(left) & np.isnan(right)))


def arithmetic_of(dtype: DType) -> Ieee:
    """What a kernel computes in: 16-bit floats are widened."""
    return FLOAT64 if part_of(dtype) == FLOAT64 else FLOAT32


def unit_roundoff(arithmetic: Ieee) -> float:
    """Twice that in float64, where the reference errs as much as the kernel."""
    return 2.0 ** -(arithmetic.fraction_bits + 1) * (2 if arithmetic == FLOAT64 else 1)


def least_subnormal(dtype: Ieee) -> float:
    return dtype.smallest_normal * 2.0**-dtype.fraction_bits


def shortened(scale: Array) -> Array:
    """Drop the last bits, which differ between BLAS builds."""
    scale = np.asarray(scale, np.float64)
    bits, dropped = scale.reshape(-1).view(np.uint64), np.uint64(_FLOAT64_BITS - _SCALE_BITS)
    short = (bits >> dropped) & np.uint64(1)  # ties go to even
    short += bits
    short += np.uint64(2 ** int(dropped - 1) - 1)
    short >>= dropped
    short <<= dropped
    if (subnormal := (bits > 0) & (bits < 2 ** (_FLOAT64_BITS - 1))).any():
        mantissa, exponent = np.frexp(bits[subnormal].view(np.float64))
        short.view(np.float64)[subnormal] = np.ldexp(np.rint(np.ldexp(mantissa, _SCALE_BITS)), exponent - _SCALE_BITS)
    return np.asarray(short.view(np.float64).reshape(scale.shape))
