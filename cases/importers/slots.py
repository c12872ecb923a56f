"""The columns that have an entry for each parameter of a row."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from opgold.cases.importers.tables import Line
from opgold.golden.tensor.dtypes import FLOAT16, UINT8, dtype_named
from opgold.golden.tensor.number_types import DType
from opgold.golden.tensor.tensors import MAX_RANK, ND
from opgold.golden.ttk.row import COMPLEX32, UINT1, Slot
from opgold.system.errors import InputError, describe

Shape = tuple[int, ...]
_PREFIXES = {"f": "float", "fp": "float", "s": "int", "u": "uint", "c": "complex"}
_SPELLINGS = {"bfp16": "bfloat16", "hifp8": "hifloat8", "hifloat4": "float4_e1m2", "int1": UINT1}


@dataclass(frozen=True)
class Shapes:
    """The parameters of a row, as its column of shapes lays them out."""

    line: Line
    sizes: tuple[int | None, ...]  # of each list; None for a parameter that is no list
    flat: tuple[Shape | None, ...]  # of each member; None is absent

    @classmethod
    def of(cls, line: Line, column: str) -> "Shapes":
        entries = _entries(line.value(column), _is_flat_shape)
        sizes = tuple(len(entry) if _is_group(entry) else None for entry in entries)
        members = (member for entry in entries for member in (entry if _is_group(entry) else [entry]))
        return cls(line, sizes, tuple(shape_of(member, column) for member in members))

    def fitted(
        self,
        column: str,
        is_one: Callable[[Any], bool] = lambda entry: not is_sequence(entry),
        *,
        padded: bool = True,
        surplus: bool = False,
    ) -> list[Any]:
        """An entry for each member, or None. `is_one` tells an entry from a group. `surplus` ones are dropped."""
        entries = _entries(self.line.value(column, bare_words=column.endswith(("dtypes", "formats"))), is_one)
        counts = [1 if size is None else size for size in self.sizes]
        if not counts:
            return []
        if len(entries) == len(self.flat) > len(counts) and all(map(is_one, entries)):
            return entries
        entries = entries[: len(counts)] if surplus else entries
        if len(entries) > len(counts) or (1 < len(entries) < len(counts) and not padded):
            raise InputError(f"{column}: {len(entries)} entries for {len(counts)} parameters")
        entries = entries * len(counts) if len(entries) == 1 else entries + [None] * (len(counts) - len(entries))
        flat = []
        for entry, count in zip(entries, counts, strict=True):
            group = [entry] if entry is None or is_one(entry) else list(entry) or [None]
            if len(group) not in (1, count):
                raise InputError(
                    f"{column}: {describe(entry)} has {len(group)} members, where there are {count} tensors"
                )
            flat += group * count if len(group) == 1 else group
        return flat

    def dtypes(self, column: str) -> list[str | None]:
        try:
            names = [None if name is None else ttk_dtype(name) for name in self.fitted(column, padded=False)]
        except InputError as error:
            raise InputError(f"{column}: {str(error).removeprefix(f'{column}: ')}") from None
        for place, (name, shape) in enumerate(zip(names, self.flat, strict=True)):
            if name is None and shape is not None:
                raise InputError(f"{column}: tensor {place} has a shape, but no dtype")
        return names

    def formats(self, column: str, otherwise: Sequence[str] | None = None) -> list[str]:
        if otherwise and not self.line.value(column, bare_words=True):
            return list(otherwise)
        names = self.fitted(column, surplus=column.startswith("output") or "_ori_" in column)
        if wrong := [name for name in names if not (name is None or isinstance(name, str))]:
            raise InputError(f"{column}: {describe(wrong[0])} is not a format")
        return [(name or ND).strip().upper() for name in names]

    def shapes(self, column: str, *, placeholders: bool = False) -> list[Shape | None]:
        """Like the one that lays out the row. With `placeholders`, one with a length of -1 counts as not given."""
        entries = self.fitted(column, _is_flat_shape, surplus="_ori_" in column)
        unknown = [placeholders and is_sequence(entry) and bool({-1, -2} & set(entry)) for entry in entries]
        return [
            None if is_unknown else shape_of(entry, column) for entry, is_unknown in zip(entries, unknown, strict=True)
        ]

    def nested(self, flat: Sequence[Any]) -> tuple[Any, ...]:
        members = iter(flat)
        return tuple(
            next(members) if size is None else tuple(next(members) for _ in range(size)) for size in self.sizes
        )

    def slots(self, names: Sequence[str], dtypes: Sequence[str | None], *, are_scalars: bool = False) -> list[Slot]:
        slots = []
        for name, size, group in zip(
            names, self.sizes, self.nested(list(map(list, zip(self.flat, dtypes, strict=True)))), strict=True
        ):
            pairs = [group] if size is None else group
            members = [
                None if shape is None else name if size is None else f"{name}_{at}"
                for at, (shape, _) in enumerate(pairs)
            ]
            written = tuple(dtype for _, dtype in pairs)
            slots.append(
                Slot(name=name, members=tuple(members), dtypes=written, is_list=size is not None, is_scalar=are_scalars)
            )
        return slots


def is_sequence(value: object) -> bool:
    return isinstance(value, list | tuple)


def is_flat(value: Any) -> bool:
    """Such as one range, and not a group of them."""
    return not (is_sequence(value) and any(map(is_sequence, value)))


def _is_flat_shape(value: Any) -> bool:
    return is_flat(value) and not (is_sequence(value) and None in value)


def _is_group(entry: Any) -> bool:
    return not _is_flat_shape(entry)


def _entries(value: Any, is_one: Callable[[Any], bool]) -> list[Any]:
    """A missing comma, as in ('float32') or ((2, 3)), leaves one entry."""
    if value is None or (isinstance(value, list | tuple | dict) and not value):
        return []
    return [value] if is_one(value) else list(value)


def shape_of(value: Any, column: str) -> Shape | None:
    if value is None:
        return None
    lengths = tuple(value) if is_sequence(value) else (value,)
    if not all(type(length) is int and 0 <= length < 2**63 for length in lengths) or len(lengths) > MAX_RANK:
        raise InputError(f"{column}: expected up to {MAX_RANK} whole numbers from 0, not {describe(value)}")
    return lengths


def ttk_dtype(written: object) -> str:
    """Its full name."""
    if not isinstance(written, str):
        raise InputError(f"{describe(written)} is not a dtype")
    name = written.strip().lower().removeprefix("torch.")
    if short := re.fullmatch(r"(fp|[fsuc])([0-9].*)", name):
        name = _PREFIXES[short[1]] + short[2]
    name = _SPELLINGS.get(name, name.replace("e1m2fn", "e1m2"))
    return name if name in (COMPLEX32, UINT1) else dtype_named(name).name


def held_as(name: str, shape: Shape) -> tuple[DType, Shape]:
    if name == COMPLEX32:
        return FLOAT16, (*shape, 2)
    if name == UINT1:
        return UINT8, (-(-math.prod(shape) // 8),)
    return dtype_named(name), shape
