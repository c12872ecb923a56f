"""The windows of a 2d or 3d pool, and what a declaration makes of them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from typing import Any, Literal

import numpy as np

from opgold import declare
from opgold.declare import Arguments, Array, Attribute, Flag, Ints, Shape, TensorSpec, by_name, torch

Form = Literal["2d", "3d"]
POOLED_AXES = {"2d": 2, "3d": 3}
CHANNELS_LAST = {"2d": "NHWC", "3d": "NDHWC"}

ATTRIBUTES = (
    Attribute("form", Form, default="2d"),
    Attribute("kernel_size", Ints, pointer=True),
    Attribute("stride", Ints, default=(), pointer=True),
    Attribute("padding", Ints, default=(0,), pointer=True),
)
CEIL_MODE = Attribute("ceil_mode", Flag, default=False)
GRAD_INPUT = declare.tensor(lambda self: self.shape, like="grad_output", format_of="self")
PARAMETERS = "aclIntArray *kernelSize, aclIntArray *stride, aclIntArray *padding"
NOTE = (
    "`form` chooses the function. A list of one value applies to every axis, and an empty `stride` is the kernel's "
    "size. With `ceil_mode`, a last window that would start in the padding is dropped, as in torch."
)


@dataclass(frozen=True)
class Axis:
    """A pooled axis. Its arrays have an item for each window."""

    at: int  # counted from the end
    length: int
    kernel: int
    stride: int
    pad: int
    dilation: int
    ceil_mode: bool

    @property
    def space(self) -> int:
        """How far the first window may move."""
        slack = self.stride - 1 if self.ceil_mode else 0
        return self.length + 2 * self.pad - (self.kernel - 1) * self.dilation - 1 + slack

    @cached_property
    def count(self) -> int:
        count = self.space // self.stride + 1
        return count - (self.ceil_mode and (count - 1) * self.stride >= self.length + self.pad)

    def starts(self) -> Array:
        return np.arange(self.count) * self.stride - self.pad

    def taps(self) -> tuple[Array, Array]:
        """The position of each window's first element outside the padding, and how many it has there."""
        starts = self.starts()
        first = np.where(starts < 0, starts % self.dilation, starts)
        last = np.minimum(starts + (self.kernel - 1) * self.dilation, self.length - 1)
        return first, (last - first) // self.dilation + 1

    def spread(self, items: Array) -> Array:
        """In a shape that broadcasts against the tensor."""
        return items.reshape(-1, *[1] * (-1 - self.at))


@dataclass(frozen=True)
class Windows:
    shape: Shape  # of self
    axes: tuple[Axis, ...]

    @property
    def channel_axis(self) -> int:
        return -1 if self.axes[-1].at < -1 else self.axes[0].at - 1

    @cached_property
    def pooled_shape(self) -> Shape:
        """With a length of 1 where no window fits."""
        counts = {axis.at: max(axis.count, 1) for axis in self.axes}
        return tuple(counts.get(at, length) for at, length in enumerate(self.shape, -len(self.shape)))

    @property
    def plane_size(self) -> int:
        return math.prod(axis.length for axis in self.axes)

    def step(self, axis: Axis) -> int:
        """Of an index, which counts through a plane in row-major order."""
        return math.prod(later.length for later in self.axes if later.at > axis.at)

    def holds(self, indices: Array) -> Array:
        """Whether each index names an element of its own window."""
        indices = indices.astype(np.int64)
        inside = (indices >= 0) & (indices < self.plane_size)
        for axis in self.axes:
            first, taps = map(axis.spread, axis.taps())
            tap, between = np.divmod(indices // self.step(axis) % axis.length - first, axis.dilation)
            inside &= (between == 0) & (tap >= 0) & (tap < taps)
        return inside

    def taken(self, data: Array, indices: Array) -> Array:
        """From an array in the shape of self, the element that each index names in its own plane."""
        inner = self.shape[-1] if self.channel_axis == -1 else 1
        planes = data.reshape(-1, self.plane_size, inner)
        return np.take_along_axis(planes, indices.reshape(len(planes), -1, inner), 1).reshape(indices.shape)

    def lists(self, *names: str) -> list[list[int]]:
        """Fields of the axes, with an item for each axis."""
        return [[getattr(axis, name) for axis in self.axes] for name in names]

    def to_torch(self, tensor: "torch.Tensor") -> "torch.Tensor":
        """With one channel, `contiguous()` leaves strides for which max_pool3d gives wrong indices."""
        return tensor.movedim(self.channel_axis, -1 - len(self.axes)).clone(memory_format=torch.contiguous_format)

    def from_torch(self, tensor: "torch.Tensor") -> "torch.Tensor":
        return tensor.movedim(-1 - len(self.axes), self.channel_axis).contiguous()


def windows_of(self: TensorSpec, given: Arguments) -> Windows:
    """It makes something of any call, since a negative case needs descriptors too."""
    lists = (given.get(name) or () for name in ("kernel_size", "stride", "padding", "dilation"))
    return _windows(self.shape, self.format, given["form"], given["ceil_mode"], *lists)


@lru_cache(maxsize=64)  # every rule asks
def _windows(shape: Shape, format: str | None, form: Form, ceil_mode: bool, *lists: Ints) -> Windows:
    count, end = POOLED_AXES[form], -(format == CHANNELS_LAST[form])
    axes = []
    for place, at in enumerate(range(end - count, end)):
        kernel, stride, pad, dilation = (items[min(place, len(items) - 1)] if items else 0 for items in lists)
        length = shape[at] if -at <= len(shape) else 1
        axes.append(Axis(at, length, max(kernel, 1), max(stride or kernel, 1), pad, max(dilation, 1), ceil_mode))
    return Windows(shape, tuple(axes))


def pooled(self: TensorSpec, **given: Any) -> TensorSpec:
    return TensorSpec(self.dtype, windows_of(self, given).pooled_shape, format=self.format)


def random_gradient(self: TensorSpec, factors: Arguments) -> TensorSpec:
    shape = windows_of(self, factors).pooled_shape
    return replace(declare.random_tensor(self.dtype, shape, factors["range"], declare.FLOATS), format=self.format)


def _quantity(name: str, size: Callable[[Windows], int]) -> Callable[..., int]:
    return by_name.function_of(name, ["self"], lambda given: size(windows_of(given["self"], given)), rest=True)


QUANTITIES = (
    _quantity("planes", lambda windows: math.prod(windows.shape) // windows.plane_size),
    _quantity("plane_size", lambda windows: windows.plane_size),
    _quantity("window_size", lambda windows: math.prod(axis.kernel for axis in windows.axes)),
    _quantity("windows_in_a_plane", lambda windows: math.prod(max(axis.count, 0) for axis in windows.axes)),
)
operator = partial(declare.operator, quantities=QUANTITIES, skips_empty=True)


def work(self: TensorSpec, **given: Any) -> int:
    """A pass along each axis, or a visit to each element of each window, which costs a quarter of a copy."""
    windows = windows_of(self, given)
    visits = [axis.count * min(axis.kernel, axis.length) for axis in windows.axes]
    passes = (self.size // axis.length * each for axis, each in zip(windows.axes, visits, strict=True))
    return max(self.size // windows.plane_size * math.prod(visits), *passes) // 4


def read_window(ksize: Ints, strides: Ints, pads: Ints, ceil_mode: bool = False) -> Arguments:
    return {"kernel_size": ksize, "stride": strides, "padding": pads, "ceil_mode": ceil_mode}
