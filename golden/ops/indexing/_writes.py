"""Writes that may meet in one element: one of them wins, or they add up or multiply in any order.

`targets` has a row-major position in the base for each write, and the values broadcast to its shape.
"""

import numpy as np

from opgold.declare import Array, BoundedArray, Complex, Ieee, Integer, Tensor, add_at, bounded, dtypes, results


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
    base: Tensor, targets: Array, terms: Array | BoundedArray, accumulator: Ieee | None = None
) -> BoundedArray | Array:
    """
    The base plus its terms, which are wide values. Integers wrap, and bools are joined by `or`.

    `accumulator` is the 16-bit dtype itself where a kernel adds atomically in it.
    """
    if not isinstance(base.dtype, Integer):
        terms = terms if isinstance(terms, BoundedArray) else bounded(terms, dtype=base.dtype)
        return add_at(base, targets, terms, accumulator=accumulator)
    targets, terms = _flat(targets, np.asarray(terms))
    total = base.wide().astype(np.int64).ravel()
    np.add.at(total, targets, terms.astype(np.int64))
    return np.asarray(total != 0 if base.dtype == dtypes.BOOL else base.dtype.wrapped(total)).reshape(base.shape)


def multiplied(
    base: Tensor, targets: Array, factors: Array, *, accumulator: Ieee | None = None
) -> BoundedArray | Array:
    """Like `added`. Where some order of the factors could overflow on the way, any value passes."""
    targets, factors = _flat(targets, factors)

    def product(old: Array, new: Array) -> Array:
        result = old.flatten()
        np.multiply.at(result, targets, new)
        return result.reshape(base.shape)

    if isinstance(base.dtype, Integer):
        return base.dtype.wrapped(product(base.wide().astype(np.int64), factors.astype(np.int64)))
    arithmetic, old = accumulator or results.arithmetic_of(base.dtype), np.asarray(base.wide())
    value, counts = product(old, factors), np.bincount(targets, minlength=old.size).reshape(base.shape)
    # A complex product errs by up to sqrt(5) roundoffs. One real factor is one rounding, which is that of the output.
    roundings = 3 * counts if isinstance(base.dtype, Complex) else np.where(counts > 1, counts, 0)
    growth = product(np.fmax(np.abs(old), 1), np.fmax(np.abs(factors), 1))
    relative = np.expm1(roundings * results.unit_roundoff(arithmetic))
    underflow = roundings * float(arithmetic.ulp(np.zeros(()))) * growth  # later factors magnify it
    error = np.where(roundings > 0, relative * np.abs(value) + underflow, 0)
    may_overflow = (roundings > 0) & (growth * (1 + relative) > arithmetic.bounds[1])
    return bounded(value, error, dtype=base.dtype).unspecified(may_overflow)
