"""What these operators share: dtype tables, rules, and the pieces that cat joins and split makes."""

import functools
import itertools
from collections.abc import Iterable

import numpy as np

from opgold.declare import Array, DType, InputError, Shape, TensorSpec, dtypes, promoted, rule, shapes, socs

Specs = tuple[TensorSpec, ...]
STANDARD = (*dtypes.BASIC, *dtypes.WIDE_UNSIGNED, *dtypes.WIDE, dtypes.BFLOAT16)
MOST_PIECES = 2100  # just past the last count at which an API changes its path, 2048


@rule("self is not bfloat16; the API accepts bfloat16, but these SoCs have no kernel for it", socs=socs.BEFORE_A2)
def has_bfloat16(self: TensorSpec) -> bool:
    return self.dtype != dtypes.BFLOAT16


def keeps_format(self: TensorSpec, out: TensorSpec | Specs) -> bool:
    """
    Differing formats. aclnn_permute.cpp, aclnn_repeat_interleave.cpp and aclnn_split_tensor.cpp do not check formats,
    and the check in their last copy is not published.
    """
    return all(each.format == self.format for each in (out if isinstance(out, tuple) else [out]))


def joined_dtype(members: Iterable[DType]) -> DType | None:
    """The APIs promote each member with the dtype so far. So uint16 may follow complex64, but not precede it."""
    distinct: dict[DType | None, None] = dict.fromkeys(members)
    return functools.reduce(lambda so_far, member: so_far and member and promoted(member, so_far), distinct)


def diagonal_numbers(shape: Shape) -> Array:
    """For each element of a matrix: its column less its row."""
    return np.arange(shape[-1]) - np.arange(shape[-2])[:, None]


def cycled(found: list[Shape], count: int | None) -> list[Shape]:
    """`count` repeats or cuts the list."""
    if count is not None and not 1 <= count <= MOST_PIECES:
        raise InputError(f"count is {count}, but must be from 1 to {MOST_PIECES}")
    return list(itertools.islice(itertools.cycle(found), count or len(found)))


def pieces(shape: Shape, dim: int, others: Shape, count: int | None) -> list[Shape]:
    """`shape`, then the same with each of `others` as its length on `dim`. `count` repeats or cuts that list."""
    on_axis = shapes.has_axis(len(shape), dim)
    return cycled([shape, *(shapes.with_length(shape, dim, length) if on_axis else shape for length in others)], count)
