from opgold.declare import DType, dtypes, socs
from opgold.golden.defects.declaration import Evidence, defect


@defect(
    "Before ascend950, aclnnRmsNormQuant packs an int4 result into int32 even if y is int4, and cannot copy it to y.",
    fails_as="wrongly_rejected",
    statuses=[561103],
    socs=socs.A2_A3,
    since="8.5.0",
    evidence=Evidence(
        "ops-nn",
        "norm/rms_norm_quant/op_host/op_api/aclnn_rms_norm_quant.cpp",
        "aclnnRmsNormQuantGetWorkspaceSize",
        compiled=True,
    ),
    examples={
        "rms_norm_quant": """
            x: &row {dtype: float16, shape: [16]}
            gamma: *row
            beta: *row
            scale: {dtype: float16, values: [1]}
            offset: {dtype: int8, values: [0]}
            dst_type: int4
        """
    },
)
def rms_norm_quant_packs_int4(dst_type: DType) -> bool:
    """y is int4, and is not packed in int32."""
    return dst_type == dtypes.INT4
