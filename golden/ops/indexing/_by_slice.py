"""What index_select, index_add, index_copy and index_fill share: `index` names whole slices of `self` along `dim`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import Array, DType, Shape, Tensor, TensorSpec, shapes

from ._indices import INDEX_DTYPES, Pattern, any_position, index_range, indices, length_of_axis, positions_of

_WRONG_SOURCE = declare.unchecked_if(
    "beside a self of rank 0, or an empty one if source has rank 0",
    lambda self, source: self.rank == 0 or (source.rank == 0 and self.size == 0),
)
_outer_size, _inner_size = declare.around_axis("self", "dim")

INDEX = declare.tensor(dtypes=INDEX_DTYPES, fill=any_position)
QUANTITIES = (_outer_size, length_of_axis, _inner_size)


@declare.rule("source has the shape of self, except on dim; rank 0 counts as [1]", _WRONG_SOURCE, needs=["dim_range"])
def source_shape(self: TensorSpec, source: TensorSpec, dim: int) -> bool:
    whole, part = self.shape or (1,), source.shape or (1,)
    return len(part) == len(whole) and shapes.with_length(part, dim, whole[dim]) == whole


@declare.rule("index has one element for each slice of source", needs=[source_shape, "index_rank"])
def index_length(index: TensorSpec, source: TensorSpec, dim: int) -> bool:
    return index.size == length_of_axis(source, dim)


SOURCE_RULES = (
    declare.rank_at_most(["self", "source"]),
    declare.rank_in("index", (0, 1)),
    source_shape,
    index_length,
    index_range("dim_range"),
)


def exports_unless(reason: str, differs: Callable[..., object]) -> Callable[..., bool]:
    """For `NameMap.exports`, whose own message does not say why a call has no kernel row."""

    def exports(**given: Any) -> bool:
        if declare.by_name.call(differs, given):
            raise declare.NotCoveredError(reason)
        return True

    return exports


def flat_by_slice(shape: Shape, axis: int, index: Tensor) -> Array:
    """The row-major positions of whole slices, in the shape (outer, indices, inner)."""
    outer, length, inner = shapes.around(shape, axis)
    positions = positions_of(index, length).reshape(1, index.data.size, 1)
    return (np.arange(outer).reshape(outer, 1, 1) * length + positions) * inner + np.arange(inner)


def writes(self: Tensor, dim: int, index: Tensor, slices: Array) -> tuple[Array, Array]:
    """The targets and the values, as `_writes` takes them."""
    targets = flat_by_slice(self.shape, dim, index)
    return targets, np.reshape(slices, targets.shape)


def index_for(shape: Shape, dim: int, count: int, pattern: Pattern, dtype: DType) -> TensorSpec:
    return indices(dtype, (count,), shapes.around(shape, dim)[1], pattern)


def shape_of_source(shape: Shape, dim: int, count: int) -> Shape:
    scalar = () if count == 1 else (count,)
    return shapes.with_length(shape, dim, count) if shapes.has_axis(len(shape), dim) else shape or scalar
