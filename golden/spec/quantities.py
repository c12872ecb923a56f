"""Numbers that many kernels compute. Nightly aims at their boundaries, and findings can name them."""

import math
from collections.abc import Callable

from opgold.golden.spec import by_name
from opgold.golden.spec.operator import Arguments
from opgold.golden.tensor.shapes import around, axes_of, count_of

Quantity = Callable[..., int]


def around_axis(tensor: str, axis: str, length: str = "") -> tuple[Quantity, ...]:
    """`outer_size` and `inner_size`: the elements before and after one axis. `length` names those along it."""

    def size(name: str, at: int) -> Quantity:
        parameters = (tensor, by_name.parameter(axis, int | None))
        return by_name.function_of(name, parameters, lambda given: around(given[tensor].shape, given[axis])[at])

    return tuple(size(name, at) for at, name in enumerate(("outer_size", length, "inner_size")) if name)


def size_of(name: str, tensor: str, start: int | None = None, stop: int | None = None) -> Quantity:
    """The elements of a tensor, or of its axes `start:stop`. Of a list, the number of tensors."""

    def size(given: Arguments) -> int:
        found = given[tensor]
        return len(found) if isinstance(found, tuple) else math.prod(found.shape[start:stop])

    return by_name.function_of(name, [tensor], size)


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
