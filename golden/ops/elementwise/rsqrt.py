"""Rsqrt: 1 divided by the square root of each element."""

import numpy as np

from opgold import declare
from opgold.declare import BoundedArray, DType

from ._functions import BY_LIST, IN_OUT_NOTE, if_complex, in_dtype_of_out
from ._values import NUMBERS, float_node


def _reference(self: BoundedArray, dtype: DType, roundoff: float) -> BoundedArray:
    root = declare.sqrt(self)
    return 1 / if_complex(root, dtype, 3 * roundoff * np.abs(root.value))


OPERATOR = declare.unary(
    "rsqrt",
    api="aclnnRsqrt",
    in_place=True,
    dtypes=declare.on_socs(NUMBERS),
    computed_in=in_dtype_of_out,
    reference=_reference,
    in_torch=lambda self: self.rsqrt(),
    statuses=BY_LIST,
    ranges={"self": (0, 100)},
    in_chunks=True,
    kernels=[float_node("Rsqrt")],
    notes=(
        "The error bound allows a square root and a division, as the kernel of ascend950 computes them. A subnormal "
        "may be treated as 0.",
        IN_OUT_NOTE,
    ),
)
