"""Where a tensor lies in a file, and its elements from there."""

import math
import mmap
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from opgold.golden.data.files.members import unpacked
from opgold.golden.tensor.blocks import Blocks
from opgold.golden.tensor.dtypes import BFLOAT16
from opgold.golden.tensor.layout import reach, row_major_strides
from opgold.golden.tensor.number_types import Array, DType, Int4, Minifloat
from opgold.golden.tensor.tensors import MAX_RANK, Tensor, TensorSpec
from opgold.system import mapped
from opgold.system.errors import InputError

_PIECE_BYTES = 2**23
_MOST_EXPANDED = 2**33  # elements that a few stored ones may stand for


class WrongSizeError(InputError):
    """Of a raw file."""


@dataclass(frozen=True)
class SavedTensor:
    path: Path
    dtype: DType | int | str  # or the bytes of an element without a type, or the name of a type that opgold lacks
    shape: tuple[int, ...]
    start: int = 0  # in bytes
    strides: tuple[int, ...] | None = None  # in elements
    member: str = ""  # of a zip file, if it is compressed; `start` then counts from its start
    is_big_endian: bool = False
    is_packed: bool = False  # two 4-bit elements to a byte; with strides, those count bytes
    is_negated: bool = False  # torch saves these two as flags
    is_conjugated: bool = False
    sparse_layout: str = ""  # as torch names it; the elements are then in `parts`
    parts: tuple["SavedTensor", ...] = ()
    blocks: Blocks | None = None  # in which its only part holds the elements

    @classmethod
    def raw(cls, path: Path, dtype: DType, shape: tuple[int, ...] | None, size: int) -> "SavedTensor":
        """A whole file of `size` bytes. Without a shape, it is flat."""
        spec = TensorSpec(dtype, (size * 8 // dtype.bits,) if shape is None else shape)
        if size != spec.nbytes:
            whole = f"which is not a whole number of {dtype} elements"
            raise WrongSizeError(
                f"{path} has {size} bytes, {whole if shape is None else f'but {spec} takes {spec.nbytes}'}"
            )
        return cls(path, dtype, spec.shape, is_packed=dtype.bits == 4)

    @property
    def spec(self) -> TensorSpec:
        assert isinstance(self.dtype, DType)
        return TensorSpec(self.dtype, self.shape)

    def unpacked(self, blocks: Blocks | None) -> "SavedTensor":
        """The logical tensor, if this is the storage of those blocks."""
        if blocks and self.shape == blocks.storage_shape != blocks.shape:
            return SavedTensor(self.path, self.dtype, blocks.shape, parts=(self,), blocks=blocks)
        return self

    def checked(self, end: int) -> "SavedTensor":
        """What a header says is not trusted. The tensor's storage ends at that byte."""
        numbers = (*self.shape, *(self.strides or ()), self.start)
        if not all(type(each) is int and 0 <= each < 2**63 for each in numbers):
            raise ValueError("a shape, a stride or an offset is not a count")
        if len(self.shape) > MAX_RANK or math.prod(filter(None, self.shape)) >= 2**58:
            raise ValueError(f"no tensor can have the shape {list(self.shape)}")
        if isinstance(self.dtype, str) or 0 in self.shape:
            return self
        width = self.dtype if isinstance(self.dtype, int) else self.dtype.storage.itemsize
        stored = 0 if self.parts else reach(*self._grid, 0)
        if self.start + stored * width > end:
            raise ValueError(f"it is cut short by {self.start + stored * width - end} bytes")
        if math.prod(self._grid[0]) > max(stored, _MOST_EXPANDED):
            raise ValueError(f"it expands {stored} elements to the shape {list(self.shape)}")
        return self

    def typed(self, wanted: DType | None, asked_by: str) -> "SavedTensor":
        """A dtype that NumPy or torch lacks is saved without a type, or as integers of its width. Any other stays."""
        own = self.dtype
        if isinstance(own, str):
            raise InputError(f"{self.path}: its elements are {own}, which is not a dtype that opgold supports")
        width = own if isinstance(own, int) else own.storage.itemsize if "int" in own.name else 0
        if wanted and (wanted == BFLOAT16 or isinstance(wanted, Minifloat | Int4)) and width == wanted.storage.itemsize:
            return replace(self, dtype=wanted)
        if isinstance(own, int):
            hint = f"{wanted} has {wanted.bits} bits" if wanted and wanted.storage.itemsize != own else ""
            raise InputError(
                f"{self.path}: its elements have {8 * own} bits and no type; "
                + (hint or f"{asked_by} must name bfloat16 or a narrow float")
            )
        return self

    def pieces(self) -> Iterator[Array]:
        """Flat copies of its elements in row-major order, in the dtype's storage."""
        dtype, left = self.spec.dtype, self.spec.size
        stored = self.mapped()
        for slab in _slabs(stored):
            piece = np.array(slab, stored.dtype.newbyteorder("="), order="C").reshape(-1)
            if stored.flags.c_contiguous:  # otherwise the next piece needs the same pages
                mapped.release(stored)
            if self.is_packed:
                piece = np.stack([piece, piece >> 4], axis=-1).reshape(-1)[:left]
            if dtype.bits == 4:
                piece &= 0x0F
            if self.is_negated:
                piece = piece ^ np.uint16(0x8000) if dtype == BFLOAT16 else -piece
            left -= piece.size
            yield piece.conj() if self.is_conjugated else piece

    def mapped(self) -> Array:
        """As they are stored, without reading any."""
        kind = self.spec.dtype.storage.newbyteorder(">" if self.is_big_endian else "<")
        if 0 in self.shape:
            return np.empty(0, kind)
        if self.blocks:
            return self.blocks.unpack(joined(self.parts[0].pieces(), self.parts[0].spec))
        if self.parts:
            return self._written_out()
        shape, strides = self._grid
        steps = [stride * kind.itemsize * (length > 1) for length, stride in zip(shape, strides, strict=True)]
        return np.ndarray(shape, kind, self._bytes(), self.start, steps)

    @property
    def _grid(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """The shape and the strides of what is stored."""
        if self.strides is None:
            size = math.prod(self.shape)
            shape = ((size + 1) // 2,) if self.is_packed else self.shape
            return shape, row_major_strides(shape)
        return (*self.shape[:-1], self.shape[-1] // 2) if self.is_packed else self.shape, self.strides

    def _written_out(self) -> Array:
        from opgold.golden.data.files.sparse import dense  # only this needs torch

        parts = [Tensor(each.spec.dtype, joined(each.pieces(), each.spec)) for each in self.parts]
        try:
            return dense(self.sparse_layout, parts, self.shape).view(self.spec.dtype.storage)
        except (RuntimeError, TypeError) as error:
            raise InputError(f"{self.path}: its sparse tensor cannot be written out: {error}") from None

    def _bytes(self) -> Array:
        with unpacked(self.path, self.member) if self.member else self.path.open("rb") as file:
            return np.frombuffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), np.uint8)


def joined(pieces: Iterator[Array], spec: TensorSpec) -> Array:
    data, start = np.empty(spec.size, spec.dtype.storage), 0
    for piece in pieces:
        data[start : start + piece.size] = piece
        start += piece.size
    return data.reshape(spec.shape)


def _slabs(array: Array) -> Iterator[Array]:
    if array.nbytes <= _PIECE_BYTES:
        yield array
    elif rows := _PIECE_BYTES // (array.nbytes // len(array)):
        yield from (array[at : at + rows] for at in range(0, len(array), rows))
    else:
        yield from (slab for row in array for slab in _slabs(row))
