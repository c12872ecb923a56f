"""The range of an integer input that may hold indices or lengths, in a call of other shapes."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from opgold.cases.grown.rows.call import Call, Operand, Range, item
from opgold.cases.grown.rows.evidence import Evidence, Values
from opgold.cases.grown.ties import Lengths, Slot


class Ceiling(NamedTuple):
    slots: tuple[Slot, ...]  # several, for an index into their product
    less: Slot | None = None  # an offset must leave room for this length

    def at(self, lengths: Lengths) -> int:
        return math.prod(lengths[slot] for slot in self.slots) - (lengths[self.less] if self.less else 0)


@dataclass(frozen=True)
class Indices:
    """Its range only narrows, unless the rows show that it ends at a length."""

    name: str
    low: int
    high: int
    planted: Range
    ceilings: Mapping[Ceiling, int]  # each with the gap that the values keep to it
    follows: bool
    wraps: bool  # its negative values reach as far

    def range_at(self, lengths: Lengths) -> Range | None:
        """None if no value is left."""
        limit, gap = min((ceiling.at(lengths) - gap, gap) for ceiling, gap in self.ceilings.items())
        high = limit if self.follows else min(self.high, limit)
        low = (
            -limit - gap
            if self.wraps
            else high
            if self.follows and self.low == self.high
            else max(self.low, -limit - gap)
        )
        planted = (each for each in self.planted if low <= each <= high or not self.low <= each <= self.high)
        return (low, high, *planted) if low <= high else None


def ends_of(tensor: Operand) -> tuple[float, float]:
    """Not a number, where the row has something else."""
    assert tensor.range
    low, high = sorted(end if isinstance(end, int | float) else math.nan for end in tensor.range[:2])
    return low, high


def indices_in(evidence: Evidence, dtypes: Mapping[str, set[str]]) -> Iterator[Indices]:
    """`dtypes` has, by slot, all that the operator is known to take. What may be a float or an int8 is no index."""
    for name, tensor in evidence.example.drawn.items():
        is_integer = all(each.startswith(("int", "uint")) and each != "int8" for each in dtypes[tensor.slot.name])
        if is_integer and (found := _indices(evidence, name)):
            yield found


def _indices(evidence: Evidence, name: str) -> Indices | None:
    example, tensor = evidence.example, evidence.example.tensors[name]
    if (reach := _reach(example, name)) is None:
        return None
    # A row whose values pass all its lengths is about something else.
    rows = [(most, readings) for call, readings in evidence.alike if (most := _reach(call, name)) is not None]
    ceilings = {}
    for ceiling in _candidates(evidence, name):
        gaps = (gap for gap in (1, 0) if _holds(ceiling, gap, [(reach, [example.lengths]), *rows]))
        if (gap := next(gaps, None)) is not None:
            ceilings[ceiling] = gap
    ceilings = {each: gap for each, gap in ceilings.items() if len(each.slots) == 1} or ceilings
    if not ceilings:
        return None
    low, high = ends_of(tensor)
    low, high = math.floor(low), math.ceil(high)
    exact = {each: gap for each, gap in ceilings.items() if not each.less and each.at(example.lengths) - gap == high}
    follows = bool(exact) and _ends_at_a_length(evidence, name, min(exact.values()))
    planted = tuple(each for each in (tensor.range or ())[2:] if isinstance(each, int | float))
    return Indices(name, low, high, planted, exact if follows else ceilings, follows, follows and 0 > low == -high - 1)


def _reach(call: Call, name: str) -> int | None:
    """The largest index that the range stands for, if the call has a length or a tensor for it."""
    if name not in call.drawn or not all(map(math.isfinite, ends := ends_of(call.drawn[name]))):
        return None
    reach = math.ceil(max(ends[1], -ends[0] - 1))
    others = (each.size for other, each in call.inputs.items() if other != name)
    return reach if reach <= max([0, *call.lengths.values(), *others]) else None


def _candidates(evidence: Evidence, name: str) -> Iterator[Ceiling]:
    example = evidence.example
    axes = [slot for slot, n in example.axes.items() if slot.name != name and n > 1]
    yield from (Ceiling((slot,)) for slot in axes)
    yield from _flattened(example, name)
    sizes = evidence.table.sizes_of(example)
    yield from (Ceiling((item(key, at),)) for key, items in sizes.items() for at, n in enumerate(items) if n > 1)
    if any(n - 1 == _reach(example, name) for n in example.tensors[name].shape):  # a permutation
        yield from (Ceiling((slot,)) for slot in example.axes if slot.name == name)
    inputs = [slot for slot in axes if slot.name in example.inputs and not example.tensors[slot.name].slot.is_list]
    ranks = {slot: len(example.tensors[slot.name].shape) for slot in inputs}
    for outer in inputs:
        parallel = (slot for slot in inputs if (slot.axis, ranks[slot]) == (outer.axis, ranks[outer]))
        yield from (Ceiling((outer,), slot) for slot in parallel if example.axes[slot] < example.axes[outer])


def _flattened(example: Call, name: str) -> Iterator[Ceiling]:
    """Where the values pass each length of another input, the fewest of its last axes that hold them."""
    reach = _reach(example, name) or 0
    for other, tensor in example.inputs.items():
        if other != name and reach > max(tensor.shape, default=reach):
            axes = [Slot(other, axis) for axis in range(len(tensor.shape))]
            tails = (Ceiling(tuple(axes[at:])) for at in reversed(range(len(axes))))
            yield from itertools.islice((each for each in tails if each.at(example.axes) >= reach), 1)


def _holds(ceiling: Ceiling, gap: int, rows: Sequence[tuple[int, Sequence[Values]]]) -> bool:
    def is_passed(reach: int, values: Values) -> bool:
        return all(
            slot in values for slot in filter(None, (*ceiling.slots, ceiling.less))
        ) and reach + gap > ceiling.at(values)

    return not any(all(is_passed(reach, each) for each in readings) for reach, readings in rows)


def _ends_at_a_length(evidence: Evidence, name: str, gap: int) -> bool:
    """In every row, and at more than one length."""
    rows = [(ends_of(call.drawn[name])[1], call) for call in evidence.table.calls if name in call.drawn]
    return len({high for high, _ in rows}) > 1 and all(high + gap in call.lengths.values() for high, call in rows)
