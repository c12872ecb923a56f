"""What the rows of a table have in common. A plugin takes many an invalid call, so grown ones keep to this too."""

import itertools
import math
import operator
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from opgold.cases.grown.rows.call import Call, Operand, item
from opgold.cases.grown.rows.evidence import Evidence
from opgold.cases.grown.rows.indices import Indices, ends_of
from opgold.cases.grown.ties import Lengths, Slot

_BY_CHANCE = 8  # up to here, an attribute often equals a length without a reason
_BLOCKS = (2, 4, 8, 16, 32, 64, 128)
_PACKINGS = ((1, 1), (8, 1), (8, 16), (8, 32))  # elements to an entry, and what the entries are a multiple of
_WHOLE_PARTS = 8  # a length that is always cut into so few equal parts has to be
# A length that all rows share is taken for a constant of the operator: with so many rows, up to that size.
_CONSTANT_WITH = {2: 8, 3: 32, 6: 2**63}


class Follower(NamedTuple):
    lead: Slot
    divisor: int = 1  # it counts the blocks of its lead
    offset: int = 0

    def of(self, length: int) -> int:
        return -(-length // self.divisor) + self.offset


@dataclass(frozen=True, eq=False)
class Habits:
    evidence: Evidence
    indices: Sequence[Indices]

    @property
    def example(self) -> Call:
        return self.evidence.example

    @cached_property
    def leads(self) -> list[Slot]:
        """The lengths that can change, each for all that follow it. Those of the largest tensor come first."""
        followers = self.followers
        fixed = {followers[slot].lead for slot in self._fixed() if slot in followers}
        return [slot for slot, each in followers.items() if slot == each.lead and slot not in fixed]

    @cached_property
    def free_integers(self) -> list[Slot]:
        return [slot for slot in self._sizes if slot not in self.followers and self.example.lengths[slot]]

    def lengths(self, given: Lengths) -> dict[Slot, int]:
        """All of them, from some leads and free integers."""
        following = {slot: each.of(given[each.lead]) for slot, each in self.followers.items() if each.lead in given}
        found = {**self.example.lengths, **given, **following}
        for slot, (axes, packing) in self._flattened.items():
            found[slot] = _packed(math.prod(found[axis] for axis in axes), *packing)
        return found

    def allow(self, lengths: Lengths) -> bool:
        return (
            all(abs(lengths[less]) + gap <= lengths[more] for less, more, gap in self._orders)
            and all(lengths[lead] % parts == 0 for lead, parts in self._multiples)
            and all(each.range_at(lengths) for each in self.indices)
        )

    def call_at(self, lengths: Lengths) -> Call:
        return self.example.resized(lengths).with_ranges({each.name: each.range_at(lengths) for each in self.indices})

    @cached_property
    def followers(self) -> dict[Slot, Follower]:
        """A lead follows itself. An output's axis that is not here is known only to the golden."""
        example, found = self.example, dict[Slot, Follower]()
        for slot in (slot for slot in self._long_axes(example.inputs) if slot not in self._flattened):
            leads = [found[other] for other in found if self.evidence.holds(operator.eq, slot, other)]
            found = {other: leads[0] if each in leads else each for other, each in found.items()}
            found[slot] = leads[0] if leads else Follower(slot)
        for lead in sorted({each.lead for each in found.values()}, key=lambda slot: (example.lengths[slot], slot)):
            if follower := next(self._derivations(lead, found), None):
                found = {other: follower if each.lead == lead else each for other, each in found.items()}
        for slot in self._long_axes(example.outputs):
            equal = [other for other in found if self.evidence.holds(operator.eq, slot, other)]
            equal.sort(key=lambda other: not self._are_parallel(slot, other))
            if follower := found[equal[0]] if equal else next(self._derivations(slot, found), None):
                found[slot] = follower
        for slot in filter(self._repeats_a_length, self._sizes):
            axes = sorted(self._long_axes(example.tensors), key=lambda axis: axis not in found)
            equal = [axis for axis in axes if self.evidence.holds(operator.eq, slot, axis)]
            if equal:
                found[slot] = found.get(equal[0], Follower(equal[0]))
                found |= {axis: found[slot] for axis in equal if axis not in found}
        return found

    @cached_property
    def _flattened(self) -> dict[Slot, tuple[list[Slot], tuple[int, int]]]:
        """A vector with an entry or a bit for each element of the first input, such as a mask, and its packing."""
        example, found = self.example, {}
        main = next(iter(example.tensors))
        for name, tensor in example.drawn.items():
            rows = [call.tensors for call in self.evidence.table.distinct if {name, main} <= call.tensors.keys()]
            is_told = len(tensor.shape) == 1 and len({row[name].size for row in rows}) > 1
            for packing in _PACKINGS[len(example.main.shape) < 2 :] if is_told and name != main else ():
                if all(row[name].shape == (_packed(row[main].size, *packing),) for row in rows):
                    found[Slot(name, 0)] = [slot for slot in example.axes if slot.name == main], packing
        return found

    def _long_axes(self, tensors: Mapping[str, Operand]) -> list[Slot]:
        names = sorted(tensors, key=lambda name: -tensors[name].size)
        return [Slot(name, axis) for name in names for axis, length in enumerate(tensors[name].shape) if length > 1]

    def _are_parallel(self, one: Slot, other: Slot) -> bool:
        """They are the same axis, counted from the end."""
        tensors = self.example.tensors
        return len({(slot.axis or 0) - len(tensors[slot.name].shape) for slot in (one, other)}) == 1

    def _derivations(self, slot: Slot, found: Mapping[Slot, Follower]) -> Iterator[Follower]:
        """As the scales of blocks, half of a gated axis, or offsets with one more than there are parts."""
        example, evidence = self.example, self.evidence
        own, is_output = example.tensors[slot.name], slot.name in example.outputs
        beside = {other.name for other, each in found.items() if each.lead == slot}
        if any(each.lead == slot and each != Follower(slot) for each in found.values()):
            return
        stated = {n for items in evidence.table.sizes_of(example).values() for n in items if n > 1}
        divisors = sorted(stated | set(_BLOCKS if is_output or evidence.varies(slot) else ()))
        for other, lead in found.items():
            holders = {each.name for each, follower in found.items() if follower.lead == lead.lead}
            if lead != Follower(lead.lead) or other.name not in example.inputs or holders & beside:
                continue
            is_vector = len(own.shape) == 1 and not is_output
            options = [Follower(lead.lead, each) for each in divisors] if self._are_parallel(slot, other) else []
            options += [Follower(lead.lead, offset=1)] if is_vector and "int" in own.dtype else []
            yield from (each for each in options if evidence.holds(lambda a, b, it=each: a == it.of(b), slot, other))

    @cached_property
    def _sizes(self) -> dict[Slot, tuple[str, int]]:
        sizes = self.evidence.table.sizes_of(self.example)
        return {item(key, at): (key, at) for key, items in sizes.items() for at in range(len(items))}

    def _repeats_a_length(self, slot: Slot) -> bool:
        """Such as a shape or a count of segments, and not a stride that happens to equal a length."""
        key, own = self._sizes[slot][0], self.example.lengths[slot]
        rows = [
            (call.integers[key], set(call.axes.values())) for call in self.evidence.table.calls if key in call.integers
        ]
        is_always = all(max(items) in lengths or max(items) <= 1 for items, lengths in rows)
        lengths, items = set(self.example.axes.values()), self.example.integers[key]
        is_plain = own > _BY_CHANCE and 2 * sum(each in lengths or each <= 1 for each in items) >= len(items)
        return own > 1 and (is_plain or (is_always and len({max(items) for items, _ in rows}) > 1))

    def _fixed(self) -> Iterator[Slot]:
        example, row = self.example, self.example.row
        counts = {len(slot.members) for slot in row.inputs + row.outputs if slot.is_list}
        totals = {sum(items) for items in self.evidence.table.sizes_of(example).values() if len(items) > 1}
        totals -= {n for items in example.integers.values() for n in items}
        for name, tensor in example.inputs.items():  # counts that are all alike
            if "int" in tensor.dtype and name in example.drawn and len(set(ends := ends_of(tensor))) == 1:
                total = ends[0] * tensor.size
                if ends[0] > 1 and tensor.size > 1 and total in example.axes.values():
                    totals.add(int(total))
                    yield from (Slot(name, axis) for axis in range(len(tensor.shape)))
        coordinates = {each.name for each in self.indices}
        for slot, length in example.axes.items():
            tensor = example.tensors[slot.name]
            rank, constant = len(tensor.shape), row.constants.get(tensor.slot.name)
            if (
                slot.axis not in tensor.logical_axes
                or (constant and isinstance(constant.value, list | tuple))
                or (rank == 1 and length in counts and not tensor.slot.is_list)
                or (length in totals and slot.name in example.inputs and self._is_a_total(slot))
                or (slot.name in coordinates and 0 < rank - 1 == slot.axis and length <= _BY_CHANCE)
            ):
                yield slot
        yield from self._constants()
        yield from self._windowed()

    def _is_a_total(self, slot: Slot) -> bool:
        """Some list adds up to a length in every row, or none does in the example."""
        table, length = self.evidence.table, self.example.lengths[slot]
        keys = [key for key, items in table.sizes_of(self.example).items() if sum(items) == length]
        return not keys or any(
            all(
                sum(call.integers[key]) in call.axes.values() for call, _ in self.evidence.alike if key in call.integers
            )
            for key in keys
        )

    def _constants(self) -> Iterator[Slot]:
        """As the four numbers of a box."""
        calls = self.evidence.table.distinct
        largest = max((size for count, size in _CONSTANT_WITH.items() if len(calls) >= count), default=0)
        left = [{slot for slot in self._long_axes(self.example.inputs) if self.example.lengths[slot] <= largest}] * 2
        for call in calls:
            pairs = zip(left, self.evidence.readings_of(call), strict=True) if any(left) else ()
            left = [{slot for slot in slots if each.get(slot) == self.example.lengths[slot]} for slots, each in pairs]
        yield from itertools.chain(*left)

    def _windowed(self) -> Iterator[Slot]:
        """An image beside its pooled gradient. How the two go together is in the attributes, and not known."""
        example = self.example
        if not any(len(items) > 1 for items in self.evidence.table.sizes_of(example).values()):
            return
        is_stated = {each.lead for slot, each in self.followers.items() if slot.axis is None}
        for (name, one), (other_name, other) in itertools.permutations(example.tensors.items(), 2):
            if name in example.inputs and 3 <= len(one.shape) == len(other.shape) and one.shape[0] == other.shape[0]:
                for axis in (axis for axis, length in enumerate(one.shape) if length != other.shape[axis]):
                    pair = Slot(name, axis), Slot(other_name, axis)
                    if not one.slot.is_list and (other_name in example.inputs or pair[1] in is_stated):
                        yield from pair

    @cached_property
    def _multiples(self) -> list[tuple[Slot, int]]:
        """Without attributes for sizes, that is no window that may leave a rest."""
        pairs = {(each.lead, each.divisor) for each in self.followers.values() if 1 < each.divisor <= _WHOLE_PARTS}
        whole = (pair for pair in pairs if self.evidence.holds(lambda n, parts=pair[1]: n % parts == 0, pair[0]))
        return [] if self._sizes else list(whole)

    @cached_property
    def _orders(self) -> list[tuple[Slot, Slot, int]]:
        """A lesser value, a greater one, and the least gap between them."""
        found = []
        for less, more in itertools.chain(self._within_tensors(), self._within_axes()):
            if self.followers.get(less, less) != self.followers.get(more, more):
                gaps = (gap for gap in (1, 0) if self.evidence.holds(lambda a, b, n=gap: abs(a) + n <= b, less, more))
                found += [(less, more, gap * (less.axis is None)) for gap in itertools.islice(gaps, 1)]
        return found

    def _within_tensors(self) -> Iterator[tuple[Slot, Slot]]:
        """Updates that fit into their target."""

        def fits(call: Call, inner: str, outer: str) -> bool:
            one, other = (call.tensors[name].shape if name in call.tensors else () for name in (inner, outer))
            return len(one) != len(other) or all(map(operator.le, one, other))

        names = [name for name, each in self.example.drawn.items() if not each.slot.is_list]
        for inner, outer in itertools.permutations(names, 2):
            one, other = (self.example.tensors[name].shape for name in (inner, outer))
            if (
                len(one) == len(other)
                and one != other
                and all(fits(it, inner, outer) for it in self.evidence.table.distinct)
            ):
                yield from ((Slot(inner, axis), Slot(outer, axis)) for axis, n in enumerate(one) if n > 1)

    def _within_axes(self) -> Iterator[tuple[Slot, Slot]]:
        """The k of a top-k, a window, the end of a slice. A list with an entry for each axis is about that axis."""
        example, table = self.example, self.evidence.table
        axes = self._long_axes(example.drawn)
        rank = len(example.main.shape)
        for slot in self.free_integers:
            key, at = self._sizes[slot]
            rows = (call for call in table.distinct if key in call.integers)
            if all(max(map(abs, call.integers[key])) <= max(call.axes.values(), default=1) for call in rows):
                count = len(example.integers[key])
                own = at * rank // count if rank > 1 and count in (rank, 2 * rank) else None
                yield from ((slot, axis) for axis in axes if own in (None, axis.axis))


def _packed(count: int, to_an_entry: int, multiple: int) -> int:
    return -(-count // (to_an_entry * multiple)) * multiple
