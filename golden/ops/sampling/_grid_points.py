"""Where the points of a grid fall in an image, which pixels they read, and how far a kernel's weights may be off."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from opgold import declare
from opgold.declare import Array, Ieee, Shape, Tensor, results

BILINEAR, NEAREST, BICUBIC = range(3)
ZEROS, BORDER, REFLECTION = range(3)
TAPS_PER_AXIS = {BILINEAR: 2, NEAREST: 1, BICUBIC: 4}

_FARTHEST = 2.0**24  # pixels; aclnnGridSampler2D.md promises nothing beyond
_LARGEST_ERROR = 0.25  # of a place, in pixels; past it, more than two neighbours are in question
_REACH = 3  # no tap is further from its point
_KEYS = -0.75  # the parameter of the cubic kernel
_CUBIC_ROUNDOFFS = 36  # of its polynomials by Horner's rule, whose steps reach 6
_STEEPEST_CUBIC, _STEEPEST_CUBIC_SLOPE = 1.35, 4.5


class Tap(NamedTuple):
    """One neighbour of each point, along one axis. A kernel's weight is within `slack` of this one."""

    pixel: Array
    weight: Array
    slack: Array
    is_read: Array


class Corner(NamedTuple):
    """One neighbour in the image, for the points that read it. Both are counted through the batch."""

    points: Array
    pixels: Array
    weight: Array
    slack: Array


@dataclass(frozen=True, eq=False)
class Axis:
    """The points along one axis. `holder` is the dtype in which a kernel keeps places and weights."""

    coordinates: declare.BoundedArray
    length: int
    mode: int
    padding: int
    align_corners: bool
    holder: Ieee

    @property
    def pixels_per_unit(self) -> float:
        return (self.length - self.align_corners) / 2

    @cached_property
    def _located(self) -> tuple[Array, Array, Array]:
        """The place before padding, its error, and the points of which nothing is known."""
        g, half, centre = self.coordinates, self.pixels_per_unit, (self.length - 1) / 2
        found = declare.either((g + 1) * half + (centre - half), g * half + centre)
        place, error = found.value, found.error
        is_lost = ~(np.abs(place) + error <= min(_FARTHEST, self.holder.bounds[1]))
        place, error = np.where(is_lost, 0, place), np.where(is_lost, 0, error)
        if self.holder.bits < 32:
            low, high = self.holder.nearest(place - error), self.holder.nearest(place + error)
            error = np.maximum(error, np.maximum(place - low, high - place))
        if self.padding != REFLECTION:
            is_outside = np.abs(place - centre) - error > centre + _REACH
            place = np.where(is_outside, centre + np.sign(place - centre) * (math.ceil(centre) + _REACH), place)
            error = np.where(is_outside, 0, error)
        elif self.mode != BICUBIC:
            reach = np.abs(place) + self.length
            is_exact = (error == 0) & (place % self.holder.ulp(2 * reach) == 0) & (self.holder.ulp(2 * reach) <= 0.5)
            error = np.where(is_exact, 0, error + 3 * results.unit_roundoff(self.holder) * reach)
        is_lost |= error > _LARGEST_ERROR
        return place, np.where(is_lost, 0, error), is_lost

    @property
    def is_lost(self) -> Array:
        return self._located[2]

    def _padded(self, place: Array) -> tuple[Array, Array]:
        """With the derivative of that, which is 0 on the border too."""
        direction = np.ones(place.shape)
        if self.padding == ZEROS:
            return place, direction
        if self.padding == REFLECTION:
            low, span = -0.5 * (not self.align_corners), 2 * self.pixels_per_unit
            phase = (place - low) % (2 * span or 1)
            place, direction = low + np.minimum(phase, 2 * span - phase), np.sign(span - phase)
        return place.clip(0, self.length - 1), direction * ((place > 0) & (place < self.length - 1))

    def at(self, side: int) -> tuple[Array, Array]:
        """As `_padded`, for the place itself or for an end of its error: `side` is 0, -1 or 1."""
        place, error, _ = self._located
        return self._padded(place + side * error)

    def _tap(self, index: Array, weight: Array | float, slack: Array | float, is_read: Array | bool = True) -> Tap:
        if self.mode == BICUBIC:  # its taps are padded one by one
            index = self._padded(index)[0]
        is_read = is_read & (index >= 0) & (index < self.length)
        return Tap(index.astype(np.int64), *np.broadcast_arrays(weight, slack, is_read))

    def nearest(self, side: int = 0) -> Tap:
        return self._tap(np.rint(self.at(side)[0]), 1.0, 0.0)

    def taps(self) -> list[Tap]:
        """The last is one that a kernel reads if its place is on the other side of a step."""
        if self.mode == BICUBIC:
            return self.cubic(derivative=False)
        place, (low, high) = self.at(0)[0], (self.at(side)[0] for side in (-1, 1))
        if self.mode == NEAREST:
            index, below, above = np.rint(place), np.rint(low), np.rint(high)
            other = np.where(below != index, below, above)
            return [self._tap(index, 1.0, 1.0 * (other != index)), self._tap(other, 0.0, 1.0, other != index)]
        error = np.where((low == place) & (high == place), 0, self._located[1])
        cell, fraction = np.floor(place), place % 1
        slack = error + 2 * results.unit_roundoff(self.holder) * ((error > 0) | (fraction > 0))
        is_near = (error > 0) & (np.minimum(fraction, 1 - fraction) <= error)
        beyond = self._tap(np.where(fraction < 0.5, cell - 1, cell + 2), 0.0, slack, is_near)
        return [self._tap(cell, 1 - fraction, slack), self._tap(cell + 1, fraction, slack), beyond]

    def differences(self, side: int, is_wanted: Array) -> list[Tap]:
        """The derivative of the bilinear weights."""
        cell = np.floor(self.at(side)[0])
        return [self._tap(cell, -1.0, 0.0, is_wanted), self._tap(cell + 1, 1.0, 0.0, is_wanted)]

    def cubic(self, *, derivative: bool) -> list[Tap]:
        place, error, _ = self._located
        cell, fraction = np.floor(place), place % 1
        rounding = _CUBIC_ROUNDOFFS * results.unit_roundoff(results.arithmetic_of(self.holder))
        slack = error * (_STEEPEST_CUBIC_SLOPE if derivative else _STEEPEST_CUBIC) + rounding
        taps = [self._tap(cell + step, _keys(fraction - step, derivative), slack) for step in range(-1, 3)]
        is_near = (error > 0) & (np.minimum(fraction, 1 - fraction) <= error)
        return [*taps, self._tap(np.where(fraction < 0.5, cell - 2, cell + 3), 0.0, slack, is_near)]


def _keys(distance: Array, derivative: bool) -> Array:
    d, a = np.abs(distance), _KEYS
    if derivative:
        slope = np.where(d <= 1, 3 * (a + 2) * d**2 - 2 * (a + 3) * d, a * (d - 2) * (3 * d - 4))
        return np.asarray(np.sign(distance) * slope)
    return np.asarray(np.where(d <= 1, (a + 2) * d**3 - (a + 3) * d**2 + 1, a * (d - 1) * (d - 2) ** 2))


def axes_of(grid: Tensor, lengths: Shape, holder: Ieee, given: declare.Arguments) -> list[Axis]:
    """In the order of the image's axes. A point has its coordinates in the opposite one."""
    points = declare.bounded(grid).reshape(math.prod(grid.shape[:-1]), len(lengths))
    modes = given["interpolation_mode"], given["padding_mode"], given["align_corners"]
    return [Axis(points[:, -1 - at], length, *modes, holder) for at, length in enumerate(lengths)]


def corners(axes: Sequence[Axis], taps_by_axis: Sequence[Sequence[Tap]], batch: int) -> Iterator[Corner]:
    for taps in itertools.product(*([tap for tap in taps if tap.is_read.any()] for taps in taps_by_axis)):
        points = np.flatnonzero(reduce(np.logical_and, (tap.is_read for tap in taps)))
        pixels = points // (taps[0].pixel.size // batch)
        weight, largest = np.ones(points.size), np.ones(points.size)
        for axis, tap in zip(axes, taps, strict=True):
            pixels, factor = pixels * axis.length + tap.pixel[points], tap.weight[points]
            weight, largest = weight * factor, largest * (np.abs(factor) + tap.slack[points])
        yield Corner(points, pixels, weight, largest - np.abs(weight))
