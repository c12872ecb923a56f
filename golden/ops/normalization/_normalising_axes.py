"""Where the rows lie: along `dim` for the softmaxes, and over the last axes for the norms."""

import math

from opgold.golden.spec.fields import Ints, Shape
from opgold.golden.tensor.number_types import Array
from opgold.golden.tensor.shapes import ADDED_AXIS, around
from opgold.golden.tensor.tensors import Tensor
from opgold.system.errors import NotCoveredError


def rows_along(tensor: Tensor, dim: int) -> Array:
    return tensor.wide().reshape(around(tensor.shape, dim))


def only_dim(axes: Ints) -> int:
    if len(axes) != 1:
        raise NotCoveredError(f"it takes one axis, not {len(axes)}")
    return axes[0]


def last_axes(shape: Shape, count: int) -> Shape:
    """More axes than there are make a negative case."""
    return ((ADDED_AXIS,) * count + shape)[len(shape) :]


def ends_with(shape: Shape, tail: Shape) -> bool:
    return len(tail) > 0 and shape[-len(tail) :] == tail


def one_per_row(shape: Shape, axes: int) -> Shape:
    kept = max(len(shape) - axes, 0)
    return shape[:kept] + (1,) * (len(shape) - kept)


def as_matrix(shape: Shape, axes: int) -> tuple[int, int]:
    kept = max(len(shape) - axes, 0)
    return math.prod(shape[:kept]), math.prod(shape[kept:])
