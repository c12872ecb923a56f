"""AscendQuantV2: multiply `x` by a scale, add an offset, and round to a narrow dtype."""

from typing import Any

from opgold import declare
from opgold.declare import DType, Flag, Shape, Tensor, TensorSpec, casts, dtypes, shapes, socs, torch

from . import _quantized, _versions

DTYPES = declare.on_socs(dtypes.FLOATS, without=[socs.ASCEND310B, socs.ASCEND910])
RESULTS = {socs.ASCEND310P: (dtypes.INT8,)} | _quantized.from_a2(dtypes.INT8, *_quantized.INT4S, on_950=dtypes.FLOAT8S)
ROUNDINGS: dict[str, casts.Rounding] = {"round": "nearest", "floor": "floor", "ceil": "ceil", "trunc": "trunc"}
_HEAD = "aclTensor *x, aclTensor *scale, aclTensor *offset, bool sqrtMode, char *roundMode, int32_t dstType"


def _fits_v1(round_mode: str, x: TensorSpec | None, scale: TensorSpec | None, soc: str) -> bool:
    return soc != socs.ASCEND950 and round_mode != "hybrid" and all(each.rank for each in (x, scale) if each)


def _by_version(version: str, axis: int) -> declare.ErrorStatus:
    """161002. aclnnAscendQuant leaves some of this to tiling, and then gives 561103."""
    return declare.EARLY_OR_LATE if version == "v1" and axis == -1 else declare.INVALID


@declare.rule(
    "scale has the dtype of x; if x is float32, scale may have any dtype that is valid for x", needs=["dtype"]
)
def scale_dtype(x: TensorSpec, scale: TensorSpec, soc: str) -> bool:
    return scale.dtype == x.dtype or (x.dtype == dtypes.FLOAT32 and scale.dtype in DTYPES[soc])


@declare.rule("axis is one of the last two of x, and on ascend310p the last", needs=["x_rank"])
def axis_range(x: TensorSpec, axis: int, soc: str) -> bool:
    return -x.rank <= axis < x.rank and axis % x.rank >= x.rank - (1 if soc == socs.ASCEND310P else 2)


@declare.rule(
    "scale has one element, or one for each position on the axis; it is a vector, or has the rank of x",
    _by_version,
    needs=[axis_range],
)
def scale_shape(x: TensorSpec, scale: TensorSpec, axis: int) -> bool:
    ones = (1,) * x.rank
    return scale.shape in ((1,), ones, (x.shape[axis],), shapes.with_length(ones, axis, x.shape[axis]))


@declare.rule(
    "round_mode is round; for integers also floor, ceil or trunc, and for hifloat8 also hybrid",
    _by_version,
    needs=["dst_type_dtype"],
)
def round_mode_range(round_mode: str, dst_type: DType) -> bool:
    if dst_type == dtypes.HIFLOAT8:
        return round_mode in ("round", "hybrid")
    return round_mode in (ROUNDINGS if isinstance(dst_type, declare.Integer) else ["round"])


def _is_cast(x: TensorSpec, scale: TensorSpec) -> bool:
    return scale.dtype != x.dtype


@declare.operator(
    aclnn=[
        _versions.function("v1", f"aclnnAscendQuant({_HEAD}, aclTensor *y)", when=_fits_v1, given={"axis": -1}),
        _versions.function("v3", f"aclnnAscendQuantV3({_HEAD}, int32_t axis, aclTensor *y)"),
    ],
    graph=declare.NameMap(
        "ascend_quant_v2",
        attributes={name: name for name in ("sqrt_mode", "round_mode", "dst_type", "axis")},
        not_exported={"the function casts scale to the dtype of x": _is_cast, **_quantized.NOT_PACKED},
        node=declare.Node(attribute_types=_quantized.DST_TYPE_AS_CODE),
    ),
    inputs={
        "x": declare.tensor(dtypes=DTYPES),
        "scale": declare.tensor(),
        "offset": declare.like("scale", optional=True, wrong_shape=_by_version),
    },
    outputs={"y": declare.tensor(_quantized.like_x, packs=_quantized.PACKS)},
    attributes=[_versions.attribute("v1", "v3")],
    rules=[
        declare.rank_in("x", range(1, 9)),
        scale_dtype,
        declare.dtype_supported("dst_type", RESULTS),
        axis_range,
        scale_shape,
        round_mode_range,
        _quantized.has_inferred_dtype("y", declare.INVALID),
        _quantized.even_last_axis,
        _quantized.unblocked("x", "scale", "offset", "y"),
    ],
    axis="axis",
    skips_empty=True,
    quantities=declare.around_axis("x", "axis"),
    notes=(
        _quantized.STEP_NOTE,
        _quantized.PACKED_NOTE,
        _versions.NOTE + " On ascend950 that is always aclnnAscendQuantV3, since aclnnAscendQuant rejects this SoC.",
        "The mode `round` rounds ties to even, and in hifloat8 away from zero. The mode `hybrid` depends on the low "
        "bits of a value, and may give either neighbour.",
        "On ascend310p the value is rounded to float16 first, and that rounding is allowed.",
        "Upstream's golden.py ignores `axis`, truncates for hybrid, and unlike the kernel does not saturate floats.",
        "A float32 `x` in FRACTAL_NZ, which Atlas A2 can pack into int4, is not modelled. The older kernel "
        "AscendQuant, whose scale is an attribute, is not modelled either.",
    ),
)
def ascend_quant(
    x: Tensor,
    scale: Tensor,
    offset: Tensor | None,
    y: TensorSpec,
    soc: str,
    sqrt_mode: bool = False,
    round_mode: str = "round",
    dst_type: DType = dtypes.INT8,
    axis: int = -1,
) -> Any:
    rank = len(x.shape)
    factor = _quantized.along(declare.bounded(scale), axis, rank)
    values = declare.bounded(x) * factor
    if sqrt_mode:
        values = declare.either(values * factor, declare.bounded(x) * (factor * factor))
    if offset is not None:
        values = values + _quantized.along(declare.bounded(offset), axis, rank)
    if round_mode == "hybrid":  # within the budget of one ULP
        top = _quantized.largest(y.dtype)
        return values.clip(-top, top).unspecified(values.value != values.value)
    values = values.cast(dtypes.FLOAT16) if soc == socs.ASCEND310P else values
    return casts.quantized(values, y.dtype, ROUNDINGS[round_mode])


@ascend_quant.in_torch
def _in_torch(
    x: "torch.Tensor",
    scale: "torch.Tensor",
    offset: "torch.Tensor | None",
    y: TensorSpec,
    sqrt_mode: bool,
    round_mode: str,
    axis: int,
) -> "torch.Tensor":
    values = x.float().movedim(axis, -1) * scale.float().flatten().pow(1 + sqrt_mode)
    values = values if offset is None else values + offset.float().flatten()
    return _quantized.in_torch(values.movedim(-1, axis), y.dtype, ROUNDINGS.get(round_mode, "nearest"))


@ascend_quant.factors
def _factors(
    dtype: DType,
    shape: Shape,
    axis: int,
    dst_type: DType,
    sqrt_mode: bool,
    offset: Flag = True,
    per_tensor: Flag = False,
    full_rank: Flag = False,
    scale_dtype: declare.DTypeName | None = None,
) -> declare.Arguments:
    """With `per_tensor`, scale has one element. With `full_rank`, it has the rank of x."""
    lengths, span = _quantized.scale_shape(shape, axis, per_tensor, full_rank), _quantized.span(dst_type)
    low, high = (each ** (0.5 if sqrt_mode else 1) for each in (0.3 * span, 1.1 * span))
    given = {"scale": _quantized.floats(scale_dtype or dtype, lengths, low, high)}
    return given | ({"offset": _quantized.floats(scale_dtype or dtype, lengths, -span / 4, span / 4)} if offset else {})
