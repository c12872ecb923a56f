"""The order of one operator's cases: next comes the one with the most new pairs of classes for its time."""

import random
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from opgold.session.budget.classes import NO_CLASS, Profile, classes_of
from opgold.session.budget.costs import Rates

_WORTH = 0.7 ** np.arange(100)  # of a pair, by how often it has been met: each time, it stands beside other classes
_WEIGHT_OF_TIME = 0.75  # at 1, large cases would come last, though many paths of a kernel open only to them
_GOOD_ENOUGH = 0.8  # of the best that another case may still be worth
_AT_ONCE = 64
_CHANCE = 0.2  # by which the seed changes a case's worth, so that nights differ
_MOST_LOOKS = 24  # for one choice, which must take less time than a case
_PUT_OFF = 1e-60


class Cover:
    """A case's worth only falls, so it is worked out again only when its last figure would make it the best."""

    def __init__(self, profiles: Sequence[Profile], work: Sequence[float], seed: str) -> None:
        self._classes = classes_of(profiles)
        self._work = np.array(work, np.float64)
        self._size = int(self._classes.max()) + 1
        self._met = np.zeros(self._size**2, np.uint8)  # how often each pair has been
        self._luck = 1 + _CHANCE * np.random.default_rng(random.Random(seed).getrandbits(64)).random(len(work))
        self._gains: NDArray[np.float64] = (self._classes != NO_CLASS).sum(axis=1) ** 2.0 + _WORTH[-1]
        self._is_open = np.ones(len(work), bool)
        self._best: list[tuple[int, float]] = []  # cases, with what turns a gain into a score
        self._bar = 0.0

    def mark(self, case: int) -> None:
        """As taken."""
        self._is_open[case], pairs = False, self._pairs(case)
        self._met[pairs] = np.minimum(self._met.take(pairs) + 1, len(_WORTH) - 1)

    def take(self, rates: Rates, fair_seconds: float, most_seconds: float) -> int | None:
        """A case that takes longer than is fair comes after all others. None if none fits."""
        scores: dict[int, float] = {}
        while len(scores) < _MOST_LOOKS and (self._best or self._shortlist(rates, fair_seconds, most_seconds)):
            case, scale = self._best.pop()
            if self._is_open[case] and rates.seconds(self._work[case]) <= most_seconds:
                self._gains[case] = _WORTH.take(self._met.take(self._pairs(case))).sum() + _WORTH[-1]
                scores[case] = self._gains[case] * scale
                if scores[case] >= self._bar:
                    break
        if not scores:
            return None
        self.mark(best := max(scores, key=scores.__getitem__))
        return best

    def _pairs(self, case: int) -> NDArray[np.intp]:
        row = self._classes[case]
        own = row[row != NO_CLASS].astype(np.intp)
        pairs: NDArray[np.intp] = own[:, None] * self._size + own
        return pairs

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
