"""All that `default` and the figures make of a plain chunk, in few passes over buffers that are used again.

A chunk is plain if its numbers are finite, and none has a second right value. Any other goes the general way, which
this one must agree with; tests/test_fast_paths.py holds them against each other.
"""

import math
from typing import NamedTuple

import numpy as np

from opgold.golden.compare.policies.constants import Constants
from opgold.golden.compare.policies.pairs import RELATIVE_FLOOR
from opgold.golden.compare.verdict import ULP_BINS
from opgold.golden.expected import Expected
from opgold.golden.numerics.results import SCALES_ALLOWED
from opgold.golden.spec.tolerances import Budget
from opgold.golden.tensor.dtypes import BFLOAT16, FLOAT16, FLOAT32
from opgold.golden.tensor.number_types import Array, Ieee

_SQUARED_SAFELY = (1e-140, 1e140)
_ROW = 256


class Use(NamedTuple):
    """Of the tolerance."""

    bad: int
    ulps_needed: float
    worst_at: int  # within the chunk
    error: float
    allowed: float


class Summary(NamedTuple):
    elements: int
    use: Use
    largest: tuple[float, float, float]  # error: absolute, relative, and in ULPs
    size_at_largest: float
    histogram: list[int]
    norm: float
    mare: float
    relative_sum: float
    cann_misses: int


def may_be_plain(expected: Expected) -> bool:
    sums = expected.unrounded
    is_coarser = sums.via if sums else expected.hf32
    return expected.golden.dtype in (FLOAT16, BFLOAT16, FLOAT32) and expected.undefined is None and not is_coarser


class Summariser:
    """Of one flat output, for one thread at a time."""

    def __init__(self, actual: Array, expected: Expected, budget: Budget, cann: Constants, most: int) -> None:
        assert isinstance(expected.golden.dtype, Ieee)
        self._actual, self._expected, self._budget, self._cann = actual, expected, budget, cann
        self._dtype = expected.golden.dtype
        self._ulp = 2.0**-self._dtype.fraction_bits  # as a share of its binade
        self._rows, self._mask = np.empty((5, most)), np.empty(most, np.bool_)

    def summary(self, chunk: slice) -> Summary | None:
        """None if the chunk is not plain."""
        sums, actual = self._expected.unrounded, self._actual[chunk]
        if sums and sums.overflow is not None and sums.overflow[chunk].any():
            return None
        if sums and sums.alternative is not None and (sums.alternative[chunk] != sums.value[chunk]).any():
            return None
        error, size, spare, binade, slack = self._rows[:, : actual.size]

        found = self._widened(actual, binade if sums else error, spare)
        _distance(found, self._widened(self._expected.golden.data[chunk], size, spare), error)
        np.divide(error, np.add(np.abs(size, out=size), RELATIVE_FLOOR, out=spare), out=spare)
        mare, relative_sum = float(spare.max()), float(spare.sum())
        if sums:
            _distance(found, sums.value[chunk], error)
            np.abs(sums.value[chunk], out=size)
        largest = float(error[at := int(error.argmax())])
        if not (mare < np.inf and (largest == 0 or _SQUARED_SAFELY[0] < largest < _SQUARED_SAFELY[1])):
            return None

        norm = _norm(error)
        relative = float(np.fmax.reduce(np.divide(error, size, out=spare), initial=0))
        errs_at_zero = relative == np.inf
        if errs_at_zero:
            relative = float(spare.max(where=size > 0, initial=0))
        misses = 0
        if largest > self._cann.atol and (errs_at_zero or relative > 0.999 * self._cann.rtol):
            misses = self._above(
                error, np.add(np.multiply(size, self._cann.rtol, out=spare), self._cann.atol, out=spare)
            )
        # The golden is finite, so no size lies beyond the last binade.
        self._dtype.binade(size, binade, is_normal=self._dtype != FLOAT16 and size.min() >= self._dtype.smallest_normal)
        ulps = float(np.divide(error, binade, out=spare).max()) / self._ulp
        histogram = self._histogram(spare, ulps)

        if sums:
            np.multiply(sums.scale[chunk], SCALES_ALLOWED, out=slack)
            reach = np.add(size, slack, out=binade)
            if errs_at_zero and error[reach == 0].any():  # a sum of zeros, which allows no error
                return None
            is_exact = None
            if sums.exact and self._budget.is_least:
                is_exact = (slack == 0) & (self._dtype.widen(self._expected.golden.data[chunk]) == sums.value[chunk])
                if error.max(where=is_exact, initial=0):
                    return None
            use = self._use(error, size, self._dtype.binade(reach, binade), slack, spare, at, None)
            is_zero = size[use.worst_at] + slack[use.worst_at] == 0
            if not use.error and (is_zero or (is_exact is not None and is_exact[use.worst_at])):
                use = use._replace(allowed=0.0)
        elif self._budget.is_least:
            worst = _worst_place(spare, ulps * self._ulp, error, at)
            bad = sum(histogram[ULP_BINS.index(1) + 1 :])
            use = Use(bad, ulps, worst, float(error[worst]), float(binade[worst]) * self._ulp)
        else:
            use = self._use(error, size, binade, None, spare, at, ulps)
        sizes = (largest, relative, ulps)
        return Summary(actual.size, use, sizes, float(size[at]), histogram, norm, mare, relative_sum, misses)

    def _use(
        self, error: Array, size: Array, binade: Array, slack: Array | None, spare: Array, at: int, ulps: float | None
    ) -> Use:
        """`at` is the place of the largest error. It overwrites `binade`."""
        budget = self._budget
        if ulps is None:
            assert slack is not None
            ulps = float(np.divide(np.subtract(error, slack, out=spare), binade, out=spare).max()) / self._ulp
        allowed = np.multiply(binade, budget.ulp * self._ulp, out=binade)
        if budget.rtol or budget.atol:
            allowed += np.add(np.multiply(size, budget.rtol, out=spare), budget.atol, out=spare)
        if slack is not None:
            allowed += slack
        most = float(np.divide(error, allowed, out=spare).max())
        worst = _worst_place(spare, most, error, at)
        return Use(
            self._above(error, allowed) if most >= 1 else 0, ulps, worst, float(error[worst]), float(allowed[worst])
        )

    def _widened(self, stored: Array, out: Array, spare: Array) -> Array:
        if self._dtype == BFLOAT16:
            bits = spare.view(np.uint32)[: stored.size]
            stored = np.left_shift(stored, 16, out=bits, dtype=np.uint32).view(np.float32)
        out[:] = stored
        return out

    def _above(self, values: Array, limits: Array | float) -> int:
        return int(np.count_nonzero(np.greater(values, limits, out=self._mask[: values.size])))

    def _histogram(self, shares: Array, most_ulps: float) -> list[int]:
        above = [self._above(shares, end * self._ulp) if end < most_ulps else 0 for end in ULP_BINS]
        return [*(more - fewer for more, fewer in zip([shares.size, *above], [*above, 0], strict=True)), 0]


def _distance(left: Array, right: Array, out: Array) -> None:
    np.abs(np.subtract(left, right, out=out), out=out)


def _norm(values: Array) -> float:
    """In rows so short that BLAS starts no threads of its own."""
    whole = values.size - values.size % _ROW
    rows, rest = values[:whole].reshape(-1, 1, _ROW), values[whole:]
    return math.sqrt((rows @ rows.swapaxes(1, 2)).sum() + rest @ rest)


def _worst_place(used: Array, most: float, error: Array, of_largest_error: int) -> int:
    if not used[of_largest_error] < most:
        return of_largest_error
    tied = np.flatnonzero(used == most)
    return int(tied[error[tied].argmax()])
