"""The product of int4 matrices, with a scale for each row, and a scale and an offset for each 256 weights."""

from opgold import declare
from opgold.declare import EARLY_OR_LATE, Arguments, BoundedResult, Shape, Tensor, TensorSpec, torch
from opgold.declare import dtypes as types

from . import _quant_kernels, _quantized, _scales
from ._quant_calls import HALVES, Call, Combination, Groups, Mode, check, count_of, unchecked_if
from ._quant_rules import OF_SHAPES
from ._quantized import matrix, quantized, torch_matrix

_GROUP = 256
_INT4, _F32 = (types.INT4,), (types.FLOAT32,)
_DTYPES = declare.on_950(*_INT4)


def _scale_shapes(call: Call) -> dict[str, list[Shape]]:
    of_groups: list[Shape] = [(count_of(call.k, _GROUP), call.n)]
    return {"x1_scale": [(call.m, 1)], "x2_scale": of_groups, "x2_offset": of_groups}


def _scales_status(call: Call) -> declare.ErrorStatus:
    """161002. The API checks two axes of each tensor, and leaves further axes to tiling, which gives 561103."""
    given = ((getattr(call, name), shapes) for name, shapes in _scale_shapes(call).items())
    return EARLY_OR_LATE if all(not spec or spec.shape[:2] in shapes for spec, shapes in given) else declare.INVALID


@check(
    "group_size is 256", unchecked_if("along M and N", lambda call: Groups.of(call.group_size).k == _GROUP), needs=()
)
def group_size(call: Call) -> bool:
    return call.group_size == _GROUP


@check("the operands are matrices, K is a multiple of 1024, and N of 256", EARLY_OR_LATE, needs=OF_SHAPES)
def aligned(call: Call) -> bool:
    return call.x1.rank == call.x2.rank == 2 and call.k % (4 * _GROUP) == call.n % _GROUP == 0


@check("only x2 is transposed")
def transposes(call: Call) -> bool:
    return call.transposes == (False, True)


def _factors(call: Call, out_dtype: declare.DTypeName | None = None, packed: declare.Flag = False) -> Arguments:
    """`packed` puts the operands into int32. The result is by default bfloat16."""
    kinds = {"x1_scale": types.FLOAT32, "x2_scale": types.FLOAT32, "x2_offset": types.FLOAT16}
    operands = {"x1": call.x1, "x2": call.x2} if packed else {}
    return {
        **{name: each.but(packed_in=types.INT32) for name, each in operands.items() if each.dtype == types.INT4},
        **{name: TensorSpec(kinds[name], shape) for name, [shape] in _scale_shapes(call).items()},
        "group_size": _GROUP,
        "out": {"dtype": out_dtype or types.BFLOAT16},
    }


@quantized(
    Mode.INT4_GROUP,
    table=_DTYPES,
    combinations=[Combination(_INT4, _INT4, _F32, _F32, (None,), HALVES, x2_offset=(types.FLOAT16,))],
    dtypes_status=unchecked_if("for a y_scale", lambda call: call.y_scale, EARLY_OR_LATE),
    scale_shapes=_scale_shapes,
    scales_status=_scales_status,
    scales_text="x1_scale has the shape (M, 1), and x2_scale and x2_offset (K / 256, N)",
    rules=[group_size, aligned, transposes],
    factors=_factors,
    graph=_quant_kernels.v4(Mode.INT4_GROUP, _DTYPES),
    notes=(
        "The offset is subtracted from the weight. The scales and offsets keep their order of axes even if x2 is "
        "transposed.",
        "The document lists this mode for ascend910b and ascend910_93 too. Their definition and their list of "
        "binaries do not have these dtypes, so they are not covered.",
        "Upstream's golden does not unpack int4 from int32, and raises an error there.",
    ),
)
def quant_matmul_int4_group(
    x1: Tensor,
    x2: Tensor,
    x1_scale: Tensor,
    x2_scale: Tensor,
    x2_offset: Tensor,
    out: TensorSpec,
    transpose_x1: bool,
    transpose_x2: bool,
) -> BoundedResult:
    left, right = matrix(x1, transpose_x1), matrix(x2, transpose_x2)
    offsets, scales = (
        declare.bounded(_scales.spread(each.wide(), 0, _GROUP, len(right))) for each in (x2_offset, x2_scale)
    )
    return _quantized.delivered(declare.matmul(left, (right - offsets) * scales) * x1_scale, out)


@quant_matmul_int4_group.in_torch
def _(
    x1: "torch.Tensor",
    x2: "torch.Tensor",
    x1_scale: "torch.Tensor",
    x2_scale: "torch.Tensor",
    x2_offset: "torch.Tensor",
    transpose_x1: bool,
    transpose_x2: bool,
) -> "torch.Tensor":
    left = torch.unflatten(torch_matrix(x1, transpose_x1), 1, (-1, _GROUP)).transpose(0, 1)
    sums = left @ torch.unflatten(torch_matrix(x2, transpose_x2), 0, (-1, _GROUP))
    return ((sums - left.sum(-1, keepdim=True) * x2_offset.unsqueeze(1)) * x2_scale.unsqueeze(1)).sum(0) * x1_scale


HISTORY = [declare.rewritten_checks("9.1.0")]
