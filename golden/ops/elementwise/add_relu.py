"""AddRelu: `self + alpha * other` for each pair of elements, or 0 where that is negative."""

from opgold import declare
from opgold.declare import FLOATS, dtypes

from ._sums import scaled_sum
from ._values import KERNEL_INTEGERS, NOT_310

OPERATOR = scaled_sum(
    "add_relu",
    rectified=True,
    api="aclnnAddRelu",
    in_place=True,
    dtypes=declare.on_socs((*FLOATS, *KERNEL_INTEGERS, dtypes.INT16, dtypes.INT64), without=NOT_310),
    promotion=lambda self, other: declare.promoted(self.dtype, other.dtype),
    computed_in=lambda promoted: dtypes.FLOAT32 if promoted in FLOATS else promoted,
    notes=(
        "Where an input is a float, both inputs are cast to float32 on every SoC. A NaN gives NaN, as the kernel Relu "
        "does. torch's fused kernel for the CPU gives 0.",
        "Integers wrap around before the sign is tested. An overflow of an 8-bit integer is judged only on ascend950.",
        "aclnn_add_relu.cpp treats an alpha of NaN as 1, and converts the alpha of an int32 sum to a float. Both are "
        "known failures.",
        "The function launches several kernels, so it has no graph node.",
    ),
)
