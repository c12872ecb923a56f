"""FlatQuant: multiply each matrix of `x` by one matrix from the right and one from the left, and quantise to 4 bits."""

from typing import Any

from opgold import declare
from opgold.declare import DType, Tensor, TensorSpec, casts, dtypes

from . import _flat, _quantized, _versions

_HEAD = "aclTensor *x, aclTensor *kroneckerP1, aclTensor *kroneckerP2, double clipRatio"
_TAIL = "aclTensor *out, aclTensor *quantScale"


def _read_row(
    group_list: TensorSpec | None = None,
    clip_ratio: float = 1.0,
    dst_dtype: Any = dtypes.INT4,
    dst_type_max: float = 0.0,
    group_list_type: int = 0,
) -> declare.Arguments:
    if group_list:
        raise declare.NotCoveredError("it takes no group_list")
    return {"clip_ratio": clip_ratio, "dst_type": dst_dtype, "dst_type_max": dst_type_max}


@declare.operator(
    aclnn=[
        _versions.function(
            "v1", f"aclnnFlatQuant({_HEAD}, {_TAIL})", read=_flat.read_dst_type, given={"dst_type_max": 0.0}
        ),
        _versions.function("v2", f"aclnnFlatQuantV2({_HEAD}, double dstTypeMax, {_TAIL})", read=_flat.read_dst_type),
    ],
    graph=declare.Kernel(
        "flat_quant",
        {"x": "x", "kronecker_p1": "kronecker_p1", "kronecker_p2": "kronecker_p2", "group_list": None},
        _read_row,
        _flat.write_row,
        node=declare.Node(attribute_types={"dst_dtype": "Int"}),
    ),
    inputs=_flat.INPUTS,
    outputs=_flat.OUTPUTS,
    attributes=[_versions.attribute("v1", "v2")],
    rules=_flat.RULES,
    accuracy="sum",
    in_torch=_flat.in_torch,
    factors=_flat.matrices,
    defaults={"clip_ratio": 0.8},
    work=_flat.work,
    well_defined=[_flat.limits_fit_a_float],
    notes=(
        _quantized.STEP_NOTE,
        _quantized.PACKED_NOTE,
        "int4 has one scale for each matrix, which `clip_ratio` lowers. float4_e2m1 has one scale for each 32 "
        "elements, as in [dynamic_mx_quant](dynamic_mx_quant.md); a `dst_type_max` other than 0 rounds the scale up.",
        "Both products may be rounded to 16 bits. For int4 the second product passes through float16, even for "
        "bfloat16 inputs, so a matrix that overflows float16 is unjudged.",
        _versions.NOTE,
        "[flat_quant_v3](flat_quant_v3.md) takes a `group_list`. An empty `kronecker_p2` is not modelled.",
        "Nearly all of upstream's ATK cases overflow float16 in the second product, and so are inconclusive.",
    ),
)
def flat_quant(
    x: Tensor,
    kronecker_p1: Tensor,
    kronecker_p2: Tensor,
    out: TensorSpec,
    quant_scale: TensorSpec,
    actual_quant_scale: Tensor | None,
    clip_ratio: float = 1.0,
    dst_type_max: float = 0.0,
    dst_type: DType = dtypes.INT4,
) -> tuple[Any, ...]:
    rows = _flat.transformed(x, kronecker_p1, kronecker_p2)
    if dst_type == _flat.MX:
        return _flat.in_blocks(rows, quant_scale, actual_quant_scale, dst_type_max)
    values, step = _flat.by_matrix(rows, x.dtype, out, clip_ratio)
    return casts.quantized(values.reshape(out.shape), out.dtype), step.reshape(-1)


HISTORY = [declare.added_function("9.1.0", "aclnnFlatQuantV2"), declare.rewritten_checks("9.1.0")]
