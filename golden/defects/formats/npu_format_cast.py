from opgold.declare import TensorSpec, socs
from opgold.golden.defects.declaration import PHASE_1, Evidence, defect


@defect(
    "aclnnNpuFormatCast reads the formats of its tensors before it returns the result of its check for null pointers.",
    fails_as="crash",
    step=PHASE_1,
    breaks=["not_null"],
    socs=socs.FROM_A2,
    since="8.5.0",
    fixed_in="9.2.0-beta.2",
    evidence=Evidence(
        "ops-math",
        "conversion/npu_format_cast/op_host/op_api/aclnn_npu_format_cast.cpp",
        "aclnnNpuFormatCastGetWorkspaceSize",
        compiled=True,
    ),
    examples={"npu_format_cast": "src: {dtype: int8, shape: [2, 3]}\ndst: null\nexpect: reject"},
)
def npu_format_cast_reads_null(src: TensorSpec | None, dst: TensorSpec | None) -> bool:
    """src or dst is null."""
    return not (src and dst)
