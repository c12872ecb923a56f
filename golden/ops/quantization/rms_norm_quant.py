"""RmsNormQuant: normalise each row of `x` by the root of its mean square, add `beta`, and quantise."""

from opgold import declare
from opgold.declare import DType, DTypeName, Flag, Shape, Tensor, TensorSpec, casts, dtypes, socs, torch

from . import _dynamic, _norm, _quantized

DTYPES = _quantized.from_a2(*_quantized.HALVES, on_950=(dtypes.FLOAT32,))
_V2_INPUTS = {"x": "x", "gamma": "gamma", "scales1": "scale", "scales2": None, "zero_points1": "offset"}
_V2_INPUTS |= {"zero_points2": None, "beta": "beta"}


def _offset_dtypes(x: DType, scale: DType, soc: str) -> tuple[DType, ...]:
    if soc != socs.ASCEND950:
        return (dtypes.INT8,)
    if scale == dtypes.FLOAT32:
        return (scale,) if x == scale else (dtypes.INT32, scale)
    return dtypes.INT8, scale


@declare.rule("scale has the dtype of x, or on ascend950 float32", needs=["dtype"])
def scale_dtype(x: TensorSpec, scale: TensorSpec, soc: str) -> bool:
    return scale.dtype == x.dtype or (scale.dtype == dtypes.FLOAT32 and soc == socs.ASCEND950)


@declare.rule(
    "offset is int8. On ascend950 it has the dtype of scale; with a 16-bit x, offset may also be int8 if scale has 16 "
    "bits, or int32 if scale does not",
    needs=[scale_dtype],
)
def offset_dtype(x: TensorSpec, scale: TensorSpec, offset: TensorSpec, soc: str) -> bool:
    return offset.dtype in _offset_dtypes(x.dtype, scale.dtype, soc)


def _is_matrix(gamma: TensorSpec) -> bool:
    return gamma.rank == 2 and gamma.shape[0] != 1


@declare.rule(
    "gamma has the shape (n) or (1, n), where n is the length of a row",
    declare.unchecked_if("for other matrices, which the function fails to reshape", _is_matrix),
    needs=["x_rank"],
)
def gamma_shape(x: TensorSpec, gamma: TensorSpec) -> bool:
    return gamma.shape in (x.shape[-1:], (1, x.shape[-1]))


@declare.rule("beta has the shape of gamma", declare.UNCHECKED)
def beta_shape(gamma: TensorSpec, beta: TensorSpec) -> bool:
    return beta.shape == gamma.shape


@declare.rule("scale has the shape (1), or on ascend950 the length of a row", declare.UNCHECKED, needs=["x_rank"])
def scale_shape(x: TensorSpec, scale: TensorSpec, soc: str) -> bool:
    return scale.shape == (1,) or (scale.shape == x.shape[-1:] and soc == socs.ASCEND950)


def _write_row(gamma: TensorSpec, epsilon: float, dst_type: DType) -> declare.Arguments:
    if _quantized.is_packed(dst_type) or gamma.rank != 1:
        raise declare.NotCoveredError("the function reshapes gamma, and calls int4 int32")
    return {"epsilon": epsilon, "dst_type": dst_type}


def _write_v2(gamma: TensorSpec, epsilon: float, dst_type: DType) -> declare.Arguments:
    return {**_write_row(gamma, epsilon, dst_type), "div_mode": True}


def _read_dst_type(y: TensorSpec | None = None) -> declare.Arguments:
    return _quantized.dst_type_of(y)


@declare.operator(
    aclnn=declare.aclnn(
        "aclnnRmsNormQuant(aclTensor *x, aclTensor *gamma, aclTensor *beta, aclTensor *scale, aclTensor *offset, "
        "double epsilon, aclTensor *y)",
        read=_read_dst_type,
    ),
    graph=[
        declare.Kernel(
            "rms_norm_quant",
            {name: name for name in ("x", "gamma", "beta", "scale", "offset")},
            write=_write_row,
            node=None,
        ),
        declare.Kernel(
            "rms_norm_quant_v2",
            _V2_INPUTS,
            write=_write_v2,
            node=declare.Node(
                {"y1": "y", "y2": _quantized.like_x},
                declare.on_950(*dtypes.FLOATS),
                attribute_types=_quantized.DST_TYPE_AS_CODE,
                in_tables=False,
            ),
        ),
    ],
    inputs={
        "x": declare.tensor(dtypes=DTYPES),
        "gamma": declare.tensor(like="x"),
        "beta": declare.tensor(like="x"),
        "scale": declare.tensor(),
        "offset": declare.like("scale"),
    },
    outputs={
        "y": declare.tensor(
            _quantized.like_x,
            packs=_quantized.PACKS,
            wrong_shape=declare.unchecked_if("before ascend950", lambda soc: soc != socs.ASCEND950),
        )
    },
    rules=[
        declare.rank_in("x", range(1, 9)),
        declare.not_empty("x", declare.UNCHECKED),
        declare.dtype_supported("dst_type", _dynamic.RESULTS),
        scale_dtype,
        offset_dtype,
        gamma_shape,
        beta_shape,
        scale_shape,
        _quantized.even_last_axis.but(
            status=declare.unchecked_if("before ascend950", lambda soc: soc != socs.ASCEND950)
        ),
        _norm.epsilon_not_negative,
        _quantized.has_inferred_dtype("y", declare.UNCHECKED),
        _quantized.unblocked("x", "gamma", "beta", "scale", "offset", "y"),
    ],
    accuracy="sum",
    quantities=[_dynamic.row_count, _dynamic.row_length],
    notes=(
        _quantized.STEP_NOTE,
        _quantized.PACKED_NOTE,
        "The documents forbid a scale of 0, so its results are unjudged. Before ascend950 the value is rounded to "
        "float16 first, and that rounding is allowed.",
        "On ascend950 the function calls the kernel RmsNormQuantV2. That kernel's second output and its mode that "
        "multiplies are not modelled. ascend310p and ascend310b are not modelled either.",
    ),
)
def rms_norm_quant(
    x: Tensor,
    gamma: Tensor,
    beta: Tensor,
    scale: Tensor,
    offset: Tensor,
    y: TensorSpec,
    soc: str,
    epsilon: float = 1e-6,
    dst_type: DType = dtypes.INT8,
) -> casts.Quantized:
    values = _norm.normalized(declare.bounded(x), gamma, epsilon, soc) + _norm.flat(beta)
    held_in = dtypes.FLOAT32 if soc == socs.ASCEND950 else dtypes.FLOAT16
    return _norm.quantized(values.unspecified(scale.wide() == 0), scale, offset, True, y, held_in)


@rms_norm_quant.in_torch
def _in_torch(
    x: "torch.Tensor",
    gamma: "torch.Tensor",
    beta: "torch.Tensor",
    scale: "torch.Tensor",
    offset: "torch.Tensor",
    y: TensorSpec,
    epsilon: float,
) -> "torch.Tensor":
    return _norm.quantized_in_torch(_norm.normalized_in_torch(x, gamma, epsilon) + beta.float(), scale, offset, True, y)


@rms_norm_quant.factors
def _factors(
    dtype: DType,
    shape: Shape,
    dst_type: DType,
    per_channel: Flag = False,
    gamma_as_row: Flag = False,
    wide_scale: Flag = False,
    offset_dtype: DTypeName | None = None,
) -> declare.Arguments:
    """With `gamma_as_row`, gamma and beta have the shape (1, n). With `wide_scale`, scale is float32."""
    row, lengths = (1,) * gamma_as_row + shape[-1:], shape[-1:] if per_channel else (1,)
    held_in = dtypes.FLOAT32 if wide_scale else dtype
    return {
        "gamma": TensorSpec(dtype, row),
        "beta": _quantized.floats(dtype, row, -0.5, 0.5),
        "scale": _norm.scales(held_in, lengths, dst_type, div_mode=True),
        "offset": _norm.zero_points(
            offset_dtype or _offset_dtypes(dtype, held_in, socs.ASCEND950)[0], lengths, dst_type
        ),
    }


HISTORY = [declare.rewritten_checks("9.0.0", socs=socs.ASCEND950)]
