"""SwiGLU for experts, and the contract of DequantSwigluQuant, whose parameters have a row for each expert."""

import math
from typing import Any

from opgold import declare
from opgold.declare import BoundedArray, DType, Shape, TensorSpec, casts, dtypes, shapes, socs

from . import _quantized
from ._dynamic import row_count

RESULTS = _quantized.from_a2(dtypes.INT8, on_950=(*dtypes.FLOAT8S, *dtypes.FLOAT4S))
ROUNDINGS: dict[str, casts.Rounding] = {
    "rint": "nearest",
    "round": "away",
    "floor": "floor",
    "ceil": "ceil",
    "trunc": "trunc",
}
PARAMETERS = ("weight_scale", "activation_scale", "bias", "quant_scale", "quant_offset", "group_index")
LATE = declare.unchecked_if("before ascend950", lambda soc: soc != socs.ASCEND950, declare.TILING)
_NEEDS = ["x_rank", "activate_dim_range", "group_index_shape"]


def halved(shape: Shape, axis: int) -> Shape:
    return shapes.with_length(shape, axis, shape[axis] // 2) if -len(shape) <= axis < len(shape) else shape


def gated(gate: BoundedArray, linear: BoundedArray, limit: float, alpha: float = 1, bias: float = 0) -> BoundedArray:
    """Both parts are clamped first."""
    gate = gate.clip(max=limit)
    return gate / (1 + declare.exp(gate * -alpha)) * (linear.clip(-limit, limit) + bias)


def counts_of(group_index: TensorSpec) -> list[int]:
    numbers = group_index.integers()
    return numbers[1::2] if group_index.rank == 2 else numbers


def _rows_for(group_index: TensorSpec | None, length: int) -> list[Shape]:
    return [(group_index.shape[0], length)] if group_index else [(length,), (1, length)]


@declare.rule("x has an even length on activate_dim", LATE, needs=["activate_dim_range"])
def even_halves(x: TensorSpec, activate_dim: int) -> bool:
    return x.shape[activate_dim] % 2 == 0


@declare.rule("a float4 y has an even last axis", declare.TILING, needs=[even_halves], socs=[socs.ASCEND950])
def even_last_axis(x: TensorSpec, activate_dim: int, dst_type: DType) -> bool:
    return dst_type not in dtypes.FLOAT4S or halved(x.shape, activate_dim)[-1] % 2 == 0


@declare.rule("only an int32 x has weight_scale, activation_scale or bias", LATE, needs=["dtype"])
def only_integers_dequantised(x: TensorSpec, **given: Any) -> bool:
    return x.dtype == dtypes.INT32 or not any(given[name] for name in PARAMETERS[:3])


@declare.rule("an int32 x has a weight_scale", declare.UNCHECKED)
def integers_dequantised(x: TensorSpec, weight_scale: TensorSpec | None) -> bool:
    return x.dtype != dtypes.INT32 or weight_scale is not None


@declare.rule("the static mode has a quant_scale, and the dynamic mode has no quant_offset", LATE)
def parameters_of_mode(quant_mode: str, quant_scale: TensorSpec | None, quant_offset: TensorSpec | None) -> bool:
    return quant_scale is not None if quant_mode == "static" else quant_offset is None


@declare.rule("group_index has the shape (g) or (g, 2), with g of 1 or more", declare.UNCHECKED)
def group_index_shape(group_index: TensorSpec | None) -> bool:
    return not group_index or (group_index.size > 0 and group_index.rank > 0 and group_index.shape[1:] in ((), (2,)))


@declare.rule(
    "group_index counts rows of x, and no more rows than x has; if it contains pairs, they name experts that exist",
    declare.UNCHECKED,
    needs=["group_index_dtype", group_index_shape],
)
def group_counts(x: TensorSpec, group_index: TensorSpec) -> bool:
    experts = group_index.integers()[::2] if group_index.rank == 2 else [0]
    is_within = sum(counts_of(group_index)) <= row_count(x) and max(experts) < group_index.shape[0]
    return is_within and min(group_index.integers()) >= 0


@declare.rule("with a group_index, activate_dim is the last axis", LATE, needs=["activate_dim_range"])
def experts_have_rows(x: TensorSpec, group_index: TensorSpec, activate_dim: int) -> bool:
    return activate_dim % x.rank == x.rank - 1


@declare.rule("weight_scale has the length of a row of x, for each expert", LATE, needs=_NEEDS)
def weight_scale_shape(x: TensorSpec, weight_scale: TensorSpec, group_index: TensorSpec | None) -> bool:
    is_column = not group_index and weight_scale.shape == (x.shape[-1], 1)
    return is_column or weight_scale.shape in _rows_for(group_index, x.shape[-1])


@declare.rule("bias has the length of a row of x, for each expert", LATE, needs=_NEEDS)
def bias_shape(x: TensorSpec, bias: TensorSpec, group_index: TensorSpec | None) -> bool:
    return bias.shape in _rows_for(group_index, x.shape[-1])


@declare.rule("activation_scale has an axis, and one element for each row of x", LATE, needs=_NEEDS)
def activation_scale_shape(x: TensorSpec, activation_scale: TensorSpec) -> bool:
    return activation_scale.rank > 0 and activation_scale.size == row_count(x)


def _quant_shapes(x: TensorSpec, group_index: TensorSpec | None, activate_dim: int, quant_mode: str) -> list[Shape]:
    single = [*_rows_for(group_index, 1), group_index.shape[:1] if group_index else (1,)]
    return _rows_for(group_index, halved(x.shape, activate_dim)[-1]) + (single if quant_mode == "static" else [])


def _is_loosely_checked(quant_scale: TensorSpec, group_index: TensorSpec | None, soc: str) -> bool:
    return soc != socs.ASCEND950 or quant_scale.rank != (2 if group_index else 1)


@declare.rule(
    "quant_scale has the length of a row of y, or for static also one element, for each expert",
    declare.unchecked_if("before ascend950, or at an unusual rank", _is_loosely_checked, declare.TILING),
    needs=[*_NEEDS, even_halves],
)
def quant_scale_shape(
    x: TensorSpec, quant_scale: TensorSpec, group_index: TensorSpec | None, activate_dim: int, quant_mode: str
) -> bool:
    return quant_scale.shape in _quant_shapes(x, group_index, activate_dim, quant_mode)


@declare.rule("quant_offset has the shape of quant_scale", declare.UNCHECKED)
def quant_offset_shape(quant_scale: TensorSpec, quant_offset: TensorSpec) -> bool:
    return quant_offset.shape == quant_scale.shape


@declare.rule("round_mode is rint; for hifloat8 it is round, and for float4 also round, floor, ceil or trunc", LATE)
def round_mode_range(round_mode: str, dst_type: DType) -> bool:
    return round_mode in (
        ROUNDINGS if dst_type in dtypes.FLOAT4S else ["round" if dst_type == dtypes.HIFLOAT8 else "rint"]
    )


@declare.rule("swiglu_mode is 0 or 1, or before ascend950 also 2 or 3", LATE)
def swiglu_mode_range(swiglu_mode: int, soc: str) -> bool:
    return swiglu_mode in range(2 if soc == socs.ASCEND950 else 4)


@declare.rule(
    "clamp_limit is positive and finite",
    declare.unchecked_if(
        "before ascend950, or for swiglu_mode 0",
        lambda soc, swiglu_mode: soc != socs.ASCEND950 or not swiglu_mode,
        declare.TILING,
    ),
)
def clamp_limit_range(clamp_limit: float) -> bool:
    return 0 < _quantized.as_float(clamp_limit) < math.inf


@declare.rule(
    "with a group_index, the last axis of x is a multiple of 64", declare.TILING, needs=[even_halves], socs=socs.A2_A3
)
def aligned_rows(x: TensorSpec, group_index: TensorSpec) -> bool:
    return x.shape[-1] % 64 == 0


RULES = (
    declare.rank_in("x", range(2, 9), LATE),
    declare.not_empty("x", declare.TILING),
    declare.axis_in_range("activate_dim", "x", LATE),
    declare.dtype_supported("dst_type", RESULTS),
    declare.one_of("quant_mode", ("static", "dynamic"), LATE),
    declare.format_in(["x", *PARAMETERS, "y", "scale"], declare.LIKE_ND),
    _quantized.has_inferred_dtype("y", declare.UNCHECKED),
    even_halves,
    even_last_axis,
    only_integers_dequantised,
    integers_dequantised,
    parameters_of_mode,
    group_index_shape,
    group_counts,
    experts_have_rows,
    weight_scale_shape,
    bias_shape,
    activation_scale_shape,
    quant_scale_shape,
    quant_offset_shape,
    round_mode_range,
    swiglu_mode_range,
    clamp_limit_range,
    aligned_rows,
)


def no_views(**given: Any) -> bool:
    """aclnnDequantSwigluQuantV2.md does not allow a view, but no code rejects a view."""
    return not any(given[name] and given[name].is_view for name in ("x", *PARAMETERS, "y", "scale"))


def variants_activate_the_first(swiglu_mode: int, activate_left: bool, glu_alpha: float, glu_bias: float) -> bool:
    """aclnnDequantSwigluQuantV2.md describes the variants only with `activate_left` and finite constants."""
    return (activate_left or not swiglu_mode) and math.isfinite(_quantized.as_float(abs(glu_alpha) + abs(glu_bias)))


def inner_axes_are_plain(x: TensorSpec, activate_dim: int, quant_mode: str, swiglu_mode: int) -> bool:
    """
    For another axis than the last, dequant_swiglu_quant_nlast.h only has the dynamic mode and the plain SwiGLU, and
    aclnnDequantSwigluQuantV2.md only the static mode. Both need rows below 5,120.
    """
    return activate_dim in (-1, x.rank - 1) or (quant_mode == "dynamic" and not swiglu_mode and x.shape[-1:] < (5120,))


def documented_on_a2(x: TensorSpec, soc: str, quant_mode: str, **given: Any) -> bool:
    """
    Before ascend950, aclnnDequantSwigluQuantV2.md promises only a matrix of int32 or bfloat16 with rows up to 7,232, a
    vector as `group_index`, and all scales. dequant_swiglu_quant_tiling_base.cpp accepts other calls, under other
    conditions.
    """
    if soc == socs.ASCEND950:
        return True
    needed = ["quant_scale", "group_index", *["quant_offset"] * (quant_mode == "static")]
    if not all(given[name] for name in needed) or given["group_index"].rank != 1:
        return False
    is_matrix = x.rank == 2 and x.dtype != dtypes.FLOAT16 and x.shape[-1] <= 7232
    return is_matrix and given["quant_scale"].shape[1:] != (1,) and given["group_index"].dtype == dtypes.INT64


def covers_all_rows(x: TensorSpec, group_index: TensorSpec | None) -> bool:
    """aclnnDequantSwigluQuantV2.md leaves the rows after the last expert unwritten. Such a call is not judged."""
    is_read = group_index and group_index.dtype in (dtypes.INT32, dtypes.INT64)
    return not (group_index and is_read) or sum(counts_of(group_index)) >= row_count(x)


WELL_DEFINED = (no_views, variants_activate_the_first, inner_axes_are_plain, documented_on_a2, covers_all_rows)
