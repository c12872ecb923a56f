"""The bytes that a tensor's buffer starts with: guards, gaps, and its elements or poison."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from opgold.golden.tensor.layout import Layout
from opgold.golden.tensor.number_types import Array, DType
from opgold.golden.tensor.pages import Pages, pages_of
from opgold.golden.tensor.tensors import Tensor, TensorSpec, from_device_bytes
from opgold.runners.memory import GUARD, Spans

# A NaN in every float type that has one, except hifloat8; then a large finite value, for kernels that drop NaN.
POISONS = (0xFF, 0x5A)

Role = Literal["input", "output", "in_place"]


@dataclass(frozen=True, eq=False)
class Buffer:
    name: str  # of the output, if it holds one after the call
    spec: TensorSpec
    role: Role
    content: Tensor | None = None  # None for an output, which is poisoned
    described_only: bool = False  # too large to allocate: there are only the guards
    shape_from_data: bool = False

    @property
    def size(self) -> int:
        """In bytes, without the guards."""
        return 0 if self.described_only else storage_bytes(self.spec)

    @cached_property
    def pages(self) -> Pages | None:
        """Where there are some, an image has only these between its guards."""
        return None if self.described_only else pages_of(self.spec)

    @cached_property
    def spans(self) -> Spans:
        runs = self.pages.runs if self.pages else [(0, self.size)]
        starts, ends = [GUARD + start for start, _ in runs], [GUARD + end for _, end in runs]
        return tuple(zip([0, *starts[1:]], [*ends[:-1], ends[-1] + GUARD], strict=True))

    def image(self, index: int, launch: int, surrounding: bytes | None = None) -> bytes:
        """`index` tells the buffers of a call apart. `surrounding` is an element to fill the guards and gaps with."""
        dtype, length = self.spec.dtype, (self.pages.size if self.pages else self.size) + 2 * GUARD
        image = _read_guard(dtype, index, length) if self.role == "input" else written_guard(index, launch, length)
        image = _repeated(list(surrounding), length) if surrounding else image
        if not self.described_only:
            poison = np.full(dtype.storage.itemsize, poison_of(launch) >> max(8 - dtype.bits, 0), np.uint8)
            element = poison.view(dtype.storage).reshape(())
            padding = self.spec.padding or bytes(poison.size) if self.content else poison.tobytes()
            self.put(image, self.content.data if self.content else element, padding)
        return image.tobytes()

    def elements(self, image: Array, layout: Layout | None = None) -> Array:
        storage = self._storage(image)
        if self.pages:
            return storage[self.pages.places.ravel()].view(self.spec.dtype.storage).reshape(self.spec.shape)
        if blocks := self.spec.laid_out_in:
            return blocks.unpack(storage).view(self.spec.dtype.storage)
        return (layout or self.spec.layout).view_of(storage).copy().view(self.spec.dtype.storage)

    def put(self, image: Array, elements: Array, padding: bytes | None = None) -> None:
        """Without an element for it, the padding of blocks stays as it is."""
        storage = self._storage(image)
        if blocks := self.spec.laid_out_in:
            around = np.frombuffer(padding, storage.dtype).reshape(()) if padding else storage
            storage[...] = blocks.pack(elements.view(storage.dtype), around).reshape(-1)
        elif self.pages:
            storage[self.pages.places] = elements.view(storage.dtype)
        else:
            self.spec.layout.view_of(storage)[...] = elements.view(storage.dtype)
        if self.spec.dtype.bits == 4:
            image[GUARD:-GUARD] = Tensor(self.spec.dtype, storage).device_bytes()

    def _storage(self, image: Array) -> Array:
        """As bare bits, which no copy can change. 4-bit elements are unpacked into an array of their own."""
        dtype, raw = self.spec.dtype, image[GUARD:-GUARD]
        if dtype.bits == 4:
            return from_device_bytes(dtype, (2 * raw.size,), raw)
        return raw.view(f"V{dtype.storage.itemsize}")


def storage_bytes(spec: TensorSpec) -> int:
    return TensorSpec(spec.dtype, spec.layout.storage_shape).nbytes


def poison_of(launch: int) -> int:
    return POISONS[launch % len(POISONS)]


def written_guard(index: int, launch: int, length: int) -> Array:
    """
    For a buffer that is written. As floats these are small and finite, so that a stray atomic add changes them.

    They differ from buffer to buffer, so that a copy which runs over both ends does not restore them.
    """
    return _repeated([8 + (place + 5 * index + 11 * launch) % 37 for place in range(37)], length)


def _read_guard(dtype: DType, index: int, length: int) -> Array:
    """For an input. As floats of 16 bits or more these are NaN, so that a read beyond the end shows if it is used."""
    low = 0xF1 + index % 14
    return _repeated([low, 0x7F if dtype.bits > 8 else low], length)


def _repeated(pattern: list[int], length: int) -> Array:
    return np.frombuffer(bytearray(pattern) * (length // len(pattern) + 1), np.uint8, length)
