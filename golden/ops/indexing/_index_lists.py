"""
The list `indices` of index and index_put.

Each of its tensors is an index for one axis, a mask for as many axes as it has, or empty to take a whole axis.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np

from opgold import declare
from opgold.declare import Array, DType, Shape, Tensor, TensorSpec, dtypes, torch

Specs = tuple[TensorSpec, ...]
Mask = Literal["some", "all", "one", "none"]


def is_mask(index: TensorSpec) -> bool:
    return index.size > 0 and index.dtype == dtypes.BOOL


def placed(indices: Specs) -> Iterator[tuple[TensorSpec, range]]:
    """Those with elements, each with the axes of self that it takes."""
    start = 0
    for index in indices:
        stop = start + (index.rank if is_mask(index) else 1)
        if index.size:
            yield index, range(start, stop)
        start = stop


def _common_shape(indices: Specs) -> Shape | None:
    """None if they do not broadcast. A mask counts as the list of its true positions."""
    filled = (each for each, _ in placed(indices))
    return declare.shapes.broadcast_shape(
        *((int(np.count_nonzero(each.elements())),) if is_mask(each) else each.shape for each in filled)
    )


def selected(shape: Shape, indices: Specs) -> Shape:
    """The common shape stands where the indexed axes were, or in front if a whole axis lies between them."""
    taken = [axis for _, axes in placed(indices) for axis in axes]
    others = tuple(length for axis, length in enumerate(shape) if axis not in taken)
    at = taken[0] if taken and taken[-1] - taken[0] < len(taken) else 0
    return (*others[:at], *(_common_shape(indices) or ()), *others[at:])


@declare.rule("each tensor of indices is int32, int64 or bool, or empty")
def indices_dtype(indices: Specs) -> bool:
    return all(each.size == 0 or each.dtype in (*declare.indices.DTYPES, dtypes.BOOL) for each in indices)


@declare.rule("indices has no more tensors than self has axes")
def indices_count(self: TensorSpec, indices: Specs) -> bool:
    return len(indices) <= self.rank


@declare.rule(
    "the indices broadcast together and lie on axes of self, and no mask has rank 0",
    declare.UNCHECKED,
    needs=["mask_shape"],
)
def indices_agree(self: TensorSpec, indices: Specs) -> bool:
    return all(axes and axes.stop <= self.rank for _, axes in placed(indices)) and _common_shape(indices) is not None


@declare.rule("each index is in [-length, length - 1] of its axis", declare.UNCHECKED, needs=[indices_agree])
def indices_range(self: TensorSpec, indices: Specs) -> bool:
    return all(
        declare.indices.is_in_range(index, self.shape[axes.start], negatives=True) for index, axes in placed(indices)
    )


def number_of_positions(indices: Specs) -> int:
    return math.prod(_common_shape(indices) or ())


def slice_size(self: TensorSpec, indices: Specs) -> int:
    """Of the axes after the last indexed one."""
    return math.prod(self.shape[max((axes.stop for _, axes in placed(indices)), default=0) :])


def key(indices: Sequence[Tensor]) -> tuple[Array | slice, ...]:
    """As NumPy takes them. After a mask, there may be more empty tensors than axes."""
    found = [each.data if each.data.size else slice(None) for each in indices]
    while isinstance(found[-1], slice):
        found.pop()
    return tuple(found)


def torch_key(indices: Sequence["torch.Tensor"]) -> list["torch.Tensor | None"]:
    given = [each if each.numel() else None for each in indices]
    while given and given[-1] is None:
        given.pop()
    return given


def _mask(shape: Shape, pattern: Mask) -> TensorSpec:
    declare.check_readable(size := math.prod(shape))
    chosen = np.resize([True, False, False, True, True, False, False], size)
    if pattern != "some":
        chosen[:] = pattern == "all"
        chosen[-1:] = pattern != "none"
    return TensorSpec(dtypes.BOOL, shape, declare.fills.Values(chosen.tobytes()))


def _thinned(shape: Shape, turn: int) -> Shape:
    """All but one axis are 1, or left out if they come before it. One axis is 1 every other turn."""
    at = turn % max(len(shape), 2)
    return (shape[at], *[1] * (len(shape) - at - 1)) if at < len(shape) else (1,)


def of_letters(
    shape: Shape,
    axes: str,
    index_shape: Shape,
    index: declare.indices.Pattern,
    index_dtype: DType,
    mask: Mask,
    *,
    broadcast: bool,
) -> Specs:
    """From the factors of these names."""
    if not axes or set(axes) - set("i_mr"):
        raise declare.InputError(f"axes is {axes!r}, but must be one or more of the letters i, _, m and r")
    members = []
    for at, letter in enumerate(axes):
        lengths = shape[at:] or (1,)
        if letter == "i":
            own = _thinned(index_shape, axes[:at].count("i")) if broadcast else index_shape
            members.append(declare.indices.tensor(index_dtype, own, lengths[0], index))
        elif letter == "_":
            members.append(TensorSpec(index_dtype, (0,)))
        else:
            members.append(_mask(lengths if letter == "r" else lengths[:1], mask))
    return tuple(members)
