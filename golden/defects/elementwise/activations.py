from collections.abc import Mapping

import numpy as np

from opgold.declare import Number, Tensor, TensorSpec, dtypes, socs
from opgold.golden.defects.calls import changes_in_float32
from opgold.golden.defects.declaration import Evidence, defect

_EPSILON = 2.0**-23
_FOLDER = "activation/threshold_grad_v2_d"


@defect(
    "aclnnThresholdBackward treats a threshold within 2^-23 of 0 as 0.",
    fails_as="mismatch",
    socs=socs.SOCS,
    since="8.5.0",
    evidence=Evidence("ops-nn", f"{_FOLDER}/op_api/aclnn_threshold_backward.cpp", "IsFloatEqual", compiled=True),
    examples={
        "threshold_backward": """
            grad_output: {dtype: float32, values: [1]}
            self: {dtype: float32, values: [1e-9]}
            threshold: 1e-8
        """
    },
)
def threshold_backward_tiny_threshold(threshold: Number, data: Mapping[str, Tensor]) -> bool:
    """The threshold is within 2^-23 of 0, and an element of self is between the threshold and 0."""
    if not 0 < abs(threshold.real) <= _EPSILON:
        return False
    values = data["self"].wide().astype(np.float64)
    return bool(((values <= float(np.float32(threshold.real))) != (values <= 0)).any())


@defect(
    "The kernel ThresholdGradV2D converts the gradient of int32 to float32 internally.",
    fails_as="mismatch",
    socs=[socs.ASCEND950],
    since="9.2.0-beta.2",
    kernel="ThresholdGradV2D",
    evidence=Evidence("ops-nn", f"{_FOLDER}/op_kernel/arch35/threshold_grad_v2_d_dag.h", "ThresholdGradV2DInt32Dag"),
    examples={
        "threshold_backward": """
            grad_output: {dtype: int32, values: [16777217]}
            self: {dtype: int32, values: [2]}
            threshold: 1
        """
    },
)
def threshold_backward_int32_in_float32(grad_output: TensorSpec, threshold: Number, data: Mapping[str, Tensor]) -> bool:
    """The threshold is not 0, and grad_output has an int32 that float32 cannot represent."""
    has_its_kernel = grad_output.dtype == dtypes.INT32 and abs(threshold.real) > _EPSILON
    return has_its_kernel and changes_in_float32(data["grad_output"].data)


@defect(
    "The tiling of SoftplusV2 treats a beta within 2^-23 of 0 as +0.",
    fails_as="mismatch",
    socs=[socs.ASCEND950],
    since="9.1.0-beta.1",
    kernel="SoftplusV2",
    evidence=Evidence("ops-nn", "activation/softplus_v2/op_host/arch35/softplus_v2_tiling.cpp", "SafeInvBeta"),
    examples={"softplus": "self: {dtype: float32, values: [1]}\nbeta: 1e-8"},
)
def softplus_tiny_beta(self: TensorSpec, beta: Number) -> bool:
    """beta is within 2^-23 of 0, and is not +0."""
    return bool(self.size) and abs(beta.real) <= _EPSILON and bool(beta.real or np.signbit(beta.real))
