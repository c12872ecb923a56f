"""What the variance shares with the standard deviation, and with the form that also gives the mean."""

import math
import warnings

import numpy as np

from opgold import declare
from opgold.declare import BoundedArray, Ints, Tensor, TensorSpec, shapes, socs, torch

DIM = declare.Attribute("dim", Ints, default=(), pointer=True, optional=True)


def no_axis_at_rank_0(self: TensorSpec, dim: Ints) -> bool:
    """An axis of a self of rank 0, which aclnn_var.cpp accepts, and for which aclnnVarCorrection.md has no range."""
    return self.rank > 0 or not dim


def negative_correction_on_950(correction: int, soc: str) -> bool:
    """
    A negative correction before ascend950. aclnnVarCorrection.md does not mention a negative correction, and those
    kernels are not published.
    """
    return correction >= 0 or soc == socs.ASCEND950


def write_kernel(self: TensorSpec, dim: Ints | None, correction: int, keepdim: bool) -> declare.Arguments:
    if shapes.count_of(self.shape, dim) <= max(correction, 1):
        raise declare.NotCoveredError("the API fills the result itself where no degree of freedom is left")
    axes = dim or shapes.axes_of(self.shape, dim)
    return {"dim": axes, "correction": correction, "keepdim": keepdim, "is_mean_out": False}


def variance(self: Tensor, dim: Ints | None, correction: int, soc: str) -> BoundedArray:
    count = shapes.count_of(self.shape, dim)
    if count <= max(correction, 0):
        return declare.bounded(np.full(shapes.reduced(self.shape, dim, False), np.nan if count <= 1 else np.inf))
    x, axes = declare.bounded(self), shapes.axes_of(self.shape, dim)
    mean = x.mean(axes, keepdims=True)
    return x.var(axes, ddof=correction, mean=mean if soc == socs.ASCEND950 else mean.cast(self.dtype))


def as_output(result: BoundedArray, self: Tensor, out: TensorSpec, soc: str) -> BoundedArray:
    """It is rounded to the dtype of self first."""
    result = result.reshape(out.shape).cast(self.dtype)
    if self.dtype != out.dtype and soc != socs.ASCEND950:  # it may saturate, in the dtype of self
        result = result.unspecified(np.isinf(result.error))
    return result


def torch_variance(self: "torch.Tensor", dim: Ints | None, correction: int) -> "torch.Tensor":
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*degrees of freedom")
        found = self.float().var(dim or None, correction=correction if self.numel() else 0)
    is_spent = 2 <= shapes.count_of(tuple(self.shape), dim) <= correction
    return found.nan_to_num(math.inf, math.inf) if is_spent else found


def torch_output(result: "torch.Tensor", self: "torch.Tensor", out: TensorSpec) -> "torch.Tensor":
    return result.to(self.dtype).to(declare.torch_dtype(out.dtype)).reshape(out.shape)
