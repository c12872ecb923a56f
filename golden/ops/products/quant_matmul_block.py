"""The product of quantised matrices with a scale for each block of 128 by 128. A block of x1 may be one row."""

from typing import Literal

from opgold import declare
from opgold.declare import EARLY_OR_LATE, Arguments, BoundedResult, Shape, Tensor, TensorSpec, socs, torch
from opgold.declare import dtypes as types

from . import _quant_kernels, _quant_rules, _quantized, _scales
from ._quant_calls import FLOAT8, HALVES, Call, Combination, Groups, Mode, check, count_of, in_order, unchecked_if
from ._quantized import Bias, bias_of, matrix, quantized, torch_matrix, upright

_BLOCK = 128
_F32, _INT8, _HIF8 = (types.FLOAT32,), (types.INT8,), (types.HIFLOAT8,)
_COMBINATIONS = (
    Combination(_INT8, _INT8, _F32, _F32, _F32, (types.BFLOAT16,)),
    Combination(_INT8, _INT8, _F32, _F32, (None,), (types.BFLOAT16,), only_on_950=True),
    *(Combination(each, each, _F32, _F32, (None,), (*HALVES, *_F32)) for each in (FLOAT8, _HIF8)),
)


def _is_int8(call: Call) -> bool:
    return call.x1.dtype == call.x2.dtype == types.INT8


def _of_x1(call: Call, rows: int) -> Shape:
    return in_order(call.x1.shape[:-2], count_of(call.m, rows), count_of(call.k, _BLOCK), swapped=call.transpose_x1)


def _scale_shapes(call: Call) -> dict[str, list[Shape]]:
    of_x2 = in_order(call.x2.shape[:-2], count_of(call.k, _BLOCK), count_of(call.n, _BLOCK), swapped=call.transpose_x2)
    return {"x1_scale": [_of_x1(call, 1), _of_x1(call, _BLOCK)], "x2_scale": [of_x2]}


@check(
    "group_size is 1 or 128 along M, matching x1_scale, and 128 along N and K; V5 infers a 0 for 8-bit floats, and "
    "int8 has 1 along M",
    unchecked_if("for int8", _is_int8),
    needs=["scale_shapes", "dtype_combination"],
)
def group_size(call: Call) -> bool:
    assert call.x1_scale
    heights = [rows for rows in (1, _BLOCK) if call.x1_scale.shape == _of_x1(call, rows)]
    if _is_int8(call):
        return heights[0] == 1 and call.group_size == Groups(1, _BLOCK, _BLOCK).packed
    counts = Groups(count_of(call.m, heights[0]), count_of(call.n, _BLOCK), count_of(call.k, _BLOCK))
    groups = call.groups(counts) if call.function == "v5" else Groups.of(call.group_size)
    return groups in [Groups(rows, _BLOCK, _BLOCK) for rows in heights]


@check(
    "the operands are matrices, K is a multiple of 512 and N of 256, and only x2 is transposed",
    EARLY_OR_LATE,
    needs=_quant_rules.OF_SHAPES,
    socs=socs.A2_A3,
)
def aligned(call: Call) -> bool:
    is_aligned = call.k % (4 * _BLOCK) == call.n % (2 * _BLOCK) == 0
    return is_aligned and call.x1.rank == call.x2.rank == 2 and call.transposes == (False, True)


def _takes_nz(call: Call) -> bool:
    return call.x1.dtype == call.x2.dtype and call.x1.dtype in (types.FLOAT8_E4M3FN, *_HIF8) and not call.transposes[0]


def _factors(
    call: Call,
    out_dtype: declare.DTypeName | None = None,
    x1_scale: Literal["row", "block"] = "row",
    groups: Literal["given", "inferred"] = "given",
    bias: Bias = "none",
) -> Arguments:
    """
    `x1_scale` says how many rows a block of x1 has. `groups: inferred` passes a group_size of 0. int8 gives bfloat16.
    """
    rows = 1 if x1_scale == "row" else _BLOCK
    return {
        "x1_scale": TensorSpec(types.FLOAT32, _of_x1(call, rows)),
        "x2_scale": TensorSpec(types.FLOAT32, _scale_shapes(call)["x2_scale"][0]),
        "bias": bias_of(call, bias, types.FLOAT32),
        "group_size": Groups(rows, _BLOCK, _BLOCK).packed if groups == "given" else 0,
        "out": {"dtype": out_dtype or (types.BFLOAT16 if _is_int8(call) else types.FLOAT16)},
    }


@quantized(
    Mode.BLOCK,
    table={**dict.fromkeys(socs.A2_A3, _INT8), socs.ASCEND950: (*FLOAT8, *_HIF8, *_INT8)},
    combinations=_COMBINATIONS,
    dtypes_status=unchecked_if("for int8, or for a y_scale", lambda call: _is_int8(call) or call.y_scale),
    scale_shapes=_scale_shapes,
    scales_text="each scale has the batch and the order of axes of its operand, and an element for each block",
    scale_axes=(-1, -2),
    rules=[
        _quant_rules.bias_shape,
        group_size,
        aligned,
        _quant_rules.nz_rule("both operands are float8_e4m3fn or hifloat8, and x1 is not transposed", _takes_nz),
    ],
    factors=_factors,
    graph=[
        _quant_kernels.v3(Mode.BLOCK, declare.on_950(*FLOAT8, *_HIF8)),
        _quant_kernels.v4(Mode.BLOCK, declare.on_950(*_INT8)),
    ],
    notes=(
        "The sum over each block of K is multiplied by its two scales, and these terms and the bias are added in "
        "float32. The last block of an axis may be short.",
    ),
)
def quant_matmul_block(
    x1: Tensor,
    x2: Tensor,
    x1_scale: Tensor,
    x2_scale: Tensor,
    bias: Tensor | None,
    out: TensorSpec,
    transpose_x1: bool,
    transpose_x2: bool,
) -> BoundedResult:
    def dequantized(operand: Tensor, scales: Tensor, is_transposed: bool) -> declare.BoundedArray:
        values, spread = matrix(operand, is_transposed), upright(scales.wide(), is_transposed)
        for axis in (-2, -1):
            if spread.shape[axis] != values.shape[axis]:
                spread = _scales.spread(spread, axis, _BLOCK, values.shape[axis])
        return values * declare.bounded(spread)

    left, right = dequantized(x1, x1_scale, transpose_x1), dequantized(x2, x2_scale, transpose_x2)
    return _quantized.delivered(declare.matmul(left, right, bias), out)


@quant_matmul_block.in_torch
def _(
    x1: "torch.Tensor",
    x2: "torch.Tensor",
    x1_scale: "torch.Tensor",
    x2_scale: "torch.Tensor",
    bias: "torch.Tensor | None",
    out: TensorSpec,
    transpose_x1: bool,
    transpose_x2: bool,
) -> "torch.Tensor":
    left, of_rows = torch_matrix(x1, transpose_x1), torch_matrix(x1_scale, transpose_x1)
    right, of_columns = torch_matrix(x2, transpose_x2), torch_matrix(x2_scale, transpose_x2)
    rows, columns = out.shape[-2:]
    of_rows = of_rows if of_rows.shape[-2] == rows else _scales.torch_spread(of_rows, -2, _BLOCK, rows)
    of_columns = _scales.torch_spread(of_columns, -1, _BLOCK, columns)
    total = left.new_zeros(out.shape)
    for block in range(of_rows.shape[-1]):
        terms = slice(block * _BLOCK, (block + 1) * _BLOCK)
        total += (left[..., terms] @ right[..., terms, :]) * (of_rows[..., [block]] * of_columns[..., [block], :])
    return total if bias is None else total + bias


HISTORY = [declare.rewritten_checks("9.1.0")]
