"""Tensors, described and filled, and their bytes in device memory."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np

from opgold.golden.tensor.blocks import BLOCKED_FORMATS, C0_BITS, FIXED_C0, NZ_FORMATS, Blocks, why_not_of_rank
from opgold.golden.tensor.fills import Computed, Fill, Marks, Values
from opgold.golden.tensor.layout import Layout, reach, row_major_strides
from opgold.golden.tensor.number_types import Array, DType
from opgold.system.errors import TooLargeToReadError
from opgold.system.mapped import converted

ND = "ND"
NCHW = "NCHW"
PLAIN_FORMATS = (ND, NCHW, "NHWC", "NCL", "NCDHW", "NDHWC", "HWCN", "NC", "DHWCN")
PRIVATE_FORMATS = BLOCKED_FORMATS  # CANN's word for them
MAX_RANK = 25  # an aclTensor descriptor holds no more
NO_VIEW: dict[str, Any] = {"strides": None, "offset": 0, "storage_shape": None}
_MOST_ELEMENTS_READ = 2**24
_new, _set = object.__new__, object.__setattr__


def check_readable(size: int) -> None:
    """Refuse an input that is too large to be read while cases load."""
    if size > _MOST_ELEMENTS_READ:
        raise TooLargeToReadError(
            f"loading the case has to read {size} elements of one tensor; the limit is {_MOST_ELEMENTS_READ}"
        )


@lru_cache(maxsize=4)
def _computed_elements(fill: Computed, _dtype: DType) -> Array:
    """Each rule of a contract asks again. The dtype keeps apart two readings of the same bytes."""
    elements = fill.recipe().reshape(-1)
    elements.flags.writeable = False
    return elements


_blocks = lru_cache(maxsize=64)(Blocks)  # each keeps what it has worked out


@dataclass(frozen=True, init=False)
class TensorSpec:
    """A tensor without its data. The operator's declaration supplies a format or fill left as None."""

    dtype: DType
    shape: tuple[int, ...]
    fill: Fill | None = None
    format: str | None = None
    # A view in device memory. Files and host arrays hold its elements in row-major order all the same.
    strides: tuple[int, ...] | None = None
    offset: int = 0
    storage_shape: tuple[int, ...] | None = None
    marks: Marks = ()
    c0: int | None = None  # of a blocked format; see `blocks` for the default
    padding: bytes | None = None  # the element in the padding of its blocks; by default 0, and any in an output
    packed_in: DType | None = None  # a device is told of this dtype, each element of which holds several 4-bit ones
    # Its case sets this where the format is more than a label. Host arrays are logical all the same.
    is_blocked: bool = field(default=False, compare=False)

    def __init__(
        self,
        dtype: DType,
        shape: tuple[int, ...],
        fill: Fill | None = None,
        format: str | None = None,
        strides: tuple[int, ...] | None = None,
        offset: int = 0,
        storage_shape: tuple[int, ...] | None = None,
        marks: Marks = (),
        c0: int | None = None,
        padding: bytes | None = None,
        packed_in: DType | None = None,
        is_blocked: bool = False,
    ) -> None:
        """That of a frozen dataclass sets the fields one by one, which takes four times as long."""
        fields = {
            "dtype": dtype,
            "shape": shape,
            "fill": fill,
            "format": format,
            "strides": strides,
            "offset": offset,
            "storage_shape": storage_shape,
            "marks": marks,
            "c0": c0,
            "padding": padding,
            "packed_in": packed_in,
            "is_blocked": is_blocked,
        }
        _set(self, "__dict__", fields)

    def but(self, **changes: Any) -> "TensorSpec":
        """As `dataclasses.replace`, which took a fifth of the time of generating cases."""
        changed, fields = _new(TensorSpec), self.__dict__ | changes
        if len(fields) > len(self.__dict__):
            raise TypeError(f"a TensorSpec has no {', '.join(changes.keys() - self.__dict__.keys())}")
        _set(changed, "__dict__", fields)
        return changed

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        return (self.size * self.dtype.bits + 7) // 8

    @property
    def is_view(self) -> bool:
        return self.strides is not None or self.offset > 0 or self.storage_shape is not None

    @property
    def extent(self) -> int:
        """Its elements, or those of its storage if a view has more there."""
        size = math.prod(self.shape)
        if self.storage_shape is not None and not self.is_blocked:
            return max(size, math.prod(self.storage_shape))
        return max(size, self.layout.storage_size) if self.is_view or self.is_blocked else size

    @property
    def is_transposed(self) -> bool:
        """Whether its strides are just those of a contiguous tensor with the last two axes swapped."""
        if self.strides is None or self.rank < 2 or self.offset or self.strides == row_major_strides(self.shape):
            return False
        *batch, rows, columns = row_major_strides((*self.shape[:-2], self.shape[-1], self.shape[-2]))
        return self.strides == (*batch, columns, rows)

    @property
    def innermost_axis(self) -> int:
        return -2 if self.is_transposed else -1

    @property
    def per_word(self) -> int:
        """How many of its elements a device counts as one."""
        return self.packed_in.bits // self.dtype.bits if self.packed_in else 1

    @property
    def is_repacked(self) -> bool:
        return self.is_blocked or self.packed_in is not None

    @property
    def blocks(self) -> Blocks | None:
        """None for a plain format, and for a tensor that cannot be laid out in its own."""
        return self._blocks() if self.format in BLOCKED_FORMATS and not self.why_not_blocked() else None

    @property
    def laid_out_in(self) -> Blocks | None:
        return self.blocks if self.is_blocked else None

    def _blocks(self) -> Blocks:
        usual = FIXED_C0.get(str(self.format), 0) * self.per_word or C0_BITS // self.dtype.bits
        c0 = self.c0 or (self.storage_shape and self.storage_shape[-1]) or usual
        return _blocks(str(self.format), self.shape, c0, self.is_transposed)

    def why_not_blocked(self) -> str:
        """Why it cannot be laid out in its format, if it cannot."""
        if self.format not in BLOCKED_FORMATS:
            return "`c0` and `padding` need a blocked format" if self.c0 or self.padding else ""
        if why := why_not_of_rank(self.format, self.rank):
            return why
        if not (self._is_contiguous or (self.is_transposed and self.format in NZ_FORMATS)):
            return "the only view in a blocked format is FRACTAL_NZ with the last two axes swapped"
        blocks, fixed = self._blocks(), FIXED_C0.get(self.format, 0) * self.per_word
        if self.dtype.bits > 32 and not (self.c0 or self.storage_shape or fixed):
            return f"CANN has no one C0 for {self.dtype}, so give `c0`"
        if fixed not in (0, blocks.c0) or blocks.c0 % self.per_word or blocks.c0 * self.dtype.bits % 8:
            return f"its C0 cannot be {blocks.c0}"
        if self.storage_shape not in (None, blocks.storage_shape):
            return f"its storage shape would be {list(blocks.storage_shape)}"
        return f"its storage would have more than {MAX_RANK} axes" if len(blocks.storage_shape) > MAX_RANK else ""

    def why_not_packed(self) -> str:
        if self.packed_in and not self.dtype.bits == 4 < self.packed_in.bits:
            return "`packed_in` puts 4-bit elements into wider ones"
        if self.packed_in and not (self.rank and (self._is_contiguous or self.is_transposed)):
            return "a packed tensor has an axis, and is contiguous or has its last two axes swapped"
        if self.packed_in and self.shape[self.innermost_axis] % self.per_word:
            return f"its innermost length must be a multiple of {self.per_word}"
        if self.packed_in and self.is_transposed and self.shape[-2:] == (self.per_word, 1):
            return "a matrix of one word has no strides that could show it to be transposed"
        return ""

    @property
    def _is_contiguous(self) -> bool:
        return not self.offset and self.strides in (None, row_major_strides(self.shape))

    @property
    def layout(self) -> Layout:
        """A view without a storage shape gets the least flat storage that holds it."""
        strides = row_major_strides(self.shape) if self.strides is None else self.strides
        if blocks := self.laid_out_in:  # the strides are those of the logical tensor, as aclCreateTensor takes them
            return Layout(self.shape, strides, 0, blocks.storage_shape)
        if (storage_shape := self.storage_shape) is None:
            storage_shape = (reach(self.shape, strides, self.offset),) if self.is_view else self.shape
        return Layout(self.shape, strides, self.offset, storage_shape)

    def permuted(self, axes: Sequence[int]) -> "TensorSpec":
        """A view of the same storage, with the last axes in this order. (-1, -2) transposes a matrix."""
        order = [*range(self.rank - len(axes)), *axes]
        strides = row_major_strides(self.shape) if self.strides is None else self.strides
        return self.but(shape=tuple([self.shape[at] for at in order]), strides=tuple([strides[at] for at in order]))

    def elements(self) -> Array:
        """The flat values of an input declared `read_by_contract`."""
        if isinstance(self.fill, Computed):  # a large one from a file
            return _computed_elements(self.fill, self.dtype)
        assert isinstance(self.fill, Values)
        return np.frombuffer(self.fill.elements, self.dtype.storage)

    def integers(self) -> list[int]:
        numbers: list[int] = (self.dtype.widen(self.elements()) if self.dtype.bits == 4 else self.elements()).tolist()
        is_whole = self.dtype.storage.kind in "iu" and self.dtype.bits != 4  # 4-bit floats are stored as integers
        return numbers if is_whole else [int(number) for number in numbers]

    def __str__(self) -> str:
        packed = f" in {self.packed_in}" if self.packed_in else ""
        return f"{self.dtype}{list(self.shape)}{packed}" + ("" if self.format in (None, ND) else f" {self.format}")


@dataclass(frozen=True, eq=False)
class Tensor:
    dtype: DType
    data: Array  # in the dtype's storage
    independent: bool = False  # see fills.is_independent; for a file's data, it is measured

    @property
    def shape(self) -> tuple[int, ...]:
        return self.data.shape

    @property
    def spec(self) -> TensorSpec:
        return TensorSpec(self.dtype, self.shape)

    def wide(self) -> Array:
        return self.dtype.widen(self.data)

    def has_bits_of(self, other: "Tensor") -> bool:
        return self.spec == other.spec and np.array_equal(self.device_bytes(), other.device_bytes())

    def device_bytes(self) -> Array:
        """Row-major and little-endian; 4-bit elements in pairs, the first in the low nibble."""
        flat = np.ascontiguousarray(self.data).reshape(-1).view(np.uint8)
        if self.dtype.bits != 4:
            return flat
        packed = flat[0::2].copy()
        packed[: flat.size // 2] |= flat[1::2] << 4
        return packed


def from_device_bytes(dtype: DType, shape: tuple[int, ...], raw: Array) -> Array:
    if dtype.bits == 4:
        raw = converted(raw, lambda pairs: np.stack([pairs & 0x0F, pairs >> 4], axis=-1).ravel())[: math.prod(shape)]
    return raw.view(dtype.storage).reshape(shape)
