"""Mul: the product of each pair of elements."""

import numpy as np

from opgold import declare
from opgold.declare import socs

from ._values import NUMBERS, may_not_wrap

OPERATOR = declare.binary(
    "mul",
    api="aclnnMul",
    in_place=True,
    dtypes=declare.on_socs(NUMBERS, without=[socs.ASCEND310B]),
    value=lambda self, other: self * other,
    integer=lambda self, other: self * other,
    in_torch=lambda self, other: self.mul(other),
    error=lambda result, roundoff: 2 * roundoff * np.abs(result) if np.iscomplexobj(result) else 0,
    undefined=may_not_wrap,
    statuses={
        "can_cast": declare.unchecked_if("on ascend950", lambda soc: soc == socs.ASCEND950),
        "max_rank": declare.unchecked_if("in place", lambda in_place: in_place),
    },
    kernels=["mul"],
    notes=(
        "A real product is rounded once. Each part of a complex one may err by 2 roundoffs of the modulus.",
        "Integers wrap, and bool is AND. An overflow of 8 bits is judged only on ascend950, whose kernel is public.",
    ),
)
