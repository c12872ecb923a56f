"""Grow some integers of a call until one tensor passes a limit. Only descriptions grow: no large data is drawn."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from opgold.cases.generate.candidates import Candidate
from opgold.cases.generate.huge.levels import Dealer
from opgold.cases.generate.huge.limits import Limit
from opgold.cases.generate.huge.probes import counted_lengths
from opgold.cases.generate.variables import Factors, Variable, with_values
from opgold.golden.tensor.fills import Values

USUAL_BYTES = 56 * 2**30  # of a call's tensors together: most devices have 64 GiB
MOST_BYTES = 128 * 2**30  # where no thinner call passes the limit
_MOST_WORK = 2**42
_MOST_HELD = 2**17  # elements of the inputs that exist as soon as a case is listed, such as counts
_MOST_EXCESS = 4.5  # of the largest tensor over the limit: two further axes of 2
_MARGIN = 1.07  # so that a good part of the tensor lies beyond the limit
_MODEST = (3, 7, 37, 67, 259, 1031, 4099)  # on both sides of a block, a vector and a tile
_MOST_MODEST = 2**21  # their product
_LEAD = 6  # of a length over the integer that it follows
_BLOCK = 32  # elements; whole blocks in any dtype
_SWEPT = 2**17  # nightly finds the limits of a contract up to here


@dataclass(frozen=True)
class Effect:
    """Of making one integer larger."""

    tensors: frozenset[str]  # that grow
    step: int = 1  # its values must be multiples of this
    follower: Variable | None = None  # a length that must stay above it
    is_held: bool = False  # data grows with it


class Growth:
    """Of one valid call."""

    def __init__(self, dealer: Dealer, small: Candidate) -> None:
        solver, chance = dealer.solver, dealer.chance
        self._solver, self._small, self._chance, self._axes = solver, small, chance, dealer.own_axes
        self.variables = [each for each in solver.variables_of(small.factors) if each.factor not in dealer.axes]
        self._shape = [each for each in self.variables if each.is_length]
        self._shape = [each for each in self._shape if each.factor == self._shape[0].factor]
        self._aligned = self._shape[-1:] if chance.random() < 0.3 else []  # such rows take other paths
        self._given: dict[Variable, int] = {}  # thinning leaves these alone
        self._effects: dict[Variable, Effect] = {}
        self.refused: tuple[Factors, Variable] | None = None  # after a failure: a call whose one integer is too large

    def effect(self, variable: Variable) -> Effect:
        if variable not in self._effects:
            self._effects[variable] = next(self._working_effects(variable), Effect(frozenset()))
        return self._effects[variable]

    def balanced(self, name: str, limit: Limit) -> Candidate | None:
        """All of its lengths are modest."""
        movers = [each for each in self._free if name in self.effect(each).tensors]
        return self._grown(self._beside(movers, name, movers), movers, name, limit, whole=True)

    def along(self, variable: Variable, name: str, limit: Limit) -> Candidate | None:
        """One integer is large, and the others are modest."""
        if not self.effect(variable).is_held:
            return self._grown(self._beside([variable], name, ()), [variable], name, limit, whole=True)
        start = with_values(self._small.factors, self._values({variable: self._most_held([variable])}))
        movers = [each for each in self._free if name in self.effect(each).tensors and not self.effect(each).is_held]
        return self._grown(start, movers, name, limit, whole=True)

    def rows(self, variable: Variable, given: Mapping[Variable, int], name: str, limit: Limit) -> Candidate | None:
        """One integer is large, some have about the given values, and the others stay small."""
        if not all(each in self.variables for each in given) or any(self.effect(each).is_held for each in given):
            return None
        # In this order, so that a length keeps its value beside an integer that it follows.
        for each in sorted(given, key=lambda each: self.effect(each).follower is None):
            self._given |= self._values({each: given[each]})
        start = with_values(self._small.factors, self._given)
        return self._grown(start, [variable], name, limit, whole=True) if self._valid(start) else None

    def alone(self, movers: Sequence[Variable], name: str, limit: Limit, *, is_lone: bool) -> Candidate | None:
        """The axes that they move pass the limit by themselves."""
        return self._grown(self._small.factors, movers, name, limit, whole=False, excess=1 if is_lone else _MOST_EXCESS)

    def just_below(self, past: Candidate, variable: Variable, name: str, limit: Limit) -> Candidate | None:
        least = limit.elements(past.arguments[name].dtype)
        last, _ = self._last(past.factors, variable, 1, lambda found: found.arguments[name].size < least)
        return last if last and last.arguments[name].size > 0.9 * least else None

    def sides(self) -> tuple[Variable, Candidate, Candidate | None] | None:
        """Of the integer that was too large: the last legal call, and the first illegal one if a device checks it."""
        if not self.refused:
            return None
        factors, variable = self.refused
        last, beyond = self._last(factors, variable, _SWEPT, lambda found: True)
        if not last:
            return None
        thin = self._thinned(last, [variable], "", 2**31 * _MOST_EXCESS)
        refused = self._solver.candidate(self._with(thin.factors, variable, beyond))
        return None if refused and refused.is_valid else (variable, thin, refused)

    def _last(
        self, factors: Factors, variable: Variable, least: int, holds: Callable[[Candidate], bool]
    ) -> tuple[Candidate | None, int]:
        """Between `least` and its present value: the last valid call that `holds`, and the next value."""
        step, last = self.effect(variable).step, None
        good, bad = least // step, variable.of(factors) // step
        while bad - good > 1 and not self.effect(variable).is_held:
            middle = (good + bad) // 2
            found = self._valid(self._with(factors, variable, middle * step))
            good, bad, last = (middle, bad, found) if found and holds(found) else (good, middle, last)
        return last, bad * step

    def _with(self, factors: Factors, variable: Variable, value: int) -> Factors:
        follower = self.effect(variable).follower
        return with_values(factors, {variable: value} | ({follower: value + _LEAD} if follower else {}))

    def is_fit(self, candidate: Candidate) -> bool:
        """A device can hold it, and its positions fit their dtype."""
        if bytes_of(candidate) > MOST_BYTES or candidate.work > 4 * _MOST_WORK:
            return False
        return all(
            math.prod(each.of(candidate.factors) for each in lengths) <= most + 1 for most, lengths in self._counted
        )

    @cached_property
    def _counted(self) -> list[tuple[int, list[Variable]]]:
        return list(counted_lengths(self._solver, self._small, self._shape))

    @cached_property
    def _free(self) -> list[Variable]:
        """Lengths, and numbers that act like one."""
        plain = (each for each in self.variables if each.is_length or not each.path)
        return [each for each in plain if self.effect(each).tensors and not self.effect(each).follower]

    def _valid(self, factors: Factors) -> Candidate | None:
        return self._solver.valid(factors, math.inf)

    def _working_effects(self, variable: Variable) -> Iterator[Effect]:
        factors, before = self._small.factors, self._small.tensors
        now = max(variable.of(factors), 1)
        larger = 6 * now + 31
        trials: list[tuple[int, Variable | None]] = [(1, None), (now, None), (2, None)]
        trials += [(1, each) for each in reversed(self.variables) if each.is_length and each != variable]
        for step, follower in dict.fromkeys(trials):
            values = {variable: -(-larger // step) * step} | ({follower: larger + _LEAD} if follower else {})
            if found := self._valid(with_values(factors, values)):
                after = found.tensors
                if after.keys() == before.keys():  # or it counts the members of a list
                    grown = frozenset(name for name, spec in after.items() if spec.size > before[name].size)
                    yield Effect(grown, step, follower, _held(found) > _held(self._small))
                return

    def _beside(self, movers: Sequence[Variable], name: str, settled: Sequence[Variable]) -> Factors:
        """The other lengths get modest values. Half of those that do not add to the tensor stay as they are."""
        values, product = {}, 1
        taken = {*movers, *settled, *(self.effect(each).follower for each in movers)}
        others = [each for each in self._free if each not in taken and each.is_length]
        for variable in self._chance.sample(others, len(others)):
            adds, effect = name in self.effect(variable).tensors, self.effect(variable)
            most = _MOST_MODEST // product if adds else 300 * self._chance.randrange(2)
            value = self._chance.choice([each for each in _MODEST if each <= most] or [0])
            if value > variable.of(self._small.factors) and not effect.is_held:
                values[variable], product = value, product * value
        changed = with_values(self._small.factors, self._values(values))
        return changed if self._valid(changed) else self._small.factors

    def _most_held(self, held: Sequence[Variable]) -> float:
        now = math.prod(max(each.of(self._small.factors), 1) for each in held)
        return float((_MOST_HELD * now / max(_held(self._small), 1)) ** (1 / len(held)))

    def _values(self, wanted: Mapping[Variable, float]) -> dict[Variable, int]:
        """No length is a power of two, or an offset that wraps could fall on the same place of another row."""
        values = {}
        for variable, about in wanted.items():
            effect = self.effect(variable)
            step = math.lcm(effect.step, _BLOCK) if variable in self._aligned and about > 2 * _BLOCK else effect.step
            values[variable] = (max(int(about / step), 2) | 1) * step
            values |= {effect.follower: values[variable] + _LEAD} if effect.follower else {}
        return values

    def _grown(
        self,
        start: Factors,
        movers: Sequence[Variable],
        name: str,
        limit: Limit,
        *,
        whole: bool,
        excess: float = _MOST_EXCESS,
    ) -> Candidate | None:
        before = self._small.tensors[name]
        least = limit.elements(before.dtype)
        held = [each for each in movers if self.effect(each).is_held]
        if len(held) == len(movers) or not before.size:
            return None
        most = dict.fromkeys(held, self._most_held(held)) if held else {}
        weights = {each: self._chance.uniform(0.6, 1.6) for each in movers}

        def measure(candidate: Candidate) -> int:
            pairs = zip(candidate.arguments[name].shape, before.shape, strict=True)
            return math.prod(new for new, old in pairs if whole or new != old)

        slope, last = float(len(movers) - len(held)), None
        scale = (least / (before.size if whole else 1)) ** (1 / len(movers))
        for _ in range(8):
            wanted = {each: min(scale * weight, most.get(each, math.inf)) for each, weight in weights.items()}
            factors = with_values(start, self._values(wanted))
            found = self._valid(factors)
            if not found and len(movers) == 1 and last is None and whole:  # the first guess was only a guess
                scale, last = _SWEPT / 8, (0.0, 0)
                continue
            if not (found and found.arguments.get(name) and found.arguments[name].rank == before.rank):
                self.refused = (factors, movers[0]) if len(movers) == 1 else None
                return None
            if 1.04 < (size := measure(found)) / least < 1.4:
                thin = self._thinned(found, movers, name if whole else "", excess * max(least, 2**31))
                return thin if measure(thin) > least and self.is_fit(thin) else None
            if last and last[1] and size != last[1]:
                slope = max(math.log(size / last[1]) / math.log(scale / last[0]), 0.5)
            last = scale, size
            scale = min(scale * (least * _MARGIN / max(size, 1)) ** (1 / slope), 2**40)
        return None

    def _thinned(self, candidate: Candidate, movers: Sequence[Variable], kept: str, most: float) -> Candidate:
        """The other integers shrink until the call is cheap enough. The tensor `kept` stays as large."""
        taken = {*movers, *self._given, *(self.effect(each).follower for each in movers)}
        others = [each for each in self.variables if each not in taken and kept not in self.effect(each).tensors]
        lengths = [each for each in reversed(others) if each.is_length]  # an outer axis is the last to go
        steps = [(each, 3) for each in lengths]
        steps += [(each, value) for value in (1, 0) for each in others if not each.is_length]
        steps += [(each, 2) for each in lengths]
        steps += [(each, 1) for each in lengths if each not in self.worked_on]
        for variable, value in steps:
            largest = max(spec.size for spec in candidate.tensors.values())
            is_small = largest <= most and bytes_of(candidate) <= USUAL_BYTES
            if is_small and candidate.work <= _MOST_WORK:
                break
            if variable.of(candidate.factors) > value:
                thinner = self._valid(with_values(candidate.factors, {variable: value}))
                if thinner and _filled(thinner) == _filled(candidate):
                    candidate = thinner if thinner.work < 0.9 * candidate.work else candidate
        return candidate

    @cached_property
    def worked_on(self) -> list[Variable]:
        """The length of the axis that the call names, or else the last. At 1, most operators would only copy."""
        factors, rank = self._small.factors, len(self._shape)
        named = (each.of(factors) for each in self._solver.variables_of(factors) if each.factor in self._axes)
        return [self._shape[next((axis for axis in named if -rank <= axis < rank), -1)]] if rank else []


def bytes_of(candidate: Candidate) -> int:
    """With the padding of blocked formats, which a thin tensor has most of."""
    specs = (spec.but(is_blocked=spec.blocks is not None) for spec in candidate.tensors.values())
    return sum(spec.extent * spec.dtype.bits // 8 for spec in specs)


def _filled(candidate: Candidate) -> dict[str, int]:
    """The ranks of the tensors that have elements."""
    return {name: spec.rank for name, spec in candidate.tensors.items() if spec.size}


def _held(candidate: Candidate) -> int:
    listed = sum(len(each) for each in candidate.arguments.values() if isinstance(each, tuple))
    return listed + sum(spec.elements().size for spec in candidate.tensors.values() if isinstance(spec.fill, Values))
