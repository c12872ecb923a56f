"""What index_select, index_add, index_copy and index_fill share: `index` names whole slices of `self` along `dim`."""

from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import Array, DType, Shape, Tensor, TensorSpec, shapes

from ._indices import any_position, index_range, length_of_axis, positions_of

_WRONG_SOURCE = declare.unchecked_if(
    "if self has rank 0, or if self is empty and source has rank 0",
    lambda self, source: self.rank == 0 or (source.rank == 0 and self.size == 0),
)
ADDED = (*declare.dtypes.BASIC, declare.dtypes.BFLOAT16, declare.dtypes.FLOAT64)  # the dtypes of index_add

INDEX = declare.tensor(dtypes=declare.indices.DTYPES, fill=any_position)
QUANTITIES = declare.around_axis("self", "dim", "length_of_axis")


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


def flat_by_slice(shape: Shape, axis: int, index: Tensor) -> Array:
    """The row-major positions of whole slices, in the shape (outer, indices, inner)."""
    outer, length, inner = shapes.around(shape, axis)
    positions = positions_of(index, length).reshape(1, index.data.size, 1)
    return (np.arange(outer).reshape(outer, 1, 1) * length + positions) * inner + np.arange(inner)


def writes(self: Tensor, dim: int, index: Tensor, slices: Array) -> tuple[Array, Array]:
    """The targets and the values, as `_writes` takes them."""
    targets = flat_by_slice(self.shape, dim, index)
    return targets, np.reshape(slices, targets.shape)


def index_factors(
    shape: Shape,
    dim: int,
    count: declare.Count = 4,
    index: declare.indices.Pattern = "random",
    index_dtype: declare.DTypeName = declare.dtypes.INT64,
) -> declare.Arguments:
    """`shape` is the shape of self. `count` is the number of indices, and `index` their pattern."""
    return {"index": declare.indices.tensor(index_dtype, (count,), shapes.around(shape, dim)[1], index)}


def _source(dtype: DType, shape: Shape, dim: int, count: int, **given: Any) -> declare.Arguments:
    scalar = () if count == 1 else (count,)
    slices = shapes.with_length(shape, dim, count) if shapes.has_axis(len(shape), dim) else shape or scalar
    return {"source": declare.random_tensor(dtype, slices, given.get("range"), ADDED)}


with_source = declare.by_name.merged(_source, index_factors)
