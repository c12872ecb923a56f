"""Classes of lengths and attributes, and a value for each integer of a call of which some have their class given."""

import math
import random
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from opgold.cases.generate.fitting import Values
from opgold.cases.generate.roles import Roles
from opgold.cases.generate.variables import Factors, Variable
from opgold.golden.spec.hardware import BLOCK


class Span(NamedTuple):
    name: str
    low: int
    high: int

    @property
    def middle(self) -> float:
        return math.sqrt(self.low * self.high)


LENGTHS = (
    Span("1", 1, 1),
    Span("a few", 2, 16),
    Span("tens", 17, 128),
    Span("hundreds", 129, 1024),
    Span("thousands", 1025, 8192),
    Span("very long", 8193, 2**17),
)
LEAST, RELATIVE = Span("least", 1, 1), Span("relative", 2, 64)
ATTRIBUTES = (LEAST, Span("a few", 2, 7), Span("tens", 8, 64), Span("hundreds", 65, 520), RELATIVE)

Focus = Mapping[Variable, Span]

_MULTIPLES = (8, 16, 16, 32, 64, 128, 256)
_USUAL_WINDOWS, _USUAL_STEPS = (2, 2, 3, 3, 3, 3, 3, 4, 5, 7), (2, 2, 2, 2, 2, 3, 3, 4)
_ALIGNED = (0, 0, 0.5, 0.5, 0.5, 1)  # shares of the lengths: fast paths want all aligned, and tails want none
_TWINS, _AT_A_BOUNDARY = 0.25, 0.15
_ALONG_THE_LONGEST = 0.3  # how often an operator that has an axis works along the longest
_DIVIDED = 0.2  # how often what divides several lengths, as groups do, is anywhere up to the least of them


def log_uniform(chance: random.Random, low: float, high: float) -> int:
    return round(low * math.pow(high / low, chance.random()))


@dataclass(frozen=True)
class Draw:
    roles: Roles
    factors: Factors
    chance: random.Random

    def around(self, focus: Focus, cost: float, wild: float) -> Values:
        """Lengths outside the focus get what is left of the cost. `wild` is how often an attribute is unusual."""
        roles, chance, aligned = self.roles, self.chance, self.chance.choice(_ALIGNED)
        values = {each: self._length(focus[each], aligned) for each in roles.lengths if each in focus}
        others = [each for each in roles.lengths if each not in focus]
        for variable in chance.sample(others, len(others)):
            fitting = [span for span in LENGTHS if roles.estimate({**values, variable: span.middle}) <= cost]
            span = chance.choice([*fitting, *fitting[-1:], *fitting[1:3]] or LENGTHS[:1])
            values[variable] = self._length(span, aligned)
        return self._completed(values, focus, wild)

    def balanced(self, cost: float, evenness: float, of_an_image: float) -> Values:
        """Each length has a random share of the cost's logarithm. An image's axes often have the same."""
        roles, chance, aligned = self.roles, self.chance, self.chance.choice(_ALIGNED)
        shares = {each: chance.gammavariate(evenness, 1) for each in roles.free}
        if image := list(roles.axes):
            is_square = chance.random() < 0.5
            shares |= {each: of_an_image * shares[image[-1] if is_square else each] for each in image[-2:]}
            shares |= {each: of_an_image / 2 * shares[each] for each in image[:-2]}
        for leading in roles.free[:1] if image else roles.free[:-3]:
            shares[leading] *= chance.choice([0, 0, 0.3, 0.6, 1])  # a batch is often small
        if len(widths := [each for each in roles.free if each not in image]) > 2 and chance.random() < _TWINS:
            shares[widths[-1]] = shares[widths[-2]]
        low, high = 0.0, math.log(cost) / max([*shares.values(), 1e-9])
        for _ in range(12):
            middle = (low + high) / 2
            fits = roles.estimate({each: math.exp(share * middle) for each, share in shares.items()}) <= cost
            low, high = (middle, high) if fits else (low, middle)
        sizes = {each: round(math.exp(share * low)) for each, share in shares.items()}
        rounded = {size: self._rounded(size, aligned) for size in sizes.values()}
        values = {each: rounded[sizes[each]] if each in sizes else LENGTHS[3].high for each in roles.lengths}
        return self._completed(values, {}, wild=0.01)

    def _completed(self, values: Values, focus: Focus, wild: float) -> Values:
        roles, chance = self.roles, self.chance
        if chance.random() < _TWINS and roles.free:  # squares, layers that keep their width, and parts of one size
            one = chance.choice(roles.free)
            near = [each for each in roles.free if each != one and values[one] <= values[each] < 8 * values[one]]
            alike = [each for each in roles.solver.related(one) if each in roles.free]
            values |= dict.fromkeys(alike or chance.sample(near, min(len(near), 1)), values[one])
        for variable in (each for each in roles.lengths if each not in roles.free and each not in focus):
            if limit := self._limit(variable, values):
                values[variable] = chance.choice([limit, log_uniform(chance, 1, limit), min(values[variable], limit)])
        values |= self._usual_attributes(values)
        spans = {each: chance.choice(ATTRIBUTES) for each in roles.attributes if chance.random() < wild}
        spans |= {each: focus[each] for each in roles.attributes if each in focus}
        for variable in sorted(spans, key=lambda each: spans[each] is RELATIVE):
            values[variable] = self._attribute(variable, spans[variable], values)
        is_plain = chance.random() < 0.4
        values |= {each: 0 if is_plain else self._dependent(each, values) for each in roles.dependents}
        if chance.random() < _ALONG_THE_LONGEST and roles.lengths == roles.free:
            shape = [each for each in roles.free if each.factor == "shape"]
            axes = [each for each in roles.switches if not each.path and -1 in roles.valid_near(each)]
            values |= {each: max(shape, key=values.__getitem__).path[0] for each in axes[:1] if shape}
        present = roles.solver.variables_of(self.factors)
        return {each: value for each, value in values.items() if each in present}

    def _length(self, span: Span, aligned: float) -> int:
        chance = self.chance
        value = log_uniform(chance, span.low, span.high)
        if chance.random() < _AT_A_BOUNDARY:
            solver = self.roles.solver
            tiles = solver.hardware.tiles(chance.choice([solver.main_dtype(self.factors).bits, 8 * BLOCK]))
            known = chance.choice([solver.counts, [round(each * chance.uniform(0.9, 1)) for each in tiles]])
            return chance.choice([each for each in known if span.low <= each <= span.high] or [value])
        return self._rounded(value, aligned)

    def _rounded(self, value: int, aligned: float) -> int:
        chance = self.chance
        if chance.random() >= aligned or value == 1:
            return value
        if chance.random() < 0.3 or value <= _MULTIPLES[1]:
            return 1 << math.ceil(math.log2(value))
        multiple = chance.choice([each for each in _MULTIPLES if each <= value])
        return -(-value // multiple) * multiple + (aligned < 1 and chance.random() < 0.15)

    def _usual_attributes(self, lengths: Values) -> Values:
        """As networks have them: mostly absent, or small and the same on each axis."""
        roles, chance, values = self.roles, self.chance, Values()
        for name in dict.fromkeys(each.factor for each in roles.attributes):
            items = [each for each in roles.attributes if each.factor == name]
            is_rare = all(each in roles.solver.bound and each.of(roles.solver.base) <= 1 for each in items)
            is_window = all(each in roles.solver.bound and roles.least(each) for each in items) and not is_rare
            [style] = chance.choices(
                ["least", "same", "any"], [16, 2, 1] if is_rare else [2, 6, 2] if is_window else [4, 4, 2]
            )
            usual = _USUAL_WINDOWS if is_window else _USUAL_STEPS
            same = chance.choice(usual)
            for each in items:
                value = {"least": 1, "same": same, "any": chance.choice([1, 1, 1, 1, *usual])}[style]
                values[each] = value - 1 + roles.least(each)
                if not each.path and chance.random() < _DIVIDED and (limit := self._limit(each, lengths)) > 1:
                    values[each] = chance.choice([limit, log_uniform(chance, 2, limit), log_uniform(chance, 2, limit)])
        return values

    def _attribute(self, variable: Variable, span: Span, values: Values) -> int:
        chance = self.chance
        if span is LEAST:
            return self.roles.least(variable)
        value = self._relative(variable, values) if span is RELATIVE else log_uniform(chance, span.low, span.high)
        if span is not RELATIVE and chance.random() < 0.3:  # where a field of so many bits ends
            value = (1 << round(math.log2(value))) + chance.choice([-1, 0, 0, 1])
        crops = min(self.roles.valid_near(variable)) < 0 and chance.random() < 0.15
        return -value if crops else max(value, 1)

    def _relative(self, variable: Variable, values: Values) -> int:
        """At or beside another integer of its axis, or what two of them span, as a dilated kernel does."""
        chance = self.chance
        axis = [each for length, rest in self.roles.axes.items() if variable in rest for each in (length, *rest)]
        others = [abs(values[each]) for each in axis if each != variable and abs(values[each]) <= LENGTHS[3].high]
        if not others:
            return (self._limit(variable, values) or 2) // chance.choice([1, 1, 2, 4])
        spans = [(one - 1) * other + 1 for at, one in enumerate(others) for other in others[:at] + others[at + 1 :]]
        anchor = chance.choice([each for each in (*others, *others, *spans) if 1 < each <= LENGTHS[3].high] or [2])
        return chance.choice([anchor, anchor, anchor - 1, anchor + 1, 2 * anchor + 1, anchor // 2])

    def _limit(self, variable: Variable, values: Values) -> int:
        """The least of the lengths that would have to follow it."""
        followers = self.roles.solver.followed(variable, {**values, variable: 1})
        return min((values[each] for each in followers), default=0)

    def _dependent(self, variable: Variable, values: Values) -> int:
        """An invalid one is made smaller later."""
        beside = [
            value for each, value in values.items() if each.path == variable.path and each in self.roles.attributes
        ]
        limit = max(self.chance.choice(beside or [1]), 1)
        return self.chance.choice([0, 0, limit // 2, limit - 1, self.chance.randint(0, limit // 2)])
