"""RmsNorm: divide `x` by the root of its mean square over the axes of `gamma`, and multiply by `gamma`."""

import numpy as np

from opgold import declare
from opgold.declare import BoundedArray, Flag, Number, Rank, Shape, Tensor, TensorSpec, dtypes, socs, torch

from . import _tensors

DTYPES = declare.on_socs((dtypes.FLOAT16, dtypes.FLOAT32, dtypes.BFLOAT16), without=[socs.ASCEND310B])


def _broadcasts(x: TensorSpec, rstd: TensorSpec) -> bool:
    return all(ours in (1, theirs) for ours, theirs in zip(rstd.shape, x.shape, strict=False))


_WRONG_RSTD = declare.unchecked_if("if each length of rstd is 1 or the length of x", _broadcasts, declare.TILING)


@declare.operator(
    aclnn=declare.aclnn(
        "aclnnRmsNorm(aclTensor *x, aclTensor *gamma, double epsilon, aclTensor *yOut, aclTensor *rstdOut)",
        generated=True,
    ),
    graph=declare.NameMap("rms_norm", not_exported={"rms_norm takes no empty tensor": lambda x: x.size == 0}),
    inputs={"x": declare.tensor("*rows +axes", DTYPES), "gamma": declare.tensor("+axes", wrong_shape=declare.TILING)},
    outputs={
        "y": declare.like("x", wrong_shape=declare.TILING),
        "rstd": declare.tensor("*rows *axes=1", dtypes.FLOAT32, wrong_shape=_WRONG_RSTD),
    },
    rules=[
        _tensors.gamma_dtype("x"),
        declare.format_in(["x", "gamma", "y", "rstd"], declare.LIKE_ND),
        declare.rank_at_most(["x"], status=declare.TILING),
        declare.not_empty("gamma", declare.TILING).but(needs=["gamma_shape"]),
        _tensors.last_axis_fills_a_block("x", DTYPES, needs="gamma_not_empty"),
        _tensors.epsilon_not_negative,
    ],
    accuracy="sum",
    skips_empty=True,
    quantities=[_tensors.rows_beside("x", "gamma"), declare.size_of("row_length", "gamma")],
    notes=(
        "The kernel of ascend910 is in the code but not in the document. In float16 it rounds x * rstd before it "
        "multiplies by `gamma`, and that rounding is allowed. No other kernel rounds an intermediate value to 16 "
        "bits, so that is not allowed on the other SoCs.",
        "A row with Inf has an `rstd` of 0, and a `y` of NaN at the Inf and 0 elsewhere. That is what the code does. "
        "aclnnRmsNorm.md says that the result is Inf, and that ascend310p accepts no Inf. Before ascend950 such a row "
        "is undefined, since those chips can saturate.",
        "A row is undefined where its squares could overflow float32.",
    ),
)
def rms_norm(
    x: Tensor, gamma: Tensor, y: TensorSpec, rstd: TensorSpec, soc: str, epsilon: float = 1e-6
) -> tuple[BoundedArray, ...]:
    rows = declare.bounded(x).reshape(rstd.size, -1)
    squares = (rows * rows).mean(1, keepdims=True)
    root = 1 / declare.sqrt(squares + float(np.float32(epsilon)))
    if soc != socs.ASCEND950:  # it may saturate
        root = root.unspecified(np.isinf(squares.value))
    scaled = (rows * root).cast(x.dtype) if soc == socs.ASCEND910 and x.dtype == dtypes.FLOAT16 else rows * root
    return (scaled * declare.bounded(gamma).reshape(-1)).reshape(y.shape), root.reshape(rstd.shape)


@rms_norm.in_torch
def _in_torch(x: "torch.Tensor", gamma: "torch.Tensor", epsilon: float) -> tuple["torch.Tensor", ...]:
    rstd = (x.float().square().mean(tuple(range(-gamma.ndim, 0)), keepdim=True) + epsilon).rsqrt()
    return x.float() * rstd * gamma.float(), rstd


@rms_norm.factors
def _factors(shape: Shape, axes: Rank = 1, wide_gamma: Flag = False, epsilon: Number = 1e-6) -> declare.Arguments:
    """`axes` is the rank of gamma. With `wide_gamma`, gamma is float32."""
    return {"gamma": TensorSpec(dtypes.FLOAT32, _tensors.last_axes(shape, axes))} if wide_gamma else {}
