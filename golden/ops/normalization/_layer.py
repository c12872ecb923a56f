"""LayerNorm, for each of its aclnn functions."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from opgold import declare
from opgold.declare import (
    Arguments,
    BoundedArray,
    DType,
    Ints,
    Shape,
    Tensor,
    TensorSpec,
    bounded,
    dtypes,
    results,
    socs,
    torch,
)

from . import _statistics, _tensors
from ._tensors import normalized_axes, row_count, row_length

DTYPES = declare.with_bfloat16((dtypes.FLOAT16, dtypes.FLOAT32))
_EPS = 1e-5


@declare.rule("weight and bias have the same dtype, which is the dtype of input or float32")
def affine_dtype(input: TensorSpec, weight: TensorSpec | None, bias: TensorSpec | None) -> bool:
    given = {each.dtype for each in (weight, bias) if each}
    return given <= {input.dtype} or given == {dtypes.FLOAT32}


def _on_950(mean: TensorSpec | None, rstd: TensorSpec | None, soc: str) -> declare.ErrorStatus:
    """
    161002 above rank 8, and on ascend950 unless mean and rstd are empty and have the same shape; otherwise unchecked.
    """
    shapes = {each.shape for each in (mean, rstd) if each}
    is_seen = soc == socs.ASCEND950 and (len(shapes) > 1 or any(map(math.prod, shapes)))
    return declare.INVALID if is_seen or any(len(shape) > 8 for shape in shapes) else declare.UNCHECKED


def _one_per_row(input: TensorSpec, normalized_shape: Ints) -> Shape:
    return _tensors.one_per_row(input.shape, len(normalized_shape))


def statistics_held_in(dtype: DType, of_weight: DType, length: int, soc: str) -> DType:
    """LayerNormV4 writes them in float32. Before ascend950, most calls go to LayerNormV3 instead."""
    is_short_and_ragged = length < 64 and length * dtype.bits % (8 * declare.BLOCK) != 0
    takes_v4 = (
        soc == socs.ASCEND950
        or (soc in socs.A2_A3 and (is_short_and_ragged or (of_weight == dtypes.BFLOAT16 and length in (1024, 4096))))
        or (soc == socs.ASCEND310P and dtype == dtypes.FLOAT16 and length in (20, 40))
    )
    return dtypes.FLOAT32 if takes_v4 else of_weight


def _read_v4(x: TensorSpec, normalized_shape: Shape, epsilon: float = _EPS) -> Arguments:
    """The kernel only counts the elements of normalized_shape, so rows give it no values."""
    return {"normalized_shape": _tensors.last_axes(x.shape, min(math.prod(normalized_shape), 9)), "eps": epsilon}


def _write_v4(
    input: TensorSpec,
    normalized_shape: Ints,
    eps: float,
    out: TensorSpec,
    mean: TensorSpec | None,
    rstd: TensorSpec | None,
) -> Arguments:
    if not (input.size and out.dtype == input.dtype and mean and rstd and mean.dtype == rstd.dtype == dtypes.FLOAT32):
        raise declare.NotCoveredError("the API does not get these outputs from layer_norm_v4 as they are")
    return {"normalized_shape": declare.constant(dtypes.INT32, normalized_shape), "epsilon": eps}


def _read_v3(x: TensorSpec, begin_norm_axis: int = 0, begin_params_axis: int = 0, epsilon: float = _EPS) -> Arguments:
    same_axis = begin_params_axis - begin_norm_axis in (-x.rank, 0, x.rank)
    if not (declare.shapes.has_axis(x.rank, begin_norm_axis) and same_axis):
        raise declare.NotCoveredError("aclnnLayerNorm normalises the axes that weight and bias have, and no others")
    return {"normalized_shape": x.shape[begin_norm_axis:], "eps": epsilon}


def _write_v3() -> Arguments:
    raise declare.NotCoveredError("only layer_norm_v4 is exported, which needs mean and rstd in float32, and data")


_NODE = declare.Node(["y", "mean", "rstd"], declare.on_950(*dtypes.FLOATS))
_AFFINE = {"gamma": "weight", "beta": "bias"}
_AFFINE_SHAPES = [declare.shape_is(name, "normalized_shape").but(needs=[normalized_axes]) for name in _AFFINE.values()]
HeldIn = Callable[[DType, DType, int, str], DType]
CAST_NOTES = (
    "`mean` and `rstd` are float32 unless a case says otherwise. The document asks for the dtype of `input`, but the "
    "code casts each output to any supported dtype. `out` is rounded to the dtype of `input` first.",
    "Before ascend950, most calls go to a kernel that rounds `mean` and `rstd` to the dtype of `weight`, or else of "
    "`bias` or `input`. That kernel is not published. Apart from this rounding, it is checked against the error bound "
    "of float32 arithmetic.",
)
_NOTES = (
    "The variance may come from two passes or from Welford's method; CANN has both. The formula mean(x^2) - mean(x)^2 "
    "fails where the mean is large compared with the standard deviation.",
    "Rows of no elements have a `mean` of 0 and an `rstd` of NaN. A row with NaN or Inf gives NaN, and an infinite "
    "`mean` may be NaN too.",
    "A row is undefined where its squares could overflow float32, or where the variance plus `eps` could be 0, for "
    "example on a constant row without `eps`.",
)


def operator(
    name: str,
    api: str,
    *,
    more_parameters: str = "",
    table: Mapping[str, Sequence[DType]] = DTYPES,
    statistics_in: HeldIn = statistics_held_in,
    casts_out: bool = True,
    in_tables: bool = False,
    rules: Sequence[declare.Rule] = (),
    notes: Sequence[str] = (),
    **options: Any,
) -> declare.Declaration:
    """Rows of TTK go to the one operator that is `in_tables`. `options` go to `declare.operator`."""

    def reference(
        input: Tensor,
        normalized_shape: Ints,
        weight: Tensor | None,
        bias: Tensor | None,
        out: TensorSpec,
        mean: TensorSpec | None,
        rstd: TensorSpec | None,
        soc: str,
        eps: float = _EPS,
    ) -> tuple[BoundedArray, declare.BoundedResult, BoundedArray]:
        shape, length = _one_per_row(out, normalized_shape), math.prod(normalized_shape)
        if out.size == 0:
            return bounded(np.zeros(out.shape)), declare.within(np.zeros(shape)), bounded(np.full(shape, np.nan))
        rows = bounded(input).reshape(-1, length)
        average = rows.mean(1, keepdims=True)
        root = 1 / declare.sqrt(rows.var(1, keepdims=True, mean=average) + float(np.float32(eps)))
        result = (rows - average) * root
        result = result * bounded(weight).reshape(-1) if weight else result
        result = result + bounded(bias).reshape(-1) if bias else result
        held_in = statistics_in(input.dtype, (weight or bias or input).dtype, length, soc)
        means = average.reshape(shape).cast(held_in).result(mean.dtype if mean else held_in)
        # Welford's method turns an infinite mean into NaN.
        means = means.flagged(np.isinf(means.value), results.MAY_RISE_TO_INF | results.MAY_FALL_TO_INF)
        return result.reshape(out.shape).cast(input.dtype), means, root.reshape(shape).cast(held_in)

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
        wide = _statistics.torch_dtype_for(input)
        weight, bias = (None if each is None else each.to(wide) for each in (weight, bias))
        results = [
            each.float() for each in torch.native_layer_norm(input.to(wide), normalized_shape, weight, bias, eps)
        ]
        of_weight = dtypes.get("weight") or dtypes.get("bias") or dtypes["input"]
        held_in = statistics_in(dtypes["input"], of_weight, math.prod(normalized_shape), soc)
        return tuple(
            _tensors.torch_result(result, dtype, spec, soc) if spec else None
            for result, dtype, spec in zip(results, (dtypes["input"], held_in, held_in), (out, mean, rstd), strict=True)
        )

    node = replace(_NODE, in_tables=in_tables, dtypes=_NODE.dtypes if socs.ASCEND950 in table else table)
    v4 = declare.Kernel(
        "layer_norm_v4", {"x": "input", "normalized_shape": None, **_AFFINE}, _read_v4, _write_v4, node=node
    )
    v3 = declare.Kernel("layer_norm_v3", {"x": "input", **_AFFINE}, _read_v3, _write_v3, node=None)
    statistic = declare.tensor(
        _one_per_row, dtypes.FLOAT32, needs=[normalized_axes], wrong_shape=_on_950, free_dtype=True, optional=True
    )
    return declare.operator(
        name=name,
        aclnn=f"{api}(aclTensor *input, aclIntArray *normalizedShape, aclTensor *weightOptional, "
        "aclTensor *biasOptional, double eps, aclTensor *out, aclTensor *meanOutOptional, "
        f"aclTensor *rstdOutOptional{more_parameters})",
        graph=[v4, v3] if in_tables else v4,
        inputs={
            "input": declare.tensor(dtypes=table),
            "weight": declare.tensor(optional=True),
            "bias": declare.tensor(optional=True),
        },
        outputs={
            "out": declare.like("input", or_float32=True, free_dtype=casts_out),
            "mean": statistic,
            "rstd": statistic,
        },
        rules=[affine_dtype, declare.rank_at_most(["input"]), normalized_axes, *_AFFINE_SHAPES, *rules],
        accuracy="sum",
        in_torch=in_torch,
        factors=_factors,
        no_factors=["normalized_shape", "mean_dtype", "rstd_dtype"],
        quantities=[row_count, row_length],
        notes=(*_NOTES, *notes),
        **options,
    )(reference)


def _factors(
    dtype: DType,
    shape: Shape,
    axes: declare.Rank = 1,
    affine: Literal["both", "weight", "bias", "none"] = "both",
    wide_affine: declare.Flag = False,
    eps: declare.Number = _EPS,
    statistics: Literal["both", "mean", "rstd", "none", "like_input"] = "both",
    out_dtype: declare.DTypeName | None = None,
) -> Arguments:
    """
    `axes` is the length of normalized_shape. `affine` and `statistics` say which optional tensors are passed.

    With `wide_affine`, weight and bias are float32. mean and rstd are float32 too, unless they are `like_input`.
    """
    parameter = TensorSpec(dtypes.FLOAT32 if wide_affine else dtype, _tensors.last_axes(shape, axes))
    statistic = {"dtype": dtype} if statistics == "like_input" else {}
    return {
        "normalized_shape": parameter.shape,
        **{name: parameter if affine in (name, "both") else None for name in ("weight", "bias")},
        **{name: statistic if statistics in (name, "both", "like_input") else None for name in ("mean", "rstd")},
    }
