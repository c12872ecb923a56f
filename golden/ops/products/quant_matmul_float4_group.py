"""The product of float8 and a float4 weight with a scale for each 32 of a column, and then a scale for each column."""

import numpy as np

from opgold import declare
from opgold.declare import Arguments, BoundedResult, DTypeName, Shape, Tensor, TensorSpec, torch
from opgold.declare import dtypes as types

from . import _quant_kernels, _quantized, _scales
from ._quant_calls import HALVES, Call, Combination, Groups, Mode, check, count_of, in_order, unchecked_if
from ._quant_rules import OF_SHAPES
from ._quantized import matrix, quantized, torch_matrix, upright

_GROUP = 32
_E4M3, _FLOAT4, _NULL = types.FLOAT8_E4M3FN, types.FLOAT4_E2M1, (None,)
_DTYPES = declare.on_950(_E4M3)


def _scale_shapes(call: Call) -> dict[str, list[Shape]]:
    of_groups = in_order((), count_of(call.k, _GROUP), call.n, swapped=call.transpose_x2)
    return {"x2_scale": [of_groups], "y_scale": [(1, call.n)]}


def _is_undocumented(call: Call) -> bool:
    return bool(call.x2_offset) or (call.x2_scale.dtype in HALVES and call.out.dtype in HALVES and bool(call.y_scale))


@check("group_size is 32 along K, and 0 or 1 along both M and N", needs=())
def group_size(call: Call) -> bool:
    return Groups.of(call.group_size) in (Groups(0, 0, _GROUP), Groups(1, 1, _GROUP))


@check("the operands are matrices, only x2 is transposed, and K is a multiple of 32 and at least 64", needs=OF_SHAPES)
def widened_weight(call: Call) -> bool:
    is_plain = call.x1.rank == call.x2.rank == 2 and call.transposes == (False, True)
    return is_plain and call.k % _GROUP == 0 and call.k > _GROUP


def _factors(
    call: Call,
    x2_dtype: DTypeName | None = None,
    out_dtype: DTypeName | None = None,
    y_scale_dtype: DTypeName = types.UINT64,
    whole_group_size: declare.Flag = False,
) -> Arguments:
    """x2 is by default float4. With `whole_group_size`, group_size has 1 for M and N, and otherwise 0."""
    is_taken, shapes = call.x1.dtype == _E4M3, _scale_shapes(call)
    weight = _scales.operand(x2_dtype or _FLOAT4, call.x2.shape) if is_taken else call.x2
    return {
        "x2": call.x2.but(dtype=weight.dtype, fill=weight.fill),
        "x2_scale": TensorSpec(out_dtype or types.FLOAT16, shapes["x2_scale"][0]),
        "y_scale": TensorSpec(y_scale_dtype, shapes["y_scale"][0]) if is_taken else None,
        "group_size": Groups(whole_group_size, whole_group_size, _GROUP).packed,
    }


@quantized(
    Mode.FLOAT4_GROUP,
    table=_DTYPES,
    combinations=[
        Combination((_E4M3,), (_FLOAT4,), _NULL, (each,), _NULL, (each,), y_scale=_scales.PACKED) for each in HALVES
    ],
    dtypes_status=unchecked_if("for an offset, or for x2_scale and out of two 16-bit dtypes", _is_undocumented),
    scale_shapes=_scale_shapes,
    scales_text="x2_scale has the shape of x2 with K / 32 for K, and y_scale (1, N)",
    scale_axes=(-1, -2),
    rules=[group_size, widened_weight],
    factors=_factors,
    graph=_quant_kernels.v4(Mode.FLOAT4_GROUP, _DTYPES),
    notes=(
        "The kernel rounds each scaled weight to the dtype of its scale, and then to float8_e4m3fn, which the "
        "documented formula does not show. The result for a weight beyond 448 is unjudged. `y_scale` is packed as in "
        "quant_matmul.",
        "The weight is covered in ND, and not in FRACTAL_NZ or packed in float32.",
    ),
)
def quant_matmul_float4_group(
    x1: Tensor, x2: Tensor, x2_scale: Tensor, y_scale: Tensor, out: TensorSpec, transpose_x1: bool, transpose_x2: bool
) -> BoundedResult:
    weights = upright(x2.wide(), transpose_x2)
    scaled = weights * _scales.spread(upright(x2_scale.wide(), transpose_x2), 0, _GROUP, len(weights))
    widened = _E4M3.nearest(declare.float_of(x2_scale.dtype).nearest(scaled))
    sums = declare.matmul(matrix(x1, transpose_x1), declare.bounded(widened).unspecified(np.isnan(widened)))
    return _quantized.delivered(sums * declare.bounded(_scales.values_of(y_scale)), out)


@quant_matmul_float4_group.in_torch
def _(
    x1: "torch.Tensor",
    x2: "torch.Tensor",
    x2_scale: "torch.Tensor",
    y_scale: "torch.Tensor",
    transpose_x1: bool,
    transpose_x2: bool,
) -> "torch.Tensor":
    groups = torch.unflatten(torch_matrix(x2, transpose_x2), 0, (-1, _GROUP))
    scaled = (groups * torch_matrix(x2_scale, transpose_x2).unsqueeze(1)).to(x2_scale.dtype)
    weights = scaled.flatten(0, 1).to(torch.float8_e4m3fn).float()
    return torch_matrix(x1, transpose_x1) @ weights * _scales.torch_values_of(y_scale)


HISTORY = [declare.rewritten_checks("9.1.0")]
