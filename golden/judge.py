"""The `default` policy: hold an actual output against the expected one, element by element."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from opgold.golden.expected import Expected
from opgold.golden.number_types import Array, Complex, DType, Float
from opgold.golden.sums import MAY_FALL_TO_INF, MAY_RISE_TO_INF, MAY_SATURATE, SCALES_ALLOWED, UNDEFINED, Sum
from opgold.golden.tensor import Tensor
from opgold.golden.tolerances import Budget
from opgold.golden.verdict import Verdict, Worst

POLICY = "default"
_CHUNK = 2**18


class _Measures(NamedTuple):
    """Of each element of a chunk."""

    bad: Array
    error: Array
    allowed: Array
    unjudged: Array


def judge(actual: Tensor, expected: Expected, budget: Budget | None) -> Verdict:
    """Without a budget, the comparison is bit for bit."""
    golden = expected.golden
    verdict = Verdict(golden.data.size, budget)
    if actual.spec != golden.spec:
        malformed = f"is {actual.spec}, not {golden.spec}"
        return replace(verdict, bad=golden.data.size, tolerance_used=np.inf, malformed=malformed)

    dtype, actuals, goldens = golden.dtype, actual.data.reshape(-1), golden.data.reshape(-1)
    unrounded = expected.unrounded
    for chunk, measures in _measured_chunks(actual, expected, budget):
        start = chunk.start
        with np.errstate(all="ignore"):
            used = _tolerance_used(measures)
        # Where no error is allowed, all bad elements tie; the largest error is then the worst.
        at = int(np.argmax(np.where(used == used.max(), measures.error, -1)))
        worst = verdict.worst
        if worst is None or (used[at], measures.error[at]) > (verdict.tolerance_used, worst.error):
            worst = Worst(
                index=tuple(int(i) for i in np.unravel_index(start + at, golden.shape)),
                actual=_shown(dtype, actuals[chunk][at : at + 1], with_bits=budget is None),
                expected=_shown(dtype, goldens[chunk][at : at + 1], with_bits=budget is None),
                unrounded=float(unrounded.value.flat[start + at]) if unrounded else None,
                error=float(measures.error[at]),
                allowed=float(measures.allowed[at]),
            )
        verdict = replace(
            verdict,
            bad=verdict.bad + int(np.count_nonzero(measures.bad)),
            unjudged=verdict.unjudged + int(np.count_nonzero(measures.unjudged)),
            max_error=max(verdict.max_error, float(measures.error.max())),
            tolerance_used=max(verdict.tolerance_used, float(used[at])),
            worst=worst,
        )
    return verdict


def bad_elements(actual: Tensor, expected: Expected, budget: Budget | None) -> Array:
    """A mask, for an output of the right dtype and shape."""
    bad = np.zeros(actual.data.size, np.bool_)
    for chunk, measures in _measured_chunks(actual, expected, budget):
        bad[chunk] = measures.bad
    return bad.reshape(actual.shape)


def allowed_errors(expected: Expected, budget: Budget) -> Array:
    """Flat, for a judge other than this one. Infinite where an element is unjudged."""
    chunks = _measured_chunks(expected.golden, expected, budget)
    return np.concatenate([[], *(np.where(measures.unjudged, np.inf, measures.allowed) for _, measures in chunks)])


def _measured_chunks(actual: Tensor, expected: Expected, budget: Budget | None) -> Iterator[tuple[slice, _Measures]]:
    """Without those that match bit for bit where they have to."""
    dtype, actuals, goldens = actual.dtype, actual.data.reshape(-1), expected.golden.data.reshape(-1)
    unrounded = expected.unrounded and _mapped(expected.unrounded, np.ravel)
    for start in range(0, goldens.size, _CHUNK):
        chunk = slice(start, start + _CHUNK)
        if budget is None and np.array_equal(_bytes(actuals[chunk]), _bytes(goldens[chunk])):
            continue
        with np.errstate(all="ignore"):
            if budget is None:
                measures = _bit_for_bit(dtype, actuals[chunk], goldens[chunk])
            else:
                sums = unrounded and _mapped(unrounded, itemgetter(chunk))
                measures = _within(budget, dtype, actuals[chunk], goldens[chunk], sums)
        yield chunk, measures


def _mapped(sums: Sum, change: Callable[[Array], Array]) -> Sum:
    overflow = None if sums.overflow is None else change(sums.overflow)
    return Sum(change(sums.value), change(sums.scale), overflow, sums.via)


def _bytes(data: Array) -> Array:
    return np.ascontiguousarray(data).view(np.uint8)


def _bit_for_bit(dtype: DType, actual: Array, golden: Array) -> _Measures:
    bad = np.asarray((_bytes(actual) != _bytes(golden)).reshape(golden.size, -1).any(axis=1))
    found, wanted = dtype.widen(actual), dtype.widen(golden)
    if wanted.dtype.kind in "biu":
        # The difference of two 64-bit integers needs all 64 unsigned bits.
        gap = np.maximum(found, wanted).astype(np.uint64) - np.minimum(found, wanted).astype(np.uint64)
    else:
        gap = np.nan_to_num(np.abs(found - wanted), nan=np.inf, posinf=np.inf)
    return _Measures(bad, np.where(bad, gap, 0.0), np.zeros(golden.size), np.zeros_like(bad))


def _within(budget: Budget, dtype: DType, actual: Array, golden: Array, sums: Sum | None) -> _Measures:
    if isinstance(dtype, Complex):
        real = _within(budget, dtype.part, actual.real, golden.real, None)
        imaginary = _within(budget, dtype.part, actual.imag, golden.imag, None)
        take_real = _tolerance_used(real) >= _tolerance_used(imaginary)
        return _Measures(*(np.where(take_real, *pair) for pair in zip(real, imaginary, strict=True)))
    assert isinstance(dtype, Float)
    found, rounded = dtype.widen(actual), dtype.widen(golden)
    wanted, slack = (sums.value, SCALES_ALLOWED * sums.scale) if sums else (rounded, np.zeros_like(rounded))
    via = sums.via if sums else None
    reach = np.abs(wanted) + slack
    allowed = budget.ulp * dtype.ulp(reach) + budget.rtol * np.abs(wanted) + budget.atol + slack
    if via:
        allowed += via.ulp(reach)
    allowed[~np.isfinite(wanted)] = 0
    if sums:
        allowed[reach == 0] = 0  # a sum of no terms, or of zeros, is exactly 0
    error = np.abs(found - wanted)

    # At the edge of the dtype, only the accumulator's error can carry a result across: the budget cannot.
    ends = [dtype.nearest(via.nearest(end) if via else end) for end in (wanted - slack, wanted + slack)]
    may_be_finite = np.isfinite(ends[0]) | np.isfinite(ends[1]) | np.isfinite(rounded)
    paired = ~np.isfinite(found) & (_same(found, ends[0]) | _same(found, ends[1]))
    close = np.isfinite(found) & may_be_finite & (error <= allowed)
    unjudged = np.zeros_like(close)
    if sums and sums.overflow is not None:
        unjudged = sums.overflow != 0
        paired |= _reached_by_overflow(dtype, found, wanted, sums.overflow) | ((sums.overflow & UNDEFINED) != 0)
        largest = dtype.nearest(np.array(min(dtype.bounds[1], (via or dtype).bounds[1])))
        paired |= ((sums.overflow & MAY_SATURATE) != 0) & (found == np.copysign(largest, wanted))
    error = np.where(paired, 0, np.where(np.isfinite(error) & may_be_finite, error, np.inf))
    return _Measures(~(paired | close), error, allowed, unjudged)


def _same(left: Array, right: Array) -> Array:
    return np.asarray((left == right) | (np.isnan(left) & np.isnan(right)))


def _reached_by_overflow(dtype: Float, found: Array, wanted: Array, overflow: Array) -> Array:
    """Where `found` is an infinity or NaN that some order of summation gives."""
    rises = ((overflow & MAY_RISE_TO_INF) != 0) | (wanted == np.inf)
    falls = ((overflow & MAY_FALL_TO_INF) != 0) | (wanted == -np.inf)
    up, down = dtype.nearest(np.array([np.inf, -np.inf]))
    one_way = (rises & _same(found, up)) | (falls & _same(found, down))
    return np.asarray((np.isfinite(wanted) & one_way) | (rises & falls & np.isnan(found)))


def _tolerance_used(measures: _Measures) -> Array:
    """Above 1 for a bad element, and only for those."""
    share = np.where(measures.allowed > 0, measures.error / measures.allowed, 0)
    return np.where(measures.bad & ~(share > 1), np.inf, share)


def _shown(dtype: DType, element: Array, *, with_bits: bool) -> str:
    """With its bits where equal-looking values can differ: zeros, NaNs and bools."""
    value = dtype.widen(element)[0].item()
    text = str(value) if dtype.bits > 32 or not isinstance(value, float) else f"{value:.9g}"
    if with_bits and type(value) is not int:
        text += f" (0x{_bytes(element)[::-1].tobytes().hex()})"
    return text
