"""What the Nd operators share: the last axis of `indices` has coordinates on the first axes of `var`."""

import math
from functools import lru_cache

import numpy as np

from opgold import declare
from opgold.declare import Array, DType, Rule, Shape, Tensor, TensorSpec, dtypes, fills, torch

MOST_COORDINATES = 7


def any_position(var: TensorSpec, indices: TensorSpec) -> fills.Fill:
    return declare.indices.default_fill(indices.dtype, min(var.shape[: math.prod(indices.shape[-1:])], default=1))


INDICES = declare.tensor(dtypes=declare.indices.DTYPES, read_by_contract=True, fill=any_position)


def named_shape(var: TensorSpec, indices: TensorSpec) -> Shape:
    """Of the slices that the indices name."""
    return *indices.shape[:-1], *var.shape[indices.shape[-1] :]


def are_in_range(var: TensorSpec, indices: TensorSpec, *, negatives: bool) -> bool:
    points, lengths = indices.elements().reshape(-1, indices.shape[-1]), np.array(var.shape[: indices.shape[-1]])
    return bool(((points >= -lengths * negatives) & (points < lengths)).all())


@declare.rule("the last axis of indices has a length from 1 to 7, and no more than the rank of var", needs=["min_rank"])
def coordinate_count(var: TensorSpec, indices: TensorSpec) -> bool:
    return 1 <= indices.shape[-1] <= min(var.rank, MOST_COORDINATES)


@declare.rule("updates has the shape of the slices that the indices name", needs=[coordinate_count])
def updates_shape(var: TensorSpec, indices: TensorSpec, updates: TensorSpec) -> bool:
    return updates.shape == named_shape(var, indices)


@declare.rule(
    "each coordinate is in [0, length - 1] of its axis", declare.UNCHECKED, needs=["indices_dtype", coordinate_count]
)
def indices_range(var: TensorSpec, indices: TensorSpec) -> bool:
    return are_in_range(var, indices, negatives=False)


RULES: tuple[Rule, ...] = (
    declare.rank_at_most(["var", "indices", "updates"], status=declare.UNCHECKED),
    declare.rank_at_least(["indices"], 2),
    coordinate_count,
    updates_shape,
    indices_range,
)


def slice_size(var: TensorSpec, indices: TensorSpec) -> int:
    return math.prod(var.shape[math.prod(indices.shape[-1:]) :])


QUANTITIES = (declare.size_of("number_of_positions", "indices", stop=-1), slice_size)


def targets(var: Tensor, indices: Tensor) -> Array:
    """The row-major position of each element of the named slices."""
    points = indices.data.astype(np.int64).reshape(-1, indices.shape[-1])
    starts = points @ np.array(declare.row_major_strides(var.shape)[: indices.shape[-1]], np.int64)
    return np.asarray(starts[:, None] + np.arange(slice_size(var.spec, indices.spec))).reshape(
        named_shape(var.spec, indices.spec)
    )


def torch_key(indices: "torch.Tensor") -> tuple["torch.Tensor", ...]:
    return indices.long().unbind(-1)


@lru_cache(maxsize=16)
def coordinates(dtype: DType, batch: Shape, lengths: Shape, pattern: declare.indices.Pattern) -> TensorSpec:
    """The pattern is that of the slices, counted in row-major order. One out of range shows in the first coordinate."""
    shape = (*batch, len(lengths))
    if dtype not in declare.indices.DTYPES or 0 in shape:
        return TensorSpec(dtype, shape)
    declare.check_readable(math.prod(shape))
    flat = declare.indices.tensor(dtypes.INT64, batch, math.prod(lengths), pattern)
    rest, columns = declare.generate_tensor(flat, 0, "", "").data.reshape(-1), []
    for length in lengths[:0:-1]:
        rest, column = np.divmod(rest, max(length, 1))
        columns.append(column)
    return TensorSpec(dtype, shape, fills.Values(np.stack([rest, *columns[::-1]], -1).astype(dtype.storage).tobytes()))


def index_factors(
    shape: Shape,
    depth: declare.Rank = 1,
    index_shape: Shape = (4,),
    index: declare.indices.Pattern = "random",
    index_dtype: declare.DTypeName = dtypes.INT64,
) -> declare.Arguments:
    """Each index has `depth` coordinates. `index_shape` has the other axes of indices, and `index` their pattern."""
    return {"indices": coordinates(index_dtype, index_shape, (*shape, *[1] * depth)[:depth], index)}


def _updates(dtype: DType, shape: Shape, depth: int, index_shape: Shape) -> declare.Arguments:
    return {"updates": TensorSpec(dtype, (*index_shape, *shape[depth:]))}


with_updates = declare.by_name.merged(_updates, index_factors)
