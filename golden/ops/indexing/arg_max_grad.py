"""ArgMaxGrad: a copy of `var` in which, along one axis, the position in `indices` is set to `updates`."""

import math
from typing import Literal

import numpy as np

from opgold import declare
from opgold.declare import Array, DType, DTypeName, Shape, Tensor, TensorSpec, dtypes, fills, shapes, socs, torch

DTYPES = dict.fromkeys((socs.ASCEND910, *socs.FROM_A2), (dtypes.FLOAT16, dtypes.FLOAT32, dtypes.INT32, dtypes.INT8))
INT32 = dtypes.INT32
INT32_MIN, INT32_MAX = INT32.bounds
Indices = Literal["mostly_hit", "all_hit", "first", "last", "out_of_range", "edges", "near_misses", "any_int32"]


@declare.rule(
    "the axis is at most 2^31 - 1 long, since its positions are int32", declare.TILING, needs=["dimension_range"]
)
def axis_length(var: TensorSpec, dimension: int) -> bool:
    return var.shape[dimension] <= INT32_MAX


@declare.rule("indices has one element for each line of var along the axis", declare.TILING, needs=["dimension_range"])
def indices_count(var: TensorSpec, indices: TensorSpec, dimension: int) -> bool:
    return indices.size == math.prod(shapes.without_axis(var.shape, dimension))


@declare.rule(
    "indices has one axis fewer than var; for var of rank 1, shape [1] is accepted too",
    declare.TILING,
    needs=[indices_count],
)
def indices_rank(var: TensorSpec, indices: TensorSpec) -> bool:
    return indices.rank == var.rank - 1 or indices.rank == var.rank == 1


@declare.rule("indices has the shape of var with the axis removed", declare.TILING, needs=[indices_rank])
def indices_shape(var: TensorSpec, indices: TensorSpec, dimension: int) -> bool:
    return var.rank == 1 or indices.shape == shapes.without_axis(var.shape, dimension)


def _indices(kind: Indices, length: int) -> fills.Fill:
    last, beyond = min(max(length - 1, 0), INT32_MAX), min(length, INT32_MAX)
    misses = [-1, beyond, INT32_MIN, INT32_MAX]
    # These would hit, were an index cut to 8 or 16 bits, or compared as a float16 or float32.
    near = [min(index, INT32_MAX) for index in (last, last + 1, last + 2**8, last + 2**16, last - 2**16, 2**24 + last)]
    return {
        "mostly_hit": fills.uniform(INT32, 0, last, include=misses),
        "all_hit": fills.uniform(INT32, 0, last),
        "first": fills.values(INT32, [0]),
        "last": fills.values(INT32, [last]),
        "out_of_range": fills.uniform(INT32, -last - 1, -1, include=misses),  # all would hit if negatives wrapped
        "edges": fills.uniform(INT32, 0, last, include=[last, 0, beyond, -1, max(last - 1, 0)]),
        "near_misses": fills.among(INT32, near),
        "any_int32": fills.AnyBits(),
    }[kind]


def _default_indices(var: TensorSpec, indices: TensorSpec, dimension: int) -> fills.Fill:
    return _indices("mostly_hit", var.shape[dimension]) if indices.dtype == INT32 else fills.AnyBits()


@declare.operator(
    aclnn=declare.aclnn(
        "aclnnArgMaxGrad(aclTensor *var, aclTensor *indices, aclTensor *updates, int64_t dimension, aclTensor *out)",
        generated=True,
        vendor_only=True,
    ),
    graph="ArgMaxGrad",
    inputs={
        "var": declare.tensor("*outer length@dimension *inner", DTYPES, copied=True),
        "indices": declare.tensor(dtypes=INT32, fill=_default_indices, needs=["dimension_range"]),
        "updates": declare.tensor(like="var", copied=True),
    },
    outputs={"y": declare.like("var", wrong_shape=declare.UNCHECKED)},
    rules=[
        declare.format_in(["var", "indices", "updates", "y"], declare.LIKE_ND),
        declare.rank_at_least(["var"], status=declare.TILING),
        declare.axis_in_range("dimension", "var", declare.TILING).but(needs=["min_rank"]),
        axis_length,
        declare.same_shape("updates", "indices", declare.TILING),
        indices_count,
        indices_rank,
        indices_shape,
    ],
    defaults={"dimension": 0},
    quantities=declare.around_axis("var", "dimension", "length_of_axis"),
    working_bytes=0,
)
def arg_max_grad(var: Tensor, indices: Tensor, updates: Tensor, dimension: int) -> Array:
    outer, length, inner = shapes.around(var.shape, dimension)
    y = var.data.reshape(outer, length, inner).copy()
    positions = indices.data.reshape(outer, inner)
    rows, columns = np.nonzero((positions >= 0) & (positions < length))
    y[rows, positions[rows, columns], columns] = updates.data.reshape(outer, inner)[rows, columns]
    return y.reshape(var.shape)


@arg_max_grad.in_torch
def _in_torch(var: "torch.Tensor", indices: "torch.Tensor", updates: "torch.Tensor", dimension: int) -> "torch.Tensor":
    y = var.clone()
    if y.numel():
        lines = y.movedim(dimension, -1)
        asked = indices.reshape(*lines.shape[:-1], 1).long()
        places = asked.clamp(0, lines.shape[-1] - 1)
        lines.scatter_(-1, places, updates.reshape(asked.shape).where(places == asked, lines.gather(-1, places)))
    return y


@arg_max_grad.factors
def _factors(
    dtype: DType,
    shape: Shape,
    dimension: int,
    indices: Indices = "mostly_hit",
    indices_dtype: DTypeName = INT32,
    indices_shape: Shape | None = None,
) -> declare.Arguments:
    has_axis = shapes.has_axis(len(shape), dimension)
    length, lines = (shape[dimension], shapes.without_axis(shape, dimension)) if has_axis else (1, shape)
    lines = lines if indices_shape is None else indices_shape
    fill = _indices(indices, length) if indices_dtype == INT32 else None
    return {"indices": TensorSpec(indices_dtype, lines, fill), "updates": TensorSpec(dtype, lines)}
