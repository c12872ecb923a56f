"""RmsNormGrad: the gradients of RmsNorm for `x` and for `gamma`, from `dy` and the `rstd` of the forward pass."""

import numpy as np

from opgold import declare
from opgold.declare import Arguments, BoundedArray, Flag, Range, Shape, Tensor, TensorSpec, dtypes, socs, torch

from . import _tensors

DTYPES = declare.on_socs(dtypes.FLOATS, without=[socs.ASCEND310B])


@declare.rule(
    "rstd has the axes of dy that gamma does not have, apart from last axes of length 1",
    declare.unchecked_if_empty("dy", otherwise=declare.TILING),
    needs=["gamma_shape"],
)
def rstd_shape(dy: TensorSpec, rstd: TensorSpec, gamma: TensorSpec) -> bool:
    rows = dy.shape[: dy.rank - gamma.rank]
    return rstd.shape + (1,) * (len(rows) - rstd.rank) == rows + (1,) * (rstd.rank - len(rows))


@declare.rule("dy is not empty, unless gamma is empty", declare.TILING, socs=[*socs.BEFORE_A2, *socs.A2_A3])
def has_rows(dy: TensorSpec, gamma: TensorSpec) -> bool:
    return dy.size > 0 or gamma.size == 0


@declare.rule("gamma has a multiple of 64 elements", declare.TILING, needs=["gamma_shape"], socs=[socs.ASCEND910])
def whole_vectors(gamma: TensorSpec) -> bool:
    return gamma.size % 64 == 0


@declare.operator(
    aclnn=declare.aclnn(
        "aclnnRmsNormGrad(aclTensor *dy, aclTensor *x, aclTensor *rstd, aclTensor *gamma, aclTensor *dxOut, "
        "aclTensor *dgammaOut)",
        generated=True,
    ),
    graph=declare.NameMap(
        "rms_norm_grad", not_exported={"its kernel takes no empty gamma": lambda gamma: not gamma.size}
    ),
    inputs={
        "dy": declare.tensor("*rows +axes", DTYPES),
        "x": declare.like("dy", wrong_shape=declare.TILING),
        "rstd": declare.tensor(dtypes=dtypes.FLOAT32),
        "gamma": declare.tensor("+axes", wrong_shape=declare.TILING),
    },
    outputs={
        "dx": declare.like("dy", wrong_shape=declare.TILING),
        "dgamma": declare.like("gamma", dtypes.FLOAT32, wrong_shape=declare.TILING),
    },
    rules=[
        _tensors.gamma_dtype("dy"),
        declare.format_in(["dy", "x", "rstd", "gamma", "dx", "dgamma"], declare.LIKE_ND),
        declare.rank_at_most(["dy"], status=declare.TILING),
        rstd_shape,
        has_rows,
        whole_vectors,
        _tensors.last_axis_fills_a_block("dy", DTYPES, needs="gamma_shape"),
    ],
    accuracy="sum",
    skips_empty=True,
    quantities=[_tensors.rows_beside("dy", "gamma"), declare.size_of("row_length", "gamma")],
    well_defined=[declare.contiguous_outputs("dx", "dgamma")],
    notes=(
        "`rstd` is used as it is given, and need not be computed from `x`. So a kernel that computes it again fails.",
        "All kernels compute in float32. The kernel of ascend910 is in the code but not in the document.",
        "Without rows, `dgamma` may be 0, which is the sum, or NaN, which CANN's kernel and its golden give.",
        "CANN's golden.py raises an error for float16 and float32, and flattens the axes of bfloat16 results.",
    ),
)
def rms_norm_grad(dy: Tensor, x: Tensor, rstd: Tensor, gamma: Tensor) -> tuple[BoundedArray, ...]:
    if not dy.data.size:
        return declare.bounded(dy), declare.bounded(np.zeros(gamma.shape)).allowing(np.nan)
    gradient, root = declare.bounded(dy).reshape(-1, gamma.data.size), declare.bounded(rstd).reshape(-1, 1)
    normalized = declare.bounded(x).reshape(gradient.shape) * root
    weights, products = declare.bounded(gamma).reshape(-1), gradient * normalized
    scaled = gradient * weights
    along_x = declare.either(scaled * normalized, products * weights).mean(1, keepdims=True)
    return ((scaled - normalized * along_x) * root).reshape(dy.shape), products.sum(0).reshape(gamma.shape)


@rms_norm_grad.in_torch
def _in_torch(
    dy: "torch.Tensor", x: "torch.Tensor", rstd: "torch.Tensor", gamma: "torch.Tensor"
) -> tuple["torch.Tensor", ...]:
    gradient, root = dy.float().reshape(-1, gamma.numel()), rstd.reshape(-1, 1)
    normalized, scaled = x.float().reshape(gradient.shape) * root, gradient * gamma.float().flatten()
    along_x = torch.linalg.vecdot(scaled, normalized).unsqueeze(1) / gamma.numel()
    dx = torch.addcmul(scaled, normalized, -along_x) * root
    return dx.reshape(dy.shape), torch.linalg.vecdot(gradient, normalized, dim=0).reshape(gamma.shape)


@rms_norm_grad.factors
def _factors(
    shape: Shape,
    axes: declare.Rank = 1,
    wide_gamma: Flag = False,
    keepdim: Flag = True,
    rstd_range: Range = (0.5, 2),
) -> Arguments:
    """`axes` is the rank of gamma. With `wide_gamma`, gamma is float32. With `keepdim`, rstd has the rank of dy."""
    rows = _tensors.one_per_row(shape, axes) if keepdim else shape[: max(len(shape) - axes, 0)]
    rstd = declare.random_tensor(dtypes.FLOAT32, rows, rstd_range, dtypes.FLOATS)
    return {"rstd": rstd} | (
        {"gamma": TensorSpec(dtypes.FLOAT32, _tensors.last_axes(shape, axes))} if wide_gamma else {}
    )
