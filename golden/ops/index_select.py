"""IndexSelect: the slices of `self` along `dim` that a list of indices names, in its order."""

from typing import TYPE_CHECKING

import numpy as np

from opgold.golden.dtypes import BFLOAT16, INT64
from opgold.golden.errors import NotCoveredError
from opgold.golden.fields import Count, DTypeName, Flag, Int, Rank, Shape
from opgold.golden.number_types import Array
from opgold.golden.operator import Api, Arguments, Attribute, Input, Kernel, Operator, Output
from opgold.golden.ops import _indices
from opgold.golden.ops._by_element import INDEX, axis_length, has_dim, torch_index
from opgold.golden.ops._data import listed
from opgold.golden.ops._indices import Pattern, index_range, indices
from opgold.golden.ops._movement import BASIC, WIDE, WIDE_UNSIGNED
from opgold.golden.ops._rules import no_private_format, rank_at_most
from opgold.golden.ops._shapes import around, with_length, with_rank_around
from opgold.golden.rules import INVALID, UNCHECKED, Refusal, rule
from opgold.golden.signature import CType, Parameter
from opgold.golden.socs import A2_A3, ASCEND310P, ASCEND910, ASCEND950
from opgold.golden.tensor import Tensor, TensorSpec

if TYPE_CHECKING:
    import torch

_DTYPES = (*BASIC, *WIDE_UNSIGNED, *WIDE)


def _wrong_shape(self: TensorSpec, index: TensorSpec) -> Refusal:
    """161002; unchecked if self has an axis and self or index is empty."""
    return INVALID if self.rank == 0 or (self.size and index.size) else UNCHECKED


@rule("dim is in [-rank, rank - 1]; rank 0 counts as 1", INVALID)
def dim_range(self: TensorSpec, dim: int) -> bool:
    return has_dim(self, dim)


@rule("index has rank 0 or 1", INVALID)
def index_rank(index: TensorSpec) -> bool:
    return index.rank <= 1


@rule("if self has rank 0, index has one element", UNCHECKED, needs=[index_rank])
def one_index_for_scalar(self: TensorSpec, index: TensorSpec) -> bool:
    return self.rank > 0 or index.size == 1


def infer(self: TensorSpec, index: TensorSpec, dim: int) -> TensorSpec:
    return TensorSpec(self.dtype, self.shape and with_length(self.shape, dim, index.size))


def reference(self: Tensor, index: Tensor, dim: int, out: TensorSpec) -> Array:
    return np.take(np.atleast_1d(self.data), index.data.reshape(-1), dim).reshape(out.shape)


def counterpart(self: "torch.Tensor", index: "torch.Tensor", dim: int) -> "torch.Tensor":
    return self.index_select(dim, torch_index(index, self, dim))


def build(
    dtype: DTypeName,
    shape: Shape,
    rank: Rank | None = None,
    dim: Int = 0,
    count: Count = 4,
    index: Pattern = "random",
    index_dtype: DTypeName = INT64,
    scalar_index: Flag = False,
) -> Arguments:
    """`count` is the length of index; a self of rank 0 gets one index. `scalar_index` gives index rank 0."""
    shape, dim = with_rank_around(shape, dim, rank)
    positions = indices(index_dtype, () if scalar_index else (count if shape else 1,), around(shape, dim)[1], index)
    return {"self": TensorSpec(dtype, shape), "index": positions, "dim": dim}


def outer_size(self: TensorSpec, dim: int) -> int:
    return around(self.shape, dim)[0]


def inner_size(self: TensorSpec, dim: int) -> int:
    return around(self.shape, dim)[2]


def _read_kernel(axis: TensorSpec, batch_dims: int = 0, negative_index_support: bool = False) -> Arguments:
    if batch_dims or axis.size != 1:
        raise NotCoveredError("it has one axis, and no batch axes")
    return {"dim": axis.integers()[0]}


def _write_kernel(self: TensorSpec, index: TensorSpec, dim: int) -> Arguments:
    if not (self.rank and index.rank):
        raise NotCoveredError("the API adds an axis before the kernel sees a tensor of rank 0")
    return {"axis": listed(INT64, (1,), [dim])}


API = Api(
    "aclnnIndexSelect",
    (
        Parameter("self", CType.TENSOR, "self"),
        Parameter("dim", CType.INT64, "dim"),
        Parameter("index", CType.TENSOR, "index"),
        Parameter("out", CType.TENSOR, "out"),
    ),
)

OPERATOR = Operator(
    name="index_select",
    inputs=(Input("self", copied=True), INDEX),
    attributes=(Attribute("dim", Int),),
    outputs=(Output("out", infer, "exact", needs=(dim_range, index_rank), wrong_shape=_wrong_shape),),
    dtypes=dict.fromkeys((ASCEND310P, ASCEND910), _DTYPES) | dict.fromkeys((*A2_A3, ASCEND950), (*_DTYPES, BFLOAT16)),
    rules=(
        _indices.index_dtype(),
        no_private_format(["self", "index", "out"]),
        rank_at_most(["self"]),
        dim_range,
        index_rank,
        one_index_for_scalar,
        index_range("index", axis_length, [dim_range]),
    ),
    apis=(API,),
    reference=reference,
    counterpart=counterpart,
    build=build,
    quantities=(outer_size, inner_size),
    kernels=(Kernel("gather_v2", {"x": "self", "indices": "index", "axis": None}, _read_kernel, _write_kernel),),
    summary=__doc__,
    notes=(
        "The result is a copy, compared bit for bit.",
        "As in torch, no index is negative. Unlike torch, the API does not refuse an index out of range, so such a "
        "case never reaches a device.",
    ),
)
