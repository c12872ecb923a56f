"""AddRmsNormQuant: add `x1` and `x2`, normalise the sum, and quantise it by one or two sets of scales."""

from typing import Any

from opgold import declare
from opgold.declare import DType, TensorSpec, dtypes, torch

from . import _add_norm, _norm, _quantized


@declare.rule("there is no beta, which only the kernel and aclnnAddRmsNormQuantV2 take")
def no_beta(beta: TensorSpec | None) -> bool:
    return beta is None


def _y2(x1: TensorSpec, scales2: TensorSpec | None, dst_type: DType) -> TensorSpec:
    return TensorSpec(dst_type, x1.shape if scales2 or not x1.size else (1,))


@declare.rule("y2 has the shape of x1, or without scales2 also the shape (1)", declare.UNCHECKED)
def y2_shape(x1: TensorSpec, y2: TensorSpec, inferred_y2: TensorSpec) -> bool:
    return y2.shape in (x1.shape, inferred_y2.shape)


@declare.operator(
    aclnn=declare.aclnn(
        f"aclnnAddRmsNormQuant({_add_norm.HEAD}, {_add_norm.TAIL})",
        _add_norm.LAST_AXIS,
        read=_norm.read_dst_type,
        limits=(no_beta,),
    ),
    graph=declare.NameMap(
        "add_rms_norm_quant", ignored={"axis": -1}, node=declare.Node(attribute_types=_quantized.DST_TYPE_AS_CODE)
    ),
    inputs=_add_norm.inputs(_quantized.from_a2(*_quantized.HALVES, on_950=(dtypes.FLOAT32,)), declare.UNCHECKED),
    outputs={
        "y1": declare.tensor(_add_norm.like_x1, wrong_shape=_norm.BY_TILING),
        "y2": declare.tensor(_y2, written=_add_norm.is_dual),
        "x": declare.like("x1", wrong_shape=_norm.BY_TILING),
    },
    rules=[*_add_norm.rules(), y2_shape],
    dtype_status=_norm.UNLESS_EMPTY,
    accuracy="sum",
    skips_empty=True,
    factors=_add_norm.factors,
    quantities=[_norm.row_count, declare.size_of("row_length", "gamma")],
    well_defined=[_add_norm.second_output_has_scales],
    notes=(
        *_add_norm.NOTES,
        "Before ascend950, float16 is multiplied by `gamma` in float16, and that rounding is allowed. The documents "
        "say that those chips only divide by the scales, but their kernel can multiply too.",
        "ascend310p is not modelled. The later function is [add_rms_norm_quant_v2](add_rms_norm_quant_v2.md).",
    ),
)
def add_rms_norm_quant(
    epsilon: float = 1e-6, div_mode: bool = True, dst_type: DType = dtypes.INT8, **given: Any
) -> tuple[Any, ...]:
    return _add_norm.results(epsilon=epsilon, div_mode=div_mode, **given)[:3]


@add_rms_norm_quant.built_in_reference
def _built_in(**given: Any) -> tuple[Any, ...]:
    return _add_norm.results(**given, built_in=True)[:3]


@add_rms_norm_quant.in_torch
def _in_torch(**given: Any) -> tuple["torch.Tensor", ...]:
    return _add_norm.results_in_torch(**given)[:3]
