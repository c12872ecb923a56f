"""Shapes derived from the factors of a case."""

import math

from opgold.golden.fields import Shape

ADDED_AXIS = 2  # not 1, which a kernel could drop unnoticed


def with_rank(shape: Shape, rank: int | None) -> Shape:
    """Add or drop leading axes."""
    if rank is None:
        return shape
    return (ADDED_AXIS,) * (rank - len(shape)) + shape[max(len(shape) - rank, 0) :]


def with_rank_around(shape: Shape, axis: int, rank: int | None) -> tuple[Shape, int]:
    """Add or drop axes, keeping `axis` on the same length, and at the same number wherever the rank allows."""
    if rank is None or rank == 0 or not has_axis(len(shape), axis):
        return with_rank(shape, rank), axis
    if axis < 0:
        mirrored, mirrored_axis = with_rank_around(shape[::-1], -1 - axis, rank)
        return mirrored[::-1], -1 - mirrored_axis
    dropped_in_front = max(axis + 1 - rank, 0)
    return (shape + (ADDED_AXIS,) * rank)[dropped_in_front : dropped_in_front + rank], axis - dropped_in_front


def has_axis(rank: int, axis: int) -> bool:
    return -rank <= axis < rank


def with_length(shape: Shape, axis: int, length: int) -> Shape:
    axis %= len(shape)
    return (*shape[:axis], length, *shape[axis + 1 :])


def around(shape: Shape, axis: int) -> tuple[int, int, int]:
    """The shape as three axes: all before `axis`, that one, and all after."""
    if not has_axis(len(shape), axis):
        return 1, math.prod(shape), 1
    axis %= len(shape)
    return math.prod(shape[:axis]), shape[axis], math.prod(shape[axis + 1 :])


def without_axis(shape: Shape, axis: int) -> Shape:
    axis %= len(shape)
    return shape[:axis] + shape[axis + 1 :]
