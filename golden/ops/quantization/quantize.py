"""Quantize: divide `x` by a scale, add a zero point, and round to a narrow dtype."""

from typing import Any

from opgold import declare
from opgold.declare import DType, DTypeName, Flag, Shape, Tensor, TensorSpec, casts, dtypes, socs, torch

from . import _quantized

_LACKING = [socs.ASCEND310B, socs.ASCEND910]
_INTEGERS = (dtypes.INT8, dtypes.UINT8, dtypes.INT32)
DTYPES = declare.on_socs(dtypes.FLOATS, without=_LACKING)
RESULTS = declare.on_socs(_INTEGERS, without=_LACKING, on_950=dtypes.FLOAT8S)
ZERO_POINTS = declare.on_socs((*_INTEGERS, dtypes.BFLOAT16), without=_LACKING, on_950=[dtypes.FLOAT32])
_NAMES = {dtype: f"torch.{'q' * (dtype in _INTEGERS)}{dtype}" for dtype in RESULTS[socs.ASCEND950]}


@declare.rule(
    "if scales or zero_points is bfloat16, all inputs are bfloat16",
    needs=["dtype", "scales_dtype", "zero_points_dtype"],
    socs=socs.FROM_A2,
)
def all_bfloat16(x: TensorSpec, scales: TensorSpec, zero_points: TensorSpec | None) -> bool:
    parameters = {each.dtype for each in (scales, zero_points) if each}
    return dtypes.BFLOAT16 not in parameters or parameters | {x.dtype} == {dtypes.BFLOAT16}


@declare.rule("axis is an axis of x, unless scales has one element", needs=["scales_rank"])
def axis_range(x: TensorSpec, scales: TensorSpec, axis: int) -> bool:
    return scales.size == 1 or -x.rank <= axis < x.rank


@declare.rule("scales has one element, or one for each position on the axis", needs=[axis_range])
def scales_shape(x: TensorSpec, scales: TensorSpec, axis: int) -> bool:
    return scales.size == 1 or scales.size == x.shape[axis]


def has_the_axis(x: TensorSpec, axis: int) -> bool:
    """
    aclnnQuantize.md requires `axis` to be an axis of `x`. With one scale, aclnn_quantize.cpp passes some other values
    on to the kernel.
    """
    return -x.rank <= axis < x.rank


def _read_row(dtype: str | None = None, axis: int = 1, out: TensorSpec | None = None) -> declare.Arguments:
    named = {name: each for each, name in _NAMES.items()}
    if not (dst_type := named.get(dtype or "") or (out and out.dtype)):
        raise declare.NotCoveredError("it needs dtype")
    return {"dst_type": dst_type, "axis": axis}


def _write_row(x: TensorSpec, scales: TensorSpec, dst_type: DType, axis: int) -> declare.Arguments:
    if scales.dtype == dtypes.FLOAT16 or not has_the_axis(x, axis):
        raise declare.NotCoveredError("the function casts float16 scales, and mends the axis")
    return {"dtype": _NAMES[dst_type], "axis": axis}


@declare.operator(
    aclnn=declare.aclnn(
        "aclnnQuantize(aclTensor *x, aclTensor *scales, aclTensor *zeroPoints, aclDataType dtype, int32_t axis, "
        "aclTensor *out)",
        {"dtype": "dst_type"},
    ),
    graph=declare.Kernel(
        "quantize",
        {name: name for name in ("x", "scales", "zero_points")},
        _read_row,
        _write_row,
        node=declare.Node("y", declare.on_950(*dtypes.FLOATS)),
    ),
    inputs={
        "x": declare.tensor(dtypes=DTYPES),
        "scales": declare.tensor(dtypes=DTYPES),
        "zero_points": declare.like("scales", optional=True),
    },
    outputs={"out": declare.tensor(lambda x: x.shape, like="dst_type")},
    rules=[
        declare.rank_at_most(["x"]),
        declare.rank_in("scales", [1]),
        declare.dtype_supported("zero_points", ZERO_POINTS).if_given("zero_points"),
        declare.dtype_supported("dst_type", RESULTS),
        all_bfloat16,
        axis_range,
        scales_shape,
        declare.no_private_format(["x", "scales", "zero_points", "out"]),
    ],
    axis="axis",
    skips_empty=True,
    quantities=declare.around_axis("x", "axis"),
    well_defined=[has_the_axis],
    notes=(
        _quantized.STEP_NOTE,
        "The zero point is added before the rounding. torch adds it afterwards, which differs at a tie.",
        "The arithmetic is float32. Only the kernel of ascend950 is published, so the same is assumed for the other "
        "SoCs.",
        "The kernel also accepts scales of the rank of `x`. The function does not, and they are not modelled.",
        "Among the 8-bit floats, upstream's golden.py saturates only float8_e5m2. The kernel saturates all three.",
    ),
)
def quantize(
    x: Tensor, scales: Tensor, zero_points: Tensor | None, dst_type: DType = dtypes.INT8, axis: int = 1
) -> Any:
    rank = max(len(x.shape), 1)
    values = declare.bounded(x) / _quantized.along(declare.bounded(scales), axis, rank)
    if zero_points is not None:
        values = values + _quantized.along(declare.bounded(zero_points), axis, rank)
    return casts.quantized(values.reshape(x.shape), dst_type)


@quantize.in_torch
def _in_torch(
    x: "torch.Tensor", scales: "torch.Tensor", zero_points: "torch.Tensor | None", dst_type: DType, axis: int
) -> "torch.Tensor":
    axis = axis if scales.numel() > 1 else -1
    values = x.reshape(x.shape or 1).float().movedim(axis, -1) / scales.float()
    values = values if zero_points is None else values + zero_points.float()
    return _quantized.in_torch(values.movedim(-1, axis).reshape(x.shape), dst_type)


@quantize.factors
def _factors(
    shape: Shape,
    axis: int,
    dst_type: DType,
    zero_points: Flag = True,
    per_tensor: Flag = False,
    scales_dtype: DTypeName = dtypes.FLOAT32,
    zero_points_dtype: DTypeName = dtypes.INT32,
) -> declare.Arguments:
    """With `per_tensor`, scales has one element."""
    lengths, span = (
        _quantized.scale_shape(shape, axis, per_tensor),
        1000 if dst_type == dtypes.INT32 else _quantized.span(dst_type),
    )
    given = {"scales": _quantized.floats(scales_dtype, lengths, 0.9 / span, 3 / span)}
    bounds = (90, 125) if dst_type == dtypes.UINT8 else (1 if zero_points_dtype == dtypes.UINT8 else -30, 30)
    points = declare.random_tensor(zero_points_dtype, lengths, bounds, ZERO_POINTS[socs.ASCEND950])
    return given | ({"zero_points": points} if zero_points else {})
