"""IndexAdd: along one axis, add `alpha` times slice `j` of `source` to position `index[j]` of `self`."""

from typing import TYPE_CHECKING

import numpy as np

from opgold.golden.numerics.sums import BoundedResult, arithmetic_of, unit_roundoff
from opgold.golden.ops.indexing import _indexed
from opgold.golden.ops.indexing._indexed import as_scalar, dim_range, index_length, index_rank, source_shape, writes
from opgold.golden.ops.indexing._indices import Pattern, index_dtype, index_range
from opgold.golden.ops.indexing._scattering import added
from opgold.golden.spec.calls import number_of
from opgold.golden.spec.constraints import rank_at_most, same_dtype
from opgold.golden.spec.fields import Count, DTypeName, Int, Number, Range, Rank, Shape
from opgold.golden.spec.input_specs import converted, random_tensor
from opgold.golden.spec.operator import Api, Arguments, Attribute, Input, Kernel, Operator, Output
from opgold.golden.spec.rules import UNCHECKED
from opgold.golden.spec.signature import CType, Parameter
from opgold.golden.spec.socs import A2_A3, ASCEND950
from opgold.golden.tensor.dtypes import BASIC, BFLOAT16, FLOAT16, FLOAT64, INT64
from opgold.golden.tensor.number_types import Array, DType, Ieee, Integer
from opgold.golden.tensor.tensors import Tensor, TensorSpec
from opgold.system.errors import NotCoveredError

if TYPE_CHECKING:
    import torch

SUPPORTED = (*BASIC, BFLOAT16, FLOAT64)
DTYPES = dict.fromkeys((*A2_A3, ASCEND950), SUPPORTED)


def _accumulator(self: TensorSpec, dim: int, soc: str) -> Ieee:
    """Atlas A2 and A3 widen bfloat16. They have a sorting kernel in float32, which a dim of -rank does not reach."""
    is_widened = soc != ASCEND950 and (self.dtype == BFLOAT16 or (dim == 0 and self.rank > 0))
    if self.dtype in (FLOAT16, BFLOAT16) and not is_widened:
        assert isinstance(self.dtype, Ieee)
        return self.dtype
    return arithmetic_of(self.dtype)


def _held(alpha: Number, dtype: DType) -> Number:
    held: Number = number_of(converted(as_scalar(alpha), dtype))
    return held


def reference(self: Tensor, dim: int, index: Tensor, source: Tensor, alpha: Number, soc: str) -> BoundedResult | Array:
    if isinstance(self.dtype, Integer):
        terms = source.data.astype(np.int64) * _held(alpha, self.dtype)
        return added(self, *writes(self, dim, index, terms), independent=False)
    accumulator, error = _accumulator(self.spec, dim, soc), 0.0
    if alpha not in (0, 1, -1) and np.isfinite(alpha):  # alpha is rounded, and then each product
        error = abs(_held(alpha, accumulator) / alpha - 1) + unit_roundoff(accumulator)
    targets, terms = writes(self, dim, index, source.wide() * alpha)
    return added(self, targets, terms, independent=source.independent, accumulator=accumulator, term_error=error)


def in_torch(
    self: "torch.Tensor",
    dim: int,
    index: "torch.Tensor",
    source: "torch.Tensor",
    alpha: Number,
    out: TensorSpec,
    soc: str,
) -> "torch.Tensor":
    import torch

    is_float = self.is_floating_point()
    arithmetic = _accumulator(out, dim, soc) if is_float else INT64
    base, slices = (each.view(each.shape or (1,)).to(getattr(torch, arithmetic.name)) for each in (self, source))
    terms = slices * torch.tensor(_held(alpha, arithmetic if is_float else out.dtype), dtype=slices.dtype)
    return base.index_add(dim, index.long().reshape(-1), terms).view(self.shape).to(self.dtype)


def build(
    dtype: DTypeName,
    shape: Shape,
    rank: Rank | None = None,
    dim: Int = 0,
    count: Count = 6,
    index: Pattern = "random",
    index_dtype: DTypeName = INT64,
    alpha: Number = 1,
    range: Range | None = None,
) -> Arguments:
    """`shape` is that of self. `count` is the number of indices, and `index` their pattern."""
    shape, source, given = _indexed.laid_out(shape, rank, dim, count, index, index_dtype)
    self, slices = (random_tensor(dtype, each, range, SUPPORTED) for each in (shape, source))
    return {"self": self, "source": slices, "alpha": alpha, **given}


def _out_is_written(self: TensorSpec, source: TensorSpec) -> bool:
    return source.size > 0 or self.size == 0


def _dim_is_documented_and_taken(self: TensorSpec, dim: int) -> bool:
    return self.rank > 0 or dim != -1


def _read_kernel(axis: int, alpha: TensorSpec | None = None) -> Arguments:
    return {"dim": axis, "alpha": number_of(alpha) if alpha else 1}


def _write_kernel(self: TensorSpec, dim: int, index: TensorSpec, source: TensorSpec, alpha: Number) -> Arguments:
    if 0 in (self.rank, index.rank, source.rank):
        raise NotCoveredError("the API reshapes a tensor of rank 0 before the kernel sees it")
    if _held(alpha, self.dtype) != alpha:
        raise NotCoveredError(f"the kernel takes alpha in {self.dtype}, which has no {alpha}")
    return {"axis": dim, "alpha": converted(as_scalar(alpha), self.dtype)}


API = Api(
    "aclnnIndexAdd",
    (
        Parameter("self", CType.TENSOR, "self"),
        Parameter("dim", CType.INT64, "dim"),
        Parameter("index", CType.TENSOR, "index"),
        Parameter("source", CType.TENSOR, "source"),
        Parameter("alpha", CType.SCALAR, "alpha"),
        Parameter("out", CType.TENSOR, "out"),
    ),
)
_KERNEL_INPUTS = {"var": "self", "indices": "index", "updates": "source", "alpha": None}

OPERATOR = Operator(
    name="index_add",
    inputs=(Input("self"), Input("index", fill=_indexed.any_position), Input("source")),
    attributes=(Attribute("dim", Int, default=0), Attribute("alpha", Number, default=1, pointer=True)),
    outputs=(Output("out", _indexed.like_self, "sum"),),
    dtypes=DTYPES,
    rules=(
        index_dtype(),
        same_dtype("source", "self"),
        rank_at_most(["self", "source"]),
        dim_range,
        index_rank,
        source_shape,
        index_length,
        index_range("index", _indexed.length_of_axis, [dim_range]),
        _indexed.scalar_fits("alpha", DTYPES, UNCHECKED),
    ),
    apis=(API,),
    reference=reference,
    in_torch=in_torch,
    build=build,
    quantities=_indexed.QUANTITIES,
    well_defined=(_out_is_written, _dim_is_documented_and_taken),
    kernels=(Kernel("inplace_index_add", _KERNEL_INPUTS, _read_kernel, _write_kernel),),
    summary=__doc__,
    notes=(
        "ascend950 adds float16 and bfloat16 atomically in that dtype, so that is the accumulator of the error scale. "
        "Many duplicates of one sign then leave little to check.",
        "Atlas A2 and A3 add bfloat16 in float32, and float16 too if dim is 0. For another dim, the kernel gets "
        "float16 and is not published; it is allowed that accumulator.",
        "The rounding of alpha to the accumulator is allowed, and one rounding of each product.",
        "Integers wrap, as upstream's own cases expect, and a fraction in alpha is cut off. Bools are joined by `or`.",
        "An index that is negative or too large is not refused, and its result is undefined.",
        "Upstream's AI Core kernels add into a contiguous self before the API copies it to out. The header declares "
        "self const, so a device run reports that as `input_modified`.",
        "No bundled or generated case makes two calls on which the code and the document differ. With an empty source, "
        "the API returns before it copies self to out. For a self of rank 0, it refuses a dim of -1.",
    ),
)
