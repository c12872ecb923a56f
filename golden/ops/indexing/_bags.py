"""The bags of embedding_bag: how `offsets` cuts `indices`, and the shapes that follow."""

import math
from typing import Literal

import numpy as np

from opgold import declare
from opgold.declare import UNCHECKED, Array, DType, Integer, Rule, Shape, TensorSpec, dtypes, fills, socs

SUM, MEAN, MAX = range(3)
INDEX_DTYPES = (dtypes.INT64, dtypes.INT32, dtypes.INT16, dtypes.INT8, dtypes.UINT8)
Sizes = Literal["uneven", "equal", "some_empty", "first_only", "last_only"]


def is_max(mode: int) -> bool:
    return mode not in (SUM, MEAN)


def number_of_bags(offsets: TensorSpec, include_last_offset: bool) -> int:
    return max(offsets.size - include_last_offset, 0)


def table_shape(weight: TensorSpec, offsets: TensorSpec, include_last_offset: bool) -> Shape:
    return number_of_bags(offsets, include_last_offset), math.prod(weight.shape[1:])


def _counts_shape(offsets: TensorSpec, include_last_offset: bool, soc: str) -> Shape:
    return (number_of_bags(offsets, include_last_offset and soc != socs.ASCEND950),)


def _index_spec(indices: TensorSpec, offsets: TensorSpec, shape: Shape) -> TensorSpec:
    return TensorSpec(dtypes.INT64 if dtypes.INT64 in (indices.dtype, offsets.dtype) else dtypes.INT32, shape)


def offset2bag(indices: TensorSpec, offsets: TensorSpec) -> TensorSpec:
    return _index_spec(indices, offsets, (indices.size,))


def bag_size(indices: TensorSpec, offsets: TensorSpec, include_last_offset: bool, soc: str) -> TensorSpec:
    return _index_spec(indices, offsets, _counts_shape(offsets, include_last_offset, soc))


def max_indices(
    weight: TensorSpec, indices: TensorSpec, offsets: TensorSpec, mode: int, include_last_offset: bool, soc: str
) -> TensorSpec:
    if is_max(mode):
        return _index_spec(indices, offsets, table_shape(weight, offsets, include_last_offset))
    return _index_spec(
        indices, offsets, (0 if soc == socs.ASCEND950 else number_of_bags(offsets, include_last_offset),)
    )


def _most_axes(soc: str) -> int:
    return 2 if soc == socs.ASCEND950 else 1


@declare.rule("indices or offsets is int32 or int64", needs=["indices_dtype", "offsets_dtype"])
def one_index_dtype(indices: TensorSpec, offsets: TensorSpec) -> bool:
    return indices.dtype in declare.indices.DTYPES or offsets.dtype in declare.indices.DTYPES


@declare.rule("indices has rank 1 or less; on ascend950, 2 or less")
def indices_rank(indices: TensorSpec, soc: str) -> bool:
    return indices.rank <= _most_axes(soc)


@declare.rule(
    "per_sample_weights has as many elements as indices, and rank 1; on ascend950, rank 1 or 2", needs=[indices_rank]
)
def per_sample_weights_shape(indices: TensorSpec, per_sample_weights: TensorSpec, soc: str) -> bool:
    return per_sample_weights.size == indices.size and 1 <= per_sample_weights.rank <= _most_axes(soc)


@declare.rule("only a sum has per_sample_weights", socs=[*socs.BEFORE_A2, *socs.A2_A3])
def weights_only_for_sum(per_sample_weights: TensorSpec | None, mode: int) -> bool:
    return per_sample_weights is None or mode == SUM


@declare.rule("each element of indices names a row of weight", UNCHECKED, needs=["weight_rank", "indices_dtype"])
def indices_range(weight: TensorSpec, indices: TensorSpec) -> bool:
    least, greatest = declare.indices.extremes(indices) if indices.size else (0, -1)
    return least >= 0 and greatest < weight.shape[0]


@declare.rule(
    "offsets rises from 0 to at most the number of indices, and ends there with include_last_offset; if indices is a "
    "matrix, offsets has one element for each row, and include_last_offset is false",
    UNCHECKED,
    needs=["offsets_dtype", "offsets_rank", indices_rank],
)
def offsets_cut_indices(indices: TensorSpec, offsets: TensorSpec, include_last_offset: bool) -> bool:
    if indices.rank == 2:
        return offsets.size == indices.shape[0] and not include_last_offset
    if not offsets.size:
        return not (indices.size or include_last_offset)
    starts = offsets.elements().astype(np.int64)
    ends_well = starts[-1] == indices.size if include_last_offset else starts[-1] <= indices.size
    return bool(starts[0] == 0 and ends_well and (starts[1:] >= starts[:-1]).all())


@declare.rule("offset2bag has rank 1 or less, and as many elements as indices or none")
def offset2bag_shape(indices: TensorSpec, offset2bag: TensorSpec) -> bool:
    return offset2bag.rank <= 1 and offset2bag.size in (0, indices.size)


@declare.rule("bag_size has rank 1 or less, and an element for each bag; on ascend950, for each offset")
def bag_size_shape(bag_size: TensorSpec, inferred_bag_size: TensorSpec) -> bool:
    return bag_size.rank <= 1 and bag_size.size == inferred_bag_size.size


@declare.rule(
    "for a maximum, max_indices has the shape of output; otherwise it is like bag_size, or on ascend950 of any shape "
    "of rank 2 or less"
)
def max_indices_shape(max_indices: TensorSpec, inferred_max_indices: TensorSpec, mode: int, soc: str) -> bool:
    if is_max(mode):
        return max_indices.shape == inferred_max_indices.shape
    return max_indices.rank <= _most_axes(soc) and (
        soc == socs.ASCEND950 or max_indices.size == inferred_max_indices.size
    )


_OF_OUTPUTS = (
    *(declare.dtype_in(name, declare.indices.DTYPES) for name in ("offset2bag", "bag_size", "max_indices")),
    offset2bag_shape,
    bag_size_shape,
    max_indices_shape,
)
RULES: tuple[Rule, ...] = (
    one_index_dtype,
    declare.rank_in("weight", [2]),
    indices_rank,
    declare.rank_in("offsets", (0, 1)),
    per_sample_weights_shape,
    weights_only_for_sum,
    indices_range,
    offsets_cut_indices,
    *(each.but(needs=["not_null"]) for each in _OF_OUTPUTS),
)


def any_row(weight: TensorSpec, indices: TensorSpec) -> fills.Fill:
    dtype, rows = indices.dtype, math.prod(weight.shape[:1])
    if dtype in declare.indices.DTYPES or not isinstance(dtype, Integer):
        return declare.indices.default_fill(dtype, rows)
    return fills.uniform(dtype, 0, min(max(rows - 1, 0), dtype.bounds[1]))


def starts(dtype: DType, count: int, total: int, sizes: Sizes, *, with_end: bool) -> fills.Fill:
    """`count` offsets into `total` indices. Those that the dtype cannot hold are its greatest value."""
    if dtype not in INDEX_DTYPES or not count:
        return fills.AnyBits()
    assert isinstance(dtype, Integer)
    declare.check_readable(count)
    bags = max(count - with_end, 1)
    cycle = {"uneven": [3, 1, 5, 2, 4], "equal": [1], "some_empty": [0, 3, 0, 0, 2]}.get(sizes, [0])
    shares = np.resize(cycle, bags)
    if not shares.any():
        shares[-1 if sizes == "last_only" else 0] = 1
    found: Array = np.append(0, np.cumsum(shares) * min(total, 2**36) // shares.sum())[:count]
    return fills.Values(np.minimum(found, dtype.bounds[1]).astype(dtype.storage).tobytes())


def uneven_starts(indices: TensorSpec, offsets: TensorSpec, include_last_offset: bool) -> fills.Fill:
    sizes: Sizes = "equal" if indices.rank == 2 else "uneven"
    return starts(offsets.dtype, offsets.size, indices.size, sizes, with_end=include_last_offset)
