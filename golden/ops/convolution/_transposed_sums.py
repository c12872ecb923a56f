"""The three sums that link the input, the weight and the output of a convolution, each from the other two."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import prod
from typing import Literal

import numpy as np

from opgold.golden.numerics import cube
from opgold.golden.numerics.matmul import reproducible_matmul
from opgold.golden.numerics.sums import UNDEFINED, BoundedResult, accumulate
from opgold.golden.ops.convolution._convolution import pad_pairs
from opgold.golden.ops.convolution._convolution_values import fold_of
from opgold.golden.spec.fields import Ints, Shape
from opgold.golden.tensor.number_types import Array, Float
from opgold.golden.tensor.tensors import Tensor

_MOST_PATCH_ELEMENTS = 2**22

Fold = Callable[..., Array]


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
        fold = fold_of(self.wide, self.weight, self.narrow, self.stride, self.padding, self.dilation, self.groups)
        return fold(wide, weight, matmul=matmul)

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
        wide = np.pad(wide.reshape(*self.wide[:2], -1), [(0, 0), (0, 0), (0, 1)])
        narrow = narrow.swapaxes(0, 1).reshape(self.groups, -1, terms)
        parts = []
        for _, places in self._places():
            patches = np.moveaxis(wide.take(places, axis=2), 0, 2).reshape(self.groups, -1, terms)
            parts.append(matmul(narrow, patches.swapaxes(1, 2)).reshape(*self.weight[:2], -1))
        return np.concatenate(parts, axis=2).reshape(self.weight)

    def _places(self) -> Iterator[tuple[slice, Array]]:
        """Some taps at a time: by tap and pixel of `narrow`, the pixel of `wide`. The padding is one past the last."""
        count, dims = prod(self.weight[2:]), len(self.stride)
        step = max(_MOST_PATCH_ELEMENTS // prod((*self.wide[:2], *self.narrow[2:])), 1)
        for first in range(0, count, step):
            taps = np.unravel_index(np.arange(first, min(first + step, count)), self.weight[2:])
            places, inside = np.zeros((), np.int64), np.ones((), np.bool_)
            for axis, pixels in enumerate(np.ix_(*map(np.arange, self.narrow[2:]))):
                along = taps[axis].reshape(-1, *[1] * dims) * self.dilation[axis] + pixels * self.stride[axis]
                along -= pad_pairs(self.padding, dims)[axis][0]
                length = self.wide[2 + axis]
                places, inside = places * length + along, inside & (along >= 0) & (along < length)
            yield slice(first, first + step), np.where(inside, places, prod(self.wide[2:])).reshape(len(taps[0]), -1)


def by_channel(values: Array, rank: int) -> Array:
    return values.reshape(-1, *[1] * (rank - 2))


def sum_of_products(
    link: Link,
    result: Literal["narrow", "wide", "weight"],
    factors: Sequence[Tensor],
    math: cube.CubeMath,
    *,
    via: Float | None,
    bias: Array | None = None,
    bias_is_late: bool = False,
) -> BoundedResult:
    """`factors` are as the link's method takes them. A late bias is added to a sum that is already rounded."""
    fold: Fold = {"narrow": link.to_narrow, "wide": link.to_wide, "weight": link.to_weight}[result]
    image, kernel = (math.dtype.nearest(each.wide()) for each in factors)
    products = fold(image, kernel, reproducible_matmul)
    addends, error, undefined = [], np.zeros(()), np.zeros(products.shape, np.bool_)
    if bias is not None:
        addends = [by_channel(bias, image.ndim)]
        error = np.abs(math.dtype.nearest(addends[0]) - addends[0])  # a device may or may not narrow it
        if bias_is_late:
            error = error + math.dtype.ulp(np.abs(products)) / 2
            undefined |= np.isfinite(products) & ~np.isfinite(math.dtype.nearest(products))
    sums = accumulate(
        lambda first, second, *rest: sum(rest, fold(first, second)),
        [image, kernel, *addends],
        independent=all(each.independent for each in factors),
        value=sum(addends, products),
        term_error=cube.HF32_TERM_ERROR if math.hf32 else 0,
        extra_error=np.where(np.isfinite(error), error, 0),
        via=via,
    )
    if not np.isfinite(kernel).all():
        # Inf times the padding, or a zero between two strides, is NaN only for a kernel that multiplies it.
        wild = np.asarray(~np.isfinite(kernel), np.float64)
        undefined |= fold(np.ones_like(image), wild) < _by_result(link, result, wild)
    return replace(sums, hf32=math.hf32).flagged(undefined, UNDEFINED)


def _by_result(link: Link, result: str, kernel: Array) -> Array:
    """For each channel of the result, the sum of the kernel's elements that belong to it."""
    if result == "weight":
        return by_channel(kernel.swapaxes(0, 1).reshape(link.weight[0], -1).sum(axis=1), kernel.ndim + 1)
    grouped = kernel.reshape(link.groups, link.weight[0] // link.groups, link.weight[1], -1)
    return by_channel(grouped.sum(axis=(1 if result == "wide" else 2, 3)), kernel.ndim)
