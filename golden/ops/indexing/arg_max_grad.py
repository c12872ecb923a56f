"""ArgMaxGrad: a copy of `var` in which, along one axis, the position in `indices` takes `updates`."""

import math
from typing import TYPE_CHECKING, Literal

import numpy as np

from opgold.golden.spec.constraints import LIKE_ND, dtype_in, format_in, same_dtype
from opgold.golden.spec.fields import DTypeName, Int, Rank, Shape
from opgold.golden.spec.operator import Api, Arguments, Attribute, Input, Kernel, Operator, Output
from opgold.golden.spec.rules import TILING, UNCHECKED, rule
from opgold.golden.spec.signature import CType, Parameter
from opgold.golden.spec.socs import A2_A3, ASCEND910, ASCEND950
from opgold.golden.tensor import fills
from opgold.golden.tensor.dtypes import FLOAT16, FLOAT32, INT8, INT32
from opgold.golden.tensor.number_types import Array
from opgold.golden.tensor.shapes import around, has_axis, with_rank_around, without_axis
from opgold.golden.tensor.tensors import Tensor, TensorSpec

if TYPE_CHECKING:
    import torch

INT32_MIN, INT32_MAX = INT32.bounds
Indices = Literal["mostly_hit", "all_hit", "first", "last", "out_of_range", "edges", "near_misses", "any_int32"]


@rule("var has rank 1 or more", TILING)
def min_rank(var: TensorSpec) -> bool:
    return var.rank >= 1


@rule("dimension is in [-rank, rank - 1]", TILING, needs=[min_rank])
def dimension_range(var: TensorSpec, dimension: int) -> bool:
    return has_axis(var.rank, dimension)


@rule("the axis is at most 2^31 - 1 long, since its positions are int32", TILING, needs=[dimension_range])
def axis_length(var: TensorSpec, dimension: int) -> bool:
    return var.shape[dimension] <= INT32_MAX


@rule("updates has the shape of indices", TILING)
def updates_shape(indices: TensorSpec, updates: TensorSpec) -> bool:
    return updates.shape == indices.shape


@rule("indices has one element for each line of var along the axis", TILING, needs=[dimension_range])
def indices_count(var: TensorSpec, indices: TensorSpec, dimension: int) -> bool:
    return indices.size == math.prod(without_axis(var.shape, dimension))


@rule("indices has one axis fewer than var; for var of rank 1, shape [1] will do too", TILING, needs=[indices_count])
def indices_rank(var: TensorSpec, indices: TensorSpec) -> bool:
    return indices.rank == var.rank - 1 or indices.rank == var.rank == 1


@rule("indices has the shape of var with the axis removed", TILING, needs=[indices_rank])
def indices_shape(var: TensorSpec, indices: TensorSpec, dimension: int) -> bool:
    return var.rank == 1 or indices.shape == without_axis(var.shape, dimension)


def reference(var: Tensor, indices: Tensor, updates: Tensor, dimension: int) -> Array:
    outer, length, inner = around(var.shape, dimension)
    y = var.data.reshape(outer, length, inner).copy()
    positions = indices.data.reshape(outer, inner)
    rows, columns = np.nonzero((positions >= 0) & (positions < length))
    y[rows, positions[rows, columns], columns] = updates.data.reshape(outer, inner)[rows, columns]
    return y.reshape(var.shape)


def in_torch(var: "torch.Tensor", indices: "torch.Tensor", updates: "torch.Tensor", dimension: int) -> "torch.Tensor":
    y = var.clone()
    if y.numel():
        lines = y.movedim(dimension, -1)
        asked = indices.reshape(*lines.shape[:-1], 1).long()
        places = asked.clamp(0, lines.shape[-1] - 1)
        lines.scatter_(-1, places, updates.reshape(asked.shape).where(places == asked, lines.gather(-1, places)))
    return y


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


def build(
    dtype: DTypeName,
    shape: Shape,
    dimension: Int = 0,
    rank: Rank | None = None,
    indices: Indices = "mostly_hit",
    indices_dtype: DTypeName = INT32,
    indices_shape: Shape | None = None,
) -> Arguments:
    shape, dimension = with_rank_around(shape, dimension, rank)
    length, lines = (
        (shape[dimension], without_axis(shape, dimension)) if has_axis(len(shape), dimension) else (1, shape)
    )
    lines = lines if indices_shape is None else indices_shape
    return {
        "var": TensorSpec(dtype, shape),
        "indices": TensorSpec(indices_dtype, lines, _indices(indices, length) if indices_dtype == INT32 else None),
        "updates": TensorSpec(dtype, lines),
        "dimension": dimension,
    }


def outer_size(var: TensorSpec, dimension: int) -> int:
    return around(var.shape, dimension)[0]


def length_of_axis(var: TensorSpec, dimension: int) -> int:
    return around(var.shape, dimension)[1]


def inner_size(var: TensorSpec, dimension: int) -> int:
    return around(var.shape, dimension)[2]


API = Api(
    "aclnnArgMaxGrad",
    (
        Parameter("var", CType.TENSOR, "var"),
        Parameter("indices", CType.TENSOR, "indices"),
        Parameter("updates", CType.TENSOR, "updates"),
        Parameter("dimension", CType.INT64, "dimension"),
        Parameter("out", CType.TENSOR, "y"),
    ),
    generated=True,
    vendor_only=True,
)

OPERATOR = Operator(
    name="arg_max_grad",
    inputs=(
        Input("var", copied=True),
        Input("indices", fill=_default_indices, needs=(dimension_range,)),
        Input("updates", copied=True),
    ),
    attributes=(Attribute("dimension", Int),),
    outputs=(Output("y", lambda var: TensorSpec(var.dtype, var.shape), "exact", wrong_shape=UNCHECKED),),
    dtypes=dict.fromkeys((ASCEND910, *A2_A3, ASCEND950), (FLOAT16, FLOAT32, INT32, INT8)),
    rules=(
        same_dtype("updates", "var"),
        dtype_in("indices", [INT32]),
        format_in(["var", "indices", "updates", "y"], LIKE_ND),
        min_rank,
        dimension_range,
        axis_length,
        updates_shape,
        indices_count,
        indices_rank,
        indices_shape,
    ),
    apis=(API,),
    reference=reference,
    in_torch=in_torch,
    build=build,
    quantities=(outer_size, length_of_axis, inner_size),
    kernels=(Kernel("arg_max_grad", {"var": "var", "indices": "indices", "updates": "updates"}),),
    working_bytes=0,
    summary=__doc__,
)
