"""TransQuantParamV2: pack a float32 scale and an offset into the 64 bits that a quantised product takes."""

import numpy as np

from opgold import declare
from opgold.declare import DTypeName, Flag, MaskedResult, Shape, Tensor, TensorSpec, dtypes, socs, torch

from . import _quantized, _versions

DTYPES = declare.on_socs([dtypes.FLOAT32], without=[socs.ASCEND310B, socs.ASCEND910])
DROPPED_BITS, OFFSET_AT, OFFSET_BITS, SIGNED_AT = 13, 37, 9, 46
_HEAD = "aclTensor *scale, aclTensor *offset"


def _is_row(tensor: TensorSpec) -> bool:
    return tensor.size > 0 and tensor.shape in ((tensor.size,), (1, tensor.size))


@declare.rule("scale is not empty, and has the shape (n) or (1, n), or on ascend950 also (g, n)")
def scale_shape(scale: TensorSpec, soc: str) -> bool:
    return _is_row(scale) or (soc == socs.ASCEND950 and scale.rank == 2 and scale.size > 0)


@declare.rule("offset is not empty, and has the shape (n) or (1, n)")
def offset_shape(offset: TensorSpec) -> bool:
    return _is_row(offset)


def _is_not_compared(scale: TensorSpec, offset: TensorSpec) -> bool:
    return offset.rank == 2 or scale.shape[0] in (1, offset.size)


@declare.rule(
    "offset has one element, or one for each of a row of scales; or scale has the shape (1)",
    declare.unchecked_if("unless offset is a vector, and the first axis of scale is another", _is_not_compared),
    needs=[scale_shape, offset_shape],
)
def lengths_agree(scale: TensorSpec, offset: TensorSpec) -> bool:
    return offset.size == 1 or scale.shape == (1,) or (_is_row(scale) and scale.size == offset.size)


def _out(scale: TensorSpec, offset: TensorSpec | None) -> TensorSpec:
    is_wider = offset and (offset.rank, offset.size) > (scale.rank, scale.size) and offset.size >= scale.size
    return TensorSpec(dtypes.UINT64, offset.shape if offset and is_wider else scale.shape)


def offset_has_no_more_axes(scale: TensorSpec, offset: TensorSpec | None) -> bool:
    """Otherwise aclnnTransQuantParamV3.md and trans_quant_param_v2_infershape.cpp give `out` different shapes."""
    return not offset or offset.rank <= scale.rank


def inputs_are_contiguous(scale: TensorSpec, offset: TensorSpec | None) -> bool:
    """aclnnTransQuantParamV3.md does not allow a view as an input, but no code rejects a view."""
    return not (scale.is_view or (offset and offset.is_view))


def _is_inferred_otherwise(scale: TensorSpec, out: TensorSpec, soc: str) -> bool:
    return soc != socs.ASCEND950 and out.size > scale.size


@declare.operator(
    aclnn=[
        _versions.function("v2", f"aclnnTransQuantParamV2({_HEAD}, aclTensor *out)", given={"round_mode": 0}),
        _versions.function("v3", f"aclnnTransQuantParamV3({_HEAD}, int64_t roundMode, aclTensor *out)"),
    ],
    graph=declare.NameMap(
        "trans_quant_param_v2",
        attributes={"round_mode": "round_mode"},
        not_exported={"the kernel gives uint64": lambda out: out.dtype != dtypes.UINT64},
        node=declare.Node("y", not_sent={"the node infers the shape of scale": _is_inferred_otherwise}),
    ),
    inputs={"scale": declare.tensor(dtypes=DTYPES), "offset": declare.tensor(dtypes=dtypes.FLOAT32, optional=True)},
    outputs={"out": declare.tensor(_out, wrong_shape=declare.UNCHECKED)},
    attributes=[_versions.attribute("v2", "v3")],
    rules=[
        declare.dtype_in("out", (dtypes.UINT64, dtypes.INT64)),
        declare.format_in(["scale", "offset", "out"], [declare.ND]),
        scale_shape,
        offset_shape,
        lengths_agree,
        declare.one_of("round_mode", (0, 1)),
    ],
    accuracy="exact",
    well_defined=[offset_has_no_more_axes, inputs_are_contiguous, declare.contiguous_outputs("out")],
    notes=(
        "Bits 13 to 31 contain the first 19 bits of the scale, bits 37 to 45 the offset as an int9, and bit 46 is "
        "set. `round_mode` 0 truncates the scale. Mode 1 rounds it to even, and treats a subnormal as 0.",
        "The documents allow no NaN and no infinity, so such an element is unjudged.",
        _versions.NOTE,
        "aclnnTransQuantParam is not modelled. It runs on the host, and takes no tensors.",
    ),
)
def trans_quant_param(scale: Tensor, offset: Tensor | None, out: TensorSpec, round_mode: int = 0) -> MaskedResult:
    values, shifts = scale.wide(), np.zeros(()) if offset is None else offset.wide()
    undefined = np.broadcast_to(~np.isfinite(values) | ~np.isfinite(shifts), out.shape)
    gap = dtypes.FLOAT32.ulp(np.abs(values)) * 2**DROPPED_BITS
    kept = np.trunc(values / gap) * gap
    if round_mode:
        kept = np.rint(values / gap) * gap * (np.abs(values) >= dtypes.FLOAT32.smallest_normal)
    int9 = np.rint(np.nan_to_num(shifts)).clip(-256, 255).astype(np.int64) % 2**OFFSET_BITS
    packed = dtypes.FLOAT32.round(kept).view(np.uint32).astype(np.int64) + int9 * 2**OFFSET_AT + 2**SIGNED_AT
    return MaskedResult(packed.reshape(out.shape).astype(out.dtype.storage), undefined)


@trans_quant_param.in_torch
def _in_torch(scale: "torch.Tensor", offset: "torch.Tensor | None", round_mode: int) -> "torch.Tensor":
    bits = scale.contiguous().view(torch.int32).long() & 0xFFFFFFFF
    if round_mode:
        rounded = bits + 0xFFF + ((bits >> DROPPED_BITS) & 1)
        bits = torch.where((bits & 0x7F800000) == 0, bits & 0x80000000, rounded)
    packed = (bits & 0xFFFFE000) | (1 << SIGNED_AT)
    if offset is None:
        return packed
    return packed | ((offset.nan_to_num().round().clamp(-256, 255).long() & 0x1FF) << OFFSET_AT)


@trans_quant_param.factors
def _factors(
    shape: Shape, offset: Flag = True, one_offset: Flag = False, out_dtype: DTypeName = dtypes.UINT64
) -> declare.Arguments:
    """With `one_offset`, all scales share an offset."""
    offsets = _quantized.floats(
        dtypes.FLOAT32, (1,) if one_offset or not (shape and shape[-1]) else shape[-1:], -300, 300
    )
    return {"out": {"dtype": out_dtype}, **({"offset": offsets} if offset else {})}


HISTORY = [declare.changed_status("9.0.0", "not_null", declare.INNER_ERROR)]
