"""Functions that jump. A value within its error of a step allows the results on both sides, and no others."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from opgold.golden.numerics.bounded.bounds import NO_ERROR, Bounds, operands_of, union
from opgold.golden.numerics.results import same
from opgold.golden.tensor.number_types import Array


def step(function: Callable[[Array], Array], given: Bounds) -> Bounds:
    """Of a function that never falls."""
    arithmetic, (x,) = operands_of(given)
    found = Bounds(np.asarray(function(x.value), np.float64), NO_ERROR, arithmetic, flags=x.flags)
    if not x.has_error and x.alternative is None:
        return found
    sides = [x.value] if x.alternative is None else [x.value, x.alternative]
    for side in sides:
        value, low, high = (np.asarray(function(each), np.float64) for each in (side, side - x.error, side + x.error))
        below, above = (np.where(same(end, value), 0, np.abs(end - value)) for end in (low, high))
        # Two values with one error cover a range that is longer on one side.
        shared = _shared_error(function, value, below, above)
        further = np.where(above > below, high - shared, np.where(below > above, low + shared, value))
        found = found.widened(np.maximum(shared - found.error, 0)).allowing(value).allowing(further)
    return found


def _shared_error(function: Callable[[Array], Array], value: Array, below: Array, above: Array) -> Array:
    """That of the shorter side, unless this leaves out a result between the two values, as at the end of a clamp."""
    shorter, longer = np.array(np.minimum(below, above)), np.asarray(np.maximum(below, above))
    if (is_open := np.isfinite(longer) & (longer > 3 * shorter)).any():
        near, far = shorter[is_open], longer[is_open] - 2 * shorter[is_open]
        towards = np.where(above > below, 1, -1)[is_open]
        between = np.abs(function(value[is_open] + towards * (near + far) / 2) - value[is_open])
        shorter[is_open] = np.where((near < between) & (between < far), longer[is_open] / 3, near)
    return shorter


def compare(function: Callable[[Array, Array], Array], left: Bounds, right: Bounds) -> Bounds:
    """1 or 0."""
    arithmetic, operands = operands_of(left, right)
    a, b = (each.merged for each in operands)
    value, error = np.asarray(function(a.value, b.value), np.float64), a.error + b.error
    found = Bounds(value, NO_ERROR, arithmetic, flags=union([a.flags, b.flags]))
    found = found if found.flags is None else replace(found, flags=np.broadcast_to(found.flags, value.shape))
    return found.allowing(np.where((error > 0) & (np.abs(a.value - b.value) <= error), 1 - value, value))


def where(condition: Bounds, chosen: Bounds, otherwise: Bounds) -> Bounds:
    """What is unspecified on the side that is not taken does not count."""
    arithmetic, sides = operands_of(chosen, otherwise)
    keeps_rounding = chosen.pending == otherwise.pending == arithmetic
    a, b = (chosen, otherwise) if keeps_rounding else sides
    shape = np.broadcast_shapes(condition.value.shape, a.value.shape, b.value.shape)

    def taken(mask: Array) -> Bounds:
        def pick(one: Array | int, other: Array | int) -> Array:
            return np.asarray(np.broadcast_to(np.where(mask, one, other), shape))

        flags = None
        if a.flags is not None or b.flags is not None:
            flags = pick(*(0 if each.flags is None else each.flags for each in (a, b))).astype(np.uint8)
        found = Bounds(pick(a.value, b.value), pick(a.error, b.error), arithmetic, a.pending, flags=flags)
        if a.alternative is not None or b.alternative is not None:
            found = found.allowing(
                pick(*(each.value if each.alternative is None else each.alternative for each in (a, b)))
            )
        for side, is_taken in ((a, mask), (b, ~mask)):
            if side.noise:
                found = found.with_noise(side.noise._replace(size=np.where(is_taken, side.noise.size, 0)))
        return found

    found = taken(condition.value != 0)
    if condition.alternative is not None:
        other = taken(condition.alternative != 0)
        found = replace(found, error=np.fmax(found.error, other.error), flags=union([found.flags, other.flags]))
        found = found.allowing(other.value)
    return found if condition.flags is None else found.flagged(condition.flags != 0)


def largest(given: Bounds, axes: tuple[int, ...]) -> Bounds:
    """With the axes kept."""
    arithmetic, (x,) = operands_of(given)
    x = x.merged
    found = Bounds(x.value.max(axes, keepdims=True), NO_ERROR, arithmetic)
    if x.has_error:
        low, high = (end.max(axes, keepdims=True) for end in (x.value - x.error, x.value + x.error))
        found = found.widened(np.where(np.isfinite(found.value), np.maximum(high - found.value, found.value - low), 0))
    return found if x.flags is None else found.flagged(x.flags.any(axes, keepdims=True))


def place_of_largest(given: Bounds, axis: int, near: Array | None) -> Bounds:
    """The first of those that tie exactly. Among three or more that may be the largest, only `near` can choose."""
    arithmetic, (x,) = operands_of(given)
    x = x.merged
    first = x.value.argmax(axis, keepdims=True)
    error = np.broadcast_to(x.error, x.value.shape)
    is_doubtful = (error > 0) | (np.take_along_axis(error, first, axis) > 0)
    rivals = is_doubtful & (x.value + error >= (x.value - error).max(axis, keepdims=True))
    np.put_along_axis(rivals, first, False, axis)
    unspecified = x.flags is not None and x.flags.any(axis, keepdims=True)
    if near is not None:
        near = near.reshape(first.shape).clip(0, x.value.shape[axis] - 1).astype(np.int64)
        chosen = np.where(np.take_along_axis(rivals, near, axis), near, first)
        return Bounds(chosen.astype(np.float64), NO_ERROR, arithmetic).flagged(unspecified)
    count = rivals.sum(axis, keepdims=True)
    found = Bounds(first.astype(np.float64), NO_ERROR, arithmetic).flagged(unspecified | (count > 1))
    return found.allowing(np.where(count == 1, rivals.argmax(axis, keepdims=True), found.value))
