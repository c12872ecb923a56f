from opgold.declare import DType, TensorSpec, dtypes, socs
from opgold.golden.defects.declaration import PHASE_1, Evidence, defect

_DYNAMIC = Evidence(
    "ops-nn",
    "norm/add_rms_norm_dynamic_quant/op_host/op_api/aclnn_add_rms_norm_dynamic_quant_v2.cpp",
    "ComputeAddRmsNormDynamicQuantV2",
    compiled=True,
)
_V2 = "aclnnAddRmsNormDynamicQuantV2"
_ROWS = "x1: {dtype: float16, shape: [1, 16]}\nx2: {dtype: float16, shape: [1, 16]}"
_GAMMA = "gamma: {dtype: float16, shape: [16]}"


@defect(
    "aclnnAddRmsNormDynamicQuantV2 packs an int4 result into int32 even if the output is int4, and cannot copy it.",
    fails_as="wrongly_rejected",
    statuses=[561103],
    socs=socs.FROM_A2,
    since="9.0.0-beta.1",
    fixed_in="9.2.0-beta.2",
    evidence=_DYNAMIC,
    examples={"add_rms_norm_dynamic_quant": f"{_ROWS}\n{_GAMMA}\ndst_type: int4"},
)
def add_rms_norm_dynamic_quant_packs_int4(x1: TensorSpec, dst_type: DType) -> bool:
    """x1 has elements, and the results are int4 and are not packed in int32."""
    return bool(x1.size) and dst_type == dtypes.INT4


@defect(
    "aclnnAddRmsNormDynamicQuantV2 copies a result to the output of a quantiser that does not run, and the copy fails.",
    fails_as="wrongly_rejected",
    statuses=[561103],
    socs=socs.FROM_A2,
    since="8.5.0",
    fixed_in="9.2.0-beta.2",
    evidence=_DYNAMIC,
    examples={"add_rms_norm_dynamic_quant": f"{_ROWS}\n{_GAMMA}\noutput_mask: [false, true]"},
)
def add_rms_norm_dynamic_quant_copies_unused(
    api: str, x1: TensorSpec, y1: TensorSpec, y2: TensorSpec, output_mask: tuple[bool, ...] | None
) -> bool:
    """The output of one quantiser has one element. It is y1, or it is a packed y2 and there is no output_mask."""
    is_copied = y2.shape != x1.shape and output_mask is None if y1.packed_in else y1.shape != x1.shape
    return api == _V2 and bool(x1.size) and is_copied


@defect(
    "aclnnAddRmsNormQuantV2 reads x1, x2, gamma and y2, and returns if one is empty, before it checks for nulls.",
    fails_as=["crash", "wrongly_accepted"],
    step=PHASE_1,
    breaks=["not_null"],
    socs=[socs.ASCEND950],
    since="8.5.0",
    fixed_in="9.1.0",
    evidence=Evidence(
        "ops-nn",
        "norm/add_rms_norm_quant_v2/op_host/op_api/aclnn_add_rms_norm_quant_v2.cpp",
        "aclnnAddRmsNormQuantV2GetWorkspaceSize",
        compiled=True,
    ),
    examples={
        "add_rms_norm_quant_v2": f"{_ROWS}\ngamma: null\nscales1: {{dtype: float32, shape: [16]}}\nexpect: reject"
    },
)
def add_rms_norm_quant_v2_reads_null(
    x1: TensorSpec | None, x2: TensorSpec | None, gamma: TensorSpec | None, y2: TensorSpec | None
) -> bool:
    """x1, x2, gamma or y2 is null or empty."""
    return not all(each and each.size for each in (x1, x2, gamma, y2))
