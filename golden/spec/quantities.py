"""Numbers that many kernels compute. Nightly aims at their boundaries, and findings can name them."""

import math
from collections.abc import Callable

from opgold.golden.spec import by_name
from opgold.golden.spec.operator import Arguments
from opgold.golden.tensor.shapes import around, axes_of, count_of

Quantity = Callable[..., int]


def around_axis(tensor: str, axis: str) -> tuple[Quantity, Quantity]:
    """`outer_size` and `inner_size`: the elements before and after one axis."""

    def size(name: str, at: int) -> Quantity:
        return by_name.function_of(name, [tensor, axis], lambda given: around(given[tensor].shape, given[axis])[at])

    return size("outer_size", 0), size("inner_size", 2)


def around_reduced(tensor: str, axes: str) -> tuple[Quantity, Quantity, Quantity]:
    """`outer_size`, `reduced_count` and `inner_size`. No axis stands for all, and one out of range wraps around."""

    def outer(given: Arguments) -> int:
        shape = given[tensor].shape
        return math.prod(shape[: min(axes_of(shape, given[axes]), default=0)])

    def inner(given: Arguments) -> int:
        shape = given[tensor].shape
        return math.prod(shape[max(axes_of(shape, given[axes]), default=0) + 1 :])

    parameters = (tensor, by_name.parameter(axes, object | None))
    return (
        by_name.function_of("outer_size", parameters, outer),
        by_name.function_of("reduced_count", parameters, lambda given: count_of(given[tensor].shape, given[axes])),
        by_name.function_of("inner_size", parameters, inner),
    )
