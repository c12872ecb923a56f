from collections.abc import Mapping

from opgold.declare import TensorSpec, socs
from opgold.golden.defects.calls import MISPLACED, is_contiguous
from opgold.golden.defects.declaration import Evidence, defect


def _call(stepped: str, dtype: str = "float16", **given: object) -> str:
    """A list is the shape of an input."""
    texts = {name: f"{{dtype: {dtype}, shape: {it}}}" if isinstance(it, list) else it for name, it in given.items()}
    return "\n".join([*(f"{name}: {text}" for name, text in texts.items()), stepped])


def _not_contiguous(outputs: Mapping[str, TensorSpec]) -> list[str]:
    return [name for name, spec in outputs.items() if not is_contiguous(spec)]


_ROW, _LONG, _ROPE = [1, 16], [1, 64], [1, 1, 1, 64]
_Y = "y: {strides: [32, 2]}"
_ROPE_OUT, _ZERO = "out: {strides: [128, 128, 128, 2]}", "{dtype: int32, values: [0]}"


@defect(
    "An aclnn function that is generated from an operator's definition writes each output as if it were contiguous.",
    fails_as=MISPLACED,
    tensors=_not_contiguous,
    socs=socs.SOCS,
    since="8.5.0",
    evidence=Evidence(
        "opbase", "src/nnopbase/individual_op/executor/indv_executor_tensor.cpp", "NnopbaseExecutorAddTensor"
    ),
    examples={
        "add_layer_norm": _call(_Y, x1=_ROW, x2=_ROW, gamma=[16], beta=[16]),
        "add_rms_norm_cast": _call("y1: {strides: [32, 2]}", x1=_ROW, x2=_ROW, gamma=[16]),
        "arg_max_grad": _call("y: {strides: [2]}", var=[2], indices=_ZERO, updates=[1], dimension=0),
        "cross_entropy": _call("log_prob: {strides: [32, 2]}", input=_ROW, target="{dtype: int64, values: [0]}"),
        "dequant_swiglu_quant": _call(_Y, "bfloat16", x=_ROW, quant_mode="dynamic"),
        "dynamic_mx_quant": _call("mxscale: {strides: [4, 2]}", x=[64]),
        "fused_infer_attention_score": _call(
            "attention_out: {strides: [32, 32, 2]}",
            query=[1, 1, 16],
            key="[&row {dtype: float16, shape: [1, 2, 16]}]",
            value="[*row]",
            num_heads=1,
        ),
        "interleave_rope": _call(_ROPE_OUT, x=_ROPE, cos=_ROPE, sin=_ROPE),
        "moe_gating_top_k": _call(_Y, x=_ROW, k=2),
        "moe_gating_top_k_softmax": _call(_Y, x=_ROW, k=2),
        "repeat_interleave_grad": _call(
            "x_grad: {strides: [2]}", y_grad=[4], repeats="{dtype: int32, values: [2]}", axis=0
        ),
        "rms_norm": _call(_Y, x=_ROW, gamma=[16]),
        "rms_norm_grad": _call("dx: {strides: [128, 2]}", "float32", dy=_LONG, x=_LONG, rstd=[1, 1], gamma=[64]),
        "rotary_position_embedding": _call(_ROPE_OUT, x=_ROPE, cos=_ROPE, sin=_ROPE),
        "swiglu": _call("out: {strides: [64, 2]}", x=[1, 64]),
        "swiglu_grad": _call("out: {strides: [128, 2]}", x=[1, 64], y_grad=[1, 32]),
        "swiglu_group_quant": _call("y: {strides: [256, 2]}", x=[1, 256]),
        "trans_quant_param": _call("out: {strides: [2]}", "float32", scale=[2]),
    },
)
def generated_functions_ignore_output_strides(outputs: Mapping[str, TensorSpec]) -> bool:
    """An output is not contiguous. Only such outputs may be wrong. An offset alone does not cause the defect."""
    return bool(_not_contiguous(outputs))
