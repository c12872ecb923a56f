"""Std: the square root of the variance along the axes in `dim`."""

from opgold import declare
from opgold.declare import Ints, Tensor, TensorSpec, torch

from . import _axes, _plain, _variance

_NODE = declare.Node({"std": "out", "mean": lambda out: out}, declare.on_950(*declare.FLOATS), in_tables=False)


@_plain.operator(
    _plain.from_310p(declare.FLOATS),
    _plain.reduced(
        like="self",
        or_float32=True,
        free_dtype=True,
        wrong_shape=declare.unchecked_if("for an empty or null dim", lambda dim: not dim),
    ),
    aclnn="aclnnStd(aclTensor *self, aclIntArray *dim, int64_t correction, bool keepdim, aclTensor *out)",
    graph=declare.Kernel("reduce_std_v2", {"x": "self"}, write=_variance.write_kernel, node=_NODE),
    attributes=[_variance.DIM, _axes.KEEPDIM],
    rules=[declare.rank_at_most(["self"]), *_axes.DIM_RULES],
    accuracy="sum",
    well_defined=[_variance.negative_correction_on_950],
    notes=(
        "An empty or null `dim` means all axes. The variance has the error and the special results that the page of "
        "`var` gives, so a correction of N or more gives +Inf, or NaN for one element.",
        "The kernel ReduceStdV2 also gives the mean, so its TTK rows need their own plugin.",
    ),
)
def std(self: Tensor, dim: Ints | None, out: TensorSpec, soc: str, correction: int = 1) -> declare.BoundedArray:
    return _variance.as_output(declare.sqrt(_variance.variance(self, dim, correction, soc)), self, out, soc)


@std.in_torch
def _in_torch(self: "torch.Tensor", dim: Ints | None, correction: int, out: TensorSpec) -> "torch.Tensor":
    return _variance.torch_output(_variance.torch_variance(self, dim, correction).sqrt(), self, out)


@std.factors
def _factors(correction: declare.Number = 1) -> declare.Arguments:
    """`correction` is a whole number."""
    return {"correction": int(correction.real)}
