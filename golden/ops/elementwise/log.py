"""Log: the natural logarithm of each element."""

import numpy as np

from opgold import declare
from opgold.declare import BoundedArray, Complex, DType, socs

from ._functions import if_complex
from ._values import FLOAT_NODE, NUMBERS


def _reference(self: BoundedArray, dtype: DType, roundoff: float) -> BoundedArray:
    result = if_complex(declare.bounded(np.log(self)), dtype, 3 * roundoff)
    is_subnormal = np.abs(self.value) < declare.results.arithmetic_of(dtype).smallest_normal
    return (
        result.unspecified(is_subnormal)
        if isinstance(dtype, Complex)
        else result.allowing(np.where(is_subnormal, -np.inf, result.value))
    )


OPERATOR = declare.unary(
    "log",
    api="aclnnLog",
    in_place=True,
    dtypes=declare.on_socs(NUMBERS, without=socs.BEFORE_A2),
    reference=_reference,
    in_torch=lambda self: self.log(),
    ranges={"self": (0, 9)},
    kernels=[declare.NameMap("log", {"x": "self"}, fixed={"base": -1, "scale": 1, "shift": 0}, node=FLOAT_NODE)],
    notes=(
        "It may err by 4 roundoffs, relative to the result, also near 1. A complex one may also round its modulus. A "
        "subnormal may be taken for 0.",
        "aclnnLog2 and aclnnLog10 are not covered.",
    ),
)
