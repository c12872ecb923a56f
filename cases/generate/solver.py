"""Learn from the contract how the slots of a base hang together, and bend factors into valid, cheap calls."""

import itertools
import math
import random
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from opgold.cases.generate.candidates import Candidate, CandidateMaker
from opgold.cases.generate.variables import Factors, Variable, variable_factors, variables_of, with_values
from opgold.cases.loader.scope import Scope
from opgold.cases.loader.variants import Variation
from opgold.golden.spec import contract
from opgold.golden.tensor.dtypes import FLOATS
from opgold.golden.tensor.number_types import DType
from opgold.golden.tensor.tensors import TensorSpec

SMALL_WORK = 2**15  # what a case is thinned towards
_CLIPS = (2**63, 5, 3, 2, 1)  # the most that the other slots keep, at each degree of thinning
NEAR = range(-9, 15)
_PROBE = 37  # a value that only a slot for a size can take

Plan = tuple[tuple[Variable, ...], int, int]  # slots that follow a large value, times a factor, plus a margin


class Solver(CandidateMaker):
    def __init__(self, scope: Scope, variation: Variation, *, is_first: bool, is_sparing: bool = True) -> None:
        """The first base of an operator gets the costliest cases, and more of the random ones."""
        super().__init__(scope)
        self.variation, self.is_first = variation, is_first
        self._is_sparing = is_sparing
        self.hardware = scope.hardware
        self.counts = self.hardware.counts()
        self.base: Factors = variation.base
        if any(api.limits for api in self.operator.apis):
            base = scope.complete(self.operator.build(**self.base), (0, self.operator.name))
            self.exceeded = contract.validate(self.operator, base, scope.contract_soc).api_limits
        self.holders = variable_factors(variation.annotations)
        self._holders_of_lengths = {name: True for name, holds in self.holders.items() if holds}
        self.variables = self.variables_of(self.base)
        self._probe = min(max([_PROBE, *(2 * variable.of(self.base) + 1 for variable in self.variables)]), 251)
        self._plans: dict[tuple[tuple[Variable, int], ...], list[Plan]] = {}
        self._near: dict[Variable, dict[int, Candidate | None]] = {}
        self._related: dict[Variable, list[Variable]] = {}
        self._no_sizes: set[str] = set()
        self._is_size: dict[Variable, bool] = {}
        self.learnt: dict[type, Any] = {}  # by others, about this base

    def learn_from(self, other: "Solver") -> None:
        """It has another form of this base. What is an axis or a mode there is one here too, and needs no search."""
        self._no_sizes = {each.factor for each in other.variables if not each.is_length}
        self._no_sizes -= {each.factor for each in other.sizes}
        if other.exceeded == self.exceeded:
            self._asker = other._asker
        if other.base is self.base:
            self._plans, self._near, self._related = other._plans, other._near, other._related

    def keeps(self, share: float, *what: object) -> bool:
        """Of near-duplicates a night has only a share, which is the same every night."""
        return not self._is_sparing or self.chance("kept", *what).random() < share

    def variables_of(self, factors: Factors) -> list[Variable]:
        return variables_of(factors, self.holders)

    def fitted(self, factors: Factors, pins: Mapping[Variable, int], *, thin: bool = True) -> Candidate | None:
        """A valid call with the pinned values. Other slots follow them if they must, and shrink to keep it cheap."""
        largest = max(map(abs, pins.values()))
        # Which slots must follow is found once, on a small model of the pins.
        model = {
            variable: (self._probe if abs(value) == largest else 2) * (-1 if value < 0 else 1)
            for variable, value in pins.items()
        }
        for followers, times, margin in self._plans_for(model):
            values = {**dict.fromkeys(followers, times * largest + margin), **pins}
            if candidate := self.thinned(factors, values) if thin else self.valid(with_values(factors, values)):
                return candidate
        return None

    def followed(self, variable: Variable, values: Mapping[Variable, int]) -> dict[Variable, int]:
        """New values for the variables that must follow this one: a multiple of it, or large enough."""
        value, plans = values[variable], self._plans_for({variable: self._probe})
        followers, times, margin = plans[0] if plans else ((), 0, 0)
        if not margin:
            return {each: -(-values[each] // value) * value for each in followers if each in values}
        return {each: max(values[each], times * value) for each in followers if each in values}

    def _plans_for(self, model: Mapping[Variable, int]) -> list[Plan]:
        if (key := tuple(model.items())) not in self._plans:
            self._plans[key] = self._working_plans(model)
        return self._plans[key]

    def thinned(self, factors: Factors, pins: Mapping[Variable, int]) -> Candidate | None:
        # Beside a long axis, some others of 2 are worth keeping: a lone row hides wrong offsets.
        wanted = max(SMALL_WORK, 8 * max(map(abs, pins.values()), default=0))
        too_costly, best, clipped = [], None, self._clipped(with_values(factors, pins), pins)
        for each in clipped:
            too_costly.append(each)
            if self.estimate(each) <= wanted:
                break
        for each in itertools.chain([too_costly.pop()], clipped):
            best = self.valid(each) or best
            if best and best.work <= 2 * wanted:
                return best
        return best or next(filter(None, map(self.valid, reversed(too_costly))), None)

    def _clipped(self, pinned: Factors, pins: Mapping[Variable, int]) -> Iterator[Factors]:
        """With ever smaller values for the other sizes."""
        free = {each: each.of(pinned) for each in self.variables_of(pinned) if each not in pins and self.is_size(each)}
        lone, slack = [each for each in free if each.is_length], 0
        for clip in _CLIPS:
            if clip == _CLIPS[1] and len(lone) < len(free):  # so that a pad does not always equal its axis
                slack = self.chance("slack", *pins.items()).randrange(2)
            most = {each: clip if each.is_length else max(clip - slack, 1) for each in free}
            beyond = {each: most[each] if it > 0 else -most[each] for each, it in free.items() if abs(it) > most[each]}
            clipped = with_values(pinned, beyond)
            if clip == _CLIPS[-1] and lone:  # between all at 2 and all at 1
                yield with_values(clipped, {self.chance(*pins.items()).choice(lone): 2})
            yield clipped

    def estimate(self, factors: Factors) -> float:
        """Of the work, without building the call: as if it grew with the product of the lengths."""
        work, growth = max(self.base_candidate.work if self.base_candidate else 0, 1), 1.0
        variables = variables_of(factors, self._holders_of_lengths)
        for variable, length in self._base_lengths:
            if variable in variables:
                growth *= max(variable.of(factors), 1) / length
        return work * growth

    @cached_property
    def _base_lengths(self) -> list[tuple[Variable, int]]:
        return [(variable, max(variable.of(self.base), 1)) for variable in self.lengths]

    def near(self, variable: Variable) -> dict[int, Candidate | None]:
        """The base with each small value in the slot."""
        if variable not in self._near:
            values = (value for value in NEAR if value >= 0 or not variable.is_length)
            self._near[variable] = {
                value: self.candidate(with_values(self.base, {variable: value})) for value in values
            }
        return self._near[variable]

    @cached_property
    def bound(self) -> set[Variable]:
        """The slots that can grow only if others follow."""
        return {
            variable
            for variable in self.variables
            if not self.valid(with_values(self.base, {variable: self._probe}), math.inf)
        }

    @cached_property
    def sizes(self) -> list[Variable]:
        """The slots that can grow large, as against axes and modes."""
        return list(filter(self.is_size, self.variables))

    def is_size(self, variable: Variable) -> bool:
        """To learn that of an attribute takes a search, which a base that only has neighbours can mostly skip."""
        if variable not in self._is_size:
            may_be = variable in self.variables and variable.factor not in self._no_sizes and self._matters(variable)
            self._is_size[variable] = may_be and bool(self._plans_for({variable: self._probe}))
        return self._is_size[variable]

    @cached_property
    def lengths(self) -> list[Variable]:
        """The slots for lengths that have an effect."""
        return [variable for variable in self.variables if variable.is_length and self._matters(variable)]

    @cached_property
    def innermost(self) -> Variable | None:
        """The last length of the first shape."""
        return max((variable for variable in self.lengths if variable.factor == self.lengths[0].factor), default=None)

    @cached_property
    def levels(self) -> dict[str, list[Any]]:
        """Per factor, the base's level and the valid others."""
        found = {}
        for factor, levels in self.variation.levels.items():
            valid = [level.value for level in levels if self.valid({**self.base, factor: level.value})]
            found[factor] = list({repr(level): level for level in (self.base[factor], *valid)}.values())
        return {factor: levels for factor, levels in found.items() if len(levels) > 1}

    @cached_property
    def dtypes(self) -> list[Factors]:
        """The base in each valid dtype."""
        factor = next((name for name, level in self.base.items() if isinstance(level, DType)), "")
        return [{**self.base, factor: dtype} for dtype in self.levels.get(factor, ())] or [self.base]

    @cached_property
    def only_copies(self) -> bool:
        """Or selects. Such results cost little to check."""
        return all(output.accuracy == "exact" for output in self.operator.outputs)

    @cached_property
    def base_candidate(self) -> Candidate | None:
        return self.valid(self.base, math.inf)

    def context(self, chance: random.Random, start: Factors | None = None) -> Factors:
        """The base with random levels of the factors that leave its shapes alone. The dtype is that of `start`."""
        typed = start or chance.choice(self.dtypes)
        context = dict(typed)
        for factor, levels in self._levels_of_contexts.items():
            level, has_integers = chance.choice([levels[0], chance.choice(levels[1:]), chance.choice(levels[1:])])
            if not has_integers:
                context[factor] = level
        return context

    @cached_property
    def _levels_of_contexts(self) -> dict[str, list[tuple[Any, bool]]]:
        """Per factor, the base's level and then all valid ones, each with whether it has integers."""
        shaping = {variable.factor for variable in self.variables}
        return {
            factor: [
                (it, type(it) is int or bool(self.variables_of({factor: it}))) for it in (self.base[factor], *levels)
            ]
            for factor, levels in self.levels.items()
            if factor not in shaping and all(each[factor] is self.base[factor] for each in self.dtypes)
        }

    @cached_property
    def float_dtypes(self) -> list[Factors]:
        """Those of `dtypes` that networks use."""
        return [each for each in self.dtypes if self.main_dtype(each) in FLOATS]

    def related(self, variable: Variable) -> list[Variable]:
        """The sizes that act on the same axis: together they do not just multiply the size of the tensors."""
        if variable not in self._related:
            self._related[variable] = [
                other
                for other in self.sizes
                if other != variable
                and (variable in self._related[other] if other in self._related else self._interact(variable, other))
            ]
        return self._related[variable]

    def _interact(self, one: Variable, other: Variable) -> bool:
        roomy = with_values(
            self.base, {variable: 12 * _PROBE for variable in self.lengths if variable not in self.bound}
        )
        corners = [{one: one.of(roomy) + a, other: other.of(roomy) + b} for a in (0, 2) for b in (0, 2)]
        candidates = [self.valid(with_values(roomy, corner), math.inf) for corner in corners]
        if not all(candidates):
            return False
        sizes = [
            [spec.size for spec in candidate.arguments.values() if isinstance(spec, TensorSpec)]
            for candidate in candidates
            if candidate
        ]
        corner_sizes = zip(*sizes, strict=False)  # a slot may count the members of a list
        return any(neither * both != second * first for neither, second, first, both in corner_sizes)

    def _matters(self, variable: Variable) -> bool:
        other = self.candidate(with_values(self.base, {variable: 2 * variable.of(self.base) + 1}))
        return not (other and self.base_candidate and other.arguments == self.base_candidate.arguments)

    def _working_plans(self, pins: Mapping[Variable, int]) -> list[Plan]:
        lengths = [variable for variable in self.variables if variable.is_length and variable not in pins]
        found: list[Plan] = []
        for plan in _plans(lengths):
            followers, times, margin = plan
            if found and len(followers) > max(len(found[-1][0]), 1):
                break
            values = {**dict.fromkeys(followers, times * self._probe + margin), **pins}
            if self.valid(with_values(self.base, values), math.inf):
                found.append(plan)
                if not followers or len(found) == 2:
                    break
        return found


def _plans(lengths: Sequence[Variable]) -> Iterator[Plan]:
    yield (), 0, 0
    yield from (
        ((variable,), *growth) for growth in ((1, 3), (1, 0), (2, 3), (4, 3), (_PROBE + 1, 3)) for variable in lengths
    )
    yield from ((pair, *growth) for growth in ((1, 0), (2, 0), (2, 3)) for pair in itertools.combinations(lengths, 2))
