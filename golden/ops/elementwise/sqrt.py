"""Sqrt: the square root of each element."""

import numpy as np

from opgold import declare
from opgold.declare import BoundedArray, DType

from ._checks import ANY_OUT
from ._functions import if_complex
from ._values import NOT_310, NUMBERS, float_node


def _reference(self: BoundedArray, dtype: DType, roundoff: float) -> BoundedArray:
    root = declare.sqrt(self)
    return if_complex(root, dtype, 3 * roundoff * np.abs(root.value))


OPERATOR = declare.unary(
    "sqrt",
    api="aclnnSqrt",
    in_place="self",
    dtypes=declare.on_socs(NUMBERS, without=NOT_310),
    reference=_reference,
    in_torch=lambda self: self.sqrt(),
    statuses=ANY_OUT,
    ranges={"self": (0, 100)},
    in_chunks=True,
    kernels=[float_node("Sqrt")],
    notes=("The result may have an error of up to one roundoff, or 4 if complex. A subnormal may be treated as 0.",),
)
