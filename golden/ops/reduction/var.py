"""Var: along the axes in `dim`, the sum of squared distances from the mean, over their count less `correction`."""

import math
import warnings

import numpy as np

from opgold import declare
from opgold.declare import Attribute, Flag, Ints, Tensor, TensorSpec, dtypes, shapes, socs, torch

from . import _axes

DTYPES = declare.with_bfloat16((dtypes.FLOAT16, dtypes.FLOAT32))


def no_axis_at_rank_0(self: TensorSpec, dim: Ints) -> bool:
    """An axis of a self of rank 0, which aclnn_var.cpp lets pass, and for which aclnnVarCorrection.md has no range."""
    return self.rank > 0 or not dim


def negative_correction_on_950(correction: int, soc: str) -> bool:
    """
    A negative correction before ascend950. aclnnVarCorrection.md does not speak of one, and those kernels are not
    published.
    """
    return correction >= 0 or soc == socs.ASCEND950


def _write_kernel(self: TensorSpec, dim: Ints | None, correction: int, keepdim: bool) -> declare.Arguments:
    if shapes.count_of(self.shape, dim) <= max(correction, 1):
        raise declare.NotCoveredError("the API fills the result itself where no degree of freedom is left")
    axes = dim or shapes.axes_of(self.shape, dim)
    return {"dim": axes, "correction": correction, "keepdim": keepdim, "is_mean_out": False}


_NODE = declare.Node({"var": "out", "mean": lambda out: out}, declare.on_950(*dtypes.FLOATS), in_tables=False)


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
    graph=declare.Kernel("reduce_var", {"x": "self"}, write=_write_kernel, node=_NODE),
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
def var(self: Tensor, dim: Ints | None, out: TensorSpec, soc: str, correction: int = 1) -> declare.BoundedArray:
    count, dtype = shapes.count_of(self.shape, dim), declare.float_of(self.dtype)
    if count <= max(correction, 0):
        return declare.bounded(np.full(out.shape, np.nan if count <= 1 else np.inf))
    x, axes = declare.bounded(self), shapes.axes_of(self.shape, dim)
    mean = x.mean(axes, keepdims=True)
    variance = x.var(axes, ddof=correction, mean=mean if soc == socs.ASCEND950 else mean.cast(dtype))
    variance = variance.reshape(out.shape).cast(dtype)
    if dtype != out.dtype and soc != socs.ASCEND950:  # it may saturate, in the dtype of self
        variance = variance.unspecified(np.isinf(variance.error))
    return variance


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
