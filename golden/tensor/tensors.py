"""Tensors, described and filled, and their bytes in device memory."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from opgold.golden.tensor.fills import Computed, Fill, Marks, Values
from opgold.golden.tensor.layout import Layout, reach, row_major_strides
from opgold.golden.tensor.number_types import Array, DType
from opgold.system.errors import TooLargeToReadError
from opgold.system.mapped import converted

ND = "ND"
NCHW = "NCHW"
PLAIN_FORMATS = (ND, NCHW, "NHWC", "NCL", "NCDHW", "NDHWC", "HWCN", "NC")
PRIVATE_FORMATS = ("NC1HWC0", "NDC1HWC0", "FRACTAL_Z", "FRACTAL_Z_3D", "FRACTAL_NZ")  # blocked hardware layouts
MAX_RANK = 25  # an aclTensor descriptor holds no more
NO_VIEW: dict[str, Any] = {"strides": None, "offset": 0, "storage_shape": None}
_MOST_ELEMENTS_READ = 2**24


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


@dataclass(frozen=True)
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

    def but(self, **changes: Any) -> "TensorSpec":
        """As `dataclasses.replace`, which took a fifth of the time of generating cases."""
        changed = object.__new__(TensorSpec)
        vars(changed).update(vars(self), **changes)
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
        return max(self.size, self.layout.storage_size) if self.is_view else self.size

    @property
    def layout(self) -> Layout:
        """A view without a storage shape gets the least flat storage that holds it."""
        strides = row_major_strides(self.shape) if self.strides is None else self.strides
        least = (reach(self.shape, strides, self.offset),) if self.is_view else self.shape
        return Layout(self.shape, strides, self.offset, least if self.storage_shape is None else self.storage_shape)

    def permuted(self, axes: Sequence[int]) -> "TensorSpec":
        """A view of the same storage, with the last axes in this order. (-1, -2) transposes a matrix."""
        order, strides = [*range(self.rank - len(axes)), *axes], self.layout.strides
        return replace(self, shape=tuple(self.shape[at] for at in order), strides=tuple(strides[at] for at in order))

    def elements(self) -> Array:
        """The flat values of an input declared `read_by_contract`."""
        if isinstance(self.fill, Computed):  # a large one from a file
            return _computed_elements(self.fill, self.dtype)
        assert isinstance(self.fill, Values)
        return np.frombuffer(self.fill.elements, self.dtype.storage)

    def integers(self) -> list[int]:
        numbers: list[int] = self.elements().tolist()
        return numbers if self.dtype.storage.kind in "iu" else [int(number) for number in numbers]

    def __str__(self) -> str:
        return f"{self.dtype}{list(self.shape)}" + ("" if self.format in (None, ND) else f" {self.format}")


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
