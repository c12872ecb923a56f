"""Neg: each element with the opposite sign."""

from opgold import declare
from opgold.declare import dtypes, socs

from ._checks import ANY_OUT
from ._values import ALL_FLOATS, COMPLEX, float_node, may_not_wrap

_INTEGERS = (dtypes.INT8, dtypes.INT32, dtypes.INT64)

OPERATOR = declare.unary(
    "neg",
    api="aclnnNeg",
    in_place=True,
    dtypes=declare.on_socs((*ALL_FLOATS, *_INTEGERS, *COMPLEX), without=[socs.ASCEND310P]),
    exact=True,
    reference=lambda self: -self,
    integer=lambda self: -self,
    in_torch=lambda self: self.neg(),
    undefined=lambda self, dtype, soc: may_not_wrap(-self, dtype, soc),
    statuses=ANY_OUT,
    in_chunks=True,
    kernels=[float_node("Neg", *_INTEGERS)],
    notes=("The smallest integer is unchanged. For int8 that is judged only on ascend950.",),
)
