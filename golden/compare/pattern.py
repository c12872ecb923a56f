"""Where the bad elements of an output lie, and what they hold, in a few words or as a small picture."""

import base64
import math
from dataclasses import dataclass

import numpy as np

from opgold.golden.tensor.number_types import Array
from opgold.golden.tensor.tensors import Tensor

_MOST_CELLS = (24, 96)  # down and across
_AT_ONCE = 2**20


@dataclass(frozen=True)
class Picture:
    """The last axis runs across, and all others down. A cell is set if any of its elements is bad."""

    rows: int
    columns: int
    cells: str  # one bit each, row by row, in base64


def picture_of(bad: Array) -> Picture:
    cells = bad.reshape(-1, bad.shape[-1] if bad.ndim else 1)
    for axis, most in enumerate(_MOST_CELLS):
        count = min(cells.shape[axis], most)
        cells = np.logical_or.reduceat(cells, np.arange(count) * cells.shape[axis] // count, axis)
    return Picture(cells.shape[0], cells.shape[1], base64.b64encode(np.packbits(cells).tobytes()).decode())


def pattern_of(bad: Array, actual: Tensor, *, is_poison: bool = False) -> str:
    return ", ".join([_where(bad), *(["poison"] if is_poison else _kinds(bad.ravel(), actual)[:1])])


def _kinds(bad: Array, actual: Tensor) -> list[str]:
    kinds, flat = ["all NaN", "all infinite", "all zero"], actual.data.ravel()
    for start in range(0, bad.size, _AT_ONCE):
        elements = flat[start : start + _AT_ONCE][bad[start : start + _AT_ONCE]]
        values = actual.dtype.widen(elements)
        masks = {
            "all NaN": np.isnan(values),
            "all infinite": np.isinf(values),
            "all zero": elements.view(np.uint8) == 0,
        }
        if not (kinds := [kind for kind in kinds if masks[kind].all()]):
            break
    return kinds


@dataclass(frozen=True)
class Places:
    """Those that are set in a flat mask. A list of them could take eight times the memory of a huge tensor."""

    length: int
    count: int
    first: int
    last: int
    step: int  # 0 if they are not evenly spaced

    @classmethod
    def of(cls, mask: Array) -> "Places":
        count, first = int(np.count_nonzero(mask)), int(mask.argmax())
        start = next(at for at in reversed(range(0, mask.size, _AT_ONCE)) if mask[at : at + _AT_ONCE].any())
        last = start + int(np.flatnonzero(mask[start : start + _AT_ONCE])[-1])
        step, rest = divmod(last - first, max(count - 1, 1))
        return cls(
            mask.size, count, first, last, step if step and not rest and mask[first : last + 1 : step].all() else 0
        )

    @property
    def as_run(self) -> str:
        if self.first == self.length - self.count:
            return f"the last {self.count}"
        return f"the first {self.count}" if self.last == self.count - 1 else ""


def _where(bad: Array) -> str:
    if bad.all():
        return "every element"
    whole, axes = Places.of(bad.ravel()), range(bad.ndim)
    hit = [
        whole
        if bad.shape[axis] == bad.size
        else Places.of(np.asarray(bad.any(axis=tuple(each for each in axes if each != axis))))
        for axis in axes
    ]
    partial = [axis for axis in axes if hit[axis].count < bad.shape[axis]]
    is_box = whole.count == math.prod(places.count for places in hit)
    if is_box and len(partial) == 1 and bad.size > bad.shape[partial[0]]:
        return _on_axis(hit[partial[0]], partial[0], bad.ndim)
    if whole.as_run:
        return f"{whole.as_run} of the tensor"
    if whole.count == 1:
        return "one element"
    # Of a few scattered elements, each axis is hit only in part by chance.
    telling = [axis for axis in partial if is_box or whole.count >= 4 * hit[axis].count]
    places = " and ".join(_on_axis(hit[axis], axis, bad.ndim) for axis in telling)
    return "scattered" if not places else places if is_box else f"some of {places}"


def _on_axis(places: Places, axis: int, rank: int) -> str:
    along = "of each row" if axis == rank - 1 else f"along axis {axis}"
    if places.as_run:
        return f"{places.as_run} {along}"
    if places.count == 1:
        return f"index {places.first} {along}"
    if places.step == 1:
        return f"indices {places.first} to {places.last} {along}"
    return (
        f"1 in every {places.step} {along}" if places.step and places.count > 2 else f"{places.count} indices {along}"
    )
