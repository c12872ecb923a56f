"""Exp2: 2 to the power of each element."""

from opgold import declare
from opgold.declare import dtypes, socs

from ._checks import ANY_OUT
from ._scalars import with_constants
from ._values import REALS

OPERATOR = declare.unary(
    "exp2",
    api="aclnnExp2",
    in_place=True,
    dtypes=declare.on_socs(REALS, without=[socs.ASCEND310P]),
    reference=lambda self: 2**self,
    in_torch=lambda self: self.exp2(),
    statuses=ANY_OUT,
    ranges={"self": (-12, 12)},
    in_chunks=True,
    kernels=[with_constants("Pow", (dtypes.FLOAT16, dtypes.FLOAT32), "x2", x1=2)],
    notes=(
        "The function calls the kernel of pow, so the result may have an error of up to 4 + 3 |log(result)| "
        "roundoffs, relative to the result.",
    ),
)
