"""What the calls that grow from one example have in common: its ties, and the data of each tensor."""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import torch
import xxhash

from opgold.cases.generate.resizing import viewed_like
from opgold.cases.grown.example import Example, on_the_cpu
from opgold.cases.grown.floats import FloatData
from opgold.cases.grown.integers import IntegerData
from opgold.cases.grown.ties import Counts, Lengths, Slot, Ties, ties_of
from opgold.cases.grown.work import Work, compared_ranges
from opgold.golden.data.random_inputs import generate_tensor
from opgold.golden.tensor import fills
from opgold.golden.tensor.number_types import Integer
from opgold.golden.tensor.tensors import Tensor, TensorSpec
from opgold.golden.traced.goldens import returned_tensors
from opgold.golden.traced.tensors import from_torch

Data = FloatData | IntegerData
Arguments = Mapping[str, TensorSpec | int]
_SMALL = 2**12  # of work


@dataclass(frozen=True, eq=False)
class Form:
    example: Example
    data: Mapping[str, Data]
    ties: Ties
    reference: Callable[..., Any]
    accepts: Callable[..., object] | None

    @classmethod
    def fixed(cls, example: Example, reference: Callable[..., Any], accepts: Callable[..., object] | None) -> "Form":
        """Without ties, so that only the data can change."""
        lengths = {Slot(name, axis): n for name, each in example.tensors.items() for axis, n in enumerate(each.shape)}
        data = _data_of(example, lengths)
        lengths |= {Slot(name, 0): lengths[Slot(name, 0)] - 1 for name, each in data.items() if _has_one_more(each)}
        lengths |= {Slot(name): value for name, value in example.integers.items()}
        return cls(example, data, Ties(lengths), reference, accepts)

    def grown(self) -> "Form":
        if not self._is_valid(self.ties.example):  # the reference wants more of the data than a probe has
            return self
        form = replace(self, ties=ties_of(self.ties.example, self._is_valid, self._ignores))
        return replace(form, data={name: form._with_limit(name, each) for name, each in self.data.items()})

    @property
    def modes(self) -> tuple[int, ...]:
        """The values that no tie changes."""
        tied = {slot for tie in self.ties.ties for slot in tie.slots} | self.ties.echoes.keys()
        return tuple(value for slot, value in self.ties.example.items() if slot not in tied)

    def arguments(self, lengths: Lengths, kinds: Mapping[str, str], seed: object) -> dict[str, TensorSpec | int]:
        """`kinds` has, by tensor, data other than that of the example."""
        found: dict[str, TensorSpec | int] = {name: lengths[Slot(name)] for name in self.example.integers}
        for name, data in self.data.items():
            shape = tuple(
                lengths[Slot(name, axis)] + _has_one_more(data) for axis in range(self.example.specs[name].rank)
            )
            drawing = shape, kinds.get(name, ""), xxhash.xxh32_intdigest(repr((seed, name)).encode())
            fill = data.fill(*drawing) if isinstance(data, FloatData) else data.fill(*drawing, lengths)
            found[name] = TensorSpec(data.dtype, shape, fill)
        return found

    def laid_out(self, arguments: Arguments) -> dict[str, TensorSpec | int]:
        """A kernel may count on the layout of its example, as on a transposed weight."""
        found = dict(arguments)
        for name, old in self.example.specs.items():
            if isinstance(spec := found[name], TensorSpec) and old.is_view and not spec.is_view and spec.size:
                found[name] = replace(viewed_like(old, replace(spec, fill=None)), fill=spec.fill)
        return found

    @cached_property
    def base(self) -> Counts:
        """Small ones, and as near to those of the example as that allows."""
        counts, stuck = self.ties.counts, set()
        while _elements(self.ties.lengths(counts)) > _SMALL:
            if not (open_ones := [at for at, count in enumerate(counts) if count > 4 and at not in stuck]):
                break
            at = max(open_ones, key=lambda each: counts[each])
            lower = (*counts[:at], counts[at] // 2, *counts[at + 1 :])
            if _elements(lengths := self.ties.lengths(lower)) > 2**20 or self._is_valid(lengths):
                counts = lower
            else:
                stuck.add(at)
        return counts if self._is_valid(self.ties.lengths(counts)) else self.ties.counts

    @cached_property
    def work(self) -> Work:
        return Work.measured(self.base, lambda counts: self._is_valid(self.ties.lengths(counts)))

    @cached_property
    def twins(self) -> list[tuple[int, int]]:
        """Parallel ties that a kernel may take for one, as queries and keys. The two sides of a product are none."""
        pairs = list(self.ties.parallel())

        def shapes(doubled: int | None) -> list[torch.Size]:
            counts = tuple(count * (2 if at == doubled else 1) for at, count in enumerate(self.base))
            return [each.shape for each in self._outputs(self.arguments(self.ties.lengths(counts), {}, 0)) or ()]

        usual = shapes(None) if pairs else []
        grown = {
            at: {place for place, each in enumerate(shapes(at)) if [each] != usual[place : place + 1]}
            for at in set(itertools.chain(*pairs))
        }
        return [(one, other) for one, other in pairs if not grown[one] & grown[other]]

    def _is_valid(self, lengths: Lengths) -> bool:
        """With indices of 0 or 1, as their limits may not be known yet."""
        arguments = self.arguments(lengths, {}, 0)
        for name, data in self.data.items():
            if isinstance(spec := arguments[name], TensorSpec) and _is_plain(data, spec):
                arguments[name] = _filled(spec, min(abs(data.low), 1) if isinstance(data, IntegerData) else data.high)
        return self._outputs(arguments) is not None

    def _outputs(self, arguments: Arguments) -> list[torch.Tensor] | None:
        """None if the call is refused."""
        specs = specs_in(arguments := self.laid_out(arguments))
        try:
            given = {**arguments, **on_the_cpu(specs, drawn(specs, 0, ""))}
            if self.accepts and not self.example.call(self.accepts, given):
                return None
            return [*returned_tensors(self.example.call(self.reference, given))] or [given[name] for name in specs]  # type: ignore[misc]
        except Exception:  # the reference has its own
            return None

    def _agree(self, one: Arguments, other: Arguments) -> bool | None:
        """None if the second call is refused."""
        first, second = self._outputs(one), self._outputs(other)
        if first is None or second is None:
            return None
        pairs = zip(map(from_torch, first), map(from_torch, second), strict=False)
        return len(first) == len(second) and all(ours.has_bits_of(theirs) for ours, theirs in pairs)

    def _ignores(self, slot: Slot) -> bool:
        own: Arguments = {**self.example.specs, **self.example.integers}
        return bool(self._agree(own, {**own, slot.name: 1}))

    def _with_limit(self, name: str, data: Data) -> Data:
        """An index is refused from some length on. A length is refused, or makes no difference, beyond one."""
        if not (isinstance(data, IntegerData) and data.may_be_limited):
            return data
        lengths = self._distinct_lengths
        arguments = self.arguments(lengths, {}, 0)
        for other, each in self.data.items():
            if (
                isinstance(each, IntegerData)
                and each.may_be_limited
                and isinstance(spec := arguments[other], TensorSpec)
            ):
                arguments[other] = replace(spec, fill=fills.uniform(each.dtype, min(each.low, 1), 1))

        def at(value: int) -> Arguments:
            return {**arguments, name: _filled(specs_in(arguments)[name], value)}

        tried = set()
        for limit in _limits(self.ties.example, name, data.high):
            if (length := math.prod(lengths[slot] for slot in limit)) in tried or length < 2:
                continue
            tried.add(length)
            if self._outputs(at(length - 1)) is None:
                continue
            if (last_is_alike := self._agree(at(length - 1), at(length))) is None:
                return replace(data, role="indices", limit=limit)
            if not last_is_alike and self._agree(at(length), at(length + 1)) is not False:
                return replace(data, role="lengths", limit=limit)
        axes = [
            slot
            for slot, n in self.ties.example.items()
            if slot.axis is not None and n >= data.high > 1 and slot.name != name
        ]
        masked = compared_ranges(lambda: self._outputs(arguments))
        if len(fitting := {lengths[slot]: slot for slot in axes if lengths[slot] in masked}) == 1:
            return replace(data, role="lengths", limit=(*fitting.values(),))
        return replace(data, ceilings=tuple(axes))  # it may still be the length of one of them

    @cached_property
    def _distinct_lengths(self) -> Lengths:
        """Small ones, of which no two ties have the same by chance."""
        counts = self.base
        for at, options in enumerate(itertools.pairwise((7, 11, 13, 17, 19, 23, 29, 31, 37)[: len(counts) + 1])):
            tried = ((*counts[:at], each, *counts[at + 1 :]) for each in (options[0], counts[at] + 1 + at))
            fitting = (each for each in tried if _elements(self.ties.lengths(each)) < 2**20)
            counts = next((each for each in fitting if self._is_valid(self.ties.lengths(each))), counts)
        return self.ties.lengths(counts)


def specs_in(arguments: Mapping[str, object]) -> dict[str, TensorSpec]:
    return {name: each for name, each in arguments.items() if isinstance(each, TensorSpec)}


def drawn(specs: Mapping[str, TensorSpec], seed: int, case_id: str) -> dict[str, Tensor]:
    return {name: generate_tensor(spec, seed, case_id, name) for name, spec in specs.items()}


def _data_of(example: Example, lengths: Lengths) -> dict[str, Data]:
    floats = {
        name: FloatData.like(each) for name, each in example.tensors.items() if not isinstance(each.dtype, Integer)
    }
    # Where no tensor has both signs, that says nothing of the largest: its author has used torch.rand.
    is_by_chance = len(floats) == len(example.tensors) or all(
        each.dtype.bits >= 32 for each in example.tensors.values() if isinstance(each.dtype, Integer)
    )
    is_by_chance &= all(each.has_one_sign or each.levels for each in floats.values())
    main = max(floats, key=lambda name: example.tensors[name].data.size) if floats and is_by_chance else ""
    return {
        name: replace(floats[name], keeps_sign=floats[name].has_one_sign and name != main)
        if name in floats
        else IntegerData.like(name, each, lengths)
        for name, each in example.tensors.items()
    }


def _has_one_more(data: Data) -> bool:
    return isinstance(data, IntegerData) and data.starts_at_zero


def _is_plain(data: Data, spec: TensorSpec) -> bool:
    """Whether one value does for a probe. Random floats take too long for a large one."""
    return data.role not in ("ends", "counts") if isinstance(data, IntegerData) else spec.size > _SMALL


def _filled(spec: TensorSpec, value: float) -> TensorSpec:
    return replace(spec, fill=fills.values(spec.dtype, [value]))


def _elements(lengths: Lengths) -> int:
    return max(
        math.prod(n for slot, n in lengths.items() if slot.name == name and slot.axis is not None)
        for name, _ in lengths
    )


def _limits(example: Lengths, name: str, high: int) -> Iterator[tuple[Slot, ...]]:
    """Lengths, and products of two, that the values of the example do not exceed."""
    slots = sorted((slot for slot, length in example.items() if length > 1), key=lambda slot: slot.name == name)
    for limit in itertools.chain(zip(slots), itertools.combinations(slots, 2)):
        if math.prod(example[slot] for slot in limit) >= high:
            yield limit
