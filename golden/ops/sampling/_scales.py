"""The optional scales of an upsampling, and the axes that they act on."""

import math
from typing import Literal, NamedTuple

import numpy as np

from opgold.declare import Arguments, Ints, Shape, TensorSpec

from . import _images

NAMES = {1: ("scales",), 2: ("scales_h", "scales_w"), 3: ("scales_d", "scales_h", "scales_w")}
Scaled = Literal["no", "exact", "beyond"]
_SAME = 2.0**-22  # scales that differ by no more than their rounding to float32


class Axis(NamedTuple):
    """Of the forward function. A scale that is not positive is absent."""

    at: int
    old: int
    new: int
    scale: float

    @property
    def is_by_sizes(self) -> bool:
        """Whether the scale, if any, is the ratio of the lengths."""
        return not self.scale > 0 or abs(self.scale * self.old - self.new) <= _SAME * self.new

    @property
    def fits(self) -> bool:
        return not self.scale > 0 or self.new <= self.old * self.scale < self.new + 1

    @property
    def ratio(self) -> float:
        """Old pixels per new one."""
        return 1 / self.scale if self.scale > 0 else self.old / self.new


def axes_of(old: TensorSpec, new: TensorSpec, given: Arguments) -> list[Axis]:
    scales = [given[name] for name in NAMES[old.rank - 2]]
    return list(map(Axis, _images.image_axes(old), _images.lengths_of(old), _images.lengths_of(new), scales))


def chosen(scaled: Scaled, old: Shape, new: Ints, dims: int) -> dict[str, float]:
    """Values that float32 holds, and that give the new lengths when their products are rounded down."""

    def scale(old: int, new: int) -> float:
        found = np.float32((new + (scaled == "beyond") / 2) / old)
        return float(found if float(found) * old >= new else np.nextafter(found, np.float32(math.inf)))

    if scaled == "no" or not (len(old) == len(new) == dims and min(*old, *new) > 0):
        return {}
    return dict(zip(NAMES[dims], map(scale, old, new), strict=True))


def for_torch(dims: int, given: Arguments) -> list[float | None]:
    return [given[name] if given[name] > 0 else None for name in NAMES[dims]]


def for_node(dims: int, given: Arguments) -> tuple[float, ...]:
    return tuple(max(given[name], 0.0) for name in NAMES[dims])
