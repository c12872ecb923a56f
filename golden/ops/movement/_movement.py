"""What the operators that move data share: dtype tables, pieces along an axis, and conversion between dtypes."""

import itertools
from typing import TYPE_CHECKING

from opgold.golden.spec.fields import Shape
from opgold.golden.tensor.shapes import has_axis, with_length
from opgold.system.errors import InputError

if TYPE_CHECKING:
    pass

MOST_PIECES = 2100  # just past the last count at which an API changes its path, 2048


def pieces(shape: Shape, dim: int, others: Shape, count: int | None) -> list[Shape]:
    """`shape`, then the same with each of `others` as its length on `dim`. `count` repeats or cuts that list."""
    if count is not None and not 1 <= count <= MOST_PIECES:
        raise InputError(f"count is {count}, but must be from 1 to {MOST_PIECES}")
    shapes = [shape, *(with_length(shape, dim, length) if has_axis(len(shape), dim) else shape for length in others)]
    return list(itertools.islice(itertools.cycle(shapes), count or len(shapes)))
