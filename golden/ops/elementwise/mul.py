"""Mul: the product of each pair of elements."""

from opgold import declare
from opgold.declare import dtypes, socs

from ._values import NUMBERS, WHOLE, binary_node, may_not_wrap

OPERATOR = declare.binary(
    "mul",
    api="aclnnMul",
    in_place=True,
    dtypes=declare.on_socs(NUMBERS, without=[socs.ASCEND310B]),
    reference=lambda self, other: self * other,
    integer=lambda self, other: self * other,
    in_torch=lambda self, other: self.mul(other),
    undefined=lambda self, other, dtype, soc: may_not_wrap(self * other, dtype, soc),
    statuses={
        "can_cast": declare.unchecked_if("on ascend950", lambda soc: soc == socs.ASCEND950),
        "max_rank": declare.unchecked_if("in place", lambda in_place: in_place),
    },
    in_chunks=True,
    kernels=[binary_node("Mul", *WHOLE, dtypes.FLOAT64, dtypes.COMPLEX64)],
    notes=(
        "A real product is rounded once. Each part of a complex product may have an error of up to 2 roundoffs of the "
        "modulus.",
        "Integers wrap around, and bool is AND. An overflow of an 8-bit integer is judged only on ascend950: the "
        "document does not define it, and only the kernel in arch35 is published.",
    ),
)
