"""The time of a run, and what must be kept of it for the reports."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from opgold.runners.result import Result
from opgold.system.errors import InputError

_LONGEST = 10**7
# Seconds that the end of a run takes on a quiet x86_64 core: in any case, for a row, and for one of the baseline.
_TO_END, _FOR_A_ROW, _FOR_AN_OLD_ROW = 1.0, 4e-4, 2e-5
_FOR_FINDINGS = 0.2  # of one operator
_TO_START_WORKERS = 3.5
_IMPORTS = 1.2  # on that core
_MOST_SLOWNESS = 3  # beyond it, a cold disk is the likelier cause


@dataclass(frozen=True)
class TimeBudget:
    seconds: float
    started: float  # by the clock
    clock: Callable[[], float] = time.monotonic
    slowness: float = 1  # of this machine

    @classmethod
    def of_this_process(cls, seconds: float, started: float) -> "TimeBudget":
        """Once its imports are done, as they tell how fast the machine is."""
        if not 0 < seconds <= _LONGEST:
            raise InputError(f"--budget takes seconds, above 0 and up to {_LONGEST:,}, not {seconds:g}")
        return cls(seconds, started, slowness=min(max((time.monotonic() - started) / _IMPORTS, 1), _MOST_SLOWNESS))

    @property
    def left(self) -> float:
        return self.started + self.seconds - self.clock()


class Countdown:
    """The time that is left for cases. Each result shortens it, as it lengthens the reports."""

    def __init__(self, budget: TimeBudget, old_rows: int = 0) -> None:
        self.budget = budget
        self._for_rows = _FOR_AN_OLD_ROW * old_rows
        self._troubled: set[str] = set()

    def count(self, result: Result) -> None:
        self._for_rows += _FOR_A_ROW
        if result.is_bad:
            self._troubled.add(result.op)

    @property
    def for_reports(self) -> float:
        """Without the findings, which can be cut short."""
        return self.budget.slowness * (_TO_END + self._for_rows)

    @property
    def left(self) -> float:
        findings = min(self.budget.slowness * _FOR_FINDINGS * len(self._troubled), self.budget.seconds / 10)
        return self.budget.left - self.for_reports - findings

    @property
    def left_before_workers(self) -> float:
        """Some backends start at once, so their start is not given more than half."""
        return (left := self.left) - min(self.budget.slowness * _TO_START_WORKERS, max(left, 0) / 2)
