"""AscendAntiQuantV2: add an offset to a quantised `x`, and multiply by a scale."""

import math

from opgold import declare
from opgold.declare import BoundedArray, DType, Flag, Int, Shape, Tensor, TensorSpec, dtypes, socs, torch

from . import _quantized

DTYPES = {socs.ASCEND310P: (dtypes.INT8,)} | _quantized.from_a2(dtypes.INT8, dtypes.INT4, on_950=dtypes.FLOAT8S)
SCALES = declare.on_socs((dtypes.FLOAT32, dtypes.BFLOAT16))
_ON_950 = [socs.ASCEND950]


def _axis_of(x: Shape, scale: Shape) -> int:
    """A vector that fits both of the last two axes belongs to the last."""
    if len(scale) > 1:
        return -2 if scale[-2] != 1 else -1
    return -2 if len(x) > 1 and scale not in ((), (1,), x[-1:]) else -1


def _wrong_scale(x: TensorSpec, scale: TensorSpec, soc: str) -> declare.ErrorStatus:
    """
    161002, and on ascend950 also 561103. On ascend950, the length of a scale that has the rank of x is not checked.
    """
    if soc != socs.ASCEND950:
        return declare.INVALID
    is_unchecked = scale.rank == x.rank > 1 and scale.size == scale.shape[_axis_of(x.shape, scale.shape)] > 0
    return declare.UNCHECKED if is_unchecked else declare.EARLY_OR_LATE


@declare.rule(
    "scale is a vector of one element, or of the length of a row. On ascend950 it may also lie along the "
    "second-to-last axis, and may have the rank of x, but it must not be empty",
    _wrong_scale,
)
def scale_shape(x: TensorSpec, scale: TensorSpec, soc: str) -> bool:
    if soc != socs.ASCEND950:
        return scale.shape in ((1,), x.shape[-1:] or (1,))
    if scale.rank not in (0, 1, x.rank) or not scale.size:
        return False
    axis = _axis_of(x.shape, scale.shape)
    return scale.size == 1 or (x.rank > 0 and scale.size == scale.shape[axis if scale.rank > 1 else 0] == x.shape[axis])


@declare.rule("an 8-bit float has a float32 scale, and no sqrt_mode", needs=["scale_dtype"], socs=_ON_950)
def plain_scale_for_floats(x: TensorSpec, scale: TensorSpec, sqrt_mode: bool) -> bool:
    return x.dtype not in dtypes.FLOAT8S or (scale.dtype == dtypes.FLOAT32 and not sqrt_mode)


@declare.rule("the last axis of an int4 x is even", needs=["dtype"], socs=socs.FROM_A2)
def even_last_axis(x: TensorSpec) -> bool:
    return x.dtype != dtypes.INT4 or not x.rank or x.shape[-1] % 2 == 0


def no_scalars(x: TensorSpec, scale: TensorSpec) -> bool:
    """
    aclnnAscendAntiQuant.md allows an `x` of rank 0, but not a `scale` of rank 0. Where the code is clear, it does the
    opposite.
    """
    return bool(x.rank and scale.rank)


def int32_is_packed(x: TensorSpec) -> bool:
    """aclnn_ascend_anti_quant.cpp treats any int32 as eight int4, so an x with empty rows matches any `y`."""
    return x.dtype != dtypes.INT32 or x.shape[-1:] != (0,)


def _unpacked(x: TensorSpec | None) -> declare.Arguments:
    if not (x and x.dtype == dtypes.INT32) or x.is_view:
        return {}
    shape = (*x.shape[:-1], math.prod(x.shape[-1:]) * _quantized.PER_WORD)
    return {"x": TensorSpec(dtypes.INT4, shape, packed_in=dtypes.INT32)}


@declare.operator(
    aclnn=declare.aclnn(
        "aclnnAscendAntiQuant(aclTensor *x, aclTensor *scale, aclTensor *offset, int64_t dstType, bool sqrtMode, "
        "aclTensor *y)",
        read=_unpacked,
    ),
    graph=declare.Node(
        type="AscendAntiQuantV2",
        dtypes=declare.on_950(dtypes.INT8, dtypes.INT4, *dtypes.FLOAT8S),
        attribute_types=_quantized.DST_TYPE_AS_CODE,
        not_sent={"the kernel takes int4, and not int32": lambda x: x.packed_in},
    ),
    inputs={
        "x": declare.tensor(dtypes=DTYPES, packs=_quantized.PACKS),
        "scale": declare.tensor(dtypes=SCALES),
        "offset": declare.like("scale", optional=True),
    },
    outputs={"y": declare.tensor(lambda x: x.shape, like="dst_type")},
    rules=[
        declare.rank_at_most(["x"]),
        declare.rank_at_least(["x"]).but(socs=_ON_950),
        declare.dtype_supported("dst_type", declare.on_socs(_quantized.HALVES)),
        scale_shape,
        plain_scale_for_floats,
        even_last_axis,
        _quantized.unblocked("x", "scale", "offset", "y"),
    ],
    skips_empty=True,
    well_defined=[no_scalars, int32_is_packed],
    notes=(
        "The arithmetic is float32. Only the kernel of ascend950 is published, so the same is assumed for the other "
        "SoCs.",
        "An int32 `x` contains eight int4 in each element. Write it as int4, with `packed_in: int32`.",
        "The older kernel AscendAntiQuant, whose scale is an attribute, is not modelled.",
    ),
)
def ascend_anti_quant(
    x: Tensor, scale: Tensor, offset: Tensor | None, dst_type: DType = dtypes.FLOAT16, sqrt_mode: bool = False
) -> BoundedArray:
    def spread(vector: Tensor) -> BoundedArray:
        found: BoundedArray = _quantized.along(declare.bounded(vector), _axis_of(x.shape, scale.shape), len(x.shape))
        return found

    values, factor = declare.bounded(x, dtype=dtypes.FLOAT32), spread(scale)
    values = values if offset is None else values + spread(offset)
    return declare.either(values * (factor * factor), values * factor * factor) if sqrt_mode else values * factor


@ascend_anti_quant.in_torch
def _in_torch(
    x: "torch.Tensor", scale: "torch.Tensor", offset: "torch.Tensor | None", sqrt_mode: bool
) -> "torch.Tensor":
    lengths = (-1, 1) if _axis_of(tuple(x.shape), tuple(scale.shape)) == -2 else (-1,)
    values = x.float() if offset is None else x.float() + offset.float().reshape(lengths)
    return (values * scale.float().reshape(lengths).pow(1 + sqrt_mode)).reshape(x.shape)


@ascend_anti_quant.factors
def _factors(
    dtype: DType,
    shape: Shape,
    range: declare.Range | None,
    offset: Flag = True,
    per_tensor: Flag = False,
    full_rank: Flag = False,
    axis: Int = -1,
    scale_dtype: declare.DTypeName = dtypes.FLOAT32,
    packed: Flag = False,
) -> declare.Arguments:
    """
    scale lies along `axis`. With `per_tensor`, it has one element. With `full_rank`, it has the rank of x.
    With `packed`, an int4 x comes in int32, if its rows allow that.
    """
    lengths = _quantized.scale_shape(shape, axis, per_tensor, full_rank)
    given = {"scale": _quantized.floats(scale_dtype, lengths, 0.05, 0.9)}
    if packed and dtype == dtypes.INT4 and _quantized.fills_its_words(TensorSpec(dtype, shape), dtypes.INT32):
        given["x"] = declare.random_tensor(dtype, shape, range, [dtype]).but(packed_in=dtypes.INT32)
    if dtype in dtypes.FLOAT8S and not range:
        given["x"] = TensorSpec(dtype, shape, declare.fills.AnyFinite())
    return given | ({"offset": _quantized.floats(scale_dtype, lengths, -5, 5)} if offset else {})


HISTORY = [declare.added_dtypes("9.1.0", "x", dtypes.FLOAT8S), declare.rewritten_checks("9.1.0", socs=socs.ASCEND950)]
