"""What the calls that grow from one example have in common: its ties, and the data of each tensor."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import xxhash

from opgold.cases.grown.example import Example, specs_in
from opgold.cases.grown.floats import FloatData
from opgold.cases.grown.integers import IntegerData
from opgold.cases.grown.probe import Arguments, Probe
from opgold.cases.grown.ties import Counts, Lengths, Slot, Ties, elements_of
from opgold.cases.grown.work import Work
from opgold.golden.tensor import fills
from opgold.golden.tensor.number_types import Integer
from opgold.golden.tensor.tensors import TensorSpec

Data = FloatData | IntegerData
_SMALL, _LARGE = 2**12, 2**20  # elements


@dataclass(frozen=True, eq=False)
class Form:
    probe: Probe
    data: Mapping[str, Data]
    ties: Ties

    @classmethod
    def fixed(cls, probe: Probe) -> "Form":
        """Without ties, so that only the data can change."""
        example = probe.example
        lengths = {Slot(name, axis): n for name, each in example.tensors.items() for axis, n in enumerate(each.shape)}
        data = _data_of(example, lengths)
        lengths |= {Slot(name, 0): lengths[Slot(name, 0)] - 1 for name, each in data.items() if _has_one_more(each)}
        lengths |= {Slot(name): value for name, value in example.integers.items()}
        return cls(probe, data, Ties(lengths))

    @property
    def example(self) -> Example:
        return self.probe.example

    @property
    def essence(self) -> object:
        """Two forms that have the same give the same calls."""
        tied = {slot for tie in self.ties.ties for slot in tie.slots} | self.ties.echoes.keys()
        fixed = tuple(value for slot, value in self.ties.example.items() if slot not in tied)
        return self.example.signature, frozenset((frozenset(tie.slots), tie.unit) for tie in self.ties.ties), fixed

    def arguments(self, lengths: Lengths, kinds: Mapping[str, str], seed: int) -> dict[str, TensorSpec | int]:
        """`kinds` has, by tensor, data other than that of the example."""
        found: dict[str, TensorSpec | int] = {name: lengths[Slot(name)] for name in self.example.integers}
        for name, data in self.data.items():
            axes = range(self.example.specs[name].rank)
            shape = tuple(lengths[Slot(name, axis)] + _has_one_more(data) for axis in axes)
            drawing = shape, kinds.get(name, ""), xxhash.xxh32_intdigest(repr((seed, name)).encode())
            fill = data.fill(*drawing) if isinstance(data, FloatData) else data.fill(*drawing, lengths)
            found[name] = TensorSpec(data.dtype, shape, fill)
        return found

    def plain(self, lengths: Lengths) -> Arguments:
        """For a probe. Indices are 0 or 1, as their limits may not be known, and a large tensor has one value."""
        found = self.arguments(lengths, {}, 0)
        for name, spec in specs_in(found).items():
            if isinstance(data := self.data[name], IntegerData) and data.role not in ("ends", "counts"):
                found[name] = filled(spec, min(abs(data.low), 1))
            elif isinstance(data, FloatData) and spec.size > _SMALL:
                found[name] = filled(spec, data.high)
        return found

    def is_valid(self, lengths: Lengths) -> bool:
        return self.probe.takes(self.plain(lengths))

    def doubled(self, at: int | None) -> Lengths:
        """Those of the base, with one count twice as large."""
        return self.ties.lengths(tuple(count * (2 if place == at else 1) for place, count in enumerate(self.base)))

    @cached_property
    def base(self) -> Counts:
        """Small ones, and as near to those of the example as that allows."""
        counts, stuck = self.ties.counts, set()
        while elements_of(self.ties.lengths(counts)) > _SMALL:
            if not (open_ones := [at for at, count in enumerate(counts) if count > 4 and at not in stuck]):
                break
            at = max(open_ones, key=counts.__getitem__)
            lower = (*counts[:at], counts[at] // 2, *counts[at + 1 :])
            if elements_of(lengths := self.ties.lengths(lower)) > _LARGE or self.is_valid(lengths):
                counts = lower
            else:
                stuck.add(at)
        return counts if self.is_valid(self.ties.lengths(counts)) else self.ties.counts

    @cached_property
    def work(self) -> Work:
        calls = [self.plain(self.doubled(at)) for at in (None, *range(len(self.base)))]
        return Work.measured(self.base, [(self.probe.steps(each), specs_in(each).values()) for each in calls])

    @cached_property
    def twins(self) -> dict[tuple[int, int], bool]:
        """
        Parallel ties that a kernel may take for one, as queries and keys; with whether an output shows either.

        The two sides of a product are no twins: one output has both.
        """
        pairs = list(self.ties.parallel())
        shapes = {
            at: [each.shape for each in self.probe.outputs(self.plain(self.doubled(at))) or ()]
            for at in ({None, *itertools.chain(*pairs)} if pairs else ())
        }
        shown = {
            at: {n for n, each in enumerate(own) if [each] != shapes[None][n : n + 1]} for at, own in shapes.items()
        }
        return {(one, other): bool(shown[one] | shown[other]) for one, other in pairs if not shown[one] & shown[other]}


def filled(spec: TensorSpec, value: float) -> TensorSpec:
    return replace(spec, fill=fills.values(spec.dtype, [value]))


def _data_of(example: Example, lengths: Lengths) -> dict[str, Data]:
    tensors = example.tensors
    floats = {name: FloatData.like(each) for name, each in tensors.items() if not isinstance(each.dtype, Integer)}
    # Where no tensor has both signs, that says nothing of the largest: its author has used torch.rand.
    main = max(tensors, key=lambda name: math.prod(tensors[name].shape))
    is_by_chance = all(each.has_one_sign or each.levels for each in floats.values())
    return {
        name: replace(floats[name], keeps_sign=floats[name].has_one_sign and not (is_by_chance and name == main))
        if name in floats
        else IntegerData.like(name, each, lengths)
        for name, each in tensors.items()
    }


def _has_one_more(data: Data) -> bool:
    return isinstance(data, IntegerData) and data.starts_at_zero
