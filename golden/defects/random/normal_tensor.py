from opgold.declare import TensorSpec, socs
from opgold.golden.defects.declaration import PHASE_1, Evidence, defect


@defect(
    "aclnnInplaceNormalTensor does not check its seed and its offset for null pointers.",
    fails_as=["crash", "wrongly_accepted"],
    step=PHASE_1,
    breaks=["not_null"],
    socs=socs.SOCS,
    since="8.5.0",
    fixed_in="9.2.0-beta.2",
    evidence=Evidence(
        "ops-math",
        "random/dsa_random_normal/op_host/op_api/aclnn_normal.cpp",
        "aclnnInplaceNormalTensorGetWorkspaceSize",
        compiled=True,
    ),
    examples={
        "normal_tensor": """
            self: {dtype: float32, shape: [1]}
            seed_tensor: {dtype: int64, shape: [1]}
            offset_tensor: null
            expect: reject
        """
    },
)
def normal_tensor_reads_null_seed(seed_tensor: TensorSpec | None, offset_tensor: TensorSpec | None) -> bool:
    """seed_tensor or offset_tensor is null."""
    return not (seed_tensor and offset_tensor)
