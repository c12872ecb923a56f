"""Var: along the axes in `dim`, the sum of squared distances from the mean, over their count less `correction`."""

import math
import warnings
from dataclasses import replace

import numpy as np

from opgold import declare
from opgold.declare import Attribute, Flag, Ints, Tensor, TensorSpec, dtypes, shapes, socs, sums, torch

from . import _axes, _totals

DTYPES = declare.with_bfloat16((dtypes.FLOAT16, dtypes.FLOAT32))
_ROUNDOFF = sums.unit_roundoff(dtypes.FLOAT32)
_ROUNDINGS = 5  # of a term: its two factors, their product, 1/(N - correction), and the product with that


def no_axis_at_rank_0(self: TensorSpec, dim: Ints) -> bool:
    """The checks let it pass, but nothing shows that the kernel takes it."""
    return self.rank > 0 or not dim


def negative_correction_on_950(correction: int, soc: str) -> bool:
    """No source says what the kernels of the other SoCs make of a negative correction."""
    return correction >= 0 or soc == socs.ASCEND950


@declare.operator(
    aclnn=[
        declare.aclnn(
            "aclnnVar(aclTensor *self, aclIntArray *dim, bool unbiased, bool keepdim, aclTensor *out)",
            {"unbiased": lambda correction: correction == 1},
            when=lambda correction: correction in (0, 1),
            read=lambda unbiased: {"correction": int(unbiased)},
            given={"by_flag": True},
        ),
        "aclnnVarCorrection(aclTensor *self, aclIntArray *dim, int64_t correction, bool keepdim, aclTensor *out)",
    ],
    inputs={"self": declare.tensor(dtypes=DTYPES)},
    attributes=[
        Attribute("dim", Ints, default=(), pointer=True, optional=True),
        _axes.KEEPDIM,
        Attribute("by_flag", Flag, default=False),
    ],
    outputs={"out": declare.tensor(_axes.REDUCED, like="self", or_float32=True, needs=["dim_range"], free_dtype=True)},
    rules=[declare.rank_at_most(["self"]), *_axes.DIM_RULES],
    accuracy="sum",
    axis="dim",
    quantities=_axes.QUANTITIES,
    well_defined=[no_axis_at_rank_0, negative_correction_on_950],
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
def var(self: Tensor, dim: Ints | None, out: TensorSpec, soc: str, correction: int = 1) -> declare.BoundedResult:
    count, dtype = shapes.count_of(self.shape, dim), declare.float_of(self.dtype)
    if count <= max(correction, 0):
        return declare.within(np.full(out.shape, np.nan if count <= 1 else np.inf))
    values, fold = self.wide(), _totals.summing(self.shape, dim, out.shape)
    total = declare.accumulate(fold, [values], independent=self.independent)
    mean = total.value / count
    squares = np.square(values - mean.reshape(shapes.reduced(self.shape, dim, keepdim=True)))
    spread = fold(squares)

    # Two passes: a mean that is off by d adds count * d^2.
    mean_error = sums.SCALES_ALLOWED * total.scale / count + 2 * _ROUNDOFF * np.abs(mean)
    if soc != socs.ASCEND950:
        mean_error = mean_error + np.where(mean_error > 0, dtype.ulp(np.abs(mean) + mean_error) / 2, 0)
    # Welford: a running mean that is off by d moves each square by 2 * d * |x - mean|, and d wanders as sqrt(count).
    drift = _ROUNDOFF * np.sqrt(fold(np.square(values)))
    error = np.nan_to_num(count * np.square(mean_error) + 2 * drift * np.sqrt(count * spread))
    summed = declare.accumulate(
        fold, [squares], independent=self.independent, term_error=_ROUNDINGS * _ROUNDOFF, extra_error=error
    )

    # An overflow within can end as an infinity or as NaN.
    overflows = np.isfinite(spread) & (spread + sums.SCALES_ALLOWED * summed.scale > dtypes.FLOAT32.bounds[1])
    if total.overflow is not None:
        overflows = overflows | (np.isfinite(spread) & (total.overflow != 0))
    variance = _totals.divided(replace(summed, overflow=None), count - correction, 0)
    if dtype != out.dtype:
        variance = replace(variance, via=dtype)
        if soc != socs.ASCEND950:  # it may saturate, in the dtype of self
            overflows = overflows | np.isinf(dtype.nearest(variance.value + sums.SCALES_ALLOWED * variance.scale))
    return variance.flagged(np.asarray(overflows), sums.UNDEFINED)


@var.in_torch
def _in_torch(self: "torch.Tensor", dim: Ints | None, correction: int, out: TensorSpec) -> "torch.Tensor":
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*degrees of freedom")
        variance = self.float().var(dim or None, correction=correction if self.numel() else 0)
    if 2 <= shapes.count_of(tuple(self.shape), dim) <= correction:
        variance = variance.nan_to_num(math.inf, math.inf)
    return variance.to(self.dtype).to(declare.torch_dtype(out.dtype)).reshape(out.shape)


@var.factors
def _factors(
    correction: declare.Number = 1, by_flag: Flag = False, out_dtype: declare.DTypeName | None = None
) -> declare.Arguments:
    """`correction` is a whole number. With `by_flag`, one of 0 or 1 goes to aclnnVar as `unbiased`."""
    return {"correction": int(correction.real)}
