"""How long a case will take, learnt from those that have run."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from opgold.golden.spec.case import Case
from opgold.golden.spec.traits import work_of

_AROUND_A_CASE = 0.001  # seconds for its messages, which its result does not count
# A guess counts for as much as so many cases with so much work in all.
_CASES_OF_A_GUESS, _WORK_OF_A_GUESS = 4, 2**21


class Rates(NamedTuple):
    fixed: float  # seconds for any case
    per_work: float

    def seconds(self, work: float) -> float:
        return self.fixed + self.per_work * work


FIRST_GUESS = Rates(0.004, 6e-8)  # as on the cpu backend


def work_in(case: Case) -> int:
    """A call that is refused computes nothing."""
    return work_of(case.operator, case.arguments, case.validation) if case.expect == "ok" else 0


@dataclass
class _Tally:
    cases: int = 0
    fixed_seconds: float = 0
    work: float = 0
    work_seconds: float = 0

    def rates(self, guess: Rates) -> Rates:
        return Rates(
            (self.fixed_seconds + guess.fixed * _CASES_OF_A_GUESS) / (self.cases + _CASES_OF_A_GUESS),
            (self.work_seconds + guess.per_work * _WORK_OF_A_GUESS) / (self.work + _WORK_OF_A_GUESS),
        )


class Costs:
    """An operator starts from the rates of all the others."""

    def __init__(self) -> None:
        self._of_all = _Tally()
        self._of_op: dict[str, _Tally] = defaultdict(_Tally)

    def rates(self, op: str) -> Rates:
        return self._of_op[op].rates(self._of_all.rates(FIRST_GUESS))

    def learn(self, op: str, work: float, seconds: float) -> None:
        """The time is split between the two rates as they would have split it."""
        rates, seconds = self.rates(op), seconds + _AROUND_A_CASE
        fixed = seconds * rates.fixed / rates.seconds(work)
        for tally in (self._of_all, self._of_op[op]):
            tally.cases += 1
            tally.fixed_seconds += fixed
            tally.work += work
            tally.work_seconds += seconds - fixed
