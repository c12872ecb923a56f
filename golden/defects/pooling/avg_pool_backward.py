from typing import Any

from opgold.declare import Ints, TensorSpec, socs
from opgold.golden.defects.declaration import Evidence, defect
from opgold.golden.ops.pooling._avg import DTYPES
from opgold.golden.ops.pooling.avg_pool_backward import is_whole_plane


@defect(
    "aclnnAvgPool2dBackward treats one window of the plane's size as a global pool, even if padding shifts the window.",
    fails_as="mismatch",
    socs=list(DTYPES),
    since="8.5.0",
    evidence=Evidence("ops-nn", "pooling/avg_pool3_d_grad/op_api/aclnn_avgpool2d_backward.cpp", "IsGlobalAvgPool"),
    examples={
        "avg_pool_backward": """
            grad_output: {dtype: float16, shape: [1, 1, 1, 1], format: NCHW}
            self: {dtype: float16, shape: [1, 1, 10, 10], format: NCHW}
            kernel_size: [10]
            padding: [1]
        """
    },
)
def avg_pool_backward_padded_plane(self: TensorSpec, **given: Any) -> bool:
    """In 2d with a pad and no divisor_override, the only window has the size of the plane, at least 10 by 10."""
    return any(given["padding"]) and is_whole_plane(self, given)


@defect(
    "On ascend950, aclnnAvgPool2dBackward compares the kernel's width with a second pad, even if there is only one.",
    fails_as="wrongly_rejected",
    statuses=[161002],
    socs=[socs.ASCEND950],
    since="9.0.0-beta.1",
    fixed_in="9.2.0-beta.1",
    evidence=Evidence(
        "ops-nn",
        "pooling/avg_pool3_d_grad/op_api/aclnn_avgpool2d_backward.cpp",
        "CheckArrayDataAvgPoolBackWard",
        compiled=True,
    ),
    examples={
        "avg_pool_backward": """
            grad_output: {dtype: float16, shape: [1, 1, 1, 1], format: NCHW}
            self: {dtype: float16, shape: [1, 1, 2, 2], format: NCHW}
            kernel_size: [2, 2]
            padding: [0]
        """
    },
)
def avg_pool_backward_reads_past_padding(api: str, kernel_size: Ints, padding: Ints) -> bool:
    """In 2d, kernel_size has two values and padding has one. The result depends on the memory after that one."""
    return api == "aclnnAvgPool2dBackward" and (len(kernel_size), len(padding)) == (2, 1)
