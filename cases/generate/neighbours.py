"""
Calls around the base, most of which take the kernel's path that it takes.

A path may need five things at once, which no random call has. Its bugs need one or two more, such as a tail.
"""

import math
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial, reduce
from typing import Any

from opgold.cases.generate.candidates import Candidate, Proposal, Task
from opgold.cases.generate.contexts import usual_first, with_contents
from opgold.cases.generate.randoms import retypings
from opgold.cases.generate.roles import Roles, cost_of
from opgold.cases.generate.solver import Solver
from opgold.cases.generate.variables import Factors, Variable, with_values
from opgold.cases.loader.variants import written
from opgold.golden.tensor.number_types import DType

_COUNTS = ((2**17, 48), (2**20, 36), (2**22, 20), (2**24, 10), (math.inf, 5))  # a night, by the base's cost
_OF_A_FIRST_BASE = 6  # times as many, since it lists the levels of all factors
_LEAST_COST_ALLOWED, _MOST_GROWTH = 2**17, 2.5
_BOLDNESS = (0.25, 0.5, 0.75)  # how often a factor takes another level, and a length another value
_OF_AN_ATTRIBUTE = 0.2  # times that; also for a window, such as a kernel
_RETYPED, _FOLLOWS, _STAYS_ONE, _STAYS_ALIGNED = 0.2, 0.6, 0.7, 0.75
_WIDEST_ALIGNMENT, _WIDEST_WINDOW = 128, 8
_INT64 = range(-(2**63), 2**63)

_Step = Callable[[Factors], Factors]


def around(solver: Solver) -> Iterator[Task]:
    if solver.base_candidate:
        cost, neighbours = cost_of(solver.base_candidate), Neighbours(solver)
        count = _count_for(cost)
        count *= _OF_A_FIRST_BASE if solver.is_first and cost <= _LEAST_COST_ALLOWED else 1
        yield from (neighbours.task(f"s{solver.scope.seed}-{number}") for number in range(count))


def _count_for(cost: float) -> int:
    return next(count for most, count in _COUNTS if cost <= most)


def left_out_of_a_night(base: Candidate) -> int:
    """How many fewer calls it gets than a cheap base does."""
    return _count_for(0) - _count_for(cost_of(base))


class Neighbours:
    def __init__(self, solver: Solver) -> None:
        self._solver, self._roles = solver, Roles(solver)

    def task(self, label: str) -> Task:
        solver, chance = self._solver, self._solver.chance("around", label)
        start = self.levelled(chance, boldness := chance.choice(_BOLDNESS))
        steps = [partial(with_values, values=each) for each in _other_integers(solver, start.factors, chance, boldness)]
        found = self._after(start, steps, max(_MOST_GROWTH * cost_of(start), _LEAST_COST_ALLOWED))
        if self._mixes and chance.random() < _RETYPED:
            retyped = solver.candidate(found.factors, dict([chance.choice(self._mixes)]))
            found = retyped if retyped and retyped.is_valid else found
        changed = [f"{name}: {written(level)}" for name, level in found.factors.items() if level != solver.base[name]]
        yield Proposal(label, ", ".join(changed), self.with_contents(found, chance))

    def levelled(self, chance: random.Random, boldness: float) -> Candidate:
        """The base with some of the document's levels."""
        assert self._solver.base_candidate
        levels = [partial(_with_level, name, level) for name, level in self._other_levels(chance, boldness)]
        return self._after(self._solver.base_candidate, levels, math.inf)

    def with_contents(self, found: Candidate, chance: random.Random) -> Candidate:
        return with_contents(self._roles, found, chance)

    def _other_levels(self, chance: random.Random, boldness: float) -> Iterator[tuple[str, Any]]:
        """Only those that the document lists, so that it can keep the calls on their path."""
        solver = self._solver
        for name, levels in chance.sample(list(self._levels.items()), len(self._levels)):
            if isinstance(solver.base[name], DType):
                yield name, usual_first([solver.base[name], *levels], chance)
            elif chance.random() < min(boldness, len(levels) / (len(levels) + 1)):
                yield name, usual_first(levels, chance)

    def _after(self, start: Candidate, steps: Sequence[_Step], most_cost: float) -> Candidate:
        """All steps, or else each that leaves a valid call of that cost."""

        def taken(found: Candidate, *some: _Step) -> Candidate | None:
            candidate = self._solver.valid(reduce(lambda factors, step: step(factors), some, found.factors), math.inf)
            return candidate if candidate and cost_of(candidate) <= most_cost else None

        if steps and (whole := taken(start, *steps)):
            return whole
        for step in steps if len(steps) > 1 else ():
            start = taken(start, step) or start
        return start

    @cached_property
    def _levels(self) -> dict[str, list[Any]]:
        solver = self._solver
        found = {
            name: [each.value for each in levels if solver.valid({**solver.base, name: each.value}, math.inf)]
            for name, levels in solver.variation.levels.items()
        }
        found = {name: [each for each in levels if each != solver.base[name]] for name, levels in found.items()}
        return {name: levels for name, levels in found.items() if levels}

    @cached_property
    def _mixes(self) -> list[tuple[str, DType]]:
        return list(retypings(self._solver)) if self._solver.is_first else []


def _with_level(name: str, level: Any, factors: Factors) -> Factors:
    return {**factors, name: level}


def _other_integers(
    solver: Solver, factors: Factors, chance: random.Random, boldness: float
) -> Iterator[Mapping[Variable, int]]:
    """Equal integers often stay equal, and multiples stay multiples, as channels do of groups."""
    values = {each: each.of(factors) for each in solver.variables_of(factors)}
    for variable in chance.sample(list(values), len(values)):
        old = values[variable]
        is_window = variable.path and variable.factor != "shape" and old <= _WIDEST_WINDOW and not solver.is_first
        if chance.random() >= boldness * (1 if variable.is_length and not is_window else _OF_AN_ATTRIBUTE):
            continue
        if (new := _near(old, chance) if variable.is_length or old > 2 else old + chance.choice([-1, 1, 1, 2])) == old:
            continue
        step = {variable: new}
        if old > 1 and chance.random() < _FOLLOWS:
            alike = [each for each in values if values[each] == old and each.is_length == variable.is_length]
            is_divisor = not variable.path and variable in solver.bound
            multiples = [each for each in values if is_divisor and each.is_length and values[each] % old == 0]
            step |= {each: values[each] // old * new for each in (*alike, *multiples)}
        if all(each in _INT64 for each in step.values()):  # a multiple of a large seed may not be
            values |= step
            yield step


def _near(value: int, chance: random.Random) -> int:
    if value == 0 or (value == 1 and chance.random() < _STAYS_ONE):
        return value
    [way] = chance.choices(["beside", "scaled", "far", "tiny"], [3, 5, 2, 2 if value <= 32 else 0])
    if way == "beside":
        return max(value + chance.choice([-1, 1]) * chance.choice([1, 1, chance.randint(1, min(value, 15))]), 1)
    if way == "tiny":
        return chance.choice([1, 1, 2, 2, 3, 4])
    new = max(round(value * (2 if way == "scaled" else 8) ** chance.uniform(-1, 1)), 1)
    alignment = min(value & -value, _WIDEST_ALIGNMENT) if chance.random() < _STAYS_ALIGNED else chance.choice([1, 16])
    return round(new / alignment) * alignment or new
