"""Mean: cast to `dtype`, average along the axes in `dim`, and cast to the dtype of `out`."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from opgold.golden.numerics.sums import UNDEFINED, BoundedResult, MaskedResult, arithmetic_of, unit_roundoff, within
from opgold.golden.numerics.torch_tensors import torch_dtype
from opgold.golden.ops.reduction import _reduction as family
from opgold.golden.spec.constraints import rank_at_most
from opgold.golden.spec.fields import DTypeName, Flag, Ints, Range, Rank, Shape
from opgold.golden.spec.operator import Api, Arguments, Attribute, Input, Operator, Output
from opgold.golden.spec.rules import INVALID, rule
from opgold.golden.spec.signature import CType, Parameter
from opgold.golden.spec.socs import with_bfloat16
from opgold.golden.tensor.dtypes import BFLOAT16, FLOAT16, FLOAT32
from opgold.golden.tensor.number_types import Complex, DType, Float, Integer, part_of
from opgold.golden.tensor.promotion import can_cast
from opgold.golden.tensor.shapes import count_of
from opgold.golden.tensor.tensors import Tensor, TensorSpec

if TYPE_CHECKING:
    import torch

DTYPES = with_bfloat16(family.NUMBERS)
target_dtype = family.supported_target(DTYPES)


@rule("self can be cast to dtype", INVALID, needs=[target_dtype])
def self_castable(self: TensorSpec, dtype: DType) -> bool:
    return can_cast(self.dtype, dtype)


@rule("the SoC supports the dtype of out, and dtype can be cast to it", INVALID, needs=[target_dtype])
def out_dtype(dtype: DType, out: TensorSpec, soc: str) -> bool:
    return out.dtype in DTYPES[soc] and can_cast(dtype, out.dtype)


def _of_integers(self: Tensor, dtype: Integer, fold: family.Fold, count: int) -> MaskedResult:
    terms, _ = family.integer_terms(self, dtype)
    totals = fold(terms)
    wrapped = np.abs(fold(terms.astype(np.float64)) - totals) > 2.0**63
    towards_zero = (totals - np.fmod(totals, max(count, 1))) // max(count, 1)
    undefined = wrapped | family.is_beyond(totals, dtype) | (not 0 < count <= dtype.bounds[1])
    return MaskedResult(np.asarray(towards_zero), np.asarray(undefined))


def _of_floats(self: Tensor, dtype: DType, fold: family.Fold, count: int) -> BoundedResult:
    accumulator = arithmetic_of(dtype)
    # 1/count is rounded, and so is its product with the sum, or with each term; there each may also underflow.
    sums = family.float_total(self, dtype, fold, term_error=2 * unit_roundoff(accumulator))
    underflow = np.where(sums.scale > 0, count * accumulator.ulp(np.zeros(())) / 2, 0)
    return family.divided(sums, count, underflow)


def reference(self: Tensor, dim: Ints, dtype: DType, out: TensorSpec) -> BoundedResult | MaskedResult:
    fold, count = family.summing(self.shape, dim, out.shape), count_of(self.shape, dim)
    if count == 0 and not isinstance(out.dtype, Integer):
        return within(np.full(out.shape, np.nan))
    if isinstance(dtype, Integer):
        whole = _of_integers(self, dtype, fold, count)
        if isinstance(out.dtype, Integer):
            return replace(whole, elements=out.dtype.wrapped(whole.elements))
        return within(whole.elements.astype(np.float64)).flagged(whole.undefined, UNDEFINED)
    mean, part = _of_floats(self, dtype, fold, count), part_of(dtype)
    assert isinstance(part, Float)
    if isinstance(dtype, Complex):  # a complex division spreads a NaN or an infinity to the other part
        mean = mean.flagged(np.asarray(~np.isfinite(mean.value)), UNDEFINED)
    return mean if dtype == out.dtype else replace(mean, via=part)


def in_torch(self: "torch.Tensor", dim: Ints, dtype: DType, out: TensorSpec) -> "torch.Tensor":
    terms, count = family.torch_terms(self, dtype), count_of(tuple(self.shape), dim)
    if isinstance(dtype, Integer) and count:
        mean = terms.sum(dim).div(count, rounding_mode="trunc")
    else:
        mean = terms.mean(dim).to(torch_dtype(dtype)) if count else terms.real.float().mean(dim)
    return mean.to(torch_dtype(out.dtype)).reshape(out.shape)


def build(
    dtype: DTypeName,
    shape: Shape,
    rank: Rank | None = None,
    dim: Ints = (),
    keepdim: Flag = False,
    to: DTypeName | None = None,
    out_dtype: DTypeName | None = None,
    range: Range | None = None,
) -> Arguments:
    """`to` is the attribute `dtype`. Without a `range`, integers are small enough for most sums to fit."""
    return {
        **family.build(dtype, shape, rank, dim, keepdim, to, range),
        "out": {"dtype": out_dtype} if out_dtype else {},
    }


def count_fits_an_integer(self: TensorSpec, dim: Ints, dtype: DType) -> bool:
    """No source says in which type an integer mean counts its elements."""
    return not isinstance(dtype, Integer) or count_of(self.shape, dim) <= dtype.bounds[1]


def casts_are_agreed(self: TensorSpec, dtype: DType, out: TensorSpec) -> bool:
    """The docs allow casts from float to integer and from complex to float, which CanCast refuses."""
    casts = ((self.dtype, dtype), (dtype, out.dtype))
    return all(can_cast(old, new) or (isinstance(old, Complex) and isinstance(new, Integer)) for old, new in casts)


API = Api(
    "aclnnMean",
    (
        Parameter("self", CType.TENSOR, "self"),
        Parameter("dim", CType.INT_ARRAY, "dim"),
        Parameter("keepDim", CType.BOOL, "keepdim"),
        Parameter("dtype", CType.DTYPE, "dtype"),
        Parameter("out", CType.TENSOR, "out"),
    ),
)

OPERATOR = Operator(
    name="mean",
    inputs=(Input("self"),),
    attributes=(Attribute("dim", Ints, default=(), pointer=True), family.KEEPDIM, family.target_attribute(DTYPES)),
    outputs=(Output("out", family.infer, "sum", needs=(family.dim_range,), checks_dtype=False, checks_shape=False),),
    dtypes=DTYPES,
    rules=(
        target_dtype,
        self_castable,
        out_dtype,
        rank_at_most(["self", "out"]),
        family.dim_range,
        family.dim_distinct,
        family.empty_not_complex,
        family.loose_shape(),
    ),
    apis=(API,),
    reference=reference,
    in_torch=in_torch,
    build=build,
    quantities=family.QUANTITIES,
    well_defined=(count_fits_an_integer, casts_are_agreed),
    kernels=(family.reducing_kernel("reduce_mean", (FLOAT16, BFLOAT16, FLOAT32)),),
    summary=__doc__,
    notes=(
        "An empty `dim` stands for every axis. `dtype` defaults to that of `self`.",
        *family.SUM_NOTES,
        "Two more roundings are allowed, since the kernel multiplies by a rounded 1/N.",
        "torch has no integer mean. Here it is taken to round towards zero, and is undefined where `dtype` cannot hold "
        "the sum or the count.",
        "The mean of no elements is NaN; in an integer `out` it is undefined, and in a complex one refused.",
        "A complex mean with a NaN or an infinity is undefined.",
    ),
)
