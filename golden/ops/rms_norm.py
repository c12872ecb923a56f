"""RmsNorm: divide `x` by the root of its mean square over the axes of `gamma`, and multiply by `gamma`."""

from typing import TYPE_CHECKING

import numpy as np

from opgold.golden.dtypes import FLOAT16, FLOAT32
from opgold.golden.errors import NotCoveredError
from opgold.golden.fields import DTypeName, Flag, Number, Range, Rank, Real, Shape
from opgold.golden.hardware import BLOCK
from opgold.golden.operator import Api, Arguments, Attribute, Input, Kernel, Operator, Output
from opgold.golden.ops import _normalising as family
from opgold.golden.ops._data import drawn
from opgold.golden.ops._normalising_axes import as_matrix, ends_with, last_axes, one_per_row
from opgold.golden.ops._reduction import NEWER_SOCS, table
from opgold.golden.ops._rules import LIKE_ND, format_in, rank_at_most
from opgold.golden.ops._shapes import with_rank
from opgold.golden.rules import INVALID, TILING, UNCHECKED, Refusal, rule
from opgold.golden.signature import CType, Parameter
from opgold.golden.socs import ASCEND310B, ASCEND310P, ASCEND910, ASCEND950
from opgold.golden.sums import Sum, within
from opgold.golden.tensor import Tensor, TensorSpec

if TYPE_CHECKING:
    import torch

DTYPES = {soc: dtypes for soc, dtypes in table((FLOAT16, FLOAT32)).items() if soc != ASCEND310B}
_EPSILON = 1e-6


@rule("gamma has the dtype of x, or from Atlas A2 on float32", INVALID)
def gamma_dtype(x: TensorSpec, gamma: TensorSpec, soc: str) -> bool:
    return gamma.dtype == x.dtype or (gamma.dtype == FLOAT32 and soc in NEWER_SOCS)


@rule("gamma has the shape of one or more last axes of x", TILING)
def gamma_shape(x: TensorSpec, gamma: TensorSpec) -> bool:
    return ends_with(x.shape, gamma.shape)


@rule("gamma is not empty", TILING, needs=[gamma_shape])
def gamma_not_empty(gamma: TensorSpec) -> bool:
    return gamma.size > 0


@rule("the last axis has 32 bytes or more", UNCHECKED, needs=[gamma_not_empty], socs=[ASCEND310P])
def last_axis_fills_a_block(x: TensorSpec) -> bool:
    return x.dtype not in DTYPES[ASCEND310P] or x.shape[-1] * x.dtype.bits >= 8 * BLOCK


@rule("epsilon is not negative", TILING)
def epsilon_not_negative(epsilon: float) -> bool:
    return not epsilon < -family.SMALLEST / 2  # as a float


def _by_axis(x: TensorSpec, rstd: TensorSpec) -> Refusal:
    """561002 where a length of rstd is neither 1 nor that of x; otherwise unchecked."""
    fits = all(ours in (1, theirs) for ours, theirs in zip(rstd.shape, x.shape, strict=False))
    return UNCHECKED if fits else TILING


def infer_y(x: TensorSpec) -> TensorSpec:
    return TensorSpec(x.dtype, x.shape)


def infer_rstd(x: TensorSpec, gamma: TensorSpec) -> TensorSpec:
    return TensorSpec(FLOAT32, one_per_row(x.shape, gamma.rank))


def reference(x: Tensor, gamma: Tensor, epsilon: float, y: TensorSpec, rstd: TensorSpec, soc: str) -> tuple[Sum, Sum]:
    if y.size == 0:
        return within(np.zeros(y.shape)), within(np.zeros(rstd.shape))
    rows = x.wide().reshape(rstd.size, -1)
    squares = family.row_mean(np.square(rows), 1)
    root = family.inverse_root(squares, epsilon)
    if soc != ASCEND950:  # it may saturate
        root = root.open_where(np.isinf(squares.value))
    held_in = FLOAT16 if soc == ASCEND910 and x.dtype == FLOAT16 else FLOAT32
    scaled = family.weighted(family.product(rows, 0, root, held_in), gamma.wide().reshape(1, -1))
    return scaled.result(y, x.dtype), root.result(rstd, FLOAT32)


def counterpart(x: "torch.Tensor", gamma: "torch.Tensor", epsilon: float) -> tuple["torch.Tensor", "torch.Tensor"]:
    import torch

    rstd = (x.float().square().mean(tuple(range(-gamma.ndim, 0)), keepdim=True) + epsilon).rsqrt()
    return torch.nn.functional.rms_norm(x.float(), list(gamma.shape), gamma.float(), epsilon), rstd


def build(
    dtype: DTypeName,
    shape: Shape,
    rank: Rank | None = None,
    axes: Rank = 1,
    wide_gamma: Flag = False,
    epsilon: Number = _EPSILON,
    range: Range | None = None,
) -> Arguments:
    """`axes` is the rank of gamma. With `wide_gamma`, it is float32."""
    shape = with_rank(shape, rank)
    return {
        "x": drawn(dtype, shape, range, DTYPES[ASCEND950]),
        "gamma": TensorSpec(FLOAT32 if wide_gamma else dtype, last_axes(shape, axes)),
        "epsilon": float(epsilon.real),
    }


def row_count(x: TensorSpec, gamma: TensorSpec) -> int:
    return as_matrix(x.shape, gamma.rank)[0]


def row_length(gamma: TensorSpec) -> int:
    return gamma.size


def _write(x: TensorSpec, epsilon: float) -> Arguments:
    if x.size == 0:
        raise NotCoveredError("rms_norm takes no empty tensor")
    return {"epsilon": epsilon}


API = Api(
    "aclnnRmsNorm",
    (
        Parameter("x", CType.TENSOR, "x"),
        Parameter("gamma", CType.TENSOR, "gamma"),
        Parameter("epsilon", CType.DOUBLE, "epsilon"),
        Parameter("yOut", CType.TENSOR, "y"),
        Parameter("rstdOut", CType.TENSOR, "rstd"),
    ),
    generated=True,
)

OPERATOR = Operator(
    name="rms_norm",
    inputs=(Input("x"), Input("gamma")),
    attributes=(Attribute("epsilon", Real, default=_EPSILON),),
    outputs=(
        Output("y", infer_y, "sum", wrong_shape=TILING),
        Output("rstd", infer_rstd, "sum", needs=(gamma_shape,), wrong_shape=_by_axis),
    ),
    dtypes=DTYPES,
    rules=(
        gamma_dtype,
        format_in(["x", "gamma", "y", "rstd"], LIKE_ND),
        rank_at_most(["x"], refusal=TILING),
        gamma_shape,
        gamma_not_empty,
        last_axis_fills_a_block,
        epsilon_not_negative,
    ),
    apis=(API,),
    reference=reference,
    counterpart=counterpart,
    build=build,
    quantities=(row_count, row_length),
    kernels=(Kernel("rms_norm", {"x": "x", "gamma": "gamma"}, write=_write),),
    summary=__doc__,
    notes=(
        "The mean square q may err by e = E / K + 4 u q + u (q + epsilon). `rstd`, r, may err by what that does to "
        "1 / sqrt(q + epsilon), about r^3 e / 2, plus 3 u r. Relative to itself, `y` may err by as much, plus 2 u.",
        family.SUM_NOTE,
        "On ascend910, whose kernel is in the code but not in the document, float16 rounds x r before it meets "
        "`gamma`, and that is allowed. No other kernel rounds to 16 bits on the way, so none may.",
        "A row with Inf has an `rstd` of 0, and a `y` of NaN at the Inf and 0 elsewhere. That is what the code does; "
        "the document says Inf. Before ascend950 such a row is undefined, since those chips can saturate.",
        "A row is undefined where its squares could overflow float32, or q + epsilon could be subnormal.",
    ),
)
