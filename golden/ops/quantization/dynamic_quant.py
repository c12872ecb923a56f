"""DynamicQuant: quantise each row of `x` by its largest magnitude, and give that row's scale."""

from typing import Any

from opgold import declare
from opgold.declare import DType, Flag, Range, Shape, Tensor, TensorSpec, dtypes, torch

from . import _dynamic, _quantized


@declare.rule(
    "smooth_scales has the length of a row, after one axis for the experts if there is a group_index",
    declare.unchecked_if("with group_index", lambda **given: given["group_index"]),
    needs=["x_rank", "group_index_rank"],
)
def smooth_scales_shape(x: TensorSpec, smooth_scales: TensorSpec, group_index: TensorSpec | None) -> bool:
    return _dynamic.fits_x(x, smooth_scales, group_index, "pertoken")


@declare.rule("there is no group_index, which only the kernel and aclnnDynamicQuantV2 take")
def no_experts(group_index: TensorSpec | None) -> bool:
    return group_index is None


def _only_the_kernel_sees(rule: declare.Rule) -> declare.Rule:
    is_of_experts = rule.name.startswith(("group_", "expert_"))
    return rule.but(status=declare.UNCHECKED) if is_of_experts else rule


@declare.operator(
    aclnn=declare.aclnn(
        "aclnnDynamicQuant(aclTensor *x, aclTensor *smoothScalesOptional, aclTensor *yOut, aclTensor *scaleOut)",
        read=_dynamic.read_dst_type,
        limits=(no_experts,),
    ),
    graph=declare.NameMap(
        "dynamic_quant",
        not_exported=_quantized.NOT_PACKED,
        node=declare.Node(constants=(), attribute_types=_quantized.DST_TYPE_AS_CODE),
    ),
    inputs=_dynamic.INPUTS,
    outputs={
        "y": declare.tensor(_quantized.like_x, packs=_quantized.PACKS),
        "scale": declare.tensor(lambda x: x.shape[:-1], dtypes.FLOAT32, written=_dynamic.is_measured),
    },
    rules=[
        *map(_only_the_kernel_sees, _dynamic.RULES),
        smooth_scales_shape,
        _quantized.unblocked("x", "smooth_scales", "group_index", "y", "scale"),
    ],
    quantities=[_dynamic.row_count, _dynamic.row_length],
    well_defined=[_dynamic.rows_have_elements, _dynamic.no_more_experts_than_rows],
    notes=(*_dynamic.NOTES, "The later versions of the function are [dynamic_quant_v2](dynamic_quant_v2.md)."),
)
def dynamic_quant(
    x: Tensor,
    smooth_scales: Tensor | None,
    group_index: Tensor | None,
    y: TensorSpec,
    scale: TensorSpec,
    dst_type: DType = dtypes.INT8,
) -> tuple[Any, ...]:
    if not x.data.size:
        return _dynamic.unmeasured(y, scale)
    return _dynamic.symmetric(_dynamic.smoothed(x, smooth_scales, group_index, "pertoken"), y, scale)


@dynamic_quant.in_torch
def _in_torch(
    x: "torch.Tensor",
    smooth_scales: "torch.Tensor | None",
    group_index: "torch.Tensor | None",
    y: TensorSpec,
    scale: TensorSpec,
) -> tuple["torch.Tensor", ...]:
    if not x.numel():
        return _dynamic.unmeasured_in_torch(x, y, scale)
    return _dynamic.symmetric_in_torch(_dynamic.smoothed_in_torch(x, smooth_scales, group_index, "pertoken"), y, scale)


@dynamic_quant.factors
def _factors(dtype: DType, shape: Shape, range: Range | None, smooth_scales: Flag = True) -> declare.Arguments:
    return _dynamic.inputs(dtype, shape, range, "pertoken", smooth_scales, 0)
