"""LayerNorm: over the last axes, subtract the mean and divide by the deviation, then apply `weight` and `bias`."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

import numpy as np

from opgold.golden.numerics.sums import MAY_FALL_TO_INF, MAY_RISE_TO_INF, BoundedResult, within
from opgold.golden.ops.normalization import _normalising as family
from opgold.golden.ops.normalization._normalising_axes import as_matrix, ends_with, last_axes, one_per_row
from opgold.golden.spec.constraints import rank_at_most
from opgold.golden.spec.fields import DTypeName, Flag, Ints, Number, Range, Rank, Real, Shape
from opgold.golden.spec.hardware import BLOCK
from opgold.golden.spec.input_specs import listed, random_tensor
from opgold.golden.spec.operator import Api, Arguments, Attribute, Input, Kernel, Operator, Output
from opgold.golden.spec.rules import INVALID, UNCHECKED, ErrorStatus, rule
from opgold.golden.spec.signature import CType, Parameter
from opgold.golden.spec.socs import A2_A3, ASCEND310P, ASCEND950, with_bfloat16
from opgold.golden.tensor.dtypes import BFLOAT16, FLOAT16, FLOAT32, INT32
from opgold.golden.tensor.number_types import DType
from opgold.golden.tensor.shapes import has_axis, with_rank
from opgold.golden.tensor.tensors import Tensor, TensorSpec
from opgold.system.errors import NotCoveredError

if TYPE_CHECKING:
    import torch

DTYPES = with_bfloat16((FLOAT16, FLOAT32))
_EPS = 1e-5


@rule("weight and bias have one dtype, which is that of input or float32", INVALID)
def affine_dtype(input: TensorSpec, weight: TensorSpec | None, bias: TensorSpec | None) -> bool:
    dtypes = {each.dtype for each in (weight, bias) if each}
    return dtypes <= {input.dtype} or dtypes == {FLOAT32}


@rule("normalized_shape is the shape of one or more last axes of input", INVALID)
def normalized_axes(input: TensorSpec, normalized_shape: Ints) -> bool:
    return ends_with(input.shape, normalized_shape)


@rule("weight has the shape normalized_shape", INVALID, needs=[normalized_axes])
def weight_shape(weight: TensorSpec, normalized_shape: Ints) -> bool:
    return weight.shape == normalized_shape


@rule("bias has the shape normalized_shape", INVALID, needs=[normalized_axes])
def bias_shape(bias: TensorSpec, normalized_shape: Ints) -> bool:
    return bias.shape == normalized_shape


def _on_950(mean: TensorSpec | None, rstd: TensorSpec | None, soc: str) -> ErrorStatus:
    """161002 above rank 8, and on ascend950 unless mean and rstd are empty alike; otherwise unchecked."""
    shapes = {each.shape for each in (mean, rstd) if each}
    is_seen = soc == ASCEND950 and (len(shapes) > 1 or any(map(math.prod, shapes)))
    return INVALID if is_seen or any(len(shape) > 8 for shape in shapes) else UNCHECKED


def infer_out(input: TensorSpec, soc: str) -> TensorSpec:
    return TensorSpec(input.dtype if input.dtype in DTYPES[soc] else FLOAT32, input.shape)


def infer_statistic(input: TensorSpec, normalized_shape: Ints) -> TensorSpec:
    return TensorSpec(FLOAT32, one_per_row(input.shape, len(normalized_shape)))


def _statistics_held_in(dtype: DType, of_weight: DType, length: int, soc: str) -> DType:
    """LayerNormV4 writes them in float32. Before ascend950, most calls go to LayerNormV3 instead."""
    is_short_and_ragged = length < 64 and length * dtype.bits % (8 * BLOCK) != 0
    takes_v4 = (
        soc == ASCEND950
        or (soc in A2_A3 and (is_short_and_ragged or (of_weight == BFLOAT16 and length in (1024, 4096))))
        or (soc == ASCEND310P and dtype == FLOAT16 and length in (20, 40))
    )
    return FLOAT32 if takes_v4 else of_weight


def _normalised(input: Tensor, length: int, eps: float) -> tuple[family.Bounded, family.Bounded, family.Bounded]:
    """With the mean and the inverse deviation."""
    rows = input.wide().reshape(-1, length)
    mean = family.row_mean(rows, 0, mixed_at_random=input.independent)
    centred = rows - mean.value
    variance = family.row_mean(np.square(centred), 3)
    # Welford: a running mean that is off by d moves each square by 2 d |x - mean|, and d wanders as sqrt(length).
    norm = np.sqrt(family.along_rows(np.square(family.finite(rows))))
    variance = replace(variance, error=variance.error + 2 * family.ROUNDOFF * norm * np.sqrt(variance.value))
    # Two passes: a mean that is off by d adds d^2.
    root = family.inverse_root(variance, eps, np.square(mean.error)).open_where(np.square(2 * norm) > family.LARGEST)
    normalised = family.product(centred, mean.error + family.ROUNDOFF * np.abs(centred), root)
    return normalised, mean.open_where(2 * norm > family.LARGEST), root


def reference(
    input: Tensor,
    normalized_shape: Ints,
    weight: Tensor | None,
    bias: Tensor | None,
    eps: float,
    out: TensorSpec,
    mean: TensorSpec | None,
    rstd: TensorSpec | None,
    soc: str,
) -> tuple[BoundedResult, BoundedResult | None, BoundedResult | None]:
    if out.size == 0:
        shape = one_per_row(out.shape, len(normalized_shape))
        return within(np.zeros(out.shape)), within(np.zeros(shape)), within(np.full(shape, np.nan))
    length = math.prod(normalized_shape)
    result, average, root = _normalised(input, length, eps)
    if weight:
        result = family.weighted(result, weight.wide().reshape(1, -1))
    if bias:
        value, overflows = result.value + bias.wide().reshape(1, -1), np.abs(result.value) > family.LARGEST / 2
        error = result.error + family.ROUNDOFF * np.abs(value)
        result = family.Bounded(value, error, result.undefined | (overflows & (np.abs(value) < np.abs(result.value))))
    held_in = _statistics_held_in(input.dtype, (weight or bias or input).dtype, length, soc)
    means = average.result(mean, held_in) if mean else None
    if means:  # Welford's method turns an infinite mean into NaN
        means = means.flagged(np.asarray(np.isinf(means.value)), MAY_RISE_TO_INF | MAY_FALL_TO_INF)
    return result.result(out, input.dtype), means, root.result(rstd, held_in) if rstd else None


def in_torch(
    input: "torch.Tensor",
    normalized_shape: Ints,
    weight: "torch.Tensor | None",
    bias: "torch.Tensor | None",
    eps: float,
    out: TensorSpec,
    mean: TensorSpec | None,
    rstd: TensorSpec | None,
    dtypes: Arguments,
    soc: str,
) -> tuple["torch.Tensor | None", ...]:
    import torch

    weight, bias = (None if each is None else each.float() for each in (weight, bias))
    results = torch.native_layer_norm(input.float(), normalized_shape, weight, bias, eps)
    of_weight = dtypes.get("weight") or dtypes.get("bias") or dtypes["input"]
    held_in = _statistics_held_in(dtypes["input"], of_weight, math.prod(normalized_shape), soc)
    return tuple(
        family.torch_result(result, dtype, spec, soc) if spec else None
        for result, dtype, spec in zip(results, (dtypes["input"], held_in, held_in), (out, mean, rstd), strict=True)
    )


def build(
    dtype: DTypeName,
    shape: Shape,
    rank: Rank | None = None,
    axes: Rank = 1,
    affine: Literal["both", "weight", "bias", "none"] = "both",
    wide_affine: Flag = False,
    eps: Number = _EPS,
    statistics: Literal["both", "mean", "rstd", "none", "like_input"] = "both",
    out_dtype: DTypeName | None = None,
    range: Range | None = None,
) -> Arguments:
    """
    `axes` is the length of normalized_shape. `affine` and `statistics` say which optional tensors are passed.

    With `wide_affine`, weight and bias are float32. So are mean and rstd, unless they are `like_input`.
    """
    shape = with_rank(shape, rank)
    parameter = TensorSpec(FLOAT32 if wide_affine else dtype, last_axes(shape, axes))
    statistic = {"dtype": dtype} if statistics == "like_input" else {}
    return {
        "input": random_tensor(dtype, shape, range, DTYPES[ASCEND950]),
        "normalized_shape": parameter.shape,
        **{name: parameter if affine in (name, "both") else None for name in ("weight", "bias")},
        "eps": float(eps.real),
        "out": {"dtype": out_dtype} if out_dtype else {},
        **{name: statistic if statistics in (name, "both", "like_input") else None for name in ("mean", "rstd")},
    }


def row_count(input: TensorSpec, normalized_shape: Ints) -> int:
    return as_matrix(input.shape, len(normalized_shape))[0]


def row_length(input: TensorSpec, normalized_shape: Ints) -> int:
    return as_matrix(input.shape, len(normalized_shape))[1]


def _read_v4(x: TensorSpec, normalized_shape: Shape, epsilon: float = _EPS) -> Arguments:
    """The kernel only counts the elements of normalized_shape, so rows give it no values."""
    return {"normalized_shape": last_axes(x.shape, min(math.prod(normalized_shape), 9)), "eps": epsilon}


def _write_v4(
    input: TensorSpec,
    normalized_shape: Ints,
    eps: float,
    out: TensorSpec,
    mean: TensorSpec | None,
    rstd: TensorSpec | None,
) -> Arguments:
    if not (input.size and out.dtype == input.dtype and mean and rstd and mean.dtype == rstd.dtype == FLOAT32):
        raise NotCoveredError("the API does not get these outputs from layer_norm_v4 as they are")
    return {"normalized_shape": listed(INT32, (len(normalized_shape),), normalized_shape), "epsilon": eps}


def _read_v3(x: TensorSpec, begin_norm_axis: int = 0, begin_params_axis: int = 0, epsilon: float = _EPS) -> Arguments:
    if not has_axis(x.rank, begin_norm_axis) or begin_params_axis - begin_norm_axis not in (-x.rank, 0, x.rank):
        raise NotCoveredError("aclnnLayerNorm normalises the axes that weight and bias have, and no others")
    return {"normalized_shape": x.shape[begin_norm_axis:], "eps": epsilon}


def _write_v3() -> Arguments:
    raise NotCoveredError("only layer_norm_v4 is exported, which needs mean and rstd in float32, and data")


API = Api(
    "aclnnLayerNorm",
    (
        Parameter("input", CType.TENSOR, "input"),
        Parameter("normalizedShape", CType.INT_ARRAY, "normalized_shape"),
        Parameter("weightOptional", CType.TENSOR, "weight"),
        Parameter("biasOptional", CType.TENSOR, "bias"),
        Parameter("eps", CType.DOUBLE, "eps"),
        Parameter("out", CType.TENSOR, "out"),
        Parameter("meanOutOptional", CType.TENSOR, "mean"),
        Parameter("rstdOutOptional", CType.TENSOR, "rstd"),
    ),
)
_MEAN = Output("mean", infer_statistic, "sum", (normalized_axes,), wrong_shape=_on_950, free_dtype=True, optional=True)

OPERATOR = Operator(
    name="layer_norm",
    inputs=(Input("input"), Input("weight", optional=True), Input("bias", optional=True)),
    attributes=(Attribute("normalized_shape", Ints, pointer=True), Attribute("eps", Real, default=_EPS)),
    outputs=(Output("out", infer_out, "sum", free_dtype=True), _MEAN, replace(_MEAN, name="rstd")),
    dtypes=DTYPES,
    rules=(affine_dtype, rank_at_most(["input"]), normalized_axes, weight_shape, bias_shape),
    apis=(API,),
    reference=reference,
    in_torch=in_torch,
    build=build,
    quantities=(row_count, row_length),
    kernels=(
        Kernel(
            "layer_norm_v4",
            {"x": "input", "normalized_shape": None, "gamma": "weight", "beta": "bias"},
            _read_v4,
            _write_v4,
        ),
        Kernel("layer_norm_v3", {"x": "input", "gamma": "weight", "beta": "bias"}, _read_v3, _write_v3),
    ),
    summary=__doc__,
    notes=(
        "`mean`, m, may err by d = (E + u M) / K + 2 u |m|. The variance v may err by E / K + 6 u v + u (v + eps), by "
        "2 u sqrt(v sum x^2) for Welford's method, and upwards by d^2 for two passes; CANN has both. The mean of "
        "squares less the squared mean exceeds that where the mean is large against the spread.",
        "`rstd`, r, may err by s: what that does to 1 / sqrt(v + eps), plus 3 u r. "
        "`out` may err by |weight| (d (r + s) + |x - m| (s + 3 u r)) + u |out|.",
        family.SUM_NOTE,
        "`mean` and `rstd` are float32 unless a case says otherwise. The document asks for the dtype of `input`, but "
        "the code casts each output to any supported one. `out` is rounded to the dtype of `input` first.",
        "Before ascend950, most calls go to a kernel that rounds `mean` and `rstd` to the dtype of `weight`, or else "
        "of `bias` or `input`. It is not published, and is held to float32 arithmetic otherwise.",
        "Rows of no elements have a `mean` of 0 and an `rstd` of NaN. A row with NaN or Inf is NaN, and an infinite "
        "`mean` may be NaN too.",
        "A row is undefined where its squares could overflow float32, or v + eps could be 0 or subnormal, as it can on "
        "a constant row without `eps`.",
        "The document leaves out ascend310p, for which the code has a path.",
        "The kernel LayerNorm gives the variance, so its rows of TTK need their own plugin.",
    ),
)
