"""Sub: `self - alpha * other` for each pair of elements."""

from opgold import declare
from opgold.declare import dtypes, socs

from ._sums import ROUNDING_NOTE, scaled_sum
from ._values import KERNEL_INTEGERS, NUMBERS, binary_node

OPERATOR = scaled_sum(
    "sub",
    sign=-1,
    in_place=True,
    dtypes=declare.on_socs(NUMBERS, without=[socs.ASCEND310P]),
    kernels=[(binary_node("Sub", *KERNEL_INTEGERS, dtypes.INT64, dtypes.BOOL, dtypes.COMPLEX64), {"alpha": 1})],
    notes=(
        ROUNDING_NOTE,
        "Integers wrap around, and an overflow of an 8-bit integer is judged only on ascend950. Unlike torch, the "
        "operator accepts bool, for which it is XOR.",
    ),
)
