"""What a call did to memory that it should have left alone, and what it left alone that it should have written."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from opgold.golden.spec.socs import ASCEND950
from opgold.golden.tensor.number_types import Array, DType, part_of
from opgold.golden.tensor.tensors import Tensor, TensorSpec
from opgold.runners.memory import GUARD, padding_after, passes
from opgold.runners.memory.buffers import Buffer
from opgold.runners.memory.images import Image
from opgold.runners.memory.passes import Found

_EXTRA_PADDING = 32


@dataclass(frozen=True)
class Overrun:
    text: str
    in_padding: bool = False  # wholly within what aclrtMalloc would have added to a buffer of this size


@dataclass(frozen=True, eq=False)
class Survivors:
    """Where an output still holds a poison."""

    shape: tuple[int, ...]
    bits: Array  # one for each element, or for each part of a complex one

    @classmethod
    def of(cls, output: Tensor, poison: int) -> "Survivors":
        return cls(output.shape, passes.bits_of_word(*_words(output, poison)))

    def and_also(self, later: "Survivors") -> "Survivors":
        return Survivors(self.shape, self.bits | later.bits) if self.fits(later) else later

    def fits(self, other: "Survivors") -> bool:
        return (self.shape, self.bits.size) == (other.shape, other.bits.size)


def overruns(buffer: Buffer, before: Image, after: Image, soc: str) -> Iterator[Overrun]:
    yield from guard_overruns(buffer.name, buffer.size, before.guards, after.guards, soc=soc)
    old, new = before.storage, after.storage
    is_kept = buffer.role == "input" if buffer.spec.is_blocked else buffer.spec.is_view  # what lies between elements
    if is_kept and not buffer.described_only and new is not old:
        restored = new.copy()
        buffer.put(restored, buffer.elements(old))
        if buffer.spec.dtype.bits * buffer.spec.layout.storage_size % 8:
            restored[-1] = restored[-1] & 0x0F | old[-1] & 0xF0  # no rule is known for the spare nibble
        if found := passes.differences(old, restored):
            if buffer.pages:
                found = Found(found.number, *buffer.pages.in_storage(np.array(found[1:])).tolist())
            where = "padding of its blocks" if buffer.spec.is_blocked else "gaps of the view"
            yield Overrun(f"{buffer.name}: {_span(found)} of its storage, in the {where}")


def guard_overruns(name: str, size: int, old: bytes, new: bytes, *, soc: str) -> Iterator[Overrun]:
    if old == new:
        return
    front, back = map(passes.differences, *(np.frombuffer(each, np.uint8).reshape(2, GUARD) for each in (old, new)))
    if front:
        yield Overrun(f"{name}: {_span(front, -GUARD)}, before the start of its {size} bytes")
    if back:
        padding = padding_after(size, extra_padding(soc))
        yield Overrun(f"{name}: {_span(back)} after the end of its {size} bytes", back.last < padding)


def extra_padding(soc: str) -> int:
    return 0 if soc == ASCEND950 else _EXTRA_PADDING


def modification(buffer: Buffer, before: Image, after: Image) -> str:
    """Of an input's own elements."""
    if buffer.role != "input" or buffer.described_only or after.storage is before.storage:
        return ""
    if not passes.differences(before.storage, after.storage):
        return ""
    old, new = (np.ascontiguousarray(buffer.elements(image.storage)) for image in (before, after))
    found = passes.differences(old.reshape(-1).view(np.uint8), new.reshape(-1).view(np.uint8), old.itemsize)
    shape = buffer.spec.shape
    return f"{buffer.name}: {_counted(found, shape)} were changed, {_first_and_last(found, shape)}" if found else ""


def holds_poison(output: Tensor, poison: int) -> Array:
    """Per element, and on a last axis per part of a complex number."""
    words, word = _words(output, poison)
    return np.asarray(words == word).reshape(*output.shape, _parts(output.dtype))


def holds_any_poison(output: Tensor, poison: int) -> bool:
    return passes.has_word(*_words(output, poison))


def unwritten(name: str, spec: TensorSpec, first: Survivors, second: Survivors) -> str:
    if not (first.fits(second) and (found := passes.common_bits(first.bits, second.bits, _parts(spec.dtype)))):
        return ""
    counted, where = _counted(found, first.shape), _first_and_last(found, first.shape)
    return f"{name}: {counted} of {spec} kept both poison patterns, {where}"


def _words(output: Tensor, poison: int) -> tuple[Array, int]:
    """The bits of each part of each element, and those of a part that is poisoned."""
    part = part_of(output.dtype)
    word = int.from_bytes(bytes([poison]) * part.storage.itemsize, "little") >> max(8 - part.bits, 0)
    return np.ascontiguousarray(output.data).reshape(-1).view(f"u{part.storage.itemsize}"), word


def _parts(dtype: DType) -> int:
    return dtype.bits // part_of(dtype).bits


def _span(found: Found, start: int = 0) -> str:
    if found.number == 1:
        return f"1 byte was overwritten at offset {start + found.first}"
    return f"{found.number} bytes were overwritten at offsets {start + found.first} to {start + found.last}"


def _counted(found: Found, shape: tuple[int, ...]) -> str:
    return f"{found.number} of {math.prod(shape)} elements"


def _first_and_last(found: Found, shape: tuple[int, ...]) -> str:
    first, last = ([int(at) for at in np.unravel_index(place, shape)] for place in (found.first, found.last))
    return f"at index {first}" if found.number == 1 else f"from index {first} to {last}"
