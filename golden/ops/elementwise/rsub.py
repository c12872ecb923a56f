"""Rsub: `other - alpha * self` for each pair of elements."""

from opgold import declare
from opgold.declare import dtypes

from ._sums import ROUNDING_NOTE, scaled_sum
from ._values import KERNEL_INTEGERS, NOT_310, NUMBERS, binary_node

_NODE = binary_node("Sub", *KERNEL_INTEGERS, dtypes.INT64, dtypes.COMPLEX64, in_tables=False)

OPERATOR = scaled_sum(
    "rsub",
    sign=-1,
    reverse=True,
    dtypes=declare.on_socs([each for each in NUMBERS if each != dtypes.BOOL], without=NOT_310),
    kernels=[(declare.Kernel("sub", {"x1": "other", "x2": "self"}, write=lambda: {}, node=_NODE), {"alpha": 1})],
    notes=(ROUNDING_NOTE, "Integers wrap around, and an overflow of an 8-bit integer is judged only on ascend950."),
)
