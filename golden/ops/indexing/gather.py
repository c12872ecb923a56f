"""Gather: each element of `index` picks one element of `self` from its own line along `dim`."""

from typing import TYPE_CHECKING

from opgold.golden.ops.indexing import _by_element, _indices
from opgold.golden.ops.indexing._by_element import (
    axis_length,
    fits_beside,
    has_dim,
    index_shape,
    inner_size,
    outer_size,
)
from opgold.golden.ops.indexing._indices import Pattern, flat_by_element, indices
from opgold.golden.spec.constraints import rank_at_most
from opgold.golden.spec.fields import Count, DTypeName, Flag, Int, Rank, Shape
from opgold.golden.spec.operator import Api, Arguments, Attribute, Input, Kernel, Operator, Output
from opgold.golden.spec.rules import INVALID, rule
from opgold.golden.spec.signature import CType, Parameter
from opgold.golden.spec.socs import A2_A3, ASCEND950
from opgold.golden.tensor.dtypes import (
    BASIC,
    BFLOAT16,
    FLOAT8_E4M3FN,
    FLOAT8_E5M2,
    FLOAT8_E8M0,
    FLOAT64,
    INT64,
    WIDE_UNSIGNED,
)
from opgold.golden.tensor.number_types import Array
from opgold.golden.tensor.shapes import around, with_rank_around
from opgold.golden.tensor.tensors import Tensor, TensorSpec

if TYPE_CHECKING:
    import torch

_DTYPES = (*BASIC, BFLOAT16, *WIDE_UNSIGNED, FLOAT64)


@rule("index has the rank of self; rank 0 counts as 1", INVALID)
def same_rank(self: TensorSpec, index: TensorSpec) -> bool:
    return max(self.rank, 1) == max(index.rank, 1)


@rule("dim is in [-rank, rank - 1]", INVALID)
def dim_range(self: TensorSpec, dim: int) -> bool:
    return has_dim(self, dim)


@rule("index is empty, or no longer than self on any axis but dim", INVALID, needs=[same_rank, dim_range])
def index_fits(self: TensorSpec, index: TensorSpec, dim: int) -> bool:
    return fits_beside(self, index, dim)


@rule("the axis dim of self is empty only if index is", INVALID, needs=[dim_range])
def axis_not_empty(self: TensorSpec, index: TensorSpec, dim: int) -> bool:
    return index.size == 0 or axis_length(self, dim) > 0


def reference(self: Tensor, index: Tensor, dim: int) -> Array:
    return self.data.reshape(-1)[flat_by_element(self.shape, dim, index).reshape(-1)].reshape(index.shape)


def in_torch(self: "torch.Tensor", index: "torch.Tensor", dim: int) -> "torch.Tensor":
    if not index.numel():
        return self.new_empty(index.shape)
    return self.gather(dim, _by_element.torch_index(index, self, dim))


def build(
    dtype: DTypeName,
    shape: Shape,
    rank: Rank | None = None,
    dim: Int = 0,
    count: Count = 4,
    index: Pattern = "random",
    index_dtype: DTypeName = INT64,
    narrower: Flag = False,
) -> Arguments:
    """`count` is the length of index along `dim`. `narrower` makes it one shorter than self on the other axes."""
    shape, dim = with_rank_around(shape, dim, rank)
    lines = index_shape(shape, dim, count, narrower=narrower)
    positions = indices(index_dtype, lines, around(shape, dim)[1], index, dim)
    return {"self": TensorSpec(dtype, shape), "index": positions, "dim": dim}


def _read_kernel(dim: int = 0) -> Arguments:
    return {"dim": dim}


API = Api(
    "aclnnGather",
    (
        Parameter("self", CType.TENSOR, "self"),
        Parameter("dim", CType.INT64, "dim"),
        Parameter("index", CType.TENSOR, "index"),
        Parameter("out", CType.TENSOR, "out"),
    ),
)

OPERATOR = Operator(
    name="gather",
    inputs=(Input("self", copied=True), _by_element.INDEX),
    attributes=(Attribute("dim", Int),),
    outputs=(Output("out", lambda self, index: TensorSpec(self.dtype, index.shape), "exact"),),
    dtypes={**dict.fromkeys(A2_A3, _DTYPES), ASCEND950: (*_DTYPES, FLOAT8_E5M2, FLOAT8_E4M3FN, FLOAT8_E8M0)},
    rules=(
        _indices.index_dtype(unless_empty=True),
        same_rank,
        rank_at_most(["self"]),
        dim_range,
        index_fits,
        axis_not_empty,
        _by_element.range_rule(axis_not_empty),
    ),
    apis=(API,),
    reference=reference,
    in_torch=in_torch,
    build=build,
    quantities=(outer_size, inner_size),
    kernels=tuple(
        Kernel(name, {"x": "self", "index": "index"}, _read_kernel)
        for name in ("gather_elements", "gather_elements_v2")
    ),
    summary=__doc__,
    notes=(
        "The result is a copy, compared bit for bit.",
        _by_element.RANGE_NOTE,
        "ascend950 and its 8-bit floats follow the code; the docs list only ascend910b and ascend910_93.",
    ),
)
