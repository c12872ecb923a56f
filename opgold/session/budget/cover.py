"""The order of one operator's cases: a weighted draw, in which cheap cases with new pairs of classes come early."""

import random
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from opgold.session.budget.classes import NO_CLASS, Profile, classes_of
from opgold.session.budget.costs import Rates

_WORTH = 0.7 ** np.arange(100)  # of a pair, by how often it has been met: each time, it stands beside other classes
_LEAST_NOVELTY = 0.02  # many bugs need a plain call, whose pairs are met first
_WEIGHT_OF_TIME = 0.5  # at 1, large cases would come last, though many paths of a kernel open only to them
_WEIGHT_OF_LUCK = 0.3  # classes do not tell all that matters, and nights should differ
_GOOD_ENOUGH = 0.8  # of the best that another case may still be worth
_AT_ONCE = 64
_MOST_LOOKS = 24  # for one choice, which must take less time than a case
_PUT_OFF = 1e-60


class Cover:
    """A case's novelty only falls, so it is worked out again only when its last figure would make it the best."""

    def __init__(self, profiles: Sequence[Profile], work: Sequence[float], weights: Sequence[float], seed: str) -> None:
        self._classes = classes_of(profiles)
        self._work = np.array(work, np.float64)
        self._size = int(self._classes.max()) + 1
        self._met = np.zeros(self._size**2, np.uint8)  # how often each pair has been
        luck = np.random.default_rng(random.Random(seed).getrandbits(64)).exponential(size=len(work))
        self._weights = np.array(weights) / luck**_WEIGHT_OF_LUCK
        self._novelty = np.full(len(work), 1 + _LEAST_NOVELTY)
        self._is_open = np.ones(len(work), bool)
        self._best: list[tuple[int, float]] = []  # cases, with what turns a novelty into a score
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
                # A mean, or cases of a high rank would push out all others, as they have the most pairs.
                worths = _WORTH.take(self._met.take(self._pairs(case)))
                self._novelty[case] = worths.sum() / max(worths.size, 1) + _LEAST_NOVELTY
                scores[case] = self._novelty[case] * scale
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
        scales = self._weights[fitting] / seconds**_WEIGHT_OF_TIME * np.where(seconds > fair_seconds, _PUT_OFF, 1)
        scores = self._novelty[fitting] * scales
        count = min(_AT_ONCE, -(-len(fitting) // 16))
        best = np.argpartition(scores, -count)[-count:]
        best = best[np.argsort(scores[best])]
        self._best = list(zip(fitting[best].tolist(), scales[best].tolist(), strict=True))
        self._bar = _GOOD_ENOUGH * scores[best[0]]
        return True
