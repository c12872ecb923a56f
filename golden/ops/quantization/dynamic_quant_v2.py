"""DynamicQuantV2: quantise `x` by the range of each row, each column or the whole, with or without an offset."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import Count, DType, Flag, Range, Shape, Tensor, TensorSpec, casts, dtypes, shapes, socs, torch

from . import _dynamic, _quantized, _versions

LEAST_SCALE_ON_A2 = 1e-12
_HEAD = "aclTensor *x, aclTensor *smoothScalesOptional, aclTensor *groupIndexOptional, int64_t dstType"
_MODE = "bool isSymmetrical, char *quantMode"
_TAIL = "aclTensor *yOut, aclTensor *scaleOut, aclTensor *offsetOut"
_ATTRIBUTES = ("dst_type", "is_symmetrical", "quant_mode", "dst_type_max")


def _fits_v2(
    x: TensorSpec | None, quant_mode: str, is_symmetrical: bool, dst_type_max: float, offset: TensorSpec | None
) -> bool:
    """Without x no offset is inferred, so a null offset then says nothing about symmetry."""
    return quant_mode == "pertoken" and (not x or is_symmetrical == (offset is None)) and dst_type_max == 0


def _read_v2(offsetOut: TensorSpec | None, yOut: TensorSpec | None = None) -> declare.Arguments:
    return {**_dynamic.read_dst_type(yOut), "is_symmetrical": offsetOut is None}


@declare.rule("aclnnDynamicQuantV2 accepts the call", declare.ErrorStatus((561000,)), socs=socs.A2_A3)
def later_versions_on_950(version: str, **given: Any) -> bool:
    return version == "v2" and declare.by_name.call(_fits_v2, given)


@declare.rule("offset is null if and only if is_symmetrical", socs=[socs.ASCEND950])
def offset_if_asymmetric(x: TensorSpec, is_symmetrical: bool, offset: TensorSpec | None) -> bool:
    return is_symmetrical == (offset is None)


@declare.rule("perchannel has no group_index", socs=[socs.ASCEND950])
def experts_have_rows(quant_mode: str, group_index: TensorSpec | None) -> bool:
    return quant_mode != "perchannel" or group_index is None


@declare.rule(
    "smooth_scales has the length of a row, or for perchannel of a column; with group_index, for each expert",
    _dynamic.smooth_shape_status,
    needs=["x_rank", "group_index_rank"],
)
def smooth_scales_shape(
    x: TensorSpec, smooth_scales: TensorSpec, group_index: TensorSpec | None, quant_mode: str
) -> bool:
    is_refused = group_index is not None and quant_mode == "perchannel"
    return is_refused or _dynamic.fits_x(x, smooth_scales, group_index, quant_mode)


@declare.rule("dst_type_max is in [0, 32768]", declare.INNER_TILING, socs=[socs.ASCEND950])
def dst_type_max_range(dst_type_max: float) -> bool:
    return not (_quantized.as_float(dst_type_max) < 0 or _quantized.as_float(dst_type_max) > 32768)


def dst_type_max_is_a_number(dst_type_max: float) -> bool:
    """aclnnDynamicQuantV4.md does not allow a NaN, but dynamic_quant_tiling_arch35.cpp does not reject it."""
    return not math.isnan(dst_type_max)


def _scale(x: TensorSpec, quant_mode: str) -> TensorSpec:
    axis = _dynamic.AXES.get(quant_mode, -1)
    return TensorSpec(dtypes.FLOAT32, (1,) if axis is None or x.rank < -axis else shapes.without_axis(x.shape, axis))


def _offset(x: TensorSpec, quant_mode: str, is_symmetrical: bool) -> TensorSpec | None:
    return None if is_symmetrical else _scale(x, quant_mode)


def _range_of(dtype: DType, dst_type_max: float) -> tuple[float, float]:
    """The greatest result, and its distance from the least."""
    is_chosen = dtype == dtypes.HIFLOAT8 and _quantized.as_float(dst_type_max) >= np.float32(1e-6)
    top = _quantized.as_float(dst_type_max) if is_chosen else _quantized.largest(dtype)
    return top, 2 * top + isinstance(dtype, declare.Integer)


def _read_row(
    dst_type: Any = dtypes.INT8, is_symmetrical: bool = False, quant_mode: str = "pertoken", dst_type_max: float = 0.0
) -> declare.Arguments:
    given = dict(zip(_ATTRIBUTES, (dst_type, is_symmetrical, quant_mode, dst_type_max), strict=True))
    return given | ({"offset": None} if is_symmetrical else {})


def _attributes(given: declare.Arguments) -> declare.Arguments:
    if _quantized.is_packed(given["dst_type"]):
        raise declare.NotCoveredError(*_quantized.NOT_PACKED)
    return {name: given[name] for name in _ATTRIBUTES}


def _write_asymmetric(**given: Any) -> declare.Arguments:
    if given["is_symmetrical"]:
        raise declare.NotCoveredError("DynamicQuantV2 has an offset, which a symmetric call lacks")
    return _attributes(given)


def _write_symmetric(soc: str, **given: Any) -> declare.Arguments:
    if soc != socs.ASCEND950:
        raise declare.NotCoveredError("a symmetric call goes to DynamicQuant")
    return _attributes(given)


_NODE = declare.Node(constants=(), attribute_types=_quantized.DST_TYPE_AS_CODE)
_KERNEL = declare.Kernel("dynamic_quant_v2", {name: name for name in _dynamic.INPUTS}, _read_row, node=_NODE)
_UNUSED_OFFSET = replace(_NODE, outputs={"y": "y", "scale": "scale", "offset": _scale}, in_tables=False)


@declare.operator(
    aclnn=[
        _versions.function("v2", f"aclnnDynamicQuantV2({_HEAD}, {_TAIL})", when=_fits_v2, read=_read_v2),
        _versions.function(
            "v3",
            f"aclnnDynamicQuantV3({_HEAD}, {_MODE}, {_TAIL})",
            read=_dynamic.read_dst_type,
            given={"dst_type_max": 0.0},
        ),
        _versions.function(
            "v4", f"aclnnDynamicQuantV4({_HEAD}, {_MODE}, float dstTypeMax, {_TAIL})", read=_dynamic.read_dst_type
        ),
    ],
    graph=[replace(_KERNEL, write=_write_asymmetric), replace(_KERNEL, write=_write_symmetric, node=_UNUSED_OFFSET)],
    inputs=_dynamic.INPUTS,
    outputs={
        "y": declare.tensor(_quantized.like_x, packs=_quantized.PACKS),
        "scale": declare.tensor(_scale, written=_dynamic.is_measured),
        "offset": declare.tensor(_offset, optional=True, written=_dynamic.is_measured),
    },
    attributes=[_versions.attribute("v2", "v4")],
    rules=[
        *_dynamic.RULES,
        later_versions_on_950,
        declare.one_of("quant_mode", list(_dynamic.AXES)).but(socs=[socs.ASCEND950]),
        offset_if_asymmetric,
        experts_have_rows,
        smooth_scales_shape,
        dst_type_max_range,
        _quantized.unblocked("x", "smooth_scales", "group_index", "y", "scale", "offset"),
    ],
    quantities=[_dynamic.row_count, _dynamic.row_length],
    well_defined=[_dynamic.rows_have_elements, _dynamic.no_more_experts_than_rows, dst_type_max_is_a_number],
    notes=(
        *_dynamic.NOTES,
        _versions.NOTE,
        "Before ascend950, an asymmetric scale is at least 1e-12. On ascend950 a constant row has the scale 0.",
        "The documents forbid `group_index` with pertensor. The function and the kernel accept it.",
        "`dst_type_max` replaces the largest value of hifloat8, unless it is 0.",
        "Upstream's golden.py ignores `dst_type_max`, and with a `group_index` gives `y` as a matrix.",
    ),
)
def dynamic_quant_v2(
    x: Tensor,
    smooth_scales: Tensor | None,
    group_index: Tensor | None,
    y: TensorSpec,
    scale: TensorSpec,
    offset: TensorSpec | None,
    soc: str,
    dst_type: DType = dtypes.INT8,
    is_symmetrical: bool = False,
    quant_mode: str = "pertoken",
    dst_type_max: float = 0.0,
) -> tuple[Any, ...]:
    if not x.data.size:
        return _dynamic.unmeasured(y, scale, offset)
    values, axis = _dynamic.smoothed(x, smooth_scales, group_index, quant_mode), _dynamic.AXES[quant_mode]
    top, width = _range_of(y.dtype, dst_type_max)
    if is_symmetrical:
        step = abs(values).max(axis, keepdims=True) / top
        return casts.quantized(_dynamic.divided(values, step), y.dtype), step.reshape(scale.shape), None
    high = values.max(axis, keepdims=True)
    step = (high - values.min(axis, keepdims=True)) / width
    step = step if soc == socs.ASCEND950 else step.clip(LEAST_SCALE_ON_A2)
    shift = top - _dynamic.divided(high, step)
    result = casts.quantized(_dynamic.divided(values, step) + shift, y.dtype)
    return result, step.reshape(scale.shape), shift.reshape(scale.shape)


@dynamic_quant_v2.in_torch
def _in_torch(
    x: "torch.Tensor",
    smooth_scales: "torch.Tensor | None",
    group_index: "torch.Tensor | None",
    y: TensorSpec,
    scale: TensorSpec,
    soc: str,
    is_symmetrical: bool,
    quant_mode: str,
    dst_type_max: float,
) -> tuple["torch.Tensor", ...]:
    if not x.numel():
        result, zeros = _dynamic.unmeasured_in_torch(x, y, scale)
        return result, zeros, zeros
    values = _dynamic.smoothed_in_torch(x, smooth_scales, group_index, quant_mode)
    low, high = values.aminmax(dim=_dynamic.AXES[quant_mode], keepdim=True)
    top, width = _range_of(y.dtype, dst_type_max)
    step = torch.maximum(high.abs(), low.abs()) * (1 / top) if is_symmetrical else (high - low) * (1 / width)
    step = step if is_symmetrical or soc == socs.ASCEND950 else step.clamp(min=LEAST_SCALE_ON_A2)
    shift = torch.zeros_like(step) if is_symmetrical else top - high / step
    return _quantized.in_torch(values / step + shift, y.dtype), step.reshape(scale.shape), shift.reshape(scale.shape)


@dynamic_quant_v2.factors
def _factors(
    dtype: DType, shape: Shape, range: Range | None, quant_mode: str, smooth_scales: Flag = True, experts: Count = 0
) -> declare.Arguments:
    """With `experts`, there is a group_index of that length."""
    return _dynamic.inputs(dtype, shape, range, quant_mode, smooth_scales, experts)


HISTORY = [
    declare.added_function("9.1.0", "aclnnDynamicQuantV4"),
    declare.rewritten_checks("9.0.0", socs=socs.ASCEND950),
]
