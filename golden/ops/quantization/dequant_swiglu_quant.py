"""DequantSwigluQuant: scale an int32 product, gate one half of it by the swish of the other, and quantise again."""

import math
from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import (
    BoundedArray,
    Count,
    DType,
    DTypeName,
    Flag,
    Range,
    Shape,
    Tensor,
    TensorSpec,
    casts,
    dtypes,
    torch,
)

from . import _dynamic, _norm, _quantized, _swiglu, _versions

_HEAD = (
    "aclTensor *x, aclTensor *weightScaleOptional, aclTensor *activationScaleOptional, aclTensor *biasOptional, "
    "aclTensor *quantScaleOptional, aclTensor *quantOffsetOptional, aclTensor *groupIndexOptional, bool activateLeft, "
    "char *quantModeOptional"
)
_NEW_IN_V2 = (
    "int64_t dstType, char *roundModeOptional, int64_t activateDim, int64_t swigluMode, double clampLimit, "
    "double gluAlpha, double gluBias"
)
_OF_V1 = {"dst_type": dtypes.INT8, "round_mode": "rint", "activate_dim": -1, "swiglu_mode": 0}
_OF_V1 |= {"clamp_limit": 7.0, "glu_alpha": 1.702, "glu_bias": 1.0}
_TAIL = "aclTensor *yOut, aclTensor *scaleOut"
_SCALE = declare.tensor(dtypes=dtypes.FLOAT32, optional=True, wrong_dtype=declare.UNCHECKED)


def _y(x: TensorSpec, activate_dim: int, dst_type: DType) -> TensorSpec:
    return TensorSpec(dst_type, _swiglu.halved(x.shape, activate_dim))


def _is_measured(x: TensorSpec, group_index: TensorSpec | None, quant_mode: str) -> bool:
    return quant_mode == "dynamic" and _swiglu.covers_all_rows(x, group_index)


def _experts(group_index: Tensor | None) -> declare.Array:
    """Of each row, or of all."""
    if group_index is None:
        return np.zeros(1, np.int64)
    index = group_index.data
    return np.repeat(index[:, 0], index[:, 1]) if index.ndim == 2 else np.repeat(np.arange(index.size), index)


def _gated(
    gate: BoundedArray, linear: BoundedArray, mode: int, limit: float, alpha: float, bias: float
) -> BoundedArray:
    if mode in (1, 2):
        return _swiglu.gated(gate, linear, limit, alpha, bias)
    swish = gate / (1 + declare.exp(-gate))
    return swish.clip(max=limit) * linear.clip(-limit, limit) if mode == 3 else swish * linear


@declare.operator(
    aclnn=[
        _versions.function("v1", f"aclnnDequantSwigluQuant({_HEAD}, {_TAIL})", given=_OF_V1, generated=True),
        _versions.function("v2", f"aclnnDequantSwigluQuantV2({_HEAD}, {_NEW_IN_V2}, {_TAIL})", generated=True),
    ],
    graph=declare.NameMap(
        "dequant_swiglu_quant",
        implies={"version": "v1"},
        node=declare.Node(constants=(), attribute_types=_quantized.DST_TYPE_AS_CODE),
    ),
    inputs={
        "x": declare.tensor(dtypes=_quantized.from_a2(dtypes.INT32, *_quantized.HALVES)),
        "weight_scale": declare.tensor(dtypes=dtypes.FLOAT32, optional=True),
        "activation_scale": declare.tensor(dtypes=dtypes.FLOAT32, optional=True),
        "bias": declare.tensor(dtypes=(dtypes.INT32, *dtypes.FLOATS), optional=True),
        "quant_scale": _SCALE,
        "quant_offset": _SCALE,
        "group_index": declare.tensor(dtypes=(dtypes.INT64, dtypes.INT32), optional=True, read_by_contract=True),
    },
    outputs={
        "y": declare.tensor(_y, written=_swiglu.covers_all_rows, wrong_shape=_swiglu.LATE),
        "scale": declare.tensor(
            lambda x, activate_dim: _swiglu.halved(x.shape, activate_dim)[:-1],
            dtypes.FLOAT32,
            written=_is_measured,
            wrong_shape=declare.unchecked_if(
                "for static",
                lambda quant_mode, soc: quant_mode == "static" or soc != declare.socs.ASCEND950,
                declare.TILING,
            ),
        ),
    },
    attributes=[_versions.attribute("v1", "v2")],
    rules=_swiglu.RULES,
    axis="activate_dim",
    defaults={"quant_mode": "dynamic", "activate_left": True},
    quantities=[_dynamic.row_count, _dynamic.row_length],
    well_defined=_swiglu.WELL_DEFINED,
    notes=(
        _quantized.STEP_NOTE,
        "An int32 `bias` is added before the scales, and any other bias after them. The dynamic mode multiplies by "
        "`quant_scale`. The static mode divides by it, and leaves `scale` unjudged.",
        "`swiglu_mode` 1 uses the even positions as the gate. Modes 1 and 2 clamp both parts, and use `glu_alpha` and "
        "`glu_bias`. Mode 3 clamps after the swish.",
        "`group_index` counts the rows of each expert, or contains pairs of an expert and its count.",
        "A float4 result is rounded to bfloat16 first, and that rounding is allowed.",
        "A 16-bit `quant_scale`, which Atlas A2 accepts with a `group_index`, is not modelled.",
        _versions.NOTE,
    ),
)
def dequant_swiglu_quant(
    x: Tensor,
    weight_scale: Tensor | None,
    activation_scale: Tensor | None,
    bias: Tensor | None,
    quant_scale: Tensor | None,
    quant_offset: Tensor | None,
    group_index: Tensor | None,
    y: TensorSpec,
    scale: TensorSpec,
    activate_left: bool = False,
    quant_mode: str = "static",
    dst_type: DType = dtypes.INT8,
    round_mode: str = "rint",
    activate_dim: int = -1,
    swiglu_mode: int = 0,
    clamp_limit: float = 7.0,
    glu_alpha: float = 1.702,
    glu_bias: float = 1.0,
) -> tuple[Any, ...]:
    experts = _experts(group_index)
    if group_index is not None and experts.size < _dynamic.row_count(x.spec):
        return _norm.unwritten(y), _norm.unwritten(scale)

    def by_row(parameter: Tensor) -> BoundedArray:
        return declare.bounded(parameter).reshape(1 if group_index is None else len(group_index.data), -1)[experts]

    values = declare.bounded(x).reshape(-1, x.shape[-1])
    if bias is not None and bias.dtype == dtypes.INT32:
        total = values.value + by_row(bias).value
        values = declare.bounded(total).cast(dtypes.FLOAT32).unspecified((total < -(2**31)) | (total >= 2**31))
    values = values if weight_scale is None else values * by_row(weight_scale)
    values = values if activation_scale is None else values * declare.bounded(activation_scale).reshape(-1, 1)
    values = values if bias is None or bias.dtype == dtypes.INT32 else values + by_row(bias)
    outer, length, inner = declare.shapes.around(x.shape, activate_dim)
    halves = values.reshape(outer, 2, length // 2, inner)
    halves = values.reshape(outer, length // 2, 2, inner).swapaxes(1, 2) if swiglu_mode == 1 else halves
    gate = 0 if activate_left or swiglu_mode == 1 else 1
    constants = map(_quantized.as_float, (clamp_limit, glu_alpha, glu_bias))
    values = _gated(halves[:, gate], halves[:, 1 - gate], swiglu_mode, *constants).reshape(-1, y.shape[-1])
    if quant_mode == "static":
        assert quant_scale is not None
        values, step = values / by_row(quant_scale), _norm.unwritten(scale)
        values = values if quant_offset is None else values + by_row(quant_offset)
    else:
        values = values if quant_scale is None else values * by_row(quant_scale)
        step = abs(values).max(-1, keepdims=True) / _quantized.largest(dst_type)
        values = _dynamic.divided(values, step)
    values = values.cast(dtypes.BFLOAT16) if dst_type in dtypes.FLOAT4S else values
    rounding = "nearest" if dst_type == dtypes.HIFLOAT8 else _swiglu.ROUNDINGS[round_mode]
    return casts.quantized(values.reshape(y.shape), dst_type, rounding), step.reshape(scale.shape)


@dequant_swiglu_quant.in_torch
def _in_torch(
    x: "torch.Tensor",
    bias: "torch.Tensor | None",
    group_index: "torch.Tensor | None",
    y: TensorSpec,
    scale: TensorSpec,
    activate_dim: int,
    swiglu_mode: int,
    clamp_limit: float,
    **given: Any,
) -> tuple["torch.Tensor", ...]:
    def spread(parameter: "torch.Tensor | None", absent: float) -> Any:
        if parameter is None or group_index is None:
            return absent if parameter is None else parameter.flatten()
        rows = parameter.reshape(len(group_index), -1)
        rows = rows[group_index[:, 0].long()] if group_index.ndim == 2 else rows
        rows = rows.repeat_interleave((group_index[:, 1] if group_index.ndim == 2 else group_index).long(), 0)
        return torch.nn.functional.pad(rows, (0, 0, 0, math.prod(x.shape[:-1]) - len(rows))).reshape(*x.shape[:-1], -1)

    early, late = (bias, None) if bias is not None and bias.dtype == torch.int32 else (None, bias)
    values = (x + spread(early, 0)).float() * spread(given["weight_scale"], 1)
    if given["activation_scale"] is not None:
        values = values * given["activation_scale"].reshape(*x.shape[:-1], 1)
    values = (values if late is None else values + spread(late, 0).float()).movedim(activate_dim, -1)
    first, second = (values[..., ::2], values[..., 1::2]) if swiglu_mode == 1 else values.chunk(2, -1)
    gate, linear = (first, second) if given["activate_left"] or swiglu_mode == 1 else (second, first)
    linear = linear.clamp(-clamp_limit, clamp_limit) if swiglu_mode else linear
    if swiglu_mode in (1, 2):
        gate = gate.clamp(max=clamp_limit)
        values = gate * torch.sigmoid(given["glu_alpha"] * gate) * (linear + given["glu_bias"])
    else:
        values = torch.nn.functional.silu(gate).clamp(max=clamp_limit if swiglu_mode else math.inf) * linear
    values, step = values.movedim(-1, activate_dim), _norm.unwritten_in_torch(x, scale)
    if given["quant_mode"] == "static":
        values = values / spread(given["quant_scale"], 1) + spread(given["quant_offset"], -0.0)
    else:
        values = values * spread(given["quant_scale"], 1)
        step = values.abs().amax(-1) * (1 / _quantized.largest(y.dtype))
        values = values / step[..., None]
    return _quantized.in_torch(values, y.dtype, _swiglu.ROUNDINGS[given["round_mode"]]), step


@dequant_swiglu_quant.factors
def _factors(
    dtype: DType,
    shape: Shape,
    range: Range | None,
    quant_mode: str,
    dst_type: DType,
    activate_dim: int,
    experts: Count = 0,
    paired: Flag = False,
    per_token: Flag = True,
    biased: Flag = True,
    bias_dtype: DTypeName = dtypes.INT32,
    quant_scale: Flag = True,
    offset: Flag = True,
    per_tensor: Flag = False,
) -> declare.Arguments:
    """
    With `experts`, there is a group_index; with `paired`, it also names the experts. `per_token` and `biased` apply to
    int32, and `offset` and `per_tensor` to the static mode.
    """
    lead, is_static = (experts,) if experts else (), quant_mode == "static"
    given = {"x": _quantized.activations(dtype, shape, range, deviation=4)}
    if dtype == dtypes.INT32:  # the values then reach beyond the usual clamp
        given["x"] = declare.random_tensor(dtype, shape, range or (-20_000, 20_000), [dtype])
        given["weight_scale"] = _quantized.floats(dtypes.FLOAT32, (*lead, *shape[-1:]), 2e-4, 6e-4)
        if per_token:
            given["activation_scale"] = _quantized.floats(dtypes.FLOAT32, shape[:-1] or (1,), 0.5, 1.5)
        if biased:
            most = 3000 if bias_dtype == dtypes.INT32 else 1
            given["bias"] = declare.random_tensor(
                bias_dtype, (*lead, *shape[-1:]), (-most, most), (dtype, *dtypes.FLOATS)
            )
    lengths, span = (*lead, *_swiglu.halved(shape, activate_dim)[-1:]), _quantized.span(dst_type)
    lengths = lead or (1,) if is_static and per_tensor else lengths
    if quant_scale:
        given["quant_scale"] = _quantized.floats(
            dtypes.FLOAT32, lengths, *((10 / span, 40 / span) if is_static else (0.5, 2))
        )
    if is_static and offset:
        given["quant_offset"] = _quantized.floats(dtypes.FLOAT32, lengths, -span / 4, span / 4)
    if experts:
        counts = _quantized.uneven_counts(shape, experts)
        index = np.stack([np.arange(experts)[::-1], counts], 1) if paired else counts
        given["group_index"] = declare.listed(dtypes.INT64, index.shape, index.ravel().tolist())
    return given


HISTORY = [declare.added_function("9.0.0", "aclnnDequantSwigluQuantV2")]
