"""The product of int8 by an int4 weight, which the kernel computes as two products of int4."""

from typing import Literal

import numpy as np

from opgold import declare
from opgold.declare import (
    EARLY_OR_LATE,
    NULL_POINTER,
    Arguments,
    BoundedArray,
    BoundedResult,
    Shape,
    Tensor,
    TensorSpec,
    socs,
    torch,
)
from opgold.declare import dtypes as types

from . import _quant_rules, _quantized, _scales
from ._quant_calls import HALVES, Call, Combination, Mode, check, count_of, unchecked_if, unspecified
from ._quant_rules import OF_SHAPES
from ._quantized import matrix, quantized, torch_matrix

_GROUP, _MOST_TERMS = 256, 29576
_HALF = declare.float_of(types.FLOAT16)
_SPREAD = 2.5  # times the largest rounding error, which is about six deviations
_MANY_GROUPS = 8  # fewer are bounded as tightly by the sum of their errors
_F32 = (types.FLOAT32,)


def _has_groups(call: Call) -> bool:
    return call.x2_scale.rank > 1


def _scale_shapes(call: Call) -> dict[str, list[Shape]]:
    if _has_groups(call):
        return {"x1_scale": [(call.m, 1)], "x2_scale": [(count_of(call.k, _GROUP), call.n)], "y_offset": [(call.n,)]}
    return {"x1_scale": [(call.m,)], "x2_scale": [(call.n,)], "y_offset": [(call.n,)]}


@check(
    "x1_offset is null",
    unchecked_if("for an empty tensor", lambda call: call.x1_offset and not call.x1_offset.size, NULL_POINTER),
    needs=(),
)
def reserved(call: Call) -> bool:
    return not call.x1_offset


def _dtypes_status(call: Call) -> declare.ErrorStatus:
    """161002, or 161001 for an x2_offset."""
    return NULL_POINTER if call.x2_offset else declare.INVALID


@check("x2 is packed in int32", NULL_POINTER, needs=["dtype", "dtype_combination", "has_y_offset"])
def packed_weight(call: Call) -> bool:
    return call.x2.packed_in == types.INT32


@check("y_offset is given, and is float32", needs=())
def has_y_offset(call: Call) -> bool:
    return bool(call.y_offset and call.y_offset.dtype == types.FLOAT32)


@check("group_size is 256 if x2_scale has rank 2, and else 0", needs=["scale_shapes"])
def group_size(call: Call) -> bool:
    return call.group_size == _GROUP * _has_groups(call)


@check("the operands are matrices, and K is even and 29576 at most; with groups, a multiple of 256", needs=OF_SHAPES)
def aligned(call: Call) -> bool:
    is_whole = call.k % (_GROUP if _has_groups(call) else 2) == 0
    return call.x1.rank == call.x2.rank == 2 and is_whole and call.k <= _MOST_TERMS


@check("x1 is not transposed, nor is x2 with groups", EARLY_OR_LATE, needs=["scale_shapes"])
def transposes(call: Call) -> bool:
    return not (call.transposes[0] or (call.transposes[1] and _has_groups(call)))


@unspecified
def rows_of_the_weight_are_short(call: Call) -> bool:
    """
    An innermost axis of x2 beyond 65535, which aclnnQuantMatmulV5.md forbids for other modes and leaves unspecified for
    this mode.
    """
    return call.innermost[1] <= _quant_rules.LONGEST_INNERMOST


@unspecified
def y_offset_is_contiguous(call: Call) -> bool:
    """y_offset as a view, which aclnn_quant_matmul_v5.cpp passes to its kernel unchanged."""
    return not (call.y_offset and call.y_offset.is_view)


def _factors(
    call: Call, x2_scale: Literal["channel", "group"] = "channel", scale_dtype: declare.DTypeName | None = None
) -> Arguments:
    """`scale_dtype` is the dtype of x2_scale, by default uint64. An int4 x2 is packed in int32."""
    has_groups = x2_scale == "group"
    return {
        "x2": call.x2.but(packed_in=types.INT32) if call.x2.dtype == types.INT4 else call.x2,
        "x1_scale": TensorSpec(types.FLOAT32, (call.m, 1) if has_groups else (call.m,)),
        "x2_scale": TensorSpec(scale_dtype or types.UINT64, (*[count_of(call.k, _GROUP)] * has_groups, call.n)),
        "y_offset": _scales.addend(types.FLOAT32, (call.n,), 64),
        "group_size": _GROUP * has_groups,
    }


def _in_float16(digits: declare.Array, weight: declare.Array, scales: declare.Array) -> BoundedArray:
    """The scaled sum of each group is rounded, and so is each total of those."""
    groups = zip(np.split(digits, len(scales), 1), np.split(weight, len(scales)), scales, strict=True)
    terms = [declare.bounded(x @ w) * declare.bounded(scale) for x, w, scale in groups]
    total, in_order = terms[0].cast(types.FLOAT16), _HALF.nearest(terms[0].value)
    squares = total.value**2
    for each in terms[1:]:
        total = (total + each.cast(types.FLOAT16)).cast(types.FLOAT16)
        in_order = _HALF.nearest(in_order + _HALF.nearest(each.value))
        squares = squares + each.value**2 + total.value**2
    if len(terms) < _MANY_GROUPS or not squares.max() < _HALF.bounds[1] ** 2 / 2:
        return total
    # These roundings are independent, apart from the drift that the kernel's own order shows.
    spread = _SPREAD * (2.0**-11 * np.sqrt(squares) + 2.0**-25 * np.sqrt(2 * len(terms)))
    return declare.bounded(total.value, spread + np.abs(in_order - total.value))


@quantized(
    Mode.INT8_BY_INT4,
    table=dict.fromkeys(socs.A2_A3, (types.INT8,)),
    combinations=[Combination((types.INT8,), (types.INT4,), _F32, _scales.PACKED, (None,), HALVES)],
    dtype_status=NULL_POINTER,
    dtypes_status=_dtypes_status,
    scale_shapes=_scale_shapes,
    scales_text="x1_scale and x2_scale have the shapes (M,) and (N,), or (M, 1) and (K / 256, N); y_offset has (N,)",
    reserved=reserved,
    rules=[has_y_offset, packed_weight, group_size, aligned, transposes],
    factors=_factors,
    well_defined=[rows_of_the_weight_are_short, y_offset_is_contiguous],
    notes=(
        "The result is ((x1 - 8) @ (x2 * x2_scale) + y_offset) * x1_scale, as the kernel computes it. The document's "
        "formula omits the 8. A model passes 8 times the sum of each column of the scaled weight as `y_offset`, which "
        "gives the plain product. The generated `y_offset` is independent of the weight.",
        "The high and the low four bits of `x1` are multiplied separately, and each scaled sum may be rounded to "
        "float16. `x2_scale` is packed as in quant_matmul.",
        "A weight in FRACTAL_NZ, and the kernel's own rows and node, are not covered.",
        "Upstream's golden for aclnnQuantMatmulV5 does not support this mode, and treats the packed words as int32 "
        "weights.",
    ),
)
def quant_matmul_int4_weight(
    x1: Tensor,
    x2: Tensor,
    x1_scale: Tensor,
    x2_scale: Tensor,
    y_offset: Tensor,
    out: TensorSpec,
    transpose_x1: bool,
    transpose_x2: bool,
) -> BoundedResult:
    high, low = np.divmod(matrix(x1, transpose_x1).value, 16)
    weight, scales = matrix(x2, transpose_x2).value, np.atleast_2d(_scales.values_of(x2_scale))
    sums = _in_float16(high, weight, scales) * 16 + _in_float16(low - 8, weight, scales)
    return _quantized.delivered((sums + y_offset) * declare.bounded(x1_scale.wide().reshape(-1, 1)), out)


@quant_matmul_int4_weight.in_torch
def _(
    x1: "torch.Tensor",
    x2: "torch.Tensor",
    x1_scale: "torch.Tensor",
    x2_scale: "torch.Tensor",
    y_offset: "torch.Tensor",
    transpose_x1: bool,
    transpose_x2: bool,
) -> "torch.Tensor":
    weight, scales = torch_matrix(x2, transpose_x2), _scales.torch_values_of(x2_scale)
    left, scales = torch_matrix(x1, transpose_x1) - 8, scales.reshape(-1, 1, weight.shape[1])
    groups = (len(scales), -1)
    sums = _scales.torch_integer_sums(
        torch.unflatten(left, 1, groups).transpose(0, 1), torch.unflatten(weight, 0, groups)
    )
    return ((sums * scales).sum(0) + y_offset) * x1_scale.reshape(-1, 1)


HISTORY = [declare.rewritten_checks("9.1.0")]
