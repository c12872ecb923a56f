"""Smaller cases like a given one. It knows no operator: the contract says which changes go together."""

import itertools
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from opgold.cases.generate.excerpts import MOST_SPELLED, with_excerpt
from opgold.cases.generate.resizing import resized, viewed_like
from opgold.cases.loader.scope import Scope
from opgold.cases.loader.writing import given_of, literals_of
from opgold.golden.data.indices import DTYPES as INDEX_DTYPES
from opgold.golden.data.recorded import excerpt_of
from opgold.golden.expected import generate_inputs
from opgold.golden.spec import contract, lists
from opgold.golden.spec.case import Case
from opgold.golden.spec.laying_out import why_not_laid_out
from opgold.golden.tensor import fills
from opgold.golden.tensor.literals import as_number
from opgold.golden.tensor.number_types import DType, Integer
from opgold.golden.tensor.tensors import NO_VIEW, TensorSpec
from opgold.system.errors import InputError

_MOST_ITEMS = 16  # of a list whose items are lowered one by one

Given = Mapping[str, Any]


class Axis(NamedTuple):
    tensor: str
    axis: int


def weight(case: Case) -> tuple[int, ...]:
    """What shrinking lowers, the most important first."""
    specs = (case.inputs | case.outputs).values()
    numbers = [
        value for given in case.attributes.values() for value in (given if isinstance(given, tuple) else [given or 0])
    ]
    numbers += [item for name in _lists(case) for item in case.inputs[name].integers()]
    frills = sum(spec.is_view + len(spec.marks) + spec.rank + sum(spec.shape) for spec in specs)
    return sum(spec.size for spec in specs), frills + sum(abs(n) for n in numbers if not isinstance(n, DType))


def smaller_cases(case: Case) -> Iterator[Iterator[Case]]:
    """For each thing that can be made smaller, the ways to do so, the boldest first. All break the same rules."""
    shrinker = Shrinker(case)
    for ways in shrinker.moves():
        yield (found for options in ways if (found := next(filter(None, map(shrinker.rebuilt, options)), None)))


def spelled_out(case: Case) -> Case:
    """Small inputs as their values, where a file can hold every bit of them."""
    arguments = dict(case.arguments)
    for name, tensor in generate_inputs(case).items():
        if tensor.data.size <= MOST_SPELLED:
            with suppress(InputError):
                fill = fills.values(
                    tensor.dtype, [as_number(each) for each in literals_of(tensor.dtype, tensor.data.tobytes())]
                )
                if fill.elements == tensor.data.tobytes():
                    arguments[name] = replace(arguments[name], fill=fill, marks=())
    return replace(case, arguments=arguments)


def _lists(case: Case) -> list[str]:
    read = [each.name for each in case.operator.inputs if each.read_by_contract]
    specs = {name: case.inputs[name] for name in read if name in case.inputs}
    return [name for name, spec in specs.items() if isinstance(spec.dtype, Integer) and excerpt_of(spec) is None]


class Shrinker:
    def __init__(self, case: Case) -> None:
        self.case, self.lists, self.limit = case, _lists(case), weight(case)
        # Views are taken off, and put on again once the shapes are known.
        self.views = {name: spec for name, spec in (case.inputs | case.outputs).items() if spec.is_view}
        bare = {name: replace(case.arguments[name], **NO_VIEW) for name in self.views}
        self.given = {
            **given_of(replace(case, arguments={**case.arguments, **bare}, as_stored=True)),
            "views": self.views,
        }
        self.axes = [
            Axis(name, axis)
            for name in self.given
            if name not in self.lists
            for axis in range(len(self._shape(self.given, name)))
        ]
        # Data from a file is cut at either end, since what makes it fail may lie anywhere in it.
        recorded = {name for name, spec in case.inputs.items() if excerpt_of(spec) is not None}
        self.ends = (False, True) if recorded else (False,)
        self.indices = [
            each.name
            for each in case.operator.inputs_in(case.arguments)
            if each.name in recorded and (each.fill or each.read_by_contract)
            if case.inputs[each.name].dtype in INDEX_DTYPES
        ]

    def rebuilt(self, given: Given) -> Case | None:
        case = self.case
        try:
            arguments = dict(Scope(case.source, case.soc, case.seed).complete(given, (case.seed, case.id)))
            arguments |= {
                name: viewed_like(old, arguments[name]) for name, old in given["views"].items() if arguments.get(name)
            }
        except InputError:
            return None
        return self._accepted(arguments)

    def _accepted(self, arguments: Given) -> Case | None:
        case = self.case
        validation = contract.validate(case.operator, arguments, case.soc)
        if validation != case.validation or (not case.as_stored and why_not_laid_out(arguments, validation)):
            return None
        found = replace(case, arguments=arguments)
        return found if weight(found) < self.limit else None

    def moves(self) -> Iterator[Iterator[Iterator[Given]]]:
        """Each move has several ways. Each way has options, of which the first that the contract takes is meant."""
        given = self.given
        yield from (self._fewer_members(each.listed) for each in self.case.operator.inputs if each.listed)
        if any(each.listed for each in self.case.operator.outputs):  # a list of sizes says how many there are
            yield from (self._fewer_sizes(name) for name, value in self.case.attributes.items() if type(value) is tuple)
        for axis in sorted(self.axes, key=lambda each: -self._length(given, each)):
            yield (
                options
                for target in lower_values(self._length(given, axis), 1)
                for from_end in self.ends
                for options in self._shortened(axis, target, from_end=from_end)
            )
        for name in self.lists:
            yield self._fewer_items(name)
        for name, items in self._numbers().items():
            for at, value in enumerate(items if len(items) <= _MOST_ITEMS else ()):
                targets = (target if value > 0 else -target for target in lower_values(abs(value), 0))
                yield (
                    self._repaired(self._with_items(name, [*items[:at], target, *items[at + 1 :]]), value, target)
                    for target in targets
                )
        for plainer in self._plainer():
            yield iter([iter([plainer])])
        main = self.case.operator.inputs[0].name
        yield (self._without_axis(axis) for axis in self.axes if axis.tensor == main and self._length(given, axis) == 1)

    def _plainer(self) -> Iterator[Given]:
        given = self.given
        for name in self.views:
            yield {**given, "views": {other: spec for other, spec in self.views.items() if other != name}}
        for declared in self.case.operator.inputs:
            if spec := given.get(declared.name):
                yield from [{**given, declared.name: None}] if declared.optional else []
                half = len(spec.marks) // 2
                yield from (
                    {**given, declared.name: replace(spec, marks=marks)}
                    for marks in ((), spec.marks[:half], spec.marks[half:])
                )

    def _numbers(self) -> dict[str, list[int]]:
        attributes = {name: value for name, value in self.case.attributes.items() if type(value) in (int, tuple)}
        numbers = {name: list(value) if isinstance(value, tuple) else [value] for name, value in attributes.items()}
        return numbers | {name: self.given[name].integers() for name in self.lists}

    def _with_items(self, name: str, items: list[int], shape: tuple[int, ...] | None = None) -> Given:
        old = self.given[name]
        if isinstance(old, TensorSpec):
            fill = fills.Values(np.array(items, old.dtype.storage).tobytes())
            return {**self.given, name: replace(old, shape=old.shape if shape is None else shape, fill=fill)}
        return {**self.given, name: tuple(items) if isinstance(old, tuple) else items[0]}

    def _fewer_items(self, name: str) -> Iterator[Iterator[Given]]:
        items = self.given[name].integers()
        if self.given[name].rank != 1:
            return
        yield self._repaired(self._with_items(name, ones := [min(item, 1) for item in items]), sum(items), sum(ones))
        for kept in _parts(items):
            yield self._repaired(self._with_items(name, kept, (len(kept),)), sum(items), sum(kept))

    def _fewer_sizes(self, name: str) -> Iterator[Iterator[Given]]:
        sizes = list(self.given[name])
        for kept in (*_parts(sizes), [min(size, 1) for size in sizes]):
            yield self._repaired(self._with_items(name, kept), sum(sizes), sum(kept))

    def _fewer_members(self, listed: str) -> Iterator[Iterator[Given]]:
        names = lists.members(listed, self.given)
        rest = {name: value for name, value in self.given.items() if name not in names}
        for kept in filter(None, _parts(names)):
            moved = dict(lists.spread(listed, kept))
            views = {name: spec for name, spec in self.views.items() if name not in names}
            views |= {new: self.views[old] for new, old in moved.items() if old in self.views}
            yield iter([{**rest, **{new: self.given[old] for new, old in moved.items()}, "views": views}])

    def _shortened(self, axis: Axis, target: int, *, from_end: bool) -> Iterator[Iterator[Given]]:
        """With the axes of other tensors that are as long, or with as many of them as the contract takes."""
        length = self._length(self.given, axis)
        others = (each for each in self.axes if each.tensor != axis.tensor)
        alike = [each for each in others if self._length(self.given, each) == length][:4]
        groups = (group for count in range(len(alike), -1, -1) for group in itertools.combinations(alike, count))
        cut = partial(self._with_lengths, self.given, from_end=from_end)
        changed = [cut(dict.fromkeys((axis, *group), target)) for group in groups]
        moved = (self._reindexed(each, target, (length - target) * from_end) for each in changed if self.indices)
        yield itertools.chain(changed, self._repaired(changed[-1], length, target, axis, from_end=from_end), moved)
        for names in (lists.members(each.listed, self.given) for each in self.case.operator.inputs if each.listed):
            if axis.tensor == names[0]:  # in every member of a list, however many
                same = [each for each in self.axes if each.tensor in names and each.axis == axis.axis]
                yield iter([cut(dict.fromkeys(same, target))])

    def _reindexed(self, given: Given, length: int, dropped: int) -> Given:
        """Indices from a file, for an axis that has lost its first `dropped` positions. Those outside it wrap."""
        found = {name: excerpt_of(given[name]) for name in self.indices if name in given}
        return dict(given) | {
            name: with_excerpt(given[name], np.asarray((data.astype(np.int64) - dropped) % length, data.dtype))
            for name, data in found.items()
            if data is not None
        }

    def _repaired(
        self, given: Given, old: int, new: int, but: Axis | None = None, *, from_end: bool = False
    ) -> Iterator[Given]:
        """As it is, or with one axis changed by the same difference or ratio."""
        yield given
        for axis in self.axes:
            length = self._length(given, axis)
            for target in {length + new - old, length * new // old if old else length} if axis != but else ():
                if target > 0 and target != length:
                    yield self._with_lengths(given, {axis: target}, from_end=from_end)

    def _without_axis(self, dropped: Axis) -> Iterator[Given]:
        """Each other tensor may lose an axis of length 1 too, a matrix its row, and an integer a step."""
        choices: dict[str, list[Any]] = {}
        for name, value in self.given.items():
            if name in self.lists and value.rank == 2 and dropped.axis < value.shape[0]:
                rows = np.delete(value.elements().reshape(value.shape), dropped.axis, axis=0)
                choices[name] = [replace(value, shape=rows.shape, fill=fills.Values(rows.tobytes()))]
            elif isinstance(value, TensorSpec) and name not in self.lists:
                axes = (
                    [dropped.axis]
                    if name == dropped.tensor
                    else [at for at, length in enumerate(value.shape) if length == 1]
                )
                shapes = dict.fromkeys(value.shape[:at] + value.shape[at + 1 :] for at in axes)
                choices[name] = [
                    *(replace(value, shape=shape) for shape in shapes),
                    *[value] * (name != dropped.tensor),
                ]
            elif type(value) is int:
                choices[name] = [value - (value > dropped.axis), value + (value < 0), value]
        for values in itertools.islice(itertools.product(*choices.values()), 200):
            yield {**self.given, **dict(zip(choices, values, strict=True))}

    @staticmethod
    def _shape(given: Given, name: str) -> tuple[int, ...]:
        value = given[name]
        shape: tuple[int, ...] = (
            value.shape if isinstance(value, TensorSpec) else value.get("shape", ()) if isinstance(value, dict) else ()
        )
        return shape

    def _length(self, given: Given, axis: Axis) -> int:
        return self._shape(given, axis.tensor)[axis.axis]

    def _with_lengths(self, given: Given, lengths: Mapping[Axis, int], *, from_end: bool = False) -> Given:
        changed = dict(given)
        for name in {axis.tensor for axis in lengths}:
            shape = tuple(lengths.get(Axis(name, at), length) for at, length in enumerate(self._shape(given, name)))
            changed[name] = (
                resized(given[name], shape, from_end=from_end)
                if isinstance(given[name], TensorSpec)
                else {**given[name], "shape": shape}
            )
        return changed


def _parts(items: list[Any]) -> list[list[Any]]:
    """The shortest first."""
    fewer = [items[:kept] for kept in lower_values(len(items), 1)] + [
        items[-kept:] for kept in lower_values(len(items), 1)
    ]
    fewer += [[*items[:at], *items[at + 1 :]] for at in range(len(items) if len(items) <= _MOST_ITEMS else 0)]
    return sorted(fewer, key=len)


def lower_values(value: int, least: int) -> list[int]:
    """Rising: the least few, some with the same remainder, then ever nearer to the value."""
    same_remainder = (value % modulus + turn * modulus for modulus in (32, 256) for turn in (0, 1))
    nearer = (value - (value >> shift) for shift in range(1, value.bit_length()))
    return sorted(
        {target for target in (least, least + 1, *same_remainder, *nearer, value - 1) if least <= target < value}
    )
