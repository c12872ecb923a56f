"""VarMean: the variance and the mean along the axes in `dim`."""

import numpy as np

from opgold import declare
from opgold.declare import Arguments, BoundedArray, Ints, Tensor, TensorSpec, dtypes, shapes, socs, torch

from . import _axes, _plain, _variance

_DTYPES = declare.on_socs(
    (dtypes.FLOAT16, dtypes.FLOAT32), without=[socs.ASCEND310B, socs.ASCEND310P], on_950=[dtypes.BFLOAT16]
)
_RESULT = _plain.reduced(like="self", or_float32=True, free_dtype=True)


def a_degree_of_freedom_on_950(self: TensorSpec, dim: Ints | None, correction: int, soc: str) -> bool:
    """
    A correction of N or more on ascend950, where aclnn_var_mean.cpp does not fill the result as it does on the other
    SoCs.
    """
    return soc != socs.ASCEND950 or not self.size or shapes.count_of(self.shape, dim) > correction


def _read_row(dim: Ints = (), correction: int = 1, keepdim: bool = False, is_mean_out: bool = True) -> Arguments:
    if not is_mean_out:
        raise declare.NotCoveredError("its function always gives the mean")
    return {"dim": dim, "correction": correction, "keepdim": keepdim}


def _write_row(self: TensorSpec, dim: Ints | None, correction: int, keepdim: bool, **given: TensorSpec) -> Arguments:
    if not self.dtype == given["var"].dtype == given["mean"].dtype:
        raise declare.NotCoveredError("the kernel does not cast")
    return {**_variance.write_kernel(self, dim, correction, keepdim), "is_mean_out": True}


@declare.operator(
    aclnn="""aclnnVarMean(aclTensor *self, aclIntArray *dim, int64_t correction, bool keepdim, aclTensor *varOut,
        aclTensor *meanOut)""",
    graph=declare.Kernel(
        "reduce_var", {"x": "self"}, _read_row, _write_row, node=declare.Node(dtypes=declare.on_950(*declare.FLOATS))
    ),
    inputs={"self": declare.tensor(dtypes=_DTYPES)},
    attributes=[_variance.DIM, _axes.KEEPDIM],
    outputs={"var": _RESULT, "mean": _RESULT},
    rules=[declare.rank_at_most(["self"]), *_axes.DIM_RULES],
    accuracy="sum",
    axis="dim",
    quantities=_axes.QUANTITIES,
    well_defined=[_variance.no_axis_at_rank_0, _variance.negative_correction_on_950, a_degree_of_freedom_on_950],
    notes=(
        "An empty or null `dim` means all axes. The variance has the error and the special results that the page of "
        "`var` gives. The mean may be a running mean, as in Welford's method, and so is undefined where an element is "
        "infinite or so large that a difference overflows.",
    ),
)
def var_mean(
    self: Tensor, dim: Ints | None, var: TensorSpec, mean: TensorSpec, soc: str, correction: int = 1
) -> tuple[BoundedArray, BoundedArray]:
    x, axes = declare.bounded(self), shapes.axes_of(self.shape, dim)
    average = x.mean(axes) if self.data.size else declare.bounded(np.full(mean.shape, np.nan))
    is_huge = np.any(np.abs(x.value) > dtypes.FLOAT32.bounds[1] / 2, axes).reshape(average.shape)
    variance = _variance.as_output(_variance.variance(self, dim, correction, soc), self, var, soc)
    return variance, _variance.as_output(average.unspecified(is_huge), self, mean, soc)


@var_mean.in_torch
def _in_torch(
    self: "torch.Tensor", dim: Ints | None, correction: int, var: TensorSpec, mean: TensorSpec
) -> tuple["torch.Tensor", "torch.Tensor"]:
    variance, average = _variance.torch_variance(self, dim, correction), self.float().mean(dim or None)
    return _variance.torch_output(variance, self, var), _variance.torch_output(average, self, mean)


@var_mean.factors
def _factors(correction: declare.Number = 1) -> Arguments:
    """`correction` is a whole number."""
    return {"correction": int(correction.real)}
