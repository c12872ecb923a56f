"""Var: along the axes in `dim`, the sum of squared distances from the mean, over their count less `correction`."""

import math
import warnings
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from opgold.golden.numerics.sums import SCALES_ALLOWED, UNDEFINED, BoundedResult, accumulate, unit_roundoff, within
from opgold.golden.numerics.torch_tensors import torch_dtype
from opgold.golden.ops.reduction import _reduction as family
from opgold.golden.spec.constraints import rank_at_most
from opgold.golden.spec.fields import DTypeName, Flag, Int, Ints, Number, Range, Rank, Shape
from opgold.golden.spec.input_specs import random_tensor
from opgold.golden.spec.operator import Api, Arguments, Attribute, Input, Operator, Output
from opgold.golden.spec.signature import CType, Parameter
from opgold.golden.spec.socs import ASCEND950, with_bfloat16
from opgold.golden.tensor.dtypes import FLOAT16, FLOAT32
from opgold.golden.tensor.number_types import Float
from opgold.golden.tensor.shapes import count_of, reduced
from opgold.golden.tensor.tensors import Tensor, TensorSpec

if TYPE_CHECKING:
    import torch

DTYPES = with_bfloat16((FLOAT16, FLOAT32))
_ROUNDOFF = unit_roundoff(FLOAT32)
_ROUNDINGS = 5  # of a term: its two factors, their product, 1/(N - correction), and the product with that


def infer(self: TensorSpec, dim: Ints | None, keepdim: bool, soc: str) -> TensorSpec:
    return TensorSpec(self.dtype if self.dtype in DTYPES[soc] else FLOAT32, reduced(self.shape, dim, keepdim))


def reference(self: Tensor, dim: Ints | None, correction: int, out: TensorSpec, soc: str) -> BoundedResult:
    count, dtype = count_of(self.shape, dim), self.dtype
    assert isinstance(dtype, Float)
    if count <= max(correction, 0):
        return within(np.full(out.shape, np.nan if count <= 1 else np.inf))
    values, fold = self.wide(), family.summing(self.shape, dim, out.shape)
    total = accumulate(fold, [values], independent=self.independent)
    mean = total.value / count
    squares = np.square(values - mean.reshape(reduced(self.shape, dim, keepdim=True)))
    spread = fold(squares)

    # Two passes: a mean that is off by d adds count * d^2.
    mean_error = SCALES_ALLOWED * total.scale / count + 2 * _ROUNDOFF * np.abs(mean)
    if soc != ASCEND950:
        mean_error = mean_error + np.where(mean_error > 0, dtype.ulp(np.abs(mean) + mean_error) / 2, 0)
    # Welford: a running mean that is off by d moves each square by 2 * d * |x - mean|, and d wanders as sqrt(count).
    drift = _ROUNDOFF * np.sqrt(fold(np.square(values)))
    error = np.nan_to_num(count * np.square(mean_error) + 2 * drift * np.sqrt(count * spread))
    sums = accumulate(
        fold, [squares], independent=self.independent, term_error=_ROUNDINGS * _ROUNDOFF, extra_error=error
    )

    # An overflow within can end as an infinity or as NaN.
    overflows = np.isfinite(spread) & (spread + SCALES_ALLOWED * sums.scale > FLOAT32.bounds[1])
    if total.overflow is not None:
        overflows = overflows | (np.isfinite(spread) & (total.overflow != 0))
    variance = family.divided(replace(sums, overflow=None), count - correction, 0)
    if dtype != out.dtype:
        variance = replace(variance, via=dtype)
        if soc != ASCEND950:  # it may saturate, in the dtype of self
            overflows = overflows | np.isinf(dtype.nearest(variance.value + SCALES_ALLOWED * variance.scale))
    return variance.flagged(np.asarray(overflows), UNDEFINED)


def in_torch(self: "torch.Tensor", dim: Ints | None, correction: int, out: TensorSpec) -> "torch.Tensor":
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*degrees of freedom")
        variance = self.float().var(dim or None, correction=correction if self.numel() else 0)
    if 2 <= count_of(tuple(self.shape), dim) <= correction:
        variance = variance.nan_to_num(math.inf, math.inf)
    return variance.to(self.dtype).to(torch_dtype(out.dtype)).reshape(out.shape)


def build(
    dtype: DTypeName,
    shape: Shape,
    rank: Rank | None = None,
    dim: Ints = (),
    keepdim: Flag = False,
    correction: Number = 1,
    by_flag: Flag = False,
    out_dtype: DTypeName | None = None,
    range: Range | None = None,
) -> Arguments:
    """`correction` is a whole number. With `by_flag`, one of 0 or 1 goes to aclnnVar as `unbiased`."""
    shape, dim = family.ranked(shape, dim, rank)
    return {
        "self": random_tensor(dtype, shape, range, DTYPES[ASCEND950]),
        "dim": dim,
        "correction": int(correction.real),
        "keepdim": keepdim,
        "by_flag": by_flag,
        "out": {"dtype": out_dtype} if out_dtype else {},
    }


def no_axis_at_rank_0(self: TensorSpec, dim: Ints) -> bool:
    """The checks let it pass, but nothing shows that the kernel takes it."""
    return self.rank > 0 or not dim


def negative_correction_on_950(correction: int, soc: str) -> bool:
    """No source says what the kernels of the other SoCs make of a negative correction."""
    return correction >= 0 or soc == ASCEND950


def _fits_a_flag(correction: int) -> bool:
    return correction in (0, 1)


def _unbiased(correction: int) -> bool:
    return correction == 1


def _read_unbiased(unbiased: bool) -> Arguments:
    return {"correction": int(unbiased)}


def _parameters(third: Parameter) -> tuple[Parameter, ...]:
    return (
        Parameter("self", CType.TENSOR, "self"),
        Parameter("dim", CType.INT_ARRAY, "dim"),
        third,
        Parameter("keepdim", CType.BOOL, "keepdim"),
        Parameter("out", CType.TENSOR, "out"),
    )


OPERATOR = Operator(
    name="var",
    inputs=(Input("self"),),
    attributes=(
        Attribute("dim", Ints, default=(), pointer=True, optional=True),
        Attribute("correction", Int, default=1),
        family.KEEPDIM,
        Attribute("by_flag", Flag, default=False),
    ),
    outputs=(Output("out", infer, "sum", needs=(family.dim_range,), free_dtype=True),),
    dtypes=DTYPES,
    rules=(rank_at_most(["self"]), family.dim_range, family.dim_distinct),
    apis=(
        Api(
            "aclnnVar",
            _parameters(Parameter("unbiased", CType.BOOL, _unbiased)),
            when=_fits_a_flag,
            read=_read_unbiased,
            given={"by_flag": True},
        ),
        Api("aclnnVarCorrection", _parameters(Parameter("correction", CType.INT64, "correction"))),
    ),
    reference=reference,
    in_torch=in_torch,
    build=build,
    quantities=family.QUANTITIES,
    well_defined=(no_axis_at_rank_0, negative_correction_on_950),
    summary=__doc__,
    notes=(
        "An empty or null `dim` stands for every axis. `by_flag` chooses aclnnVar, for a correction of 0 or 1.",
        "The error allowed is that of two passes or of Welford's method in float32. The mean of squares less the "
        "squared mean exceeds it where the mean is large against the spread.",
        "Before ascend950 the mean is rounded to the dtype of `self`, so the square of that rounding is allowed too.",
        "The result is rounded to the dtype of `self` before it takes that of `out`.",
        "With a correction of N or more, the result is +Inf for N of 2 or more, whatever the data; torch gives NaN "
        "on constant data. For one element it is NaN, as it always is for none.",
        "Where the sum or the squares could overflow float32, the result is undefined.",
        "The kernel ReduceVar also gives the mean, so its rows of TTK need their own plugin.",
    ),
)
