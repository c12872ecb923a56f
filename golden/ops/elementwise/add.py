"""Add: `self + alpha * other` for each pair of elements."""

from opgold import declare
from opgold.declare import dtypes

from ._sums import ROUNDING_NOTE, scaled_sum
from ._values import KERNEL_INTEGERS, NOT_310, NUMBERS, binary_node

OPERATOR = scaled_sum(
    "add",
    in_place=True,
    dtypes=declare.on_socs(NUMBERS, without=NOT_310),
    kernels=[
        (binary_node("Add", *KERNEL_INTEGERS, dtypes.INT64, dtypes.BOOL, dtypes.COMPLEX64), {"alpha": 1}),
        # It has int32 too, but takes alpha as a float.
        declare.Kernel("axpy", {"x1": "self", "x2": "other"}, node=binary_node("Axpy")),
    ],
    notes=(
        ROUNDING_NOTE,
        "If only the product overflows, a fused kernel gives a different result, so both results pass.",
        "Integers wrap around, and bool is OR. An overflow of an 8-bit integer is judged only on ascend950: the "
        "document does not define it, and only the kernel in arch35 is published.",
        "aclnn_add.cpp treats an alpha of NaN as 1, and before ascend950 converts the alpha of an int32 sum to a "
        "float. Both are known failures.",
    ),
)
