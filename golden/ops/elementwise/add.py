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
        "Where the product alone overflows, a fused kernel differs, so both results pass.",
        "Integers wrap, and bool is OR. An overflow of 8 bits is judged only on ascend950: the document does not "
        "define one, and only the kernel in arch35 is published.",
        "aclnn_add.cpp takes an alpha of NaN for 1, and before ascend950 takes that of int32 as a float. Both are "
        "known failures.",
    ),
)
