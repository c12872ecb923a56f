"""What these operators share: dtype tables, rules, and the pieces that cat joins and split makes."""

import itertools

from opgold.declare import InputError, Shape, TensorSpec, dtypes, shapes

Specs = tuple[TensorSpec, ...]
STANDARD = (*dtypes.BASIC, *dtypes.WIDE_UNSIGNED, *dtypes.WIDE, dtypes.BFLOAT16)
MOST_PIECES = 2100  # just past the last count at which an API changes its path, 2048


def keeps_format(self: TensorSpec, out: TensorSpec | Specs) -> bool:
    """
    Differing formats. aclnn_permute.cpp, aclnn_repeat_interleave.cpp and aclnn_split_tensor.cpp have no check of them,
    and that of their last copy is not published.
    """
    return all(each.format == self.format for each in (out if isinstance(out, tuple) else [out]))


def pieces(shape: Shape, dim: int, others: Shape, count: int | None) -> list[Shape]:
    """`shape`, then the same with each of `others` as its length on `dim`. `count` repeats or cuts that list."""
    if count is not None and not 1 <= count <= MOST_PIECES:
        raise InputError(f"count is {count}, but must be from 1 to {MOST_PIECES}")
    on_axis = shapes.has_axis(len(shape), dim)
    found = [shape, *(shapes.with_length(shape, dim, length) if on_axis else shape for length in others)]
    return list(itertools.islice(itertools.cycle(found), count or len(found)))
