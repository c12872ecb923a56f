"""Ask the rows of a table whether something that holds in one of them is more than chance."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from opgold.cases.grown.rows.call import Call, item
from opgold.cases.grown.ties import Slot

_MOST_ASKED = 64  # rows
_HIGHEST_AXIS = 8
_NAMES_AN_AXIS = re.compile("ax[ie]s|dim|perm", re.IGNORECASE)
_IS_NO_SIZE = re.compile("type|mode|seed|mask|format|round|reduction|^[!#@]", re.IGNORECASE)

Values = dict[Slot, int]


@dataclass(frozen=True, eq=False)
class Table:
    """The rows of one operator in one file."""

    calls: Sequence[Call]

    @cached_property
    def axis_keys(self) -> set[str]:
        """Attributes that choose axes."""
        pairs = [(key, max(map(abs, items))) for call in self.calls for key, items in call.integers.items()]
        named = {key for key, _ in pairs if _NAMES_AN_AXIS.search(key)}
        return named - {key for key, largest in pairs if largest > _HIGHEST_AXIS}

    @cached_property
    def distinct(self) -> list[Call]:
        """One for each set of shapes."""
        return list({call.shapes: call for call in self.calls}.values())

    def sizes_of(self, call: Call) -> dict[str, list[int]]:
        """The integer attributes that may have to do with lengths."""
        pairs = call.integers.items()
        return {key: items for key, items in pairs if key not in self.axis_keys and not _IS_NO_SIZE.search(key)}

    def mode_of(self, call: Call) -> str:
        """Rows of another mode may tie their lengths in other ways. Small lists, such as strides, are a mode."""
        sizes = [key for key, items in self.sizes_of(call).items() if len(items) == 1 or max(items) > _HIGHEST_AXIS]
        pairs = call.attributes.items()
        return repr(sorted((key, repr(each)) for key, each in pairs if key not in sizes and type(each) is not float))


@dataclass(frozen=True, eq=False)
class Evidence:
    """The rows that are like an example, each with its values in the slots of the example."""

    example: Call
    table: Table

    def holds(self, test: Callable[..., bool], *slots: Slot) -> bool:
        """In the example, and in no row is it false. A length of 0 or 1 says nothing, as it may broadcast."""

        def is_false(values: Values) -> bool:
            is_told = all(slot in values and (slot.axis is None or values[slot] > 1) for slot in slots)
            return is_told and not test(*(values[slot] for slot in slots))

        return test(*(self.example.lengths[slot] for slot in slots)) and not any(
            all(map(is_false, readings)) for _, readings in self.alike
        )

    def varies(self, slot: Slot) -> bool:
        own = self.example.lengths[slot]
        return any(all(each.get(slot, own) not in (own, 0, 1) for each in readings) for _, readings in self.alike)

    @cached_property
    def alike(self) -> list[tuple[Call, list[Values]]]:
        """A row of other ranks can be read from either end, unless an attribute counts axes."""
        mode, found = self.table.mode_of(self.example), list[tuple[Call, list[Values]]]()
        for call in self.table.calls:
            if len(found) < _MOST_ASKED and self.table.mode_of(call) == mode:
                first, last = self.readings_of(call)
                if first == last or not self.table.axis_keys:
                    found.append((call, [first] if first == last else [first, last]))
        return found

    def readings_of(self, call: Call) -> tuple[Values, Values]:
        """With the axes and the items counted from the start, and from the end."""
        example = self.example
        lists = [
            ([Slot(name, axis) for axis in range(len(each.shape))], list(call.tensors[name].shape))
            for name, each in example.tensors.items()
            if name in call.tensors
        ]
        lists += [
            ([item(key, at) for at in range(len(items))], call.integers[key])
            for key, items in example.integers.items()
            if key in call.integers
        ]
        first, last = (
            {slot: n for slots, values in lists for slot, n in zip(slots[::step], values[::step], strict=False)}
            for step in (1, -1)
        )
        return first, last
