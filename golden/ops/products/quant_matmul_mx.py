"""The product of matrices in an MX format: 8-bit or 4-bit floats, with a power of two for each 32 elements along K."""

from typing import Literal

from opgold import declare
from opgold.declare import Arguments, BoundedResult, DTypeName, Shape, Tensor, TensorSpec, torch
from opgold.declare import dtypes as types

from . import _quant_kernels, _quant_rules, _quantized
from ._microscaling import GROUPS, TRANSPOSED, dequantized, pairs, scale_shape, torch_dequantized
from ._quant_calls import FLOAT8, HALVES, Call, Combination, Groups, Mode, check, unchecked_if, unspecified
from ._quantized import Bias, bias_of, quantized

_E4M3, _FLOAT4, _E8M0 = (types.FLOAT8_E4M3FN,), (types.FLOAT4_E2M1,), (types.FLOAT8_E8M0,)
_DTYPES = declare.on_950(*FLOAT8, *_FLOAT4)
_COMBINATIONS = (
    *(Combination(each, each, _E8M0, _E8M0, (None, types.FLOAT32), declare.FLOATS) for each in (FLOAT8, _FLOAT4)),
    *(Combination(_E4M3, _FLOAT4, _E8M0, _E8M0, (None, each), (each,)) for each in HALVES),
)


def _scale_shapes(call: Call) -> dict[str, list[Shape]]:
    return {
        "x1_scale": [scale_shape(call.x1.shape, k_is_last=not call.transpose_x1)],
        "x2_scale": [scale_shape(call.x2.shape, k_is_last=call.transpose_x2)],
    }


def _has_a_lone_scale(call: Call) -> bool:
    return any(each and 1 in each.shape[-3:-1] for each in (call.x1_scale, call.x2_scale))


def _is_undocumented(call: Call) -> bool:
    is_widened = call.x2.dtype in (*_FLOAT4, types.FLOAT32) and call.x1.dtype in FLOAT8
    return bool(call.y_scale or (is_widened and (call.x2_offset or (call.x1.dtype, call.x2.dtype) != _E4M3 + _FLOAT4)))


@check(
    "group_size is 1, 1 and 32 along M, N and K; a value of 0 is inferred, but with a widened weight only if both M "
    "and N are 0",
    needs=["scale_shapes", "dtype_combination"],
)
def group_size(call: Call) -> bool:
    if call.is_mixed:
        return Groups.of(call.group_size) in (GROUPS, Groups(0, 0, GROUPS.k))
    return call.groups(Groups(call.m, call.n, 2 * pairs(call.k))) == GROUPS


@check("float4 operands have even innermost axes, and K above 2", needs=["inner_lengths", "not_empty"])
def float4_lengths(call: Call) -> bool:
    return call.x1.dtype not in _FLOAT4 or (call.k > 2 and not any(length % 2 for length in call.innermost))


@check(
    "with a float4 weight and a float8 x1, both are matrices, only the weight is transposed, and K is a multiple of 8",
    needs=["inner_lengths"],
)
def widened_weight(call: Call) -> bool:
    is_plain = call.x1.rank == call.x2.rank == 2 and call.transposes == (False, True)
    return not call.is_mixed or (is_plain and call.k % 8 == 0)


def _takes_nz(call: Call) -> bool:
    is_taken = call.x1.dtype in _E4M3 or (call.x1.dtype in _FLOAT4 and not call.transposes[0])
    return call.x1.dtype == call.x2.dtype and is_taken


@unspecified
def nz_as_documented(call: Call) -> bool:
    """
    A transposed x1 with FRACTAL_NZ, or float4 with two columns. The code accepts these, but aclnnQuantMatmulWeightNz.md
    does not.
    """
    has_two_columns = call.x2.dtype in _FLOAT4 and call.n == 2 and not call.transposes[1]
    return not (call.is_nz and (has_two_columns or (call.transposes[0] and call.x1.dtype in _E4M3)))


def _factors(
    call: Call,
    out_dtype: DTypeName | None = None,
    groups: Literal["given", "only_k", "inferred"] = "given",
    bias: Bias = "none",
) -> Arguments:
    """`groups` says how much of group_size is left at 0."""
    sizes = {"given": GROUPS.packed, "only_k": GROUPS.k, "inferred": 0}
    return {
        **{name: TensorSpec(types.FLOAT8_E8M0, shape) for name, [shape] in _scale_shapes(call).items()},
        "bias": bias_of(call, bias, (out_dtype or types.FLOAT16) if call.is_mixed else types.FLOAT32),
        "group_size": sizes[groups],
    }


@quantized(
    Mode.MX,
    table=_DTYPES,
    combinations=_COMBINATIONS,
    dtypes_status=unchecked_if("for a y_scale, or for other dtypes with a widened weight", _is_undocumented),
    scale_shapes=_scale_shapes,
    scales_text="each scale has the shape of its operand with ceil(K / 64) for K, and a last axis of 2",
    scales_status=unchecked_if("if a scale has one row or one column", _has_a_lone_scale),
    scale_axes=TRANSPOSED,
    rules=[
        _quant_rules.bias_shape,
        group_size,
        float4_lengths,
        widened_weight,
        _quant_rules.nz_rule("both operands are float8_e4m3fn, or both float4 with x1 not transposed", _takes_nz),
    ],
    factors=_factors,
    graph=[_quant_kernels.v3(Mode.MX, _DTYPES), _quant_kernels.v4(Mode.MX, declare.on_950(*_E4M3))],
    well_defined=[nz_as_documented],
    notes=(
        "The scaled products and the bias are added in float32. If K has an odd number of groups, the last scale of "
        "each row is padding, and its data must not affect the result.",
        "With a float8 x1, the kernel widens a float4 weight. Such a weight is covered in ND, and not in FRACTAL_NZ "
        "or packed in float32.",
        "Upstream's golden raises an error for scales that have batch axes.",
    ),
)
def quant_matmul_mx(
    x1: Tensor,
    x2: Tensor,
    x1_scale: Tensor,
    x2_scale: Tensor,
    bias: Tensor | None,
    out: TensorSpec,
    transpose_x1: bool,
    transpose_x2: bool,
) -> BoundedResult:
    left, right = (
        dequantized(x1, x1_scale, k_is_last=not transpose_x1),
        dequantized(x2, x2_scale, k_is_last=transpose_x2),
    )
    return _quantized.delivered(declare.matmul(left, right.swapaxes(-1, -2), bias), out)


@quant_matmul_mx.in_torch
def _(
    x1: "torch.Tensor",
    x2: "torch.Tensor",
    x1_scale: "torch.Tensor",
    x2_scale: "torch.Tensor",
    bias: "torch.Tensor | None",
    transpose_x1: bool,
    transpose_x2: bool,
) -> "torch.Tensor":
    left = torch_dequantized(x1, x1_scale, k_is_last=not transpose_x1)
    total = left @ torch_dequantized(x2, x2_scale, k_is_last=transpose_x2).mT
    return total if bias is None else total + bias.float()


HISTORY = [declare.rewritten_checks("9.1.0")]
