"""The three sums that link the input, the weight and the output of a convolution, each from the other two."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import prod
from typing import Literal

import numpy as np

from opgold import declare
from opgold.declare import Array, BoundedArray, Float, Ints, Shape, Tensor, cube, dtypes

from ._geometry import pad_pairs

_MOST_PATCH_ELEMENTS = 2**22

Fold = Callable[..., Array]
Result = Literal["narrow", "wide", "weight"]


@dataclass(frozen=True)
class Link:
    """A plain convolution takes `wide` to `narrow`, and a transposed one goes back. No tensor may be empty."""

    wide: Shape
    weight: Shape
    narrow: Shape
    stride: Ints
    padding: Ints
    dilation: Ints
    groups: int

    def to_narrow(self, wide: Array, weight: Array, matmul: Fold = np.matmul) -> Array:
        wide, total = _with_padding(wide), np.zeros(self.narrow)
        weight = weight.reshape(*self.weight[:2], -1)
        # One slice of the kernel at a time bounds the memory of the patches.
        for taps, places in self._places(prod(self.weight[3:] or self.weight[2:])):
            patches = wide.take(places, axis=2).reshape(len(wide), self.groups, -1, prod(self.narrow[2:]))
            total += matmul(weight[..., taps].reshape(self.groups, -1, patches.shape[2]), patches).reshape(self.narrow)
        return total

    def terms_of_narrow(self) -> Array:
        """By pixel. One channel tells them, which is far cheaper than a fold of all."""
        wide, weight, narrow = ((1, 1, *shape[2:]) for shape in (self.wide, self.weight, self.narrow))
        one_channel = replace(self, wide=wide, weight=weight, narrow=narrow, groups=1)
        return one_channel.to_narrow(np.ones(wide), np.ones(weight)) * self.weight[1]

    def to_wide(self, narrow: Array, weight: Array, matmul: Fold = np.matmul) -> Array:
        """Each tap adds its products at the places that it would read."""
        planes, pixels = prod(self.wide[:2]), prod(self.wide[2:])
        narrow = narrow.reshape(self.narrow[0], self.groups, -1, prod(self.narrow[2:]))
        weight = weight.reshape(self.groups, narrow.shape[2], self.weight[1], -1)
        total = np.zeros(planes * (pixels + 1))
        for taps, places in self._places():
            products = matmul(weight[..., taps].reshape(*weight.shape[:2], -1).swapaxes(1, 2), narrow)
            targets = np.arange(planes)[:, None] * (pixels + 1) + places.ravel()
            total += np.bincount(targets.ravel(), products.ravel(), total.size)
        return total.reshape(planes, -1)[:, :-1].reshape(self.wide)

    def to_weight(self, wide: Array, narrow: Array, matmul: Fold = np.matmul) -> Array:
        terms = self.narrow[0] * prod(self.narrow[2:])
        wide, narrow = _with_padding(wide), narrow.swapaxes(0, 1).reshape(self.groups, -1, terms)
        parts = []
        for _, places in self._places():
            patches = np.moveaxis(wide.take(places, axis=2), 0, 2).reshape(self.groups, -1, terms)
            parts.append(matmul(narrow, patches.swapaxes(1, 2)).reshape(*self.weight[:2], -1))
        return np.concatenate(parts, axis=2).reshape(self.weight)

    def _places(self, step: int = 0) -> Iterator[tuple[slice, Array]]:
        """Some taps at a time: by tap and pixel of `narrow`, the pixel of `wide`. The padding is one past the last."""
        count, dims = prod(self.weight[2:]), len(self.stride)
        step = step or max(_MOST_PATCH_ELEMENTS // prod((*self.wide[:2], *self.narrow[2:])), 1)
        for first in range(0, count, step):
            taps = np.unravel_index(np.arange(first, min(first + step, count)), self.weight[2:])
            places, inside = np.zeros((), np.int64), np.ones((), np.bool_)
            for axis, pixels in enumerate(np.ix_(*map(np.arange, self.narrow[2:]))):
                along = taps[axis].reshape(-1, *[1] * dims) * self.dilation[axis] + pixels * self.stride[axis]
                along -= pad_pairs(self.padding, dims)[axis][0]
                length = self.wide[2 + axis]
                places, inside = places * length + along, inside & (along >= 0) & (along < length)
            yield slice(first, first + step), np.where(inside, places, prod(self.wide[2:])).reshape(len(taps[0]), -1)


def _with_padding(wide: Array) -> Array:
    """Each image as one row, with a zero after it."""
    return np.pad(wide.reshape(*wide.shape[:2], -1), [(0, 0), (0, 0), (0, 1)])


def _by_channel(values: Array, rank: int) -> Array:
    return values.reshape(-1, *[1] * (rank - 2))


def sum_of_products(
    link: Link,
    result: Result,
    factors: Sequence[Tensor],
    math: cube.CubeMath,
    via: Float | None,
    bias: Tensor | None = None,
    bias_is_late: bool = False,
) -> BoundedArray:
    """`factors` are as the link's method takes them. A late bias is added to a sum that is already rounded."""
    fold: Fold = {"narrow": link.to_narrow, "wide": link.to_wide, "weight": link.to_weight}[result]
    image, kernel = (declare.rounded_input(each, math.dtype) for each in factors)
    start = None
    if bias:
        start = declare.bounded(bias).moved(partial(_by_channel, rank=image.ndim))
        if math.dtype != dtypes.HIFLOAT8:  # a device may or may not round a wider bias to the operands' dtype
            start = start.cast(math.dtype)
    count = link.terms_of_narrow() if result == "narrow" else None
    exactly = partial(fold, matmul=declare.reproducible_matmul)
    sums = declare.fold(fold, image, kernel, start=start, count=count, exactly=exactly, hf32=math.hf32)
    if start is not None and bias_is_late:
        early = sums.value - start.value
        sums = sums.widened(math.dtype.ulp(np.abs(early)) / 2)
        sums = sums.unspecified(np.isfinite(early) & ~np.isfinite(math.dtype.nearest(early)))
    if not np.isfinite(kernel.value).all():
        # Inf times the padding, or a zero between two strides, is NaN only for a kernel that multiplies it.
        wild = np.asarray(~np.isfinite(kernel.value), np.float64)
        sums = sums.unspecified(fold(np.ones(image.shape), wild) < _by_result(link, result, wild))
    return sums.cast(via) if via else sums


def _by_result(link: Link, result: Result, kernel: Array) -> Array:
    """For each channel of the result, the sum of the kernel's elements that belong to it."""
    if result == "weight":
        return _by_channel(kernel.swapaxes(0, 1).reshape(link.weight[0], -1).sum(axis=1), kernel.ndim + 1)
    grouped = kernel.reshape(link.groups, link.weight[0] // link.groups, link.weight[1], -1)
    return _by_channel(grouped.sum(axis=(1 if result == "wide" else 2, 3)), kernel.ndim)
