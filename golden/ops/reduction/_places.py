"""Data in which single elements decide a reduction, so that a kernel cannot lose one unnoticed."""

import math
from collections.abc import Sequence
from typing import Literal

from opgold.declare import DType, Shape, fills, shapes

Place = Literal["spread", "first", "last", "none"]
PLACE_NOTE = (
    "The factor `place` says where the deciding elements are among the reduced elements: `first`, `last`, or `spread` "
    "over both ends and the inside. `none` omits them."
)
_MOST_RESULTS = 48  # that get such an element
_GOLDEN_RATIO = (math.sqrt(5) - 1) / 2


def positions(shape: Shape, dim: shapes.Dim, place: Place, *, every: int = 1) -> list[int]:
    """Row-major, and one for each of some results, among them the last. With `every`, the others are left out."""
    if place == "none" or not 0 < math.prod(shape) < 2**62:
        return []
    reduced = shapes.axes_of(shape, dim)
    kept = [axis for axis in range(len(shape)) if axis not in reduced]
    results, count = math.prod(shape[axis] for axis in kept), shapes.count_of(shape, dim)
    chosen = min(results, _MOST_RESULTS)

    def offset(index: int, axes: Sequence[int]) -> int:
        found = 0
        for axis in reversed(axes):
            index, along = divmod(index, shape[axis])
            found += along * math.prod(shape[axis + 1 :])
        return found

    def term(turn: int) -> int:
        ends = {"first": 0, "last": count - 1}
        return ends.get(place, (count - 1, 0)[turn] if turn < 2 else int(turn * _GOLDEN_RATIO % 1 * count))

    some = [(results - 1) - turn * (results - 1) // max(chosen - 1, 1) for turn in range(0, chosen, every)]
    return sorted(offset(result, kept) + offset(term(turn), reduced) for turn, result in enumerate(some))


def marks(dtype: DType, places: Sequence[int], values: Sequence[float]) -> fills.Marks:
    """The values take turns."""
    elements = [fills.values(dtype, [value]).elements for value in values]
    return tuple((place, elements[turn % len(elements)]) for turn, place in enumerate(places))
