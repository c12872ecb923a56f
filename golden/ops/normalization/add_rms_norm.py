"""AddRmsNorm: add `x1` and `x2`, and give the sum `x` together with its RmsNorm `y`."""

from typing import Literal

import numpy as np

from opgold import declare
from opgold.declare import Arguments, BoundedArray, DType, Range, Shape, Tensor, TensorSpec, dtypes, socs, torch

from . import _residual, _tensors

DTYPES = declare.on_socs(dtypes.FLOATS, without=[socs.ASCEND310B, socs.ASCEND910])
_BY_TILING = declare.unchecked_if_empty("x1", "gamma", otherwise=declare.INNER_TILING)


def _wrong_gamma(x1: TensorSpec, gamma: TensorSpec, rstd: TensorSpec | None) -> declare.ErrorStatus:
    """161002 for a rank that the API rejects; unchecked if a tensor is empty or x1 has fewer axes; else 561103."""
    if not (x1.rank and 1 <= gamma.rank <= (8 if rstd else 2)):
        return declare.INVALID
    return declare.INNER_TILING if x1.size and gamma.size and not (rstd and gamma.rank > x1.rank) else declare.UNCHECKED


@declare.rule(
    "gamma has the shape of one or more last axes of x1; without rstd, its shape is [1, the last axis of x1]",
    _wrong_gamma,
)
def gamma_shape(x1: TensorSpec, gamma: TensorSpec, rstd: TensorSpec | None) -> bool:
    return x1.rank > 0 and gamma.shape == (x1.shape[-max(gamma.rank, 1) :] if rstd else (1, x1.shape[-1]))


@declare.rule("x is not null if rstd is not", declare.NULL_POINTER)
def x_beside_rstd(x: TensorSpec | None, rstd: TensorSpec | None) -> bool:
    return bool(x or not rstd)


@declare.rule("without rstd, x1 is not float32")
def narrow_without_rstd(x1: TensorSpec, rstd: TensorSpec | None) -> bool:
    return bool(rstd or x1.dtype != dtypes.FLOAT32)


def rstd_is_computed(x1: TensorSpec, rstd: TensorSpec | None, soc: str) -> bool:
    """
    Rows of no elements, whose rstd aclnn_add_rms_norm.cpp leaves unwritten. Also a null rstd on ascend950:
    aclnnAddRmsNorm.md allows it, but add_rms_norm_tiling_arch35.cpp has no path for it.
    """
    return bool(x1.size or not rstd.size) if rstd else soc != socs.ASCEND950


def _writes_rstd(x1: TensorSpec, soc: str) -> bool:
    return x1.size > 0 and soc != socs.ASCEND310P


def _results(
    x1: Tensor, x2: Tensor, gamma: Tensor, rstd: TensorSpec | None, soc: str, epsilon: float, *, built_in: bool
) -> tuple[BoundedArray, ...]:
    if not x1.data.size:
        unwritten = declare.bounded(np.zeros(rstd.shape if rstd else ())).unspecified()
        return declare.bounded(x1), unwritten, declare.bounded(x1)
    y, root, total = _residual.normalized(x1, x2, gamma, epsilon, soc, built_in=built_in)
    root = root.unspecified(not _writes_rstd(x1.spec, soc))
    return y.reshape(x1.shape), root.reshape(rstd.shape if rstd else -1), total.reshape(x1.shape)


@declare.operator(
    aclnn="aclnnAddRmsNorm(aclTensor *x1, aclTensor *x2, aclTensor *gamma, double epsilon, aclTensor *yOut, "
    "aclTensor *rstdOut, aclTensor *xOut)",
    graph=declare.NameMap(
        "add_rms_norm",
        not_exported={
            "add_rms_norm needs data, and gives rstd": lambda **given: not (given["x1"].size and given["rstd"])
        },
    ),
    inputs={"x1": declare.tensor(dtypes=DTYPES), "x2": declare.like("x1"), "gamma": declare.tensor(like="x1")},
    outputs={
        "y": declare.like("x1"),
        "rstd": declare.tensor(
            lambda x1, gamma: _tensors.one_per_row(x1.shape, gamma.rank),
            dtypes.FLOAT32,
            wrong_shape=declare.UNCHECKED,
            optional=True,
            written=_writes_rstd,
        ),
        "x": declare.like("x1", optional=True),
    },
    rules=[
        x_beside_rstd,
        narrow_without_rstd,
        declare.rank_at_most(["x1"]),
        gamma_shape.but(needs=[x_beside_rstd]),
        _tensors.epsilon_not_negative.but(status=_BY_TILING),
    ],
    accuracy="sum",
    quantities=[_tensors.rows_beside("x1", "gamma"), declare.size_of("row_length", "gamma")],
    well_defined=[rstd_is_computed],
    notes=(
        *_residual.NOTES,
        "ascend310p does not write `rstd`.",
        "With a `gamma` of more axes than `x1`, the loop in the API that makes the shape of `rstd` does not end.",
        "aclnnInplaceAddRmsNorm is another operator, which is not covered.",
    ),
)
def add_rms_norm(
    x1: Tensor, x2: Tensor, gamma: Tensor, rstd: TensorSpec | None, soc: str, epsilon: float = 1e-6
) -> tuple[BoundedArray, ...]:
    return _results(x1, x2, gamma, rstd, soc, epsilon, built_in=False)


@add_rms_norm.built_in_reference
def _built_in(
    x1: Tensor, x2: Tensor, gamma: Tensor, rstd: TensorSpec | None, soc: str, epsilon: float
) -> tuple[BoundedArray, ...]:
    return _results(x1, x2, gamma, rstd, soc, epsilon, built_in=True)


@add_rms_norm.in_torch
def _in_torch(
    x1: "torch.Tensor", x2: "torch.Tensor", gamma: "torch.Tensor", rstd: TensorSpec | None, epsilon: float, soc: str
) -> tuple["torch.Tensor", ...]:
    return _residual.normalized_in_torch(x1, x2, gamma if rstd else gamma[0], epsilon, soc)


@add_rms_norm.factors
def _factors(
    dtype: DType,
    shape: Shape,
    range: Range | None,
    axes: declare.Rank = 1,
    outputs: Literal["all", "y_and_x", "y"] = "all",
) -> Arguments:
    """`axes` is the rank of gamma, if `outputs` has rstd. `range` is the range of both terms."""
    x2 = declare.random_tensor(dtype, shape, range, dtypes.FLOATS)
    if outputs == "all":
        return {"x2": x2, "gamma": TensorSpec(dtype, _tensors.last_axes(shape, axes))}
    return {"x2": x2, "gamma": TensorSpec(dtype, (1, *shape[-1:])), "rstd": None, "x": None if outputs == "y" else {}}


@declare.rule("rstd and x are not null", declare.NULL_POINTER)
def all_outputs_given(rstd: TensorSpec | None, x: TensorSpec | None) -> bool:
    return bool(rstd and x)


def _is_empty(x1: TensorSpec, gamma: TensorSpec) -> bool:
    """An empty x1 or gamma."""
    return not (x1.size and gamma.size)


# In 8.5.0 the function was a generated one. In 9.0.0 it looked for an empty tensor before it made any check.
HISTORY = [
    declare.rewritten_checks("9.1.0", when=_is_empty),
    declare.rewritten_checks("9.0.0"),
    declare.dropped_check("9.0.0", all_outputs_given),
]
