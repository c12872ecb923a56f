"""What a call did to memory that it should have left alone, and what it left alone that it should have written."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from opgold.golden.compare.pattern import Places
from opgold.golden.spec.socs import ASCEND950
from opgold.golden.tensor.number_types import Array, part_of
from opgold.golden.tensor.tensors import Tensor, TensorSpec
from opgold.runners.memory import GUARD
from opgold.runners.memory.buffers import Buffer

_ALIGNMENT = 32


@dataclass(frozen=True)
class Overrun:
    text: str
    in_padding: bool = False  # wholly within what aclrtMalloc would have added to a buffer of this size


def overruns(buffer: Buffer, before: bytes, after: bytes, soc: str) -> Iterator[Overrun]:
    old, new = (np.frombuffer(image, np.uint8) for image in (before, after))
    guards = (np.concatenate([image[:GUARD], image[-GUARD:]]) for image in (old, new))
    yield from guard_overruns(buffer.name, buffer.size, *guards, soc=soc)
    is_kept = buffer.role == "input" if buffer.spec.is_blocked else buffer.spec.is_view  # what lies between elements
    if is_kept and not buffer.described_only:
        restored = new.copy()
        buffer.put(restored, buffer.elements(old))
        changed = (restored ^ old)[GUARD:-GUARD]
        if buffer.spec.dtype.bits * buffer.spec.layout.storage_size % 8:
            changed[-1] &= 0x0F  # no rule is known for the spare nibble
        if (places := np.flatnonzero(changed)).size:
            places = buffer.pages.in_storage(places) if buffer.pages else places
            where = "padding of its blocks" if buffer.spec.is_blocked else "gaps of the view"
            yield Overrun(f"{buffer.name}: {_span(places)} of its storage, in the {where}")


def guard_overruns(name: str, size: int, old: Array, new: Array, *, soc: str) -> Iterator[Overrun]:
    changed = old != new
    if (places := np.flatnonzero(changed[:GUARD]) - GUARD).size:
        yield Overrun(f"{name}: {_span(places)}, before the start of its {size} bytes")
    if (places := np.flatnonzero(changed[GUARD:])).size:
        padding = -size % _ALIGNMENT + (0 if soc == ASCEND950 else _ALIGNMENT) if size else 0
        yield Overrun(f"{name}: {_span(places)} after the end of its {size} bytes", places[-1] < padding)


def modification(buffer: Buffer, before: bytes, after: bytes) -> str:
    """Of an input's own elements."""
    if buffer.role != "input" or buffer.described_only or before == after:
        return ""
    old, new = (buffer.elements(np.frombuffer(image, np.uint8)) for image in (before, after))
    width = f"V{old.itemsize}"
    changed = np.asarray(old.view(width) != new.view(width))
    return f"{buffer.name}: {_counted(changed)} were changed, {_first_and_last(changed)}" if changed.any() else ""


def holds_poison(output: Tensor, poison: int) -> Array:
    """Per element, and on a last axis per part of a complex number."""
    part = part_of(output.dtype)
    word = int.from_bytes(bytes([poison]) * part.storage.itemsize, "little") >> max(8 - part.bits, 0)
    words = output.data.reshape(-1).view(f"u{part.storage.itemsize}")
    return np.asarray(words == word).reshape(*output.shape, output.dtype.bits // part.bits)


def unwritten(name: str, spec: TensorSpec, survived_both: Array) -> str:
    elements = np.asarray(survived_both.any(axis=-1))
    if not elements.any():
        return ""
    return f"{name}: {_counted(elements)} of {spec} kept both poison patterns, {_first_and_last(elements)}"


def _span(places: Array) -> str:
    if places.size == 1:
        return f"1 byte was overwritten at offset {places[0]}"
    return f"{places.size} bytes were overwritten at offsets {places[0]} to {places[-1]}"


def _counted(mask: Array) -> str:
    return f"{np.count_nonzero(mask)} of {mask.size} elements"


def _first_and_last(mask: Array) -> str:
    places = Places.of(mask.ravel())
    first, last = ([int(at) for at in np.unravel_index(place, mask.shape)] for place in (places.first, places.last))
    return f"at index {first}" if places.count == 1 else f"from index {first} to {last}"
