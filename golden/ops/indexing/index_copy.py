"""IndexCopy: along one axis, put slice `j` of `source` at position `index[j]` of `self`."""

from typing import TYPE_CHECKING

from opgold.golden.ops.indexing import _indexed
from opgold.golden.ops.indexing._indexed import axes, dim_range, index_length, index_rank, source_shape, writes
from opgold.golden.ops.indexing._indices import Pattern, index_dtype, index_range
from opgold.golden.ops.indexing._scattering import overwritten
from opgold.golden.spec.constraints import rank_at_most, same_dtype
from opgold.golden.spec.fields import Count, DTypeName, Flag, Int, Rank, Shape
from opgold.golden.spec.operator import Api, Arguments, Attribute, Input, Kernel, Operator, Output
from opgold.golden.spec.rules import INVALID, rule
from opgold.golden.spec.signature import CType, Parameter
from opgold.golden.spec.socs import A2_A3, ASCEND950
from opgold.golden.tensor.dtypes import BASIC, BFLOAT16, INT64, UINT32, UINT64, WIDE
from opgold.golden.tensor.number_types import Array
from opgold.golden.tensor.tensors import Tensor, TensorSpec
from opgold.system.errors import NotCoveredError

if TYPE_CHECKING:
    import torch

_EVERYWHERE = (*BASIC, BFLOAT16, *WIDE)


@rule("out has the format of self", INVALID)
def format(self: TensorSpec, out: TensorSpec, in_place: bool) -> bool:
    return in_place or self.format == out.format


def reference(self: Tensor, dim: int, index: Tensor, source: Tensor) -> Array:
    return overwritten(self.data, *writes(self, dim, index, source.data))


def nearest_answer(self: Tensor, dim: int, index: Tensor, source: Tensor, actual_out: Tensor) -> Array:
    return overwritten(self.data, *writes(self, dim, index, source.data), actual_out.data)


def in_torch(self: "torch.Tensor", dim: int, index: "torch.Tensor", source: "torch.Tensor") -> "torch.Tensor":
    base, slices = (each.view(each.shape or (1,)) for each in (self, source))
    return base.index_copy(dim, index.long().reshape(-1), slices).view(self.shape)


def build(
    dtype: DTypeName,
    shape: Shape,
    rank: Rank | None = None,
    dim: Int = 0,
    count: Count = 4,
    index: Pattern = "distinct",
    index_dtype: DTypeName = INT64,
    in_place: Flag = False,
) -> Arguments:
    """`shape` is that of self. `count` is the number of indices, and `index` their pattern."""
    shape, source, given = _indexed.laid_out(shape, rank, dim, count, index, index_dtype)
    return {"self": TensorSpec(dtype, shape), "source": TensorSpec(dtype, source), "in_place": in_place, **given}


def _out_is_written(self: TensorSpec, index: TensorSpec, in_place: bool) -> bool:
    return in_place or index.size > 0 or self.size == 0


def _read_kernel(use_locking: bool = False) -> Arguments:
    return {"dim": 0, "in_place": True}


def _write_kernel(self: TensorSpec, dim: int, index: TensorSpec, source: TensorSpec) -> Arguments:
    if dim % len(axes(self)) or 0 in (self.rank, index.rank, source.rank):
        raise NotCoveredError("the API transposes or reshapes tensors before the kernel sees them")
    return {"use_locking": False}


_OPERANDS = (
    Parameter("dim", CType.INT64, "dim"),
    Parameter("index", CType.TENSOR, "index"),
    Parameter("source", CType.TENSOR, "source"),
)

OPERATOR = Operator(
    name="index_copy",
    inputs=(Input("self", copied=True), Input("index", fill=_indexed.any_position), Input("source", copied=True)),
    attributes=(Attribute("dim", Int, default=0), Attribute("in_place", Flag, default=False)),
    outputs=(Output("out", _indexed.like_self, "exact"),),
    dtypes={**dict.fromkeys(A2_A3, _EVERYWHERE), ASCEND950: (*_EVERYWHERE, UINT32, UINT64)},
    rules=(
        index_dtype(),
        same_dtype("source", "self"),
        rank_at_most(["self", "source"]),
        dim_range,
        index_rank,
        source_shape,
        index_length,
        format,
        index_range("index", _indexed.length_of_axis, [dim_range]),
    ),
    apis=(
        Api(
            "aclnnIndexCopy",
            (Parameter("selfRef", CType.TENSOR, "self"), *_OPERANDS, Parameter("outRef", CType.TENSOR, "out")),
            given={"in_place": False},
        ),
        Api(
            "aclnnInplaceIndexCopy",
            (Parameter("selfRef", CType.TENSOR, "self", becomes=("out",)), *_OPERANDS),
            given={"in_place": True},
        ),
    ),
    reference=reference,
    nearest_answer=nearest_answer,
    in_torch=in_torch,
    build=build,
    quantities=_indexed.QUANTITIES,
    well_defined=(_out_is_written,),
    kernels=(
        Kernel("scatter_update", {"var": "self", "indices": "index", "updates": "source"}, _read_kernel, _write_kernel),
    ),
    summary=__doc__,
    notes=(
        "The result is a copy, compared bit for bit.",
        "Where indices repeat, each element must be that of one of the slices sent there. Upstream promises no order, "
        "and its kernels copy with a thread for each element, so a slice may be mixed from several. The stored golden "
        "has the last.",
        "An index that is negative or too large is not refused, and its result is undefined.",
        "Unlike torch, it takes int32 indices, and a source of rank 1 beside a self of rank 0.",
        "With an empty index, aclnnIndexCopy returns before it copies self to out. The golden is self, but no bundled "
        "or generated case makes that call.",
    ),
)
