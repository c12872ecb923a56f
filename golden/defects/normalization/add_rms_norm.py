from opgold.declare import TensorSpec, socs
from opgold.golden.defects.declaration import PHASE_1, Evidence, defect


@defect(
    "aclnnAddRmsNorm asks whether x1 and gamma are empty before it checks for null pointers.",
    fails_as=["crash", "wrongly_accepted"],
    step=PHASE_1,
    breaks=["not_null"],
    socs=socs.SOCS,
    since="9.0.0",
    fixed_in="9.1.0",
    evidence=Evidence(
        "ops-nn",
        "norm/add_rms_norm/op_host/op_api/aclnn_add_rms_norm.cpp",
        "aclnnAddRmsNormGetWorkspaceSize",
        compiled=True,
    ),
    examples={
        "add_rms_norm": """
            x1: {dtype: float16, shape: [1, 16]}
            x2: {dtype: float16, shape: [1, 16]}
            gamma: null
            expect: reject
        """
    },
)
def add_rms_norm_checks_nulls_late(x1: TensorSpec | None, gamma: TensorSpec | None) -> bool:
    """x1 or gamma is null or empty."""
    return not (x1 and gamma and x1.size and gamma.size)
