"""The blocked formats, which cut one or two axes into blocks and pad the last block of each."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from opgold.golden.tensor.number_types import Array
from opgold.golden.tensor.shapes import Shape

ROWS = 16  # of a fractal
C0_BITS = 256  # of a block, unless a tensor says otherwise
FIXED_C0 = {f"FRACTAL_NZ_C0_{c0}": c0 for c0 in (2, 4, 8, 16, 32)}
NZ_FORMATS = ("FRACTAL_NZ", *FIXED_C0)


@dataclass(frozen=True)
class _Kind:
    origin: str  # the logical format
    order: tuple[int, ...]  # of the last axes in the storage, each counting whole blocks
    blocked: tuple[int, ...]  # the axes whose blocks follow those: the last has C0 elements, and any other 16
    merged: int = 1  # how many of the first axes the storage shape gives as one


_KINDS = {
    "NC1HWC0": _Kind("NCHW", (0, 1, 2, 3), (1,)),
    "NDC1HWC0": _Kind("NCDHW", (0, 2, 1, 3, 4), (1,)),
    "FRACTAL_Z": _Kind("NCHW", (1, 2, 3, 0), (0, 1), merged=3),
    "FRACTAL_Z_3D": _Kind("NCDHW", (2, 1, 3, 4, 0), (0, 1), merged=4),
    **dict.fromkeys(NZ_FORMATS, _Kind("ND", (1, 0), (0, 1))),
}
BLOCKED_FORMATS = tuple(_KINDS)


def why_not_of_rank(name: str, rank: int) -> str:
    origin = _KINDS[name].origin
    if name in NZ_FORMATS:
        return "" if rank >= 2 else "it needs rank 2 or more"
    return "" if rank == len(origin) else f"`shape` must be the logical one, in the order {origin}"


@dataclass(frozen=True)
class Blocks:
    format: str
    shape: Shape  # logical
    c0: int
    is_transposed: bool = False  # the storage is that of the tensor with its last two axes swapped

    @property
    def origin_format(self) -> str:
        return _KINDS[self.format].origin

    @cached_property
    def sizes(self) -> dict[int, int]:
        """By logical axis, the length of its blocks."""
        axes = [self._axes[at] for at in _KINDS[self.format].blocked]
        return dict(zip(axes, (ROWS, self.c0)[-len(axes) :], strict=True))

    @cached_property
    def storage_shape(self) -> Shape:
        lengths, merged = [self._split[at] for at in self._order], _KINDS[self.format].merged
        return math.prod(lengths[:merged]), *lengths[merged:]

    def pack(self, data: Array, padding: Array) -> Array:
        """`padding` is one element, or an array of the storage's size whose padding is kept."""
        padded = np.full(self._padded, padding) if padding.ndim == 0 else self._unblocked(padding).copy()
        padded[tuple(map(slice, self.shape))] = data
        return np.ascontiguousarray(padded.reshape(self._split).transpose(self._order)).reshape(self.storage_shape)

    def unpack(self, storage: Array) -> Array:
        return self._unblocked(storage)[tuple(map(slice, self.shape))].copy()

    def is_padding(self) -> Array:
        return self.pack(np.array(False), np.array(True))

    def _unblocked(self, storage: Array) -> Array:
        blocks = storage.reshape([self._split[at] for at in self._order])
        return blocks.transpose(np.argsort(self._order)).reshape(self._padded)

    @cached_property
    def _axes(self) -> list[int]:
        """Those that the format orders. Any before them are a batch."""
        axes = list(range(len(self.shape)))[-len(_KINDS[self.format].order) :]
        return axes[::-1] if self.is_transposed else axes

    @cached_property
    def _padded(self) -> Shape:
        return tuple(length + -length % self.sizes.get(axis, 1) for axis, length in enumerate(self.shape))

    @cached_property
    def _split(self) -> Shape:
        """The padded shape, with each blocked axis as its count of blocks and their length."""
        return tuple(
            part
            for axis, length in enumerate(self._padded)
            for part in ((length // self.sizes[axis], self.sizes[axis]) if axis in self.sizes else (length,))
        )

    @cached_property
    def _order(self) -> Shape:
        """Of the axes of `_split` in the storage."""
        place = [axis + sum(other < axis for other in self.sizes) for axis in range(len(self.shape))]
        outer = [*range(min(self._axes)), *(self._axes[at] for at in _KINDS[self.format].order)]
        return *(place[axis] for axis in outer), *(place[axis] + 1 for axis in self.sizes)
