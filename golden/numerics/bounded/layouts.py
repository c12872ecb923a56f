"""Which terms go into which sum. Each layout measures how far its partial sums get, and how their roundings drift."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from opgold.golden.numerics.bounded import patterns
from opgold.golden.tensor.number_types import Array

Fold = Callable[..., Array]
Factors = Sequence[Array]

_ULP_SHARES = (1, 1 / 2, 1 / 4)  # three quarters of the terms, or more, meet a partial sum with one of these ULPs
_MOST_LANES = 256
_LONG = 256  # terms
_MOST_ULPS_MEASURED = 6
_MOST_PRODUCTS_SAMPLED = 2**18
_NEIGHBOURS_DIFFER = 2.0**-8


class Layout(ABC):
    """The factors are finite. What is measured has the shape of the sums, or broadcasts to it."""

    @abstractmethod
    def fold(self, *factors: Array) -> Array: ...

    def value(self, *factors: Array) -> Array:
        return self.fold(*factors)

    def count(self, factors: Factors) -> Array:
        return self.fold(*map(np.ones_like, factors))

    @abstractmethod
    def reach(self, factors: Factors, most: Array) -> Array:
        """The largest sum of a run of terms, as far as their order makes it larger than chance does."""

    @abstractmethod
    def drift(self, factors: Factors, ulp: Array, count: Array, one_way: Array) -> Array:
        """What the terms lose in all to partial sums with that ULP. `one_way` is the sum over that of magnitudes."""

    def repeats(self, source: Array, factor: int) -> Array | None:
        """For each element of that factor, how many in the same sum are equal to it. None if that is not known."""
        return None


@dataclass(frozen=True)
class AlongAxes(Layout):
    """They are kept, with length 1."""

    axes: tuple[int, ...]

    def fold(self, *factors: Array) -> Array:
        return np.asarray(factors[0].sum(self.axes, keepdims=True))

    def count(self, factors: Factors) -> Array:
        return np.array(float(math.prod(factors[0].shape[axis] for axis in self.axes)))

    def reach(self, factors: Factors, most: Array) -> Array:
        axes = sorted(axis for axis in self.axes if factors[0].shape[axis] > 1)
        found = np.zeros(most.size)
        for order in dict.fromkeys([tuple(axes), tuple(axes[::-1])]):
            rows = _rows(factors[0], order, most.size)
            found = np.maximum(found, np.maximum(_reach_of_runs(rows), _reach_of_lanes(rows)))
        return found.reshape(most.shape)

    def drift(self, factors: Factors, ulp: Array, count: Array, one_way: Array) -> Array:
        def lost(step: Array) -> Array:
            losses = patterns.rounding_losses(factors[0], step)
            if count <= _LONG:
                return np.asarray(np.abs(self.fold(losses)))
            runs = _reach_of_runs(_rows(losses, self.axes, ulp.size)).reshape(ulp.shape)
            return _beyond_chance(self.fold(losses), runs, count, step)

        return np.asarray(sum(lost(ulp * share) for share in _ULP_SHARES))

    def repeats(self, source: Array, factor: int) -> Array:
        return patterns.repeats(source, self.axes)


def _rows(terms: Array, axes: tuple[int, ...], count: int) -> Array:
    return np.moveaxis(terms, axes, range(-len(axes), 0)).reshape(count, -1)


def _beyond_chance(total: Array, of_runs: Array, count: Array, ulp: Array) -> Array:
    """Sorted terms lose one way for long, and then the other. That cancels in all, but not once the ULP has changed."""
    return np.asarray(np.maximum(np.abs(total), of_runs - np.sqrt(count) * ulp))


def _reach_of_runs(rows: Array) -> Array:
    """Within a block of so few terms, no order gets further than chance does over the whole row."""
    length = rows.shape[1]
    running = np.add.reduceat(rows, np.arange(0, length, 2 * math.isqrt(length)), axis=1).cumsum(axis=1)
    return np.asarray(running.max(axis=1, initial=0) - running.min(axis=1, initial=0))


def _reach_of_lanes(rows: Array) -> Array:
    """A vector unit adds every n-th term, for a power of two n. Those may have one sign where neighbours differ."""
    lanes = min(1 << math.isqrt(rows.shape[1]).bit_length() - 1, _MOST_LANES)
    totals = rows[:, : rows.shape[1] // lanes * lanes].reshape(len(rows), -1, lanes).sum(axis=1)
    found = np.zeros(len(rows))
    while lanes > 1:
        found, lanes = np.maximum(found, np.abs(totals).max(axis=1)), lanes // 2
        totals = totals[:, :lanes] + totals[:, lanes:]
    return found


@dataclass(frozen=True)
class Running(Layout):
    """Each element is the sum up to it. Any scan adds only runs of neighbours."""

    axis: int

    def fold(self, *factors: Array) -> Array:
        return np.asarray(factors[0].cumsum(self.axis))

    def count(self, factors: Factors) -> Array:
        shape = factors[0].shape
        return np.arange(1.0, shape[self.axis] + 1).reshape(-1, *[1] * (len(shape) - 1 - self.axis))

    def reach(self, factors: Factors, most: Array) -> Array:
        running = self.fold(*factors)
        high, low = np.maximum.accumulate(running, self.axis), np.minimum.accumulate(running, self.axis)
        return np.asarray(np.maximum(high, 0) - np.minimum(low, 0))

    def drift(self, factors: Factors, ulp: Array, count: Array, one_way: Array) -> Array:
        lost = sum(np.abs(self.fold(patterns.rounding_losses(factors[0], ulp * share))) for share in _ULP_SHARES)
        return np.maximum.accumulate(lost, self.axis)


@dataclass(frozen=True, eq=False)
class Scattered(Layout):
    """Each of the flat terms goes to a row-major position."""

    targets: Array
    shape: tuple[int, ...]

    def fold(self, *factors: Array) -> Array:
        return np.bincount(self.targets, factors[0], math.prod(self.shape)).reshape(self.shape).astype(np.float64)

    def count(self, factors: Factors) -> Array:
        """To add a zero rounds nothing, which matters to an accumulator of 16 bits."""
        return self.fold(factors[0] != 0)

    @cached_property
    def _counts(self) -> Array:
        return np.bincount(self.targets, minlength=math.prod(self.shape))

    @cached_property
    def _order(self) -> Array:
        keys = self.targets.astype(np.min_scalar_type(self._counts.size))  # short keys are sorted in one pass
        return np.argsort(keys, kind="stable")

    def reach(self, factors: Factors, most: Array) -> Array:
        used = np.flatnonzero(self._counts)
        starts = (np.cumsum(self._counts) - self._counts)[used]
        # In shares of each sum's most, so that a huge sum leaves the digits of the later ones alone.
        terms = factors[0]
        shares = np.divide(terms, most.reshape(-1)[self.targets], np.zeros(terms.size), where=terms != 0)
        running = shares[self._order].cumsum()
        before = np.concatenate([[0], running])[starts]
        high, low = np.maximum.reduceat(running, starts), np.minimum.reduceat(running, starts)
        found = np.zeros(most.size)
        found[used] = np.maximum(high, before) - np.minimum(low, before)
        return np.asarray(found.reshape(self.shape) * most)

    def drift(self, factors: Factors, ulp: Array, count: Array, one_way: Array) -> Array:
        def lost(step: Array) -> Array:
            losses = patterns.rounding_losses(factors[0], step.reshape(-1)[self.targets])
            runs = self.reach([losses], step) if count.max() > _LONG else np.zeros(())
            return _beyond_chance(self.fold(losses), runs, count, step)

        return np.asarray(sum(lost(ulp * share) for share in _ULP_SHARES))


@dataclass(frozen=True, eq=False)
class Folded(Layout):
    """
    By any function that is linear in each factor. Its terms cannot be seen, so the factors are measured.

    `exactly` is the same function, for the value, and `terms` their count, which need only broadcast to the sums.
    `axes` has, for each factor, the one that is summed.
    """

    function: Fold
    exactly: Fold | None = None
    terms: Array | None = None
    axes: Sequence[int] = ()

    def fold(self, *factors: Array) -> Array:
        return np.asarray(self.function(*factors))

    def value(self, *factors: Array) -> Array:
        return np.asarray((self.exactly or self.function)(*factors))

    def count(self, factors: Factors) -> Array:
        return super().count(factors) if self.terms is None else self.terms

    def reach(self, factors: Factors, most: Array) -> Array:
        return np.zeros(()) if patterns.has_mixed_signs(factors) else most

    def drift(self, factors: Factors, ulp: Array, count: Array, one_way: Array) -> Array:
        """Sums with a rare ULP are left at the worst case."""
        found = np.asarray(count * ulp / 2)
        ulps, frequencies = np.unique(patterns.sample(ulp, min(ulp.size * 2, 256)), return_counts=True)
        measured = {float(each) for each in ulps[np.argsort(-frequencies, kind="stable")[:_MOST_ULPS_MEASURED]]}
        losses = self._of_elements(factors[0]) if len(factors) == 1 else self._of_products(factors, count, one_way)
        lost = {step: losses(step) for step in {each * share for each in measured for share in _ULP_SHARES}}
        for each in measured:
            found = np.where(ulp == each, sum(lost[each * share] for share in _ULP_SHARES), found)
        return found if len(factors) == 1 else np.asarray(found + self._alike(factors, count) * ulp / 2)

    def _of_elements(self, terms: Array) -> Callable[[float], Array]:
        """Each run of equal terms loses one way, and at an ULP of its own, so the losses of two need not cancel."""
        if patterns.is_in_runs(terms):
            return lambda ulp: self.fold(np.abs(patterns.rounding_losses(terms, ulp)))
        return lambda ulp: np.abs(self.fold(patterns.rounding_losses(terms, ulp)))

    def _of_products(self, factors: Factors, count: Array, one_way: Array) -> Callable[[float], Array]:
        """On a sample. A factor times itself has one sign, whatever the sample has."""
        size = int(np.clip(4 * count.max(), 256, _MOST_PRODUCTS_SAMPLED))
        products = math.prod(patterns.sample(factor, size, turn) for turn, factor in enumerate(factors))
        signs = np.sign(products)
        is_one_way = np.where(np.abs(one_way) > 4 * abs(signs.mean()) + 5 / np.sqrt(np.maximum(count, 1)), 1, 0)

        def losses(ulp: float) -> Array:
            lost = patterns.rounding_losses(np.asarray(products), ulp)
            return np.asarray(count * np.maximum(abs(lost.mean()), is_one_way * abs((lost * signs).mean())))

        return losses

    def _alike(self, factors: Factors, count: Array) -> Array:
        """How many terms of each sum are like their neighbours, as in a row that is constant among others."""
        tolerance = min(float(count.max()) * 2.0**-22, _NEIGHBOURS_DIFFER)
        masks = []
        for factor in sorted(range(len(factors)), key=lambda at: factors[at].size):
            masks.append((factor, mask := patterns.like_a_neighbour(factors[factor], tolerance)))
            most = mask.sum(self.axes[factor]).max() if self.axes else np.count_nonzero(mask)
            if most**2 < count.max():  # they cannot outweigh chance
                return np.zeros(())
        return self.fold(*(mask.astype(np.float64) for _, mask in sorted(masks, key=lambda each: each[0])))

    def repeats(self, source: Array, factor: int) -> Array | None:
        return patterns.repeats(source, (self.axes[factor] % source.ndim,)) if self.axes else None
