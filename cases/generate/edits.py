"""
Calls that differ from a case in one thing. They test what a failure of that case depends on.

They are valid if the case is. Otherwise they break the same rule.
"""

import math
import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from opgold.cases.generate.candidates import CandidateMaker
from opgold.cases.generate.changes import MORE_VIEWS, SPECIALS, special_element, spread, viewed
from opgold.cases.generate.shrinking import Axis, Given, Shrinker
from opgold.cases.loader.scope import Scope
from opgold.golden.spec import lists
from opgold.golden.spec.case import Case
from opgold.golden.spec.traits import LARGE, SMALL, exponent_of, magnitude_of, range_of, work_of
from opgold.golden.tensor import fills
from opgold.golden.tensor.dtypes import DTYPES, FLOAT32, INT32, INT64
from opgold.golden.tensor.number_types import DType, Float, Integer
from opgold.golden.tensor.tensors import NO_VIEW, PLAIN_FORMATS, TensorSpec
from opgold.system.errors import InputError

_LEAST_WORK = 2**17  # that an edit may take, however small its case is
_MOST_OPTIONS, _MOST_TENSORS, _MOST_ITEMS = 24, 8, 8
_ALIGNMENTS = (2, 4, 8, 16, 32, 64, 128, 256, 1024, 4096)
_SPREADS = ("positive", "negative", "large", "small")
_EXPONENTS = range(-44, 17)  # that a float attribute is given
# An operator's own functions may assume a rank or a count that an option lacks, and a dtype may not hold an item.
_REFUSALS = (InputError, ArithmeticError, LookupError, ValueError)

_Options = Iterable[Given]  # the first that the contract takes is meant


@dataclass(frozen=True)
class Knob:
    """One integer of a call: a length, an attribute, an item of a list, a float's exponent or a range's end."""

    value: int
    at: Callable[[int], Case | None]

    def turned(self, values: Iterable[int]) -> "Iterator[Edit]":
        return (Edit(case, self, value) for value in values if value != self.value and (case := self.at(value)))


class Edit(NamedTuple):
    case: Case
    knob: Knob | None = None  # with `value`, where it has turned one
    value: int = 0


def edits_of(case: Case, others: Sequence[Case], hints: Sequence[int], chance: random.Random) -> list[Iterator[Edit]]:
    """
    For each thing that can be changed, the ways to do so, in random order.

    `others` are cases of the same operator, which lend it their attributes. `hints` are integers that are worth a try.
    """
    return list(_Editor(case, others, hints, chance).edits())


def nudges_of(case: Case) -> list[Iterator[Edit]]:
    """Each of its integers, one lower and one higher."""
    knobs = _Editor(case, (), (), random.Random(0)).knobs()
    return [knob.turned((knob.value - 1, knob.value + 1)) for knob in knobs]


def multiples_of(case: Case, modulus: int, offset: int) -> list[Iterator[Edit]]:
    """Each of its integers at the next odd multiple of the modulus, of its half and of its double, plus the offset."""
    steps = (modulus, max(modulus // 2, 1), 2 * modulus)
    knobs = _Editor(case, (), (), random.Random(0)).knobs()
    return [knob.turned([(knob.value // step + 1 | 1) * step + offset for step in steps]) for knob in knobs]


def kinds_of(case: Case, chance: random.Random) -> list[Iterator[Edit]]:
    """With each other dtype, each other kind of its views, its special values in other places, and other ranges."""
    return list(_Editor(case, (), (), chance).kinds())


def ranges_of(case: Case, chance: random.Random) -> list[Iterator[Edit]]:
    """With other signs in the data of each input, and with other magnitudes."""
    return list(_Editor(case, (), (), chance).ranges())


def is_well_defined(case: Case) -> bool:
    """Whether the nightly tier could have it. A failure of another call may be no bug."""
    return _maker_for(case).judged({}, case.arguments) is not None


def _maker_for(case: Case) -> CandidateMaker:
    maker = CandidateMaker(Scope(case.source, case.soc, case.seed, as_stored=case.as_stored))
    maker.exceeded = case.validation.api_limits
    return maker


class _Editor(Shrinker):
    def __init__(self, case: Case, others: Sequence[Case], hints: Sequence[int], chance: random.Random) -> None:
        super().__init__(case)
        self._others, self._hints, self._chance = others, hints, chance
        self._maker = _maker_for(case)
        self._most_work = max(3 * work_of(case.operator, case.arguments, case.validation), _LEAST_WORK)
        self._inputs = [name for name in case.inputs if isinstance(self.given.get(name), TensorSpec)]

    def _accepted(self, arguments: Given) -> Case | None:
        found = self._maker.judged({}, arguments)
        if not (found and found.work <= self._most_work) or arguments == self.case.arguments:
            return None
        new, old = found.validation, self.case.validation
        if (new.broken, new.statuses) != (old.broken, old.statuses):
            return None
        return replace(self.case, arguments=arguments, validation=found.validation)

    def _with_lengths(self, given: Given, lengths: Mapping[Axis, int], *, from_end: bool = False) -> Given:
        """Unchanged if a tensor would be too large, since given values are repeated before the contract is asked."""
        for name in {axis.tensor for axis in lengths}:
            shape = (lengths.get(Axis(name, at), length) for at, length in enumerate(self._shape(given, name)))
            if math.prod(shape) > self._most_work:
                return given
        return super()._with_lengths(given, lengths, from_end=from_end)

    def knobs(self) -> Iterator[Knob]:
        for axis in (each for each in self.axes if each.tensor in self._inputs[:_MOST_TENSORS]):
            yield Knob(self._length(self.given, axis), partial(self._with_length, axis))
        for name, items in self._numbers().items():
            places = range(len(items))
            for at in places if len(items) <= _MOST_ITEMS else (0, self._chance.choice(places[1:-1]), places[-1]):
                yield Knob(items[at], partial(self._with_item, name, items, at))
        for name, value in self.case.attributes.items():
            if isinstance(value, float) and value and math.isfinite(value):
                for mantissa in (1, 1.99):  # a bound on the exponent must hold at both of its ends
                    turn = partial(self._with_exponent, name, math.copysign(mantissa, value))
                    yield Knob(exponent_of(value) - _EXPONENTS.start, turn)
        for name in self._inputs[:_MOST_TENSORS]:
            if self._has_free_range(name) and (largest := magnitude_of(self.given[name])) >= LARGE:
                yield Knob(int(largest), partial(self._with_magnitude, name))

    def edits(self) -> Iterator[Iterator[Edit]]:
        named = self._inputs[:_MOST_TENSORS]
        yield from (knob.turned(self._targets(knob.value)) for knob in self.knobs())
        kinds = [self._dtypes(), self._ranks(), self._with_last_axis(), *map(self._attribute, self.case.attributes)]
        kinds += [self._members(each.listed) for each in self.case.operator.inputs if each.listed]
        kinds += [self._without(name) for name in self.lists]
        kinds += [self._presence(each.name) for each in self.case.operator.inputs if each.optional and not each.listed]
        kinds += [self._views(name) for name in (*named, *islice(self.case.outputs, 2))]
        kinds += [ways for name in named for ways in (self._data(name), self._ranges(name), self._dtype_of(name))]
        kinds += map(self._formats, named if self.case.validation.broken else ())
        yield from map(self._valid, kinds)

    def kinds(self) -> Iterator[Iterator[Edit]]:
        views = map(self._views, islice(self.views, _MOST_TENSORS))
        named = self._inputs[:_MOST_TENSORS]
        kinds = [self._dtypes(), *views, *map(self._moved_marks, named), *map(self._ranges, named)]
        if self.case.validation.broken:
            kinds += [ways for name in named for ways in (self._dtype_of(name), self._formats(name))]
        return map(self._valid, kinds)

    def ranges(self) -> Iterator[Iterator[Edit]]:
        return map(self._valid, map(self._ranges, self._inputs[:_MOST_TENSORS]))

    def _valid(self, ways: Iterable[_Options]) -> Iterator[Edit]:
        with suppress(*_REFUSALS):
            yield from map(Edit, filter(None, map(self._first, ways)))

    def _first(self, options: _Options) -> Case | None:
        with suppress(*_REFUSALS):
            return next(filter(None, map(self.rebuilt, islice(options, _MOST_OPTIONS))), None)
        return None

    def _shuffled(self, items: Iterable[Any]) -> list[Any]:
        listed = list(items)
        return self._chance.sample(listed, len(listed))

    def _targets(self, old: int) -> Iterator[int]:
        size = abs(old)
        aligned = [(size // each + 1) * each for each in _ALIGNMENTS]
        kinds = [
            [0, 1, 2, 3, -old, -1],
            [old - 1, old + 1, old // 2, 2 * old],
            [*aligned, *(each + 1 for each in aligned)],
            [self._chance.randint(1, 2 * size + 8) for _ in range(4)],
            [hint + step for hint in self._hints for step in (-1, 0, 1)],
        ]
        targets = [self._chance.choice(kind) for _ in range(6) for kind in self._shuffled(kinds) if kind]
        yield from dict.fromkeys(targets)

    def _with_length(self, axis: Axis, target: int) -> Case | None:
        has_no_data = isinstance(self.given[axis.tensor].fill, fills.Values) and not self.given[axis.tensor].size
        if target < 0 or has_no_data:
            return None
        with suppress(*_REFUSALS):
            return self._first(chain.from_iterable(self._shortened(axis, target, from_end=False)))
        return None

    def _with_item(self, name: str, items: list[int], at: int, target: int) -> Case | None:
        with suppress(OverflowError):  # of a list in a narrow dtype
            changed = self._with_items(name, [*items[:at], target, *items[at + 1 :]])
            return self._first(self._repaired(changed, items[at], target))
        return None

    def _with_exponent(self, name: str, mantissa: float, place: int) -> Case | None:
        if not 0 <= place < len(_EXPONENTS):
            return None
        return self._first([{**self.given, name: math.ldexp(mantissa, _EXPONENTS[place])}])

    def _formats(self, name: str) -> Iterator[_Options]:
        for other in self._shuffled(PLAIN_FORMATS):
            yield [{**self.given, name: replace(self.given[name], format=other, is_blocked=False, c0=None)}]

    def _members(self, listed: str) -> Iterator[_Options]:
        if not (names := lists.members(listed, self.given)):
            return
        more = [{**self.given, lists.member(listed, len(names)): self.given[names[-1]]}]
        yield from self._shuffled([more, *self._fewer_members(listed)])

    def _without(self, name: str) -> Iterator[_Options]:
        """A list without its zeros or negative items, and one with equal items, which may take several steps."""
        items = self._numbers()[name]
        for other in ([each or 1 for each in items], list(map(abs, items)), [max(items, default=0)] * len(items)):
            yield self._repaired(self._with_items(name, other), sum(items), sum(other))

    def _dtypes(self) -> Iterator[_Options]:
        """With the other tensors that have the dtype of the first, or without those that the contract reads."""
        if not (main := self.case.main_input):
            return
        alike = [name for name, value in self.given.items() if _dtype_in(value) == main.dtype]
        groups = [alike, [name for name in alike if name not in self.lists], self._inputs[:1]]
        for dtype in self._shuffled(
            DTYPES if self.case.validation.broken else self.case.operator.dtypes[self.case.soc]
        ):
            yield self._retyped(groups, dtype)

    def _dtype_of(self, name: str) -> Iterator[_Options]:
        theirs = [other.inputs[name].dtype for other in self._others if name in other.inputs]
        usual = (INT32, INT64) if isinstance(self.given[name].dtype, Integer) else (FLOAT32,)
        theirs += self._shuffled(DTYPES) if self.case.validation.broken else []
        for dtype in dict.fromkeys((*theirs, *usual)) if name != self._inputs[0] else ():
            yield self._retyped([[name]], dtype)

    def _retyped(self, groups: Sequence[Sequence[str]], dtype: DType) -> _Options:
        for names in groups:
            changed = {name: _in_dtype(self.given[name], dtype, is_list=name in self.lists) for name in names}
            yield {**self.given, **changed}

    def _ranks(self) -> Iterator[_Options]:
        """One more axis in front, or one less."""
        if not self._inputs:
            return
        main = self._inputs[0]
        for length in (2, 1):
            yield self._with_front_axis(self.given[main].rank, length)
        for axis in (each for each in self.axes if each.tensor == main and self._length(self.given, each) == 1):
            yield self._without_axis(axis)

    def _with_front_axis(self, rank: int, length: int) -> _Options:
        grown: dict[str, Any] = {}
        for name in self._inputs:
            spec = self.given[name]
            if name in self.lists and spec.rank == 2 and spec.shape[0] == rank:
                rows = np.pad(spec.elements().reshape(spec.shape), ((1, 0), (0, 0)))
                grown[name] = replace(spec, shape=rows.shape, fill=fills.Values(rows.tobytes()))
            elif name not in self.lists and spec.rank >= rank - 1:
                grown[name] = replace(spec, shape=(1, *spec.shape))
        steps = {name: value + 1 for name, value in self.given.items() if type(value) is int and 0 <= value < rank}
        same_rank = {name: spec for name, spec in grown.items() if name in self.lists or spec.rank > rank}
        for tensors in (same_rank, grown):
            fronts = {Axis(name, 0): length for name in tensors if name not in self.lists}
            yield from (self._with_lengths({**self.given, **tensors, **each}, fronts) for each in (steps, {}))

    def _with_last_axis(self) -> Iterator[_Options]:
        """One more axis at the end, since a kernel often has a path of its own for an axis that is last."""
        if not self._inputs:
            return
        rank = self.given[self._inputs[0]].rank
        specs = {name: self.given[name] for name in self._inputs if name not in self.lists}
        grown = {name: replace(spec, shape=(*spec.shape, 1)) for name, spec in specs.items() if spec.rank == rank}
        steps = {name: value - 1 for name, value in self.given.items() if type(value) is int and -rank <= value < 0}
        for length in self._shuffled((2, 3)):
            ends = {Axis(name, rank): length for name in grown}
            yield (self._with_lengths({**self.given, **grown, **each}, ends) for each in (steps, {}))

    def _attribute(self, name: str) -> Iterator[_Options]:
        old = self.given.get(name)
        values = [other.arguments.get(name) for other in self._others]
        values += [not old] if isinstance(old, bool) else []
        values += [2 * old, old / 2, -old, 0.0, 1.0] if isinstance(old, float) else []
        values += [each.default for each in self.case.operator.attributes if each.name == name and not each.is_required]
        for value in self._shuffled({repr(each): each for each in values if each != old}.values()):
            yield [{**self.given, name: value}]

    def _presence(self, name: str) -> Iterator[_Options]:
        if name in self.case.inputs:
            yield [{**self.given, name: None}]
            return
        specs = [*self.case.inputs.values(), *self.case.outputs.values()]
        theirs = [other.inputs[name] for other in self._others if name in other.inputs][:2]
        shapes = [*((length,) for spec in specs for length in spec.shape), *(spec.shape for spec in specs), ()]
        shapes += [spec.shape[at:] for spec in specs[:1] for at in range(spec.rank)]
        shapes = sorted(dict.fromkeys(shapes), key=lambda shape: all(len(shape) != spec.rank for spec in theirs))
        for dtype in dict.fromkeys([*(spec.dtype for spec in (*specs[:1], *theirs)), FLOAT32]):
            yield ({**self.given, name: TensorSpec(dtype, shape)} for shape in shapes)
        yield ({**self.given, name: spec} for spec in theirs if not spec.is_view)

    def _views(self, name: str) -> Iterator[_Options]:
        if name in self.views:
            yield [{**self.given, "views": {other: spec for other, spec in self.views.items() if other != name}}]
        viewing = (each.arguments.get(name) for each in (self.case, *self._others))
        if name not in self.lists and any(spec and spec.is_view for spec in viewing):  # else a kernel may take none
            for kind in self._shuffled(MORE_VIEWS):
                if view := viewed(kind, written=name in self.case.outputs)(self.case.arguments[name].but(**NO_VIEW)):
                    yield [{**self.given, "views": {**self.views, name: view}}]

    def _moved_marks(self, name: str) -> Iterator[_Options]:
        spec = self.given[name]
        for place in (0, -1, spec.size // 2) if spec.marks else ():
            yield [{**self.given, name: replace(spec, marks=((place, spec.marks[0][1]),))}]

    def _has_free_range(self, name: str) -> bool:
        declared = next(each for each in self.case.operator.inputs_in(self.case.arguments) if each.name == name)
        is_fixed = declared.read_by_contract or declared.shape_only or declared.fill
        spec = self.given[name]
        has_range = isinstance(spec.fill, fills.Uniform) or magnitude_of(spec) >= LARGE
        return not is_fixed and isinstance(spec.dtype, Float) and has_range

    def _in_range(self, name: str, low: float, high: float) -> _Options:
        spec = self.given[name]
        fill = fills.uniform(spec.dtype, low, high)
        if isinstance(fill, fills.Uniform) and isinstance(spec.fill, fills.Uniform):
            fill = replace(fill, include=spec.fill.include)
        yield {**self.given, name: replace(spec, fill=fill)}

    def _scaled(self, name: str, largest: float) -> _Options:
        (low, high), old = range_of(self.given[name]), magnitude_of(self.given[name])
        return self._in_range(name, low / old * largest, high / old * largest)

    def _with_magnitude(self, name: str, largest: int) -> Case | None:
        return self._first(self._scaled(name, largest)) if 0 < largest <= 2 * magnitude_of(self.given[name]) else None

    def _ranges(self, name: str) -> Iterator[_Options]:
        """Other signs at the same magnitude, and other magnitudes with the same signs. Never both at once."""
        if not self._has_free_range(name):
            return
        largest = magnitude_of(self.given[name])
        signs = [self._in_range(name, low * largest, high * largest) for low, high in ((-1, 1), (0, 1), (-1, 0))]
        nearest = [LARGE] if largest > LARGE else [SMALL * 0.9] if largest < SMALL else []
        yield from [signs[0], *self._shuffled([*signs[1:], *(self._scaled(name, each) for each in (*nearest, 1))])]

    def _data(self, name: str) -> Iterator[_Options]:
        """Ordinary data first, since special values are often what a failure needs."""
        declared = next(each for each in self.case.operator.inputs_in(self.case.arguments) if each.name == name)
        if declared.read_by_contract or declared.shape_only:
            return
        spec = self.given[name]
        plain = replace(spec, fill=None, marks=())
        yield [{**self.given, name: replace(spec, marks=()) if spec.marks else plain}]
        for kind in () if declared.fill else self._shuffled(_SPREADS):
            if changed := spread(kind)(plain):
                yield [{**self.given, name: changed}]


def _dtype_in(value: object) -> object:
    return value.dtype if isinstance(value, TensorSpec) else value.get("dtype") if isinstance(value, dict) else value


def _in_dtype(value: Any, dtype: DType, *, is_list: bool) -> Any:
    """A tensor keeps its range and its special values, as far as the dtype has them."""
    if not isinstance(value, TensorSpec):
        return {**value, "dtype": dtype} if isinstance(value, dict) else dtype
    old = value.dtype
    fill: fills.Fill | None = None
    with suppress(InputError):
        if is_list:
            fill = fills.values(dtype, value.integers())
        elif isinstance(value.fill, fills.Values) and isinstance(old, Float | Integer):
            fill = fills.values(dtype, old.widen(value.elements()).tolist())
        elif isinstance(value.fill, fills.Uniform) and isinstance(old, Float) and isinstance(dtype, Float):
            fill = fills.uniform(dtype, value.fill.low, value.fill.high)
    same = {special_element(old, kind): special_element(dtype, kind) for kind in SPECIALS} if value.marks else {}
    marks = tuple((at, element) for at, marked in value.marks if (element := same.get(marked)))
    return replace(value, dtype=dtype, fill=fill, marks=marks, c0=None, padding=None, packed_in=None)
