"""The dtypes and the float ranges of grown calls: those of other rows, and those that the definition allows."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from opgold.cases.grown.rows.call import Call, Operand, Range
from opgold.cases.grown.rows.evidence import Table
from opgold.cases.grown.rows.indices import ends_of
from opgold.golden.cann_sources.records import Combination, Definition
from opgold.golden.tensor.tensors import PRIVATE_FORMATS
from opgold.golden.ttk.row import KERNEL

_ORDINARY = (1e-3, 1e3)  # of the larger end; every float of 16 bits holds it
_FLOATS = ("float16", "bfloat16", "float32", "float64", "complex64", "complex128")
_INTEGERS = tuple(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64))
# For a kind of dtype that no row has in that place. Neither a divisor nor a shift nor a power goes wrong with them.
_SAFE = {**dict.fromkeys((*_FLOATS, *_INTEGERS), (1, 3)), "bool": (0, 1)}

Dtypes = tuple[str | None, ...]  # by slot


def is_ordinary(tensor: Operand) -> bool:
    """Whether its data would show a wrong element. A table is full of rows of NaN, of zeros and of extremes."""
    if tensor.dtype not in _FLOATS:
        return True
    (low, high), planted = ends_of(tensor), (tensor.range or ())[2:]
    is_finite = all(isinstance(each, int | float) and math.isfinite(each) for each in (low, high, *planted))
    return is_finite and (low < high or tensor.size == 1) and _ORDINARY[0] <= max(-low, high) <= _ORDINARY[1]


def dtypes_of(call: Call) -> Dtypes:
    own = {each.slot.name: each.dtype for each in call.tensors.values()}
    return tuple(own.get(slot.name) for slot in call.row.inputs + call.row.outputs)


@dataclass(frozen=True, eq=False)
class Palette:
    table: Table
    definition: Definition | None
    soc: str

    @property
    def combinations(self) -> tuple[Combination, ...]:
        kernel = self.definition.kernels.get(self.soc) if self.definition else None
        return kernel.combinations if kernel else ()

    @cached_property
    def dtypes(self) -> Mapping[str, set[str]]:
        """By slot, all that it is known to take."""
        found: dict[str, set[str]] = {}
        for call in self.table.calls:
            for tensor in call.inputs.values():
                found.setdefault(tensor.slot.name, set()).add(tensor.dtype)
        for port in self.definition.inputs if self.definition else ():
            found.setdefault(port.name, set()).update(port.dtypes)
        return found

    def is_legal(self, call: Call) -> bool:
        """On this chip, as far as the definition tells."""
        return not self.combinations or dtypes_of(call) in self._legal(call)

    def retyped(self, call: Call) -> list[Call]:
        """In each other combination that the chip takes, or without a definition that a row has."""
        own = dtypes_of(call)
        if self.combinations or call.row.level != KERNEL:
            known = list(self._legal(call))
        else:
            known = [dtypes_of(other) for other in self.table.calls if _layout(other) == _layout(call)]
        found = (self.in_dtypes(call, each) for each in dict.fromkeys(known) if each != own)
        return list(filter(None, found))

    def in_dtypes(self, call: Call, dtypes: Dtypes) -> Call | None:
        """None if that needs other attributes, or data of which nothing is known."""
        row, old = call.row, dtypes_of(call)
        count = len(row.inputs)
        changes = set(zip(old[:count], dtypes[:count], strict=True))
        names_a_dtype = any("type" in key.lower() for key in call.attributes)
        outputs = zip(old[count:], dtypes[count:], strict=True)
        if any(pair[0] != pair[1] and (names_a_dtype or pair not in changes) for pair in outputs):
            return None
        has_fraction = any(type(each) is float and each % 1 for each in call.attributes.values())
        if has_fraction and old[0] in _FLOATS and dtypes[0] not in _FLOATS:  # such as an alpha of 0.2 for integers
            return None
        by_slot, changed = dict(zip((slot.name for slot in row.inputs + row.outputs), dtypes, strict=True)), {}
        for name, tensor in call.tensors.items():
            if (dtype := by_slot[tensor.slot.name] or tensor.dtype) != tensor.dtype:
                is_packed = tensor.format in PRIVATE_FORMATS or not {dtype, tensor.dtype} <= _SAFE.keys()
                if is_packed:  # its shape or its codes depend on the dtype
                    return None
                changed[name] = replace(tensor, dtype=dtype, range=tensor.range and self._range_in(tensor, dtype))
        return call.with_tensors(changed)

    def with_ordinary_data(self, call: Call) -> Call:
        """From the first row that has such data in that place."""
        odd = {name: each for name, each in call.drawn.items() if not is_ordinary(each)}
        return call.with_ranges({name: next(self._ranges(each, _FLOATS), each.range) for name, each in odd.items()})

    def with_other_data(self, call: Call) -> Iterator[tuple[int, Call]]:
        """With the float ranges of each row that has these dtypes, beside the place of that row."""
        floats = [name for name, each in call.drawn.items() if each.dtype in _FLOATS]
        for at, other in enumerate(self.table.calls if floats else ()):
            if dtypes_of(other) == dtypes_of(call):
                yield at, call.with_ranges({name: other.drawn[name].range for name in floats if name in other.drawn})

    def _range_in(self, tensor: Operand, dtype: str) -> Range | None:
        if {tensor.dtype, dtype} <= set(_FLOATS) and is_ordinary(tensor):
            return tensor.range
        if {tensor.dtype, dtype} <= set(_INTEGERS) and (dtype in ("int32", "int64") or min(ends_of(tensor)) >= 0):
            return tensor.range  # it may hold indices, and a range is cut to its dtype
        return next(self._ranges(tensor, _FLOATS if dtype in _FLOATS else (dtype,)), _SAFE[dtype])

    def _ranges(self, like: Operand, dtypes: tuple[str, ...]) -> Iterator[Range | None]:
        for call in self.table.calls:
            tensors = (each for each in call.drawn.values() if each.slot.name == like.slot.name)
            fitting = (
                each for each in tensors if each.dtype in dtypes and is_ordinary(replace(each, shape=like.shape))
            )
            yield from (each.range for each in fitting)

    def _legal(self, call: Call) -> Iterator[Dtypes]:
        """In the formats of the call. GE converts between the plain ones."""
        assert self.definition or not self.combinations
        row, count = call.row, len(self.definition.inputs) if self.definition else 0
        places = [*range(len(row.inputs)), *range(count, count + len(row.outputs))]
        for each in self.combinations:
            entries = [
                None if held is None or at >= len(each.dtypes) else (each.dtypes[at], each.formats[at], held)
                for at, held in zip(places, _layout(call), strict=True)
            ]
            if all(entry[1] == entry[2] or not {*entry[1:]} & {*PRIVATE_FORMATS} for entry in filter(None, entries)):
                yield tuple(entry[0] if entry else own for entry, own in zip(entries, dtypes_of(call), strict=True))


def _layout(call: Call) -> tuple[str | None, ...]:
    own = {each.slot.name: each.format for each in call.tensors.values()}
    return tuple(own.get(slot.name) for slot in call.row.inputs + call.row.outputs)
