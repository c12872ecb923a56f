"""Writes that may meet in one element: one of them wins, or they add up or multiply in any order.

`targets` has a row-major position in the base for each write, and the values broadcast to its shape.
"""

from dataclasses import replace

import numpy as np

from opgold.declare import Array, BoundedResult, Complex, Ieee, Integer, Tensor, accumulate, dtypes, sums, within


def _flat(targets: Array, values: Array) -> tuple[Array, Array]:
    return targets.ravel(), np.broadcast_to(values, targets.shape).ravel()


def _same_bits(one: Array, other: Array) -> Array:
    width = min(one.itemsize, 8)
    return np.asarray((one.view(f"u{width}") == other.view(f"u{width}")).reshape(-1, one.itemsize // width).all(axis=1))


def overwritten(base: Array, targets: Array, values: Array, actual: Tensor | None = None) -> Array:
    """
    A copy of the base in which the last write to each element wins. All arrays of data are in one dtype's storage.

    For `nearest_answer`, a write with the bits that `actual` has there wins instead.
    """
    targets, values = _flat(targets, values)
    result, last = base.flatten(), np.full(base.size, -1)
    np.maximum.at(last, targets, np.arange(targets.size))  # NumPy does not specify the order of an assignment
    result[last >= 0] = values[last[last >= 0]]
    if actual is not None:
        won = _same_bits(values, actual.data.ravel()[targets])
        result[targets[won]] = values[won]
    return result.reshape(base.shape)


def added(
    base: Tensor,
    targets: Array,
    terms: Array,
    *,
    independent: bool,
    accumulator: Ieee | None = None,
    term_error: float = 0,
) -> BoundedResult | Array:
    """
    The base plus its terms, which are wide values. Integers wrap, and bools are joined by `or`.

    `independent` is that of the terms. `accumulator` is the 16-bit dtype itself where a kernel adds atomically in it;
    the default is float32, or float64 for that dtype.
    """
    targets, terms = _flat(targets, terms)
    if isinstance(base.dtype, Integer):
        total = base.wide().astype(np.int64).ravel()
        np.add.at(total, targets, terms.astype(np.int64))
        return np.asarray(total != 0 if base.dtype == dtypes.BOOL else base.dtype.wrapped(total)).reshape(base.shape)
    arithmetic = accumulator or sums.arithmetic_of(base.dtype)
    return sums.by_parts(
        lambda old, new: _sum(old, new, targets, independent, arithmetic, term_error), base.wide(), terms
    )


def _sum(
    base: Array, terms: Array, targets: Array, independent: bool, accumulator: Ieee, term_error: float
) -> BoundedResult:
    def gathered(values: Array | None) -> Array:
        return np.bincount(targets, values, base.size).reshape(base.shape)

    def fold(old: Array, new: Array) -> Array:
        return np.asarray(old + gathered(new))

    lost: Array | float = 0
    if (is_narrow := accumulator.bits < 32) and independent:
        # Terms below the spacing of a narrow sum are dropped, so their errors do not cancel.
        spacing = 2 * sums.unit_roundoff(accumulator) * np.maximum(np.abs(fold(base, terms)), np.abs(base))
        lost = np.abs(gathered(np.where(np.isfinite(terms) & (np.abs(terms) < spacing.ravel()[targets]), terms, 0)))
    total = accumulate(
        fold, [base, terms], independent=independent, term_error=term_error, extra_error=lost, accumulator=accumulator
    )
    # One exact term is one rounding, which is that of the output.
    is_plain = gathered(None) <= (0 if term_error else 1)
    return replace(total, scale=np.where(is_plain, 0, total.scale), unbiased=total.unbiased and not is_narrow)


def multiplied(
    base: Tensor, targets: Array, factors: Array, *, accumulator: Ieee | None = None
) -> BoundedResult | Array:
    """Like `added`. Where some order of the factors could overflow on the way, any value passes."""
    targets, factors = _flat(targets, factors)

    def product(old: Array, new: Array) -> Array:
        result = old.flatten()
        np.multiply.at(result, targets, new)
        return result.reshape(base.shape)

    if isinstance(base.dtype, Integer):
        return base.dtype.wrapped(product(base.wide().astype(np.int64), factors.astype(np.int64)))
    arithmetic, old = accumulator or sums.arithmetic_of(base.dtype), np.asarray(base.wide())
    value, counts = product(old, factors), np.bincount(targets, minlength=old.size).reshape(base.shape)
    # A complex product errs by up to sqrt(5) roundoffs. One real factor is one rounding, which is that of the output.
    roundings = 3 * counts if isinstance(base.dtype, Complex) else np.where(counts > 1, counts, 0)
    growth = product(np.fmax(np.abs(old), 1), np.fmax(np.abs(factors), 1))
    relative = np.expm1(roundings * sums.unit_roundoff(arithmetic))
    underflow = roundings * float(arithmetic.ulp(np.zeros(()))) * growth  # later factors magnify it
    error = np.where(roundings > 0, relative * np.abs(value) + underflow, 0)
    may_overflow = (roundings > 0) & (growth * (1 + relative) > arithmetic.bounds[1])
    return within(value, error).flagged(np.asarray(may_overflow), sums.UNDEFINED)
