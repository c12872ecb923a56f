"""Var: along the axes in `dim`, the sum of squared distances from the mean, divided by N - `correction`."""

from opgold import declare
from opgold.declare import Attribute, Flag, Ints, Tensor, TensorSpec, dtypes, torch

from . import _axes, _variance

DTYPES = declare.with_bfloat16((dtypes.FLOAT16, dtypes.FLOAT32))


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
    graph=declare.Kernel("reduce_var", {"x": "self"}, write=_variance.write_kernel, node=_NODE),
    inputs={"self": declare.tensor(dtypes=DTYPES)},
    attributes=[
        _variance.DIM,
        _axes.KEEPDIM,
        Attribute("by_flag", Flag, default=False),
    ],
    outputs={"out": declare.tensor(_axes.REDUCED, like="self", or_float32=True, needs=["dim_range"], free_dtype=True)},
    rules=[declare.rank_at_most(["self"]), *_axes.DIM_RULES],
    accuracy="sum",
    axis="dim",
    quantities=_axes.QUANTITIES,
    well_defined=[_variance.no_axis_at_rank_0, _variance.negative_correction_on_950],
    notes=(
        "An empty or null `dim` means all axes. `by_flag` chooses aclnnVar, for a correction of 0 or 1.",
        "The allowed error is the error of two passes or of Welford's method in float32. The formula mean(x^2) - "
        "mean(x)^2 exceeds that error where the mean is large compared with the standard deviation.",
        "Before ascend950 the mean is rounded to the dtype of `self`, so the square of that rounding is allowed too.",
        "The result is rounded to the dtype of `self` before it is cast to the dtype of `out`.",
        "With a correction of N or more, the result is +Inf for N of 2 or more, whatever the data; torch gives NaN on "
        "constant data. For one element the result is then NaN. For no elements it is always NaN.",
        "Where the sum or the squares could overflow float32, the result is undefined.",
        "The kernel ReduceVar also gives the mean, so its TTK rows need their own plugin.",
    ),
)
def var(self: Tensor, dim: Ints | None, out: TensorSpec, soc: str, correction: int = 1) -> declare.BoundedArray:
    return _variance.as_output(_variance.variance(self, dim, correction, soc), self, out, soc)


@var.in_torch
def _in_torch(self: "torch.Tensor", dim: Ints | None, correction: int, out: TensorSpec) -> "torch.Tensor":
    return _variance.torch_output(_variance.torch_variance(self, dim, correction), self, out)


@var.factors
def _factors(
    correction: declare.Number = 1, by_flag: Flag = False, out_dtype: declare.DTypeName | None = None
) -> declare.Arguments:
    """`correction` is a whole number. With `by_flag`, a correction of 0 or 1 goes to aclnnVar as `unbiased`."""
    return {"correction": int(correction.real)}
