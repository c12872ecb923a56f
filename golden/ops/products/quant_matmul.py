"""The product of quantised matrices, with a scale for the tensor, for each column, or also for each row."""

from typing import Literal

import numpy as np

from opgold import declare
from opgold.declare import (
    EARLY_OR_LATE,
    INVALID,
    UNCHECKED,
    Arguments,
    BoundedArray,
    BoundedResult,
    DTypeName,
    ErrorStatus,
    Flag,
    Integer,
    MaskedResult,
    Shape,
    Tensor,
    TensorSpec,
    fills,
    socs,
    torch,
)
from opgold.declare import dtypes as types

from . import _quant_kernels, _quant_rules, _quantized, _scales
from ._quant_calls import FLOAT8, HALVES, Call, Combination, Mode, check, unchecked_if, unspecified
from ._quantized import Bias, bias_of, matrix, quantized, torch_matrix
from ._scales import PACKED

_F16, _BF16, _F32, _I32 = types.FLOAT16, types.BFLOAT16, types.FLOAT32, types.INT32
_INT8, _INT4, _HIF8, _NULL = (types.INT8,), (types.INT4,), (types.HIFLOAT8,), (None,)
_DTYPES = {**dict.fromkeys(socs.A2_A3, _INT8 + _INT4), socs.ASCEND950: _INT8 + _INT4 + FLOAT8 + _HIF8}
_COMBINATIONS = (
    *(Combination(each, each, _NULL, PACKED, (None, _I32), (_F16,)) for each in (_INT8, _INT4)),
    Combination(_INT8, _INT8, _NULL, PACKED, (None, _I32), (_BF16,), only_on_950=True),
    Combination(_INT8, _INT8, _NULL, PACKED, (None, _I32), _INT8, x2_offset=(None, _F32)),
    Combination(_INT8, _INT8, _NULL, (_F32, _BF16), (None, _I32), (_I32,)),
    Combination(_INT8, _INT8, (None, _F32), (_F32, _BF16), (None, _I32, _F32, _BF16), (_BF16,)),
    Combination(_INT4, _INT4, (_F32,), (_F32, _BF16), (None, _I32, _F32, _BF16), (_BF16,)),
    *(Combination(each, each, (_F32,), (_F32,), (None, _I32, _F32, _F16), (_F16,)) for each in (_INT8, _INT4)),
    *(Combination(each, each, _NULL, PACKED, (None, _F32), (*HALVES, _F32)) for each in (FLOAT8, _HIF8)),
    *(Combination(each, each, (_F32,), (_F32,), (None, _F32), (*HALVES, _F32)) for each in (FLOAT8, _HIF8)),
)
_REST = "aclTensor *bias, bool transposeX1, bool transposeX2, aclTensor *out)"


def _read(scale: TensorSpec | None, offset: TensorSpec | None) -> Arguments:
    return _scales.with_real_scales(x2_scale=scale, x2_offset=offset)


_OLDER_FUNCTIONS = [
    declare.aclnn(
        f"aclnnQuantMatmul{version}(aclTensor *x1, aclTensor *x2, aclTensor *scale, aclTensor *offset, {more}{_REST}",
        {"scale": "x2_scale", "offset": "x2_offset", **({"pertokenScaleOptional": "x1_scale"} if more else {})},
        given={"function": version.lower()},
        read=_read,
    )
    for version, more in (("V3", ""), ("V4", "aclTensor *pertokenScaleOptional, "))
]


def _dtypes_status(call: Call) -> ErrorStatus:
    """
    161002. Before ascend950 also 561103 from tiling, or 561000 from the second phase if no kernel has the dtypes. Not
    checked for int4 without x1_scale, a y_scale, or an offset before ascend950.
    """
    if call.y_scale or (call.x1.dtype == types.INT4 and not call.x1_scale) or (call.x2_offset and not call.on_950):
        return UNCHECKED
    return INVALID if call.on_950 else ErrorStatus((161002, 561000, 561103), by_tiling=True)


def _scale_shapes(call: Call) -> dict[str, list[Shape]]:
    of_rows: list[Shape] = [(call.m,), (1,)] if call.x1.dtype in types.FLOAT8S else [(call.m,)]
    return {"x1_scale": of_rows, "x2_scale": [(call.n,), (1,)], "x2_offset": [(call.n,), (1,)]}


@check("V3 has no x1_scale, and neither V3 nor V4 has a group_size", UNCHECKED, needs=())
def function_has_parameters(call: Call) -> bool:
    return not ((call.function == "v3" and call.x1_scale) or (call.function in ("v3", "v4") and call.group_size))


@check(
    "group_size is 0",
    unchecked_if("before ascend950", lambda call: not call.on_950),
    needs=[function_has_parameters.name],
)
def no_groups(call: Call) -> bool:
    return call.group_size == 0


@check(
    "the innermost axes of x1 and x2 are 65535 or less in length, unless int8 has x1_scale",
    EARLY_OR_LATE,
    needs=["lengths_fit"],
    socs=socs.A2_A3,
)
def innermost_length(call: Call) -> bool:
    return max(call.innermost) <= _quant_rules.LONGEST_INNERMOST or (
        call.x1.dtype == types.INT8 and bool(call.x1_scale)
    )


def _takes_nz(call: Call) -> bool:
    if call.x1.dtype == types.INT4:
        return not call.on_950 and call.function == "weight_nz"
    if call.x1.dtype == types.INT8:
        return True
    has_rows = not call.x1_scale or (not call.transposes[0] and call.x1_scale.size == call.m)
    return has_rows and types.FLOAT8_E5M2 not in (call.x1.dtype, call.x2.dtype)


@unspecified
def int8_result_of_usual_operands(call: Call) -> bool:
    """
    An int8 result for data that does not suit its scale. aclnnQuantMatmulV5.md makes the caller responsible for that.
    """
    is_usual = all(isinstance(each.fill, fills.AnyBits) for each in (call.x1, call.x2))
    return is_usual or not call.out or call.out.dtype != types.INT8 or call.x1.dtype != types.INT8


def _factors(
    call: Call,
    out_dtype: DTypeName | None = None,
    x1_scale: Literal["none", "tensor", "token"] = "none",
    x2_scale: Literal["tensor", "channel"] = "channel",
    scale_dtype: DTypeName | None = None,
    x2_offset: Flag = False,
    bias: Bias = "none",
    bias_dtype: DTypeName | None = None,
    packed: Literal["neither", "x2", "both"] = "neither",
) -> Arguments:
    """
    `scale_dtype` is the dtype of x2_scale. It is float32 with x1_scale or an int32 result, and otherwise uint64. The
    bias is by default int32 for integer operands, and otherwise float32. `packed` puts int4 operands into int32.
    """
    scale_dtype = scale_dtype or (_F32 if x1_scale != "none" or out_dtype == _I32 else types.UINT64)
    bias_dtype = bias_dtype or (_I32 if isinstance(call.x1.dtype, Integer) else _F32)
    is_in_sum = bias_dtype == _I32 or scale_dtype in PACKED
    size = _quantized.size_of_sums(call.x1, call.x2, call.transpose_x1) if is_in_sum else _scales.RESULT_SIZE
    of_columns = (call.n if x2_scale == "channel" else 1,)
    operands = {"x1": call.x1, "x2": call.x2} if packed == "both" else {"x2": call.x2} if packed == "x2" else {}
    return {
        **{name: each.but(packed_in=_I32) for name, each in operands.items() if each.dtype == types.INT4},
        "x1_scale": None if x1_scale == "none" else TensorSpec(_F32, (call.m if x1_scale == "token" else 1,)),
        "x2_scale": TensorSpec(scale_dtype, of_columns),
        "x2_offset": TensorSpec(_F32, of_columns) if x2_offset else None,
        "bias": bias_of(call, bias, bias_dtype, size),
    }


@quantized(
    Mode.CHANNEL,
    table=_DTYPES,
    combinations=_COMBINATIONS,
    dtypes_status=_dtypes_status,
    scale_shapes=_scale_shapes,
    scales_text="x2_scale and x2_offset have the shape (N,) or (1,), and x1_scale (M,), or (1,) for 8-bit floats",
    scales_status=unchecked_if(
        "before ascend950 if x2_scale has the rank of x2",
        lambda call: not call.on_950 and call.x2_scale.rank == call.x2.rank,
        EARLY_OR_LATE,
    ),
    rules=[
        _quant_rules.bias_shape,
        function_has_parameters,
        no_groups,
        _quant_rules.int4_layout,
        innermost_length,
        _quant_rules.nz_rule(
            "it is not float8_e5m2, and int4 only in WeightNz before ascend950; 8-bit floats with x1_scale have a "
            "scale for each row, and x1 is not transposed",
            _takes_nz,
        ),
    ],
    factors=_factors,
    older_functions=_OLDER_FUNCTIONS,
    graph=_quant_kernels.v3(Mode.CHANNEL, _DTYPES),
    well_defined=[_quant_rules.nz_view_through_weight_nz, int8_result_of_usual_operands],
    notes=(
        "Integers are added exactly, and a sum beyond int32 is unjudged. An int32 `out` is that sum, without any "
        "scale. A bias is part of the sum if it is int32 or `x2_scale` is packed. Any other bias is added after the "
        "scales.",
        "A 64-bit scale is packed as by aclnnTransQuantParamV2: the first 19 bits of a float32 in its low half, and "
        "an offset of 9 bits that starts at bit 37. For an int8 `out`, the scaled sum is rounded to 9 bits, that "
        "offset is added, and the result saturates. The kernels never read `x2_offset`, so the generated `x2_offset` "
        "repeats the packed offsets. A table row that gives these inputs a range gets the same data.",
        "On ascend950, a float scale for the whole tensor may be truncated to 19 bits too. The product of two such "
        "scales may also be truncated.",
        "Upstream's golden does not unpack int4 from int32, and raises an error there.",
    ),
)
def quant_matmul(
    x1: Tensor,
    x2: Tensor,
    x1_scale: Tensor | None,
    x2_scale: Tensor,
    bias: Tensor | None,
    out: TensorSpec,
    soc: str,
    transpose_x1: bool,
    transpose_x2: bool,
) -> BoundedArray | BoundedResult | MaskedResult:
    left, right = matrix(x1, transpose_x1), matrix(x2, transpose_x2)
    in_sum, after = (bias, None) if bias and (bias.dtype == _I32 or x2_scale.dtype in PACKED) else (None, bias)
    if isinstance(x1.dtype, Integer):
        whole = _scales.integer_sums(left, right, matrix(in_sum, False) if in_sum else None)
        if out.dtype == _I32:
            overflows = _scales.beyond_int32(whole)
            return MaskedResult(np.where(overflows, 0, whole).astype(np.int32), overflows)
        sums = _scales.in_float32(whole)
    else:
        sums = declare.matmul(left, right, in_sum)
    if out.dtype == types.INT8:
        return _scales.requantized(sums, x2_scale)

    scale = declare.bounded(_scales.values_of(x2_scale))
    scale = scale * declare.bounded(x1_scale)[:, None] if x1_scale else scale
    if soc == socs.ASCEND950 and scale.size == 1 and not after:
        scale = declare.either(scale, declare.bounded(_scales.cut_to_19_bits(scale.value)))
    return _quantized.delivered(sums * scale + after if after else sums * scale, out)


@quant_matmul.in_torch
def _(
    x1: "torch.Tensor",
    x2: "torch.Tensor",
    x1_scale: "torch.Tensor | None",
    x2_scale: "torch.Tensor",
    bias: "torch.Tensor | None",
    out: TensorSpec,
    transpose_x1: bool,
    transpose_x2: bool,
) -> "torch.Tensor":
    left, right = torch_matrix(x1, transpose_x1), torch_matrix(x2, transpose_x2)
    total = left @ right if x1.is_floating_point() else _scales.torch_integer_sums(left, right)
    if bias is not None and not (bias.is_floating_point() and x2_scale.is_floating_point()):
        total, bias = total + bias, None
    if out.dtype == _I32:
        return total
    if out.dtype == types.INT8:
        return _scales.torch_requantized(total, x2_scale)
    total = total.float() * _scales.torch_values_of(x2_scale)
    total = total if x1_scale is None else total * x1_scale.unsqueeze(-1)
    return total if bias is None else total + bias.float()


HISTORY = [declare.rewritten_checks("9.1.0")]
