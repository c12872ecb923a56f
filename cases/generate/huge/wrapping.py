"""Counts that wrap to 0 or to a small number in 32 bits, and counts that pass 32 bits while no tensor does."""

import itertools
import math
from collections.abc import Iterator, Mapping

from opgold.cases.generate.candidates import Candidate, Proposal, Task
from opgold.cases.generate.huge.growth import Growth
from opgold.cases.generate.huge.levels import Dealer
from opgold.cases.generate.solver import Solver
from opgold.cases.generate.variables import Variable, with_values

_WRAPPING = {"2p31": 2**31, "2p32": 2**32, "2p32_and_15": 2**32 + 15}
_SIDE = 2**16  # its square wraps to 0
_PAST_THE_SIDE = _SIDE + 1031
_MOST_PAIRS = 10


def wrapping(solver: Solver) -> Iterator[Task]:
    if solver.base_candidate and solver.is_first:
        yield _Wrapping(solver).proposals()


class _Wrapping:
    def __init__(self, solver: Solver) -> None:
        assert solver.base_candidate
        self._solver, self._chance = solver, solver.chance("wrapping")
        self._growth = Growth(Dealer(solver, self._chance), solver.base_candidate)
        self._movers = [each for each in self._growth.variables if self._growth.effect(each).tensors]

    def proposals(self) -> Task:
        growth = self._growth
        lengths = [each for each in self._movers if each.is_length and not growth.effect(each).is_held]
        for length in dict.fromkeys([*growth.worked_on, *lengths[:1], *lengths[-1:]]):
            for label, value in _WRAPPING.items() if length in lengths else ():
                yield from self._case(f"wrap-{length.label}_{label}", {length: value})
        pairs = list(itertools.combinations(self._movers, 2))
        apart = [(a, b) for a, b in pairs if not growth.effect(a).tensors & growth.effect(b).tensors]
        together = [(a, b) for a, b in pairs if (a, b) not in apart and a.is_length and b.is_length]
        for label, value, chosen in (("square", _SIDE, together), ("product", _PAST_THE_SIDE, apart)):
            for a, b in self._chance.sample(chosen, min(len(chosen), _MOST_PAIRS // (3 if value == _SIDE else 1))):
                yield from self._case(f"{label}-{a.label}-{b.label}", {a: value, b: value})

    def _case(self, label: str, pins: Mapping[Variable, int]) -> Task:
        text = ", ".join(f"{each} = {value}" for each, value in pins.items())
        if found := next(self._fit_calls(pins), None):
            yield Proposal(f"{label}-{self._solver.main_dtype(found.factors)}", text, found)

    def _fit_calls(self, pins: Mapping[Variable, int]) -> Iterator[Candidate]:
        """In the base's dtype or the narrowest. Each other length is 1 where the contract lets it."""
        solver, growth = self._solver, self._growth
        followers = {growth.effect(each).follower: value for each, value in pins.items()}
        values = {each: value for each, value in followers.items() if each} | dict(pins)
        for factors in (solver.base, min(solver.dtypes, key=lambda each: solver.main_dtype(each).bits)):
            if not (found := solver.valid(with_values(factors, values), math.inf)):
                continue
            for other in (each for each in self._movers if each not in values):
                least = 1 if other.is_length else 0
                thinner = solver.valid(with_values(found.factors, {other: least}), math.inf)
                if thinner and thinner.work < found.work and all(spec.size for spec in thinner.tensors.values()):
                    found = thinner
            if growth.is_fit(found):
                yield found
