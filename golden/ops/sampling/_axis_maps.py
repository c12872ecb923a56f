"""Linear maps that act on each axis of an image on its own, as sparse matrices."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from opgold.declare import Array, BoundedArray


@dataclass(frozen=True, eq=False)
class AxisMap:
    """Each entry adds an element of the old axis to one of the new, in the order of `targets`."""

    axis: int
    old_length: int
    new_length: int
    sources: Array
    targets: Array
    weights: Array | None = None  # None where all are 1
    slack: Array | None = None  # how far a kernel's weight may be off

    def transposed(self) -> "AxisMap":
        order = np.argsort(self.sources, kind="stable")
        weights, slack = (None if each is None else each[order] for each in (self.weights, self.slack))
        sources, targets = self.targets[order], self.sources[order]
        return AxisMap(self.axis, self.new_length, self.old_length, sources, targets, weights, slack)

    @cached_property
    def counts(self) -> Array:
        return np.bincount(self.targets, minlength=self.new_length)

    def __call__(self, x: Array) -> Array:
        terms = x.take(self.sources, self.axis)
        if self.weights is not None:
            terms = terms * _along(self.weights, self.axis, x.ndim)
        starts = self.counts.cumsum() - self.counts
        if self.counts.all():
            return np.asarray(np.add.reduceat(terms, starts, self.axis))
        reached, shape = np.flatnonzero(self.counts), list(x.shape)
        shape[self.axis] = self.new_length
        sums = np.zeros(shape)
        sums[(slice(None),) * self.axis + (reached,)] = np.add.reduceat(terms, starts[reached], self.axis)
        return sums


def _along(values: Array, axis: int, rank: int) -> Array:
    return values.reshape(-1, *[1] * (rank - 1 - axis))


def applying(maps: Sequence[AxisMap]) -> Callable[[Array], Array]:
    """Those that shrink the image come first."""

    def apply(x: Array) -> Array:
        for each in sorted(maps, key=lambda each: each.new_length / each.old_length):
            x = each(x)
        return x

    return apply


def unweighted(maps: Sequence[AxisMap]) -> list[AxisMap]:
    return [replace(each, weights=None) for each in maps]


def term_counts(maps: Sequence[AxisMap], rank: int) -> Array:
    """Of each new element, in a shape that broadcasts against the image."""
    return np.asarray(math.prod(_along(each.counts, each.axis, rank) for each in maps), np.float64)


def spoiled_by_products(result: BoundedArray, values: Array, maps: Sequence[AxisMap]) -> BoundedArray:
    """For a kernel that multiplies by the whole matrices. Their zeros carry a NaN or an infinity over its plane."""
    return result.unspecified(~np.isfinite(values).all(tuple(each.axis for each in maps), keepdims=True))
