"""A row, taken apart into tensors and integers that can be changed, and put together again."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from opgold.cases.grown.ties import Lengths, Slot
from opgold.cases.importers.columns import attributes_of
from opgold.cases.importers.slots import Shape, is_sequence
from opgold.cases.importers.tables import NAME, Line
from opgold.golden.spec.case import Case
from opgold.golden.tensor.tensors import PRIVATE_FORMATS
from opgold.golden.ttk import row as ttk
from opgold.golden.ttk.plugin_operator import row_of

Range = tuple[Any, ...]  # as a row has it: two ends, and values to plant
USUAL_RANGE = (-2, 2)
# Columns and attributes about the example alone: where its elements lie, and how TTK is to compile and dump it.
_NOT_INHERITED = (
    *("tensor_view_strides", "tensor_view_offsets", "tensor_storage_shapes", "dyn_input_shapes", "dump_file_prefix"),
    "dynamic_shape",
    *(f"attributes{number}" for number in range(1, 10)),
)
_FREE_AXES = {"NC1HWC0": "N.HW.", "NDC1HWC0": "ND.HW."}


@dataclass(frozen=True)
class Operand:
    slot: ttk.Slot
    dtype: str  # as TTK names it
    shape: Shape
    format: str
    logical_shape: Shape
    logical_format: str
    range: Range | None  # None for an output

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @cached_property
    def logical_axes(self) -> dict[int, int]:
        """For each axis that can change on its own, that of the logical shape."""
        rank, logical = len(self.shape), self.logical_shape
        if self.format == self.logical_format and self.format not in PRIVATE_FORMATS:
            return {axis: axis for axis in range(rank)}
        if self.format.startswith("FRACTAL"):
            return {axis: axis for axis in range(rank - 4)} if "NZ" in self.format else {}
        letters = _FREE_AXES.get(self.format, self.format)
        if logical == self.shape:
            return {axis: axis for axis in range(rank) if letters[axis : axis + 1] != "."}
        if (len(letters), len(self.logical_format)) != (rank, len(logical)):
            return {}
        return {
            axis: self.logical_format.index(each) for axis, each in enumerate(letters) if each in self.logical_format
        }

    def reshaped(self, shape: Shape) -> "Operand":
        if shape == self.shape:
            return self
        if self.format == self.logical_format or self.logical_shape == self.shape or len(shape) != len(self.shape):
            return replace(self, shape=shape, logical_shape=shape)
        lengths = {logical: shape[axis] for axis, logical in self.logical_axes.items()}
        logical = tuple(lengths.get(axis, length) for axis, length in enumerate(self.logical_shape))
        return replace(self, shape=shape, logical_shape=logical)


@dataclass(frozen=True, eq=False)
class Call:
    case: Case  # of the row that it stems from
    tensors: Mapping[str, Operand]  # those that are there; of an aclnn row without its scalars
    attributes: Mapping[str, Any]  # with those that give inputs their values

    @classmethod
    def of(cls, case: Case) -> "Call":
        written = case.twin.case if case.twin else case
        row, tensors = row_of(written), {}
        for side, slots in _sides(row).items():
            for at, slot in enumerate(slots):
                for place, (name, dtype) in enumerate(zip(slot.members, slot.dtypes, strict=True)):
                    if not (name and dtype):
                        continue
                    spec = written.arguments[name]
                    told = [row.keywords.get(f"{side}_ori_{what}") for what in ("shapes", "formats")]
                    shape, held = (_entry(each, at, slot, place) for each in told)
                    own = shape if dtype in (ttk.COMPLEX32, ttk.UINT1) else spec.shape
                    ends = None if slot in row.outputs else _range(_entry(row.ranges, at, slot, place))
                    tensors[name] = Operand(slot, dtype, own, spec.format, shape or own, held or spec.format, ends)
        attributes = attributes_of(Line(0, row.cells, 0))
        return cls(case, tensors, {key: value for key, value in attributes.items() if key not in _NOT_INHERITED})

    @property
    def row(self) -> ttk.Row:
        return row_of(self.case.twin.case if self.case.twin else self.case)

    @cached_property
    def inputs(self) -> dict[str, Operand]:
        return {name: each for name, each in self.tensors.items() if each.range is not None}

    @cached_property
    def outputs(self) -> dict[str, Operand]:
        return {name: each for name, each in self.tensors.items() if each.range is None}

    @cached_property
    def drawn(self) -> dict[str, Operand]:
        """The inputs whose values come from their ranges."""
        return {name: each for name, each in self.inputs.items() if each.slot.name not in self.row.constants}

    @property
    def main(self) -> Operand:
        return next(iter(self.tensors.values()))

    @property
    def size(self) -> int:
        return sum(each.size for each in self.tensors.values())

    @property
    def input_size(self) -> int:
        """The shapes of outputs are guesses until a golden has told them."""
        return sum(each.size for each in self.inputs.values())

    @cached_property
    def shapes(self) -> tuple[Shape, ...]:
        return tuple(each.shape for each in self.tensors.values())

    @cached_property
    def axes(self) -> dict[Slot, int]:
        return {Slot(name, axis): n for name, each in self.tensors.items() for axis, n in enumerate(each.shape)}

    @cached_property
    def integers(self) -> dict[str, list[int]]:
        """The attributes that hold nothing else, flat."""
        flat = {key: list(_leaves(value)) for key, value in self.attributes.items()}
        return {key: items for key, items in flat.items() if items and all(type(each) is int for each in items)}

    @cached_property
    def lengths(self) -> dict[Slot, int]:
        return self.axes | {item(key, at): n for key, items in self.integers.items() for at, n in enumerate(items)}

    def resized(self, lengths: Lengths) -> "Call":
        tensors = {
            name: each.reshaped(tuple(lengths[Slot(name, axis)] for axis in range(len(each.shape))))
            for name, each in self.tensors.items()
        }
        attributes = {
            key: _refilled(self.attributes[key], (lengths[item(key, at)] for at in range(len(items))))
            for key, items in self.integers.items()
        }
        return Call(self.case, tensors, {**self.attributes, **attributes})

    def with_tensors(self, changed: Mapping[str, Operand]) -> "Call":
        return Call(self.case, {**self.tensors, **changed}, self.attributes)

    def with_ranges(self, ranges: Mapping[str, Range | None]) -> "Call":
        return self.with_tensors({name: replace(self.tensors[name], range=each) for name, each in ranges.items()})

    def cells(self, name: str) -> dict[str, str]:
        row, sides = self.row, _sides(self.row)
        found: dict[str, Any] = {"attributes": dict(self.attributes)}
        for side, slots in sides.items():
            shapes = "tensor_view_shapes" if row.level == ttk.ACLNN else f"{side}_shapes"
            columns = {shapes: "shape", f"{side}_dtypes": "dtype"}
            columns |= {f"{side}_ori_shapes": "logical_shape"} if row.level == ttk.KERNEL else {}
            columns |= {"input_data_ranges": "range"} if side != "output" else {}
            found |= {column: tuple(self._column(slot, field) for slot in slots) for column, field in columns.items()}
        kept = {column: cell for column, cell in row.cells.items() if column not in _NOT_INHERITED}
        return kept | {NAME: name} | {column: repr(value) for column, value in found.items()}

    def _column(self, slot: ttk.Slot, field: str) -> Any:
        """An absent tensor keeps the dtype that the row gives it, since plugins read that."""
        absent = slot.dtypes if field == "dtype" else [USUAL_RANGE if field == "range" else None] * len(slot.dtypes)
        values = [
            other if name is None or (value := getattr(self.tensors[name], field)) is None else value
            for name, other in zip(slot.members, absent, strict=True)
        ]
        return tuple(values) if slot.is_list else values[0]


def item(key: str, at: int) -> Slot:
    """One integer of an attribute."""
    return Slot(f"{key}[{at}]")


def _sides(row: ttk.Row) -> dict[str, list[ttk.Slot]]:
    """By the first word of their columns."""
    if row.level == ttk.KERNEL:
        return {"input": list(row.inputs), "output": list(row.outputs)}
    slots = {slot.name: slot for slot in row.inputs + row.outputs if not slot.is_scalar}
    return {"tensor": [slots[name] for name in row.parameters if name in slots]}


def _entry(nested: Any, at: int, slot: ttk.Slot, place: int) -> Any:
    return nested and (nested[at][place] if slot.is_list else nested[at])


def _range(written: Range) -> Range:
    ends = (*written, *written, None, None)[:2]
    return (*(usual if end is None else end for end, usual in zip(ends, USUAL_RANGE, strict=True)), *written[2:])


def _leaves(value: Any) -> Iterator[Any]:
    if is_sequence(value):
        yield from (leaf for each in value for leaf in _leaves(each))
    else:
        yield value


def _refilled(value: Any, items: Iterator[int]) -> Any:
    return type(value)([_refilled(each, items) for each in value]) if is_sequence(value) else next(items)
