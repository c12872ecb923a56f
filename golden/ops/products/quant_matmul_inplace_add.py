"""Add the product of two quantised matrices to y, as when the gradients of a weight are accumulated."""

from typing import Literal

from opgold import declare
from opgold.declare import Arguments, BoundedArray, DTypeName, Tensor, TensorSpec, torch
from opgold.declare import dtypes as types

from . import _scales
from ._declaration import as_view, lies_transposed
from ._microscaling import GROUPS, TRANSPOSED, dequantized, pairs, scale_shape, torch_dequantized
from ._quant_calls import FLOAT8, Groups, in_order
from ._quant_rules import has_swapped
from ._quantized import matrix, torch_matrix


def _is_mx(x1: TensorSpec | Tensor) -> bool:
    return x1.dtype != types.HIFLOAT8


@declare.rule(
    "a float8 x1 has a float8 x2 and float8_e8m0 scales; a hifloat8 x1 has a hifloat8 x2 and float32 scales",
    needs=["dtype"],
)
def dtype_combination(x1: TensorSpec, x2: TensorSpec, x1_scale: TensorSpec, x2_scale: TensorSpec) -> bool:
    operands, scales = (FLOAT8, types.FLOAT8_E8M0) if _is_mx(x1) else ((types.HIFLOAT8,), types.FLOAT32)
    return x2.dtype in operands and x1_scale.dtype == x2_scale.dtype == scales


@declare.rule("x1 is transposed, by its flag or as a view, and x2 is not", needs=["rank"])
def transposes(x1: TensorSpec, x2: TensorSpec, transpose_x1: bool, transpose_x2: bool) -> bool:
    return transpose_x1 != lies_transposed(x1) and transpose_x2 == lies_transposed(x2)


@declare.rule("x1, x2 and y agree in M, K and N, and K is not 0", needs=["rank"])
def lengths(x1: TensorSpec, x2: TensorSpec, y: TensorSpec, transpose_x1: bool, transpose_x2: bool) -> bool:
    (m, k), (terms, n) = in_order((), *x1.shape, swapped=transpose_x1), in_order((), *x2.shape, swapped=transpose_x2)
    return k == terms > 0 and y.shape == (m, n)


def _scale_shapes(x1: TensorSpec, x2: TensorSpec, transpose_x1: bool, transpose_x2: bool) -> list[declare.Shape]:
    if not _is_mx(x1):
        return [(1,), (1,)]
    return [scale_shape(x1.shape, k_is_last=not transpose_x1), scale_shape(x2.shape, k_is_last=transpose_x2)]


@declare.rule(
    "an MX scale has the shape of its operand with ceil(K / 64) for K, and a last axis of 2; any other scale has one "
    "element",
    needs=[lengths, dtype_combination],
)
def scale_shapes(
    x1: TensorSpec, x2: TensorSpec, x1_scale: TensorSpec, x2_scale: TensorSpec, transpose_x1: bool, transpose_x2: bool
) -> bool:
    return [x1_scale.shape, x2_scale.shape] == _scale_shapes(x1, x2, transpose_x1, transpose_x2)


@declare.rule(
    "group_size is 1, 1 and 32 along M, N and K, and a value of 0 is inferred; for hifloat8 it is 0",
    needs=[scale_shapes],
)
def group_size(x1: TensorSpec, transpose_x1: bool, group_size: int) -> bool:
    (m, n, k), terms = Groups.of(group_size), x1.shape[0 if transpose_x1 else 1]
    return (m or 1, n or 1, k or terms / (2 * pairs(terms))) == GROUPS if _is_mx(x1) else group_size == 0


def scales_lie_as_their_operands(x1: TensorSpec, x2: TensorSpec, x1_scale: TensorSpec, x2_scale: TensorSpec) -> bool:
    """
    An MX scale that is a transposed view while its operand is not, or the reverse.
    aclnn_quant_batch_matmul_inplace_add.cpp swaps the axes of only one of them.
    """
    return not _is_mx(x1) or all(
        has_swapped(scale, TRANSPOSED) == lies_transposed(x) for scale, x in ((x1_scale, x1), (x2_scale, x2))
    )


def y_is_contiguous(y: TensorSpec) -> bool:
    """y as a view, which aclnn_quant_batch_matmul_inplace_add.cpp passes to its kernel unchanged."""
    return not y.is_view


def _write(x1: TensorSpec, x2: TensorSpec, transpose_x1: bool, transpose_x2: bool) -> Arguments:
    if lies_transposed(x1) or lies_transposed(x2):
        raise declare.NotCoveredError("the API turns a transposed view into a flag before the kernel sees it")
    return {"transpose_x1": transpose_x1, "transpose_x2": transpose_x2, "group_size": GROUPS.packed * _is_mx(x1)}


@declare.operator(
    aclnn="aclnnQuantBatchMatmulInplaceAdd(aclTensor *x1, aclTensor *x2, aclTensor *x1ScaleOptional, aclTensor "
    "*x2Scale, aclTensor *yRef, bool transposeX1, bool transposeX2, int64_t groupSize)",
    graph=declare.Kernel(
        "quant_batch_matmul_inplace_add",
        {name: name for name in ("x1", "x2", "x2_scale", "y", "x1_scale")},
        write=_write,
        node=declare.Node("y"),
    ),
    inputs={
        "x1": declare.tensor(dtypes=declare.on_950(*FLOAT8, types.HIFLOAT8)),
        "x2": declare.tensor(),
        "x1_scale": declare.tensor(fill=lambda x1_scale: _scales.around(x1_scale.dtype, 1)),
        "x2_scale": declare.tensor(fill=lambda x2_scale: _scales.around(x2_scale.dtype, 0.25)),
        "y": declare.tensor(dtypes=types.FLOAT32),
    },
    outputs={"out": declare.like("y")},
    rules=[
        declare.one_rank(["x1", "x2", "y"], [2]),
        *(dtype_combination, transposes, lengths, scale_shapes, group_size),
        declare.format_in(["x1", "x2", "y"], [declare.ND]),
        declare.no_private_format(["x1_scale", "x2_scale"], declare.UNCHECKED).but(name="scale_format"),
    ],
    accuracy="sum",
    skips_empty=True,
    no_factors=["transpose_x1", "transpose_x2", "group_size", "range"],
    work=lambda x1, x2, y: x1.size + x2.size + 2 * y.size + x1.size * y.shape[1] // 64,
    well_defined=[scales_lie_as_their_operands, y_is_contiguous],
    notes=(
        "float8 has MX scales, as in quant_matmul_mx. hifloat8 has one scale for each tensor. The product of the two "
        "scales may be truncated to the 19 bits that the hardware uses. `x1_scale` must not be null, despite its name "
        "in the header.",
        "Upstream's golden differs for MX scales. It reshapes them without moving their axes, and spreads the padding "
        "over K. The golden of QuantBatchMatmulV3 reads them as this operator does.",
    ),
)
def quant_matmul_inplace_add(
    x1: Tensor,
    x2: Tensor,
    x1_scale: Tensor,
    x2_scale: Tensor,
    y: Tensor,
    transpose_x1: bool = True,
    transpose_x2: bool = False,
    group_size: int = 0,
) -> BoundedArray:
    if _is_mx(x1):
        right = dequantized(x2, x2_scale, k_is_last=transpose_x2).T
        return declare.matmul(dequantized(x1, x1_scale, k_is_last=not transpose_x1), right, y)
    scale = declare.bounded(x1_scale) * x2_scale
    scale = declare.either(scale, declare.bounded(_scales.cut_to_19_bits(scale.value)))
    return declare.matmul(matrix(x1, transpose_x1), matrix(x2, transpose_x2)) * scale + y


@quant_matmul_inplace_add.in_torch
def _(
    x1: "torch.Tensor",
    x2: "torch.Tensor",
    x1_scale: "torch.Tensor",
    x2_scale: "torch.Tensor",
    y: "torch.Tensor",
    transpose_x1: bool,
    transpose_x2: bool,
) -> "torch.Tensor":
    if x1_scale.ndim == 1:
        return y + torch_matrix(x1, transpose_x1) @ torch_matrix(x2, transpose_x2) * (x1_scale * x2_scale)
    left = torch_dequantized(x1, x1_scale, k_is_last=not transpose_x1)
    return y + left @ torch_dequantized(x2, x2_scale, k_is_last=transpose_x2).mT


@quant_matmul_inplace_add.factors
def _(
    dtype: DTypeName,
    shape: declare.Shape,
    columns: declare.Count = 4,
    x1_storage: Literal["flagged", "view", "plain"] = "flagged",
    x2_dtype: DTypeName | None = None,
    groups: Literal["given", "only_k", "inferred"] = "given",
) -> Arguments:
    """`shape` is M and K, and `columns` is N. A `flagged` x1 is stored transposed, and a `view` has such strides."""
    (m, k), is_flagged = (1, 1, *shape)[-2:], x1_storage == "flagged"
    x1, x2 = (
        _scales.operand(dtype, in_order(shape[:-2], m, k, swapped=is_flagged)),
        _scales.operand(x2_dtype or dtype, (k, columns)),
    )
    kind = types.FLOAT8_E8M0 if _is_mx(x1) else types.FLOAT32
    x1_scale, x2_scale = (TensorSpec(kind, each) for each in _scale_shapes(x1, x2, is_flagged, False))
    return {
        "x1": as_view(x1) if x1_storage == "view" else x1,
        "x2": x2,
        "x1_scale": as_view(x1_scale, TRANSPOSED) if x1_storage == "view" else x1_scale,
        "x2_scale": x2_scale,
        "y": _scales.addend(types.FLOAT32, (m, columns), _scales.size_of_sums(dtype, dtype, k) / 4),
        "transpose_x1": is_flagged,
        "group_size": {"given": GROUPS.packed, "only_k": GROUPS.k, "inferred": 0}[groups] * _is_mx(x1),
    }


HISTORY = [
    declare.changed_status("9.2.0-beta.1", "not_null", declare.INVALID),
    declare.rewritten_checks("9.2.0-beta.2"),
    declare.added_function("9.0.0"),
]
