"""Which grown call runs next. There are more than the time allows, so each family gets a like share of it."""

import bisect
import itertools
import random
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from opgold.cases.grown.form import Form
from opgold.cases.grown.trials import CONTENTS, Sweep, Trial
from opgold.golden.tensor.number_types import Array

_SIZE_CLASSES = (2**13, 2**15, 2**17, 2**19)  # of work
_SHARES = {CONTENTS: 1.5, "empty": 2.0, "random": 1.5, "pair": 0.5, "data": 0.5}
_MOST_OF_ONE_CALL = 1 / 8  # of the time
_MOST_WORK = 2**22
_FREE_TO_GENERATE = 0.1  # of the time; after that, a third of it


@dataclass
class _Family:
    share: float
    waiting: deque[Trial] = field(default_factory=deque)
    spent: float = 0


class Schedule:
    def __init__(self, seconds: float, timeout: float, seed: int) -> None:
        self._longest = min(seconds * _MOST_OF_ONE_CALL, timeout / 4)  # a slow call must not pass for a hang
        self._seconds, self._chance = seconds, random.Random(seed)
        self._batches: deque[Callable[[], list[Trial]]] = deque()
        self._families: dict[object, _Family] = {}
        self._measured: dict[Form, tuple[Array, Array]] = {}  # counts, and the seconds that each call took
        self._generating = 0.0

    @property
    def left(self) -> int:
        """Of those that have been generated."""
        return sum(len(family.waiting) for family in self._families.values())

    def add(self, sweeps: Sequence[Sweep]) -> None:
        self._batches.extend(
            filter(None, itertools.chain(*itertools.zip_longest(*(each.batches() for each in sweeps))))
        )

    def is_affordable(self, trial: Trial) -> bool:
        return trial.form.work.at(trial.counts) <= _MOST_WORK and self.estimate(trial) <= self._longest

    def trials(self, deadline: float) -> Iterator[Trial]:
        """What the caller does with each is charged to its family."""
        started = time.monotonic()
        while (now := time.monotonic()) < deadline:
            most = min(self._longest, deadline - now + 1)
            may_generate = self._generating <= max(self._seconds * _FREE_TO_GENERATE, (now - started) / 3)
            if self._batches and may_generate:
                self._generate()
            elif family := self._next(most):
                yield family.waiting.popleft()
                family.spent += time.monotonic() - now
            elif self._batches:
                self._generate()
            else:
                return

    def note(self, trial: Trial, seconds: float) -> None:
        counts, times = self._measured.get(trial.form, (np.zeros((0, len(trial.counts))), np.zeros(0)))
        self._measured[trial.form] = np.vstack([counts, np.maximum(trial.counts, 1)]), np.append(times, seconds)

    def estimate(self, trial: Trial) -> float:
        """On the high side: as if no length made a call cheaper, and each cost in proportion."""
        if trial.form not in self._measured:
            return 0
        counts, times = self._measured[trial.form]
        growth = np.maximum(np.array(trial.counts) / counts, 1) ** trial.form.work.steepest
        return float((times * growth.prod(axis=1)).min())

    def _generate(self) -> None:
        started, trials = time.monotonic(), self._batches.popleft()()
        self._chance.shuffle(trials)
        for trial in sorted(trials, key=lambda each: each.strategy == CONTENTS and not each.is_telling):
            size = bisect.bisect(_SIZE_CLASSES, trial.form.work.at(trial.counts))
            family = _Family(
                _SHARES.get(trial.strategy, 1) * (3 if (trial.strategy, trial.focus) == (CONTENTS, 0) else 1)
            )
            self._families.setdefault((trial.form, trial.strategy, trial.focus, size), family).waiting.append(trial)
        self._generating += time.monotonic() - started

    def _next(self, most: float) -> _Family | None:
        """The one that would have had the least after its next call."""
        best, least = None, np.inf
        for family in sorted(self._families.values(), key=lambda each: each.spent / each.share):
            if family.spent / family.share >= least:
                break
            for _ in range(min(len(family.waiting), 4) if best else len(family.waiting)):
                if (cost := self.estimate(family.waiting[0])) <= most:
                    if (after := (family.spent + cost) / family.share) < least:
                        best, least = family, after
                    break
                family.waiting.rotate(-1)
        return best
