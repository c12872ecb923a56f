"""SwigluGroupQuant: gate one half of each row by the swish of the other, and quantise it in blocks."""

import math
from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import (
    TILING,
    Count,
    DType,
    Flag,
    MaskedResult,
    Range,
    Shape,
    Tensor,
    TensorSpec,
    casts,
    dtypes,
    torch,
)

from . import _dynamic, _mx, _norm, _quantized, _swiglu

PLAIN, MX = 0, 1
BLOCKS = {PLAIN: 128, MX: 32}
LEAST_PEAK, NO_CLAMP = 1e-4, -1.0
_TENSORS = ("x", "weight", "group_index", "scale", "y", "y_scale", "y_origin")
_ANY = declare.ErrorStatus((161002, 561002), by_tiling=True)


@declare.rule("x has 2 to 8 axes, and for MX up to 7", TILING)
def x_rank(x: TensorSpec, quant_mode: int) -> bool:
    return 2 <= x.rank <= (7 if quant_mode == MX else 8)


@declare.rule("the last axis of x is a multiple of 256", TILING, needs=[x_rank])
def row_length(x: TensorSpec) -> bool:
    return x.shape[-1] % 256 == 0


@declare.rule("dst_type is float8_e4m3fn or float8_e5m2, or for MX also float4", _ANY)
def dst_type_dtype(dst_type: DType, quant_mode: int) -> bool:
    return dst_type in _mx.FLOAT8S or (dst_type in dtypes.FLOAT4S and quant_mode == MX)


@declare.rule("block_size is 0, or the block size of the mode: 128, and for MX 32", TILING, needs=["quant_mode_range"])
def block_size_range(block_size: int, quant_mode: int) -> bool:
    return block_size in (0, BLOCKS[quant_mode])


@declare.rule("MX has round_scale", TILING)
def powers_of_two(round_scale: bool, quant_mode: int) -> bool:
    return round_scale or quant_mode != MX


@declare.rule("clamp_limit is positive, or -1 for none", TILING)
def clamp_limit_range(clamp_limit: float) -> bool:
    return _quantized.as_float(clamp_limit) == NO_CLAMP or _quantized.as_float(clamp_limit) > 0


@declare.rule("weight has 1 to 8 axes, and one element for each row", TILING, needs=[x_rank])
def weight_shape(x: TensorSpec, weight: TensorSpec) -> bool:
    return 1 <= weight.rank <= 8 and weight.size == _dynamic.row_count(x)


@declare.rule("group_index is a vector that is not empty", TILING)
def group_index_shape(group_index: TensorSpec) -> bool:
    return group_index.rank == 1 and group_index.size > 0


@declare.rule("no count in group_index is negative", declare.UNCHECKED, needs=["group_index_dtype"])
def group_counts(group_index: TensorSpec) -> bool:
    return min(group_index.integers(), default=0) >= 0


def is_documented(**given: Any) -> bool:
    """aclnnSwigluGroupQuant.md does not allow a view, and allows `scale` only for hifloat8. No code rejects either."""
    return not (given["scale"] or any(given[name] and given[name].is_view for name in _TENSORS))


def covers_all_rows(x: TensorSpec, group_index: TensorSpec | None) -> bool:
    """aclnnSwigluGroupQuant.md leaves the rows after the last group unwritten. Such a call is not judged."""
    return _swiglu.covers_all_rows(x, group_index)


def _y_scale(x: TensorSpec, quant_mode: int) -> TensorSpec:
    length = math.prod(x.shape[-1:]) // 2
    if quant_mode == MX:
        return TensorSpec(dtypes.FLOAT8_E8M0, (*x.shape[:-1], -(-length // (2 * BLOCKS[MX])), 2))
    return TensorSpec(dtypes.FLOAT32, (*x.shape[:-1], -(-length // BLOCKS[PLAIN])))


def _halved(x: TensorSpec) -> Shape:
    return _swiglu.halved(x.shape, -1)


@declare.operator(
    aclnn=declare.aclnn(
        "aclnnSwigluGroupQuant(aclTensor *x, aclTensor *weightOptional, aclTensor *groupIndexOptional, "
        "aclTensor *scaleOptional, int64_t dstType, int64_t quantMode, int64_t blockSize, bool roundScale, "
        "double clampLimit, double dstTypeMax, bool outputOrigin, aclTensor *yOut, aclTensor *yScaleOut, "
        "aclTensor *yOriginOut)",
        {"dstTypeMax": lambda: 15.0},
        read=lambda: {},
        generated=True,
    ),
    graph=declare.NameMap(
        "swiglu_group_quant",
        ignored={"dst_type_max": None},
        node=declare.Node(constants=(), attribute_types=_quantized.DST_TYPE_AS_CODE),
    ),
    inputs={
        "x": declare.tensor(dtypes=declare.on_950(*_quantized.HALVES)),
        "weight": declare.tensor(dtypes=dtypes.FLOAT32, optional=True),
        "group_index": declare.tensor(dtypes=dtypes.INT64, optional=True, read_by_contract=True),
        "scale": declare.tensor(optional=True, shape_only=True),
    },
    outputs={
        "y": declare.tensor(_halved, like="dst_type", written=covers_all_rows, wrong_shape=TILING),
        "y_scale": declare.tensor(_y_scale, written=covers_all_rows, wrong_shape=TILING),
        "y_origin": declare.tensor(_halved, like="x", written=lambda: False, wrong_shape=declare.UNCHECKED),
    },
    rules=[
        x_rank,
        declare.not_empty("x", TILING),
        row_length,
        declare.one_of(
            "quant_mode",
            list(BLOCKS),
            declare.unchecked_if("for 2 and 3", lambda quant_mode: quant_mode in (2, 3), _ANY),
        ),
        dst_type_dtype,
        block_size_range,
        powers_of_two,
        clamp_limit_range,
        weight_shape,
        group_index_shape,
        group_counts,
        declare.one_of("output_origin", [False], TILING),
        *(_quantized.has_inferred_dtype(name, _ANY) for name in ("y", "y_scale", "y_origin")),
        declare.format_in(_TENSORS, declare.LIKE_ND),
    ],
    defaults={"clamp_limit": 4.5},
    quantities=[_dynamic.row_count],
    well_defined=[is_documented, covers_all_rows],
    notes=(
        _quantized.STEP_NOTE,
        "`quant_mode` 0 has a float32 scale for each 128 elements, and mode 1 has an MX scale for each 32. For "
        "float8, the largest magnitude counts as at least 1e-4, and `round_scale` rounds the scale up to a power of "
        "two. For float4 the scale is rounded down, and the values pass through 16 bits.",
        "If the error of a block makes two scales possible, both pass, and `y` must match the scale that the kernel "
        "returns. A block with a NaN or an infinity is unjudged.",
        "The document offers `output_origin`, and tiling rejects it in these modes. `y_origin` must still be passed.",
        "The modes 2 and 3, which give hifloat8 and also accept float32, are not modelled.",
    ),
)
def swiglu_group_quant(
    x: Tensor,
    weight: Tensor | None,
    group_index: Tensor | None,
    y: TensorSpec,
    y_scale: TensorSpec,
    y_origin: TensorSpec,
    actual_y_scale: Tensor | None,
    dst_type: DType = dtypes.FLOAT8_E4M3FN,
    quant_mode: int = PLAIN,
    block_size: int = 0,
    round_scale: bool = False,
    clamp_limit: float = NO_CLAMP,
    output_origin: bool = False,
) -> tuple[Any, ...]:
    if group_index is not None and sum(group_index.data.tolist()) < _dynamic.row_count(x.spec):
        return tuple(map(_norm.unwritten, (y, y_scale, y_origin)))
    halves, limit = declare.bounded(x).reshape(-1, 2, y.shape[-1]), _quantized.as_float(clamp_limit)
    rows = _swiglu.gated(halves[:, 0], halves[:, 1], math.inf if limit == NO_CLAMP else limit)
    rows = rows if weight is None else rows * declare.bounded(weight).reshape(-1, 1)
    origin = _norm.unwritten(y_origin)
    is_float4 = dst_type in dtypes.FLOAT4S
    blocks = _mx.in_blocks(rows.cast(x.dtype).cast(dtypes.BFLOAT16) if is_float4 else rows, BLOCKS[quant_mode])
    peaks = abs(blocks).max(2)
    peaks = peaks.unspecified(~np.isfinite(peaks.value))
    step = (
        peaks / 2 ** _mx.greatest_exponent(dst_type)
        if is_float4
        else peaks.clip(LEAST_PEAK) / _quantized.largest(dst_type)
    )
    if not round_scale:
        return (
            casts.quantized((blocks / step[..., None]).reshape(y.shape), dst_type),
            step.reshape(y_scale.shape),
            origin,
        )
    actual = _mx.codes_of(actual_y_scale.wide(), rounds_up=False).reshape(step.shape) if actual_y_scale else None
    codes, undefined = _mx.computed_codes(step, actual, rounds_up=not is_float4)
    scales = declare.float_of(y_scale.dtype).round(dtypes.FLOAT8_E8M0.widen(codes))
    result = casts.quantized(_mx.divided(blocks, codes, undefined).reshape(y.shape), dst_type)
    return result, MaskedResult(scales.reshape(y_scale.shape), undefined.reshape(y_scale.shape)), origin


@swiglu_group_quant.in_torch
def _in_torch(
    x: "torch.Tensor",
    weight: "torch.Tensor | None",
    y: TensorSpec,
    y_scale: TensorSpec,
    quant_mode: int,
    round_scale: bool,
    clamp_limit: float,
) -> tuple["torch.Tensor", ...]:
    gate, linear = x.float().chunk(2, -1)
    if clamp_limit > 0:
        gate, linear = gate.clamp(max=clamp_limit), linear.clamp(-clamp_limit, clamp_limit)
    rows = torch.nn.functional.silu(gate) * linear * (1 if weight is None else weight.reshape(*x.shape[:-1], 1))
    is_float4, top = y.dtype in dtypes.FLOAT4S, _quantized.largest(y.dtype)
    blocks = (rows.to(x.dtype).float() if is_float4 else rows).reshape(-1, BLOCKS[quant_mode])
    peak = blocks.abs().amax(1, keepdim=True)
    step = peak / 2 ** _mx.greatest_exponent(y.dtype) if is_float4 else peak.clamp(min=LEAST_PEAK) * (1 / top)
    step = _mx.powers_in_torch(step, rounds_up=not is_float4) if round_scale else step
    return _quantized.in_torch(blocks / step, y.dtype).reshape(y.shape), step.reshape(y_scale.shape), rows


@swiglu_group_quant.factors
def _factors(
    dtype: DType, shape: Shape, range: Range | None, weighted: Flag = True, groups: Count = 0
) -> declare.Arguments:
    """With `groups`, there is a group_index of that length, which counts all rows."""
    given = {"x": _quantized.activations(dtype, shape, range, deviation=2)}
    if groups:
        given["group_index"] = declare.listed(dtypes.INT64, (groups,), _quantized.uneven_counts(shape, groups).tolist())
    return given | ({"weight": _quantized.floats(dtypes.FLOAT32, shape[:-1] or (1,), 0.1, 1)} if weighted else {})


HISTORY = [declare.added_function("9.1.0")]
