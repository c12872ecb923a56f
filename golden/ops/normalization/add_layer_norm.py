"""AddLayerNorm: add `x1`, `x2` and a bias, and give the LayerNorm of the sum, with its statistics."""

from typing import Literal

from opgold import declare
from opgold.declare import Arguments, BoundedArray, DType, Flag, Range, Shape, Tensor, TensorSpec, dtypes, socs, torch

from . import _statistics, _tensors

DTYPES = declare.on_socs(dtypes.FLOATS, without=[socs.ASCEND310B, socs.ASCEND910])
_OUTPUTS = ("y", "mean", "rstd", "x")


def _dtype_of_sum(x1: TensorSpec, x2: TensorSpec) -> DType:
    return x1.dtype if x1.dtype == x2.dtype else dtypes.FLOAT32


@declare.rule(
    "x2 has the dtype of x1; on Atlas A2 and later, one may be float32 and the other a 16-bit float", needs=["dtype"]
)
def x2_dtype(x1: TensorSpec, x2: TensorSpec, soc: str) -> bool:
    is_mixed = soc in socs.FROM_A2 and dtypes.FLOAT32 in (x1.dtype, x2.dtype) and x2.dtype in dtypes.FLOATS
    return is_mixed or x1.dtype == x2.dtype


@declare.rule("gamma has the dtype of the sum; on Atlas A2 and later it may also be float32", needs=[x2_dtype])
def gamma_dtype(x1: TensorSpec, x2: TensorSpec, gamma: TensorSpec, soc: str) -> bool:
    return gamma.dtype == _dtype_of_sum(x1, x2) or (gamma.dtype == dtypes.FLOAT32 and soc in socs.FROM_A2)


@declare.rule("bias has the dtype of the sum", needs=[x2_dtype])
def bias_dtype(x1: TensorSpec, x2: TensorSpec, bias: TensorSpec) -> bool:
    return bias.dtype == _dtype_of_sum(x1, x2)


@declare.rule(
    "bias has the shape of x1, or of gamma with any leading axes of length 1", declare.UNCHECKED, needs=["gamma_shape"]
)
def bias_shape(x1: TensorSpec, gamma: TensorSpec, bias: TensorSpec) -> bool:
    return bias.shape == x1.shape or (
        bias.rank <= x1.rank and bias.shape == (1,) * (bias.rank - gamma.rank) + gamma.shape
    )


def _of_the_sum(x1: TensorSpec, x2: TensorSpec) -> TensorSpec:
    return TensorSpec(_dtype_of_sum(x1, x2), x1.shape)


def _has_statistics(soc: str) -> bool:
    return soc != socs.ASCEND310P


_BEFORE_950 = declare.unchecked_if("on ascend950", lambda soc: soc == socs.ASCEND950, declare.TILING)
_STATISTIC = declare.tensor("*rows *axes=1", dtypes.FLOAT32, wrong_shape=declare.TILING, written=_has_statistics)


@declare.operator(
    aclnn=declare.aclnn(
        "aclnnAddLayerNorm(aclTensor *x1, aclTensor *x2, aclTensor *gamma, aclTensor *beta, aclTensor *biasOptional, "
        "double epsilon, bool additionalOutput, aclTensor *yOut, aclTensor *meanOut, aclTensor *rstdOut, "
        "aclTensor *xOut)",
        generated=True,
    ),
    graph=declare.NameMap("add_layer_norm", not_exported={"its kernel takes no empty tensor": lambda x1: not x1.size}),
    inputs={
        "x1": declare.tensor("*rows +axes", DTYPES),
        "x2": declare.like("x1", dtypes.FLOATS, wrong_shape=declare.TILING),
        "gamma": declare.tensor("+axes", wrong_shape=_BEFORE_950),
        "beta": declare.like("gamma", wrong_shape=declare.TILING),
        "bias": declare.tensor(optional=True),
    },
    outputs={
        "y": declare.tensor(_of_the_sum, wrong_shape=declare.TILING),
        "mean": _STATISTIC,
        "rstd": _STATISTIC,
        "x": declare.tensor(
            _of_the_sum, wrong_shape=declare.TILING, written=lambda additional_output: additional_output
        ),
    },
    rules=[
        x2_dtype,
        gamma_dtype,
        bias_dtype,
        bias_shape,
        declare.format_in(["x1", "x2", "gamma", "beta", "bias", *_OUTPUTS], declare.LIKE_ND),
        declare.rank_at_most(["x1"], status=declare.TILING),
        declare.not_empty("gamma", _BEFORE_950).but(needs=["gamma_shape"]),
        _tensors.last_axis_fills_a_block("x1", DTYPES, needs="gamma_not_empty"),
    ],
    accuracy="sum",
    skips_empty=True,
    quantities=[_tensors.rows_beside("x1", "gamma"), declare.size_of("row_length", "gamma")],
    well_defined=[declare.contiguous_outputs(*_OUTPUTS)],
    notes=(
        "The sum may be computed in any order, and stays in float32 for the norm.",
        "`x` is written only with `additional_output`.",
        "The variance must come from two passes or from Welford's method. A row with NaN or Inf gives NaN, and an "
        "infinite `mean` may be NaN too.",
        "ascend310p does not write `mean` and `rstd`.",
        "Rows of no elements count as invalid, as in the document. The code of ascend950 has a path for them.",
        "CANN's golden.py normalizes only the last axis, and gives each output with two axes.",
    ),
)
def add_layer_norm(
    x1: Tensor,
    x2: Tensor,
    gamma: Tensor,
    beta: Tensor,
    bias: Tensor | None,
    mean: TensorSpec,
    soc: str,
    epsilon: float = 1e-5,
    additional_output: bool = False,
) -> tuple[BoundedArray, ...]:
    first, second, weights, shift = (
        declare.bounded(each).reshape(-1, gamma.data.size) for each in (x1, x2, gamma, beta)
    )
    total = first + second
    if bias:
        third = declare.bounded(bias).reshape(-1, gamma.data.size)
        total = declare.either(total + third, first + (second + third), (first + third) + second)
    average, variance = _statistics.moments(total, 1, one_pass=False)
    root = _statistics.inverse_root(variance, epsilon)
    y = (total - average) * root * weights + shift
    statistics = (each.reshape(mean.shape).unspecified(not _has_statistics(soc)) for each in (average, root))
    return y.reshape(x1.shape), *statistics, total.reshape(x1.shape).unspecified(not additional_output)


@add_layer_norm.in_torch
def _in_torch(
    x1: "torch.Tensor",
    x2: "torch.Tensor",
    gamma: "torch.Tensor",
    beta: "torch.Tensor",
    bias: "torch.Tensor | None",
    epsilon: float,
) -> tuple["torch.Tensor", ...]:
    total = x1.float() + (x2.float() if bias is None else x2.float() + bias.float())
    wide = _statistics.torch_dtype_for(total)
    results = torch.native_layer_norm(total.to(wide), gamma.shape, gamma.to(wide), beta.to(wide), epsilon)
    return *(each.float() for each in results), total


@add_layer_norm.factors
def _factors(
    dtype: DType,
    shape: Shape,
    range: Range | None,
    axes: declare.Rank = 1,
    biased: Literal["no", "by_column", "by_element"] = "no",
    x2_dtype: declare.DTypeName | None = None,
    wide_affine: Flag = False,
) -> Arguments:
    """
    `axes` is the rank of gamma. With `wide_affine`, gamma and beta are float32. `range` is the range of x1 and x2.
    """
    x2 = declare.random_tensor(x2_dtype or dtype, shape, range, dtypes.FLOATS)
    of_sum, row = _dtype_of_sum(TensorSpec(dtype, shape), x2), _tensors.last_axes(shape, axes)
    parameter = TensorSpec(dtypes.FLOAT32 if wide_affine else of_sum, row)
    bias = None if biased == "no" else TensorSpec(of_sum, row if biased == "by_column" else shape)
    return {"x2": x2, "gamma": parameter, "beta": parameter, "bias": bias}
