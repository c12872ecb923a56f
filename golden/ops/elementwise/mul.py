"""Mul: the product of each pair of elements."""

import numpy as np

from opgold.golden.ops.elementwise._elementwise import NUMBERS, binary
from opgold.golden.ops.elementwise._elementwise_values import may_not_wrap
from opgold.golden.spec.rules import unchecked_if
from opgold.golden.spec.socs import ASCEND310B, ASCEND950, on_socs

OPERATOR = binary(
    "mul",
    api="aclnnMul",
    in_place=True,
    dtypes=on_socs(NUMBERS, without=[ASCEND310B]),
    value=lambda self, other: self * other,
    integer=lambda self, other: self * other,
    in_torch=lambda self, other: self.mul(other),
    error=lambda result, roundoff: 2 * roundoff * np.abs(result) if np.iscomplexobj(result) else 0,
    undefined=may_not_wrap,
    statuses={
        "can_cast": unchecked_if("on ascend950", lambda soc: soc == ASCEND950),
        "max_rank": unchecked_if("in place", lambda in_place: in_place),
    },
    kernels=["mul"],
    summary=__doc__,
    notes=(
        "A real product is rounded once. Each part of a complex one may err by 2 roundoffs of the modulus.",
        "Integers wrap, and bool is AND. An overflow of 8 bits is judged only on ascend950, whose kernel is public.",
    ),
)
