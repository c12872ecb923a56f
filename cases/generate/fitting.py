"""Bend wanted values into a valid call of a given cost, and keep as many of them as the contract allows."""

import math
import random
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

from opgold.cases.generate.candidates import Candidate
from opgold.cases.generate.roles import Roles, cost_of
from opgold.cases.generate.variables import Factors, Variable, with_values

_LONGEST_FOLLOWER = 2**19
_SHRINKINGS = 5
_TIGHT = 0.12  # how often an axis may be shorter than what acts on it, which takes a search

Values = dict[Variable, int]


@dataclass(frozen=True)
class Fitting:
    roles: Roles
    factors: Factors  # valid as they are
    chance: random.Random

    def call(self, wanted: Values, kept: Collection[Variable], most_cost: float) -> Candidate | None:
        """If it costs too much, the lengths that are not `kept` shrink first."""
        is_tight, cost = self.chance.random() < _TIGHT, math.inf
        for turn in range(_SHRINKINGS):
            wanted = self._with_followers(wanted, is_tight=is_tight and not turn)
            if not (candidate := self._valid(wanted)):
                wanted = self._step_by_step(wanted)
                candidate = self._valid(wanted)
            if not candidate or cost_of(candidate) <= most_cost:
                return candidate
            if cost_of(candidate) > 0.9 * cost:  # the attributes hold the lengths up
                break
            cost = cost_of(candidate)
            wanted = self._shrunk(wanted, kept, cost / most_cost)
        return None

    def _valid(self, values: Mapping[Variable, int]) -> Candidate | None:
        return self.roles.solver.valid(with_values(self.factors, values), math.inf)

    def _with_followers(self, wanted: Values, *, is_tight: bool) -> Values:
        """Lengths grow to a multiple of what must divide them, and to what the attributes of their axis span."""
        roles, solver, values = self.roles, self.roles.solver, dict(wanted)
        bound = [each for each in wanted if each in solver.bound and each in solver.sizes and wanted[each] > 1]
        on_axes = {each for attributes in roles.axes.values() for each in attributes}
        for variable in (each for each in bound if each not in on_axes):
            values |= solver.followed(variable, values)
        for length, attributes in {} if is_tight else roles.axes.items():
            if length in values and (acting := [each for each in attributes if each in bound]):
                least = max(solver.followed(each, {**values, length: 1}).get(length, 1) for each in acting)
                spanning = [values[each] for each in acting if each.factor != acting[0].factor]
                span = (values[acting[0]] - 1) * math.prod(spanning) + 1
                if values[length] < (needed := max(least, span)):
                    values[length] = needed + self.chance.choice([0, 1, values[length], values[length]])
        return values

    def _step_by_step(self, wanted: Values) -> Values:
        """Each axis with its attributes, then each other integer. The lengths are still small, so this is cheap."""
        roles, values = self.roles, dict[Variable, int]()
        for length, attributes in roles.axes.items():
            unit = {each: wanted[each] for each in (length, *attributes) if each in wanted}
            while length in unit and not (found := self._on_a_long_enough_axis({**values, **unit}, length)):
                if len(unit) == 1:
                    break
                del unit[self.chance.choice([each for each in unit if each != length])]
            else:
                values = found if length in unit else values
        on_axes = {each for length, attributes in roles.axes.items() for each in (length, *attributes)}
        rest = {each: value for each, value in wanted.items() if each not in on_axes}
        if self._valid({**values, **rest}):
            return {**values, **rest}
        for variable in sorted(rest, key=lambda each: each not in roles.free):
            value = rest[variable]
            while not self._valid({**values, variable: value}) and abs(value) > 1:
                value = int(value / 4)
            values |= {variable: value} if self._valid({**values, variable: value}) else {}
        return values

    def _on_a_long_enough_axis(self, values: Values, length: Variable) -> Values:
        """Empty if no length will do. Half of the time it is the very first that does."""
        if self._valid(values):
            return values
        least = _least(lambda value: bool(self._valid({**values, length: value})), values[length])
        if not least:
            return {}
        steps = [abs(values[each]) for each in self.roles.axes[length] if each in values]
        longer = {
            **values,
            length: least + self.chance.choice([0, self.chance.randint(1, 3 * max(steps, default=1) + 1)]),
        }
        return longer if self._valid(longer) else {**values, length: least}

    def _shrunk(self, wanted: Values, kept: Collection[Variable], excess: float) -> Values:
        values = dict(wanted)
        lengths = [each for each in self.roles.lengths if values.get(each, 0) > 1]
        self.chance.shuffle(lengths)
        for variable in sorted(lengths, key=lambda each: (each in kept, each in self.roles.axes)):
            old = values[variable]
            new = max(int(old / (1.1 * excess if variable not in kept else min(1.1 * excess, 2))), 1)
            multiple = min(old & -old, 256)  # an aligned length stays so
            values[variable] = new - new % multiple or new
            if (excess := excess * values[variable] / old) <= 1:
                break
        return values


def _least(holds: Callable[[int], bool], bad: int) -> int | None:
    good = 8 * bad + 8
    while not holds(good):
        if good > _LONGEST_FOLLOWER:
            return None
        bad, good = good, 8 * good
    while good - bad > 1:
        middle = (good + bad) // 2
        good, bad = (middle, bad) if holds(middle) else (good, middle)
    return good
