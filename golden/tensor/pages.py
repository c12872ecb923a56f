"""The pages that stand for the storage of a view with few elements far apart. The host never holds the rest."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from opgold.golden.tensor.layout import Layout
from opgold.golden.tensor.number_types import Array
from opgold.golden.tensor.tensors import TensorSpec

PAGE = 512  # bytes
_FEWEST_BYTES = 2**26  # a smaller storage is held whole
_LEAST_SPARSITY = 64  # places in the storage for each element
_MOST_ELEMENTS = 2**22
_WRAPS = (2**31, 2**32)


@dataclass(frozen=True, eq=False)
class Pages:
    """Laid end to end, they make a short storage. The first and the last page are always among them."""

    numbers: Array  # rising
    storage_bytes: int
    places: Array  # of the view's elements in the short storage, in its shape

    @property
    def size(self) -> int:
        """In bytes. The last page ends with the storage."""
        return self.numbers.size * PAGE - -self.storage_bytes % PAGE

    @property
    def runs(self) -> list[tuple[int, int]]:
        """The start and the end in the storage, in bytes, of each run of neighbouring pages."""
        breaks = np.flatnonzero(np.diff(self.numbers) > 1)
        starts, ends = self.numbers[np.r_[0, breaks + 1]] * PAGE, (self.numbers[np.r_[breaks, -1]] + 1) * PAGE
        return list(zip(starts.tolist(), np.minimum(ends, self.storage_bytes).tolist(), strict=True))

    def in_storage(self, offsets: Array) -> Array:
        """Of bytes of the short storage."""
        found: Array = self.numbers[offsets // PAGE] * PAGE + offsets % PAGE
        return found


def is_sparse(elements: int, storage_size: int, bits: int) -> bool:
    is_large = storage_size * bits // 8 >= _FEWEST_BYTES
    return is_large and elements <= min(storage_size // _LEAST_SPARSITY, _MOST_ELEMENTS)


def pages_of(spec: TensorSpec) -> Pages | None:
    """None for a tensor whose storage is held whole."""
    if spec.is_view and not spec.is_blocked and is_sparse(spec.size, spec.layout.storage_size, spec.dtype.bits):
        return _pages(spec.layout, spec.dtype.bits)
    return None


@lru_cache(maxsize=16)
def _pages(layout: Layout, bits: int) -> Pages:
    """Those with elements and their neighbours, and those that an address cut to 32 bits would hit instead."""
    per_page, places = PAGE * 8 // bits, layout.places()
    last = (layout.storage_size - 1) // per_page
    own = np.unique(places // per_page)
    found = [np.array([0, last]), own - 1, own, own + 1]
    for wrap in {*_WRAPS, *(each * 8 // bits for each in _WRAPS)}:  # counted in elements, and in bytes
        cut = replace(layout, strides=tuple(each % wrap for each in layout.strides), offset=layout.offset % wrap)
        found += [np.unique(each // per_page) for each in (places % wrap, cut.places())]
    numbers = np.unique(np.clip(np.concatenate(found), 0, last))
    short = np.searchsorted(numbers, places // per_page) * per_page + places % per_page
    return Pages(numbers, (layout.storage_size * bits + 7) // 8, short.reshape(layout.shape))
