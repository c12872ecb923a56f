"""Where the bad elements of an output lie, and what they hold, in a few words or as a small picture."""

import base64
import math
from dataclasses import dataclass

import numpy as np

from opgold.golden.number_types import Array
from opgold.golden.tensor import Tensor

_MOST_CELLS = (24, 96)  # down and across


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
    values = actual.dtype.widen(actual.data[bad])
    is_zero = actual.data[bad].view(np.uint8) == 0
    kinds = {
        "poison": np.array(is_poison),
        "all NaN": np.isnan(values),
        "all infinite": np.isinf(values),
        "all zero": is_zero,
    }
    return ", ".join([_where(bad), *[kind for kind, mask in kinds.items() if mask.all()][:1]])


def _where(bad: Array) -> str:
    if bad.all():
        return "every element"
    hit = [
        np.flatnonzero(bad.any(axis=tuple(each for each in range(bad.ndim) if each != axis)))
        for axis in range(bad.ndim)
    ]
    partial = [axis for axis in range(bad.ndim) if hit[axis].size < bad.shape[axis]]
    is_box = np.count_nonzero(bad) == math.prod(places.size for places in hit)
    whole = _run(np.flatnonzero(bad), bad.size)
    if is_box and len(partial) == 1 and bad.size > bad.shape[partial[0]]:
        return _on_axis(hit[partial[0]], partial[0], bad.shape)
    if whole:
        return f"{whole} of the tensor"
    if np.count_nonzero(bad) == 1:
        return "one element"
    # Of a few scattered elements, each axis is hit only in part by chance.
    telling = [axis for axis in partial if is_box or np.count_nonzero(bad) >= 4 * hit[axis].size]
    places = " and ".join(_on_axis(hit[axis], axis, bad.shape) for axis in telling)
    return "scattered" if not places else places if is_box else f"some of {places}"


def _on_axis(places: Array, axis: int, shape: tuple[int, ...]) -> str:
    run, steps = _run(places, shape[axis]), set(np.diff(places).tolist())
    along = "of each row" if axis == len(shape) - 1 else f"along axis {axis}"
    if run:
        return f"{run} {along}"
    if places.size == 1:
        return f"index {places[0]} {along}"
    if steps == {1}:
        return f"indices {places[0]} to {places[-1]} {along}"
    return (
        f"1 in every {steps.pop()} {along}" if len(steps) == 1 and places.size > 2 else f"{places.size} indices {along}"
    )


def _run(places: Array, length: int) -> str:
    if places[0] == length - places.size:
        return f"the last {places.size}"
    return f"the first {places.size}" if places[-1] == places.size - 1 else ""
