"""Sums in float64, with the scale of the error that a correct float32 accumulator makes on them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from opgold.golden.tensor.dtypes import FLOAT32, FLOAT64
from opgold.golden.tensor.number_types import Array, DType, Float, Ieee, float_of, part_of

SCALES_ALLOWED = 3  # policies allow this many error scales
# Flags of BoundedResult.overflow. The third allows the largest finite value for a sum beyond it; the fourth, anything.
MAY_RISE_TO_INF, MAY_FALL_TO_INF, MAY_SATURATE, UNDEFINED = 1, 2, 4, 8
DOWN_TO_ZERO = 1 + 2**-12  # a relative error that admits 0, even after its scale is shortened

_LONGEST_STATISTICAL_SUM = 65536  # longer sums of one sign drift
_SCALE_BITS, _FLOAT64_BITS = 16, 53


@dataclass(frozen=True, eq=False)
class MaskedResult:
    """An exact result, of which some elements have no defined value, such as an integer divided by zero."""

    elements: Array
    undefined: Array
    any_nan: Array | None = None  # the elements that are NaN, and whose sign and payload are unspecified


@dataclass(frozen=True, eq=False)
class BoundedResult:
    """A computed result before it is rounded. For a complex one, the scale holds for each part."""

    value: Array
    scale: Array  # 0 where every term is 0
    overflow: Array | None = None  # per element, which ways partial sums could overflow; None if none can
    via: Float | None = None  # a type that the sum is rounded to before it takes the output's
    hf32: bool = False  # its products are taken in HF32
    unbiased: bool = False  # the errors of a correct kernel lean neither way, as on random data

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


def accumulate(
    fold: Callable[..., Array],
    operands: Sequence[Array],
    *,
    independent: bool,
    value: Array | None = None,
    count: Array | None = None,
    term_error: float = 0,
    extra_error: Array | float = 0,
    via: Float | None = None,
    accumulator: Ieee = FLOAT32,
) -> BoundedResult:
    """
    `fold` adds up terms, each an element of an operand or a product of such elements.

    Folding absolute values, squares and ones gives each output's own measure of its terms.
    `value` replaces `fold(*operands)`, and `count` the fold of ones, to which it need only broadcast.
    `term_error` is the relative error that each term may have before it is added, and `extra_error` any
    further absolute one.
    """
    roundoff, smallest = unit_roundoff(accumulator), float(accumulator.ulp(np.zeros(())))
    value = fold(*operands) if value is None else value
    all_finite = all(np.isfinite(operand).all() for operand in operands)
    finite = operands if all_finite else [np.where(np.isfinite(operand), operand, 0) for operand in operands]
    total = value if all_finite else fold(*finite)
    absolute = fold(*map(np.abs, finite))
    count = fold(*map(np.ones_like, finite)) if count is None else count
    is_long = bool(np.any(count > _LONGEST_STATISTICAL_SUM))

    # Random signs keep partial sums far below the sum of magnitudes. Data in some order of its own may reach it.
    partial_sums = absolute
    if independent:
        partial_sums = np.minimum(absolute, np.abs(total) + 2 * np.sqrt(fold(*map(np.square, finite))))
    scale = np.sqrt(count) * roundoff * partial_sums
    if is_long or not independent:
        worst_case = np.maximum(scale, count * roundoff * partial_sums / SCALES_ALLOWED)
        scale = np.where(independent & (count <= _LONGEST_STATISTICAL_SUM), scale, worst_case)
    underflow = np.where(absolute > 0, count * smallest / 2, 0)
    has_more_error = bool(term_error or np.any(extra_error))
    scale += ((term_error * partial_sums + extra_error + underflow) if has_more_error else underflow) / SCALES_ALLOWED

    overflow = None
    if not np.max(absolute, initial=0) + SCALES_ALLOWED * np.max(scale, initial=0) < accumulator.bounds[1] / 2:
        scale, overflow = _with_overflow(fold, operands, total, absolute, scale, accumulator)
    unbiased = independent and not (has_more_error or is_long)
    return BoundedResult(
        _with_one_nan(value + 0.0), _shortened(scale), overflow, via, unbiased=unbiased
    )  # and one zero


def _with_overflow(
    fold: Callable[..., Array],
    operands: Sequence[Array],
    total: Array,
    absolute: Array,
    scale: Array,
    accumulator: Ieee,
) -> tuple[Array, Array | None]:
    """The scale, and which ways partial sums could overflow."""
    headroom = accumulator.bounds[1] - SCALES_ALLOWED * scale
    positive_terms, negative_terms = (absolute + total) / 2, (absolute - total) / 2
    rises, falls = ((terms > 0) & (terms > headroom) for terms in (positive_terms, negative_terms))
    overflow = np.asarray(rises * MAY_RISE_TO_INF + falls * MAY_FALL_TO_INF, np.uint8)
    if (beyond := np.isinf(absolute)).any():  # float64 terms overflow here too; of both signs, they have no known sum
        signs = [np.sign(operand) for operand in operands]
        mixed = np.abs(fold(*signs)) < fold(*map(np.abs, signs))
        scale, overflow = np.where(beyond, 0, scale), np.where(beyond & mixed, np.uint8(UNDEFINED), overflow)
    return scale, overflow if overflow.any() else None


def _with_one_nan(value: Array) -> Array:
    """Whichever the CPU made."""
    is_nan = np.isnan(value)
    return np.where(is_nan, np.nan, value) if is_nan.any() else np.asarray(value)


def arithmetic_of(dtype: DType) -> Ieee:
    """What a kernel computes in: 16-bit floats are widened."""
    return FLOAT64 if part_of(dtype) == FLOAT64 else FLOAT32


def unit_roundoff(arithmetic: Ieee) -> float:
    """Twice that in float64, where the reference errs as much as the kernel."""
    return 2.0 ** -(arithmetic.fraction_bits + 1) * (2 if arithmetic == FLOAT64 else 1)


def within(value: Array, error: Array | float = 0, *, via: Float | None = None) -> BoundedResult:
    """A result that a correct kernel misses by at most `error` before it rounds it. A complex one must be finite."""
    value = np.asarray(np.where(np.isnan(value), np.nan, value))  # one NaN, whatever the CPU made
    error = np.broadcast_to(error, value.shape)
    sums = BoundedResult(
        value, _shortened(np.where(np.isfinite(value) & np.isfinite(error), error, 0) / SCALES_ALLOWED), via=via
    )
    no_bound = np.isfinite(value) & ~np.isfinite(error)
    return sums.flagged(np.asarray(no_bound | (np.iscomplexobj(value) & ~np.isfinite(value))), UNDEFINED)


def complex_of(real: BoundedResult, imaginary: BoundedResult) -> BoundedResult:
    """Where a part could overflow, any value passes."""
    value = np.stack([real.value, imaginary.value], axis=-1).view(np.complex128)[..., 0]
    flags = [part.overflow != 0 for part in (real, imaginary) if part.overflow is not None]
    sums = BoundedResult(value, np.asarray(np.maximum(real.scale, imaginary.scale)))
    return sums.flagged(np.asarray(np.any(flags, axis=0)), UNDEFINED) if flags else sums


def by_parts(total: Callable[..., BoundedResult], *operands: Array) -> BoundedResult:
    """`total` of real operands, or of each part of complex ones."""
    if not np.iscomplexobj(operands[0]):
        return total(*operands)
    return complex_of(*(total(*map(part, operands)) for part in (np.real, np.imag)))


def _shortened(scale: Array) -> Array:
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


def smallest_normal(dtype: Ieee) -> float:
    return float(dtype.ulp(np.zeros(()))) * 2.0**dtype.fraction_bits
