"""The order of one operator's cases: next comes the one with the most new pairs of classes for its time."""

import random
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from opgold.session.budget.classes import NO_CLASS, Profile, classes_of
from opgold.session.budget.costs import Rates

_WORTH_AGAIN = 0.3  # of a pair, each time that it is met: it then stands beside other classes
_WEIGHT_OF_TIME = 0.5  # at 1, large cases would come last, though many paths of a kernel open only to them
_GOOD_ENOUGH = 0.8  # of the best that another case may still be worth
_AT_ONCE = 64
_CHANCE = 0.2  # by which the seed changes a case's worth, so that nights differ
_LEAST_WORTH = 1e-20
_PUT_OFF = 1e-60


class Cover:
    """A case's worth only falls, so it is worked out again only when its last figure would make it the best."""

    def __init__(self, profiles: Sequence[Profile], work: Sequence[float], seed: str) -> None:
        self._classes = classes_of(profiles)
        self._work = np.array(work, np.float64)
        self._worth = np.ones((size := int(self._classes.max()) + 1, size), np.float32)  # of each pair
        self._worth[NO_CLASS] = self._worth[:, NO_CLASS] = 0
        self._luck = 1 + _CHANCE * np.random.default_rng(random.Random(seed).getrandbits(64)).random(len(work))
        self._gains: NDArray[np.float64] = (self._classes != NO_CLASS).sum(axis=1) ** 2.0 + _LEAST_WORTH
        self._is_open = np.ones(len(work), bool)
        self._best: list[tuple[int, float]] = []  # cases, with what turns a gain into a score
        self._bar = 0.0

    @property
    def size(self) -> int:
        """In classes."""
        return len(self._worth)

    def mark(self, case: int) -> None:
        """As taken."""
        self._is_open[case] = False
        own = self._classes[case]
        pairs = np.ix_(own, own)
        worth = self._worth[pairs]
        self._worth[pairs] = np.where(worth > _LEAST_WORTH, worth * _WORTH_AGAIN, worth)

    def take(self, rates: Rates, fair_seconds: float, most_seconds: float) -> int | None:
        """A case that takes longer than is fair comes after all others. None if none fits."""
        while self._best or self._shortlist(rates, fair_seconds, most_seconds):
            case, scale = self._best.pop()
            if self._is_open[case] and rates.seconds(self._work[case]) <= most_seconds:
                own = self._classes[case]
                self._gains[case] = float(self._worth.take(own, axis=0).sum(axis=0).take(own).sum()) + _LEAST_WORTH
                if self._gains[case] * scale >= self._bar:
                    self.mark(case)
                    return case
        return None

    def _shortlist(self, rates: Rates, fair_seconds: float, most_seconds: float) -> bool:
        seconds = rates.fixed + rates.per_work * self._work
        fitting = np.flatnonzero(self._is_open & (seconds <= most_seconds))
        if not len(fitting):
            return False
        seconds = seconds[fitting]
        scales = self._luck[fitting] / seconds**_WEIGHT_OF_TIME * np.where(seconds > fair_seconds, _PUT_OFF, 1)
        scores = self._gains[fitting] * scales
        count = min(_AT_ONCE, -(-len(fitting) // 16))
        best = np.argpartition(scores, -count)[-count:]
        best = best[np.argsort(scores[best])]
        self._best = list(zip(fitting[best].tolist(), scales[best].tolist(), strict=True))
        self._bar = _GOOD_ENOUGH * scores[best[0]]
        return True
