"""Reciprocal: 1 divided by each element."""

from opgold import declare
from opgold.declare import socs

from ._functions import BY_LIST
from ._values import NUMBERS, float_node

OPERATOR = declare.unary(
    "reciprocal",
    api="aclnnReciprocal",
    in_place=True,
    dtypes=declare.on_socs(NUMBERS, without=[socs.ASCEND310B]),
    reference=lambda self: 1 / self,
    in_torch=lambda self: self.reciprocal(),
    rules=[declare.same_format(["self", "out"]).unless("the call is in place", lambda in_place: in_place)],
    statuses={"can_cast": BY_LIST["can_cast"]},
    ranges={"self": (-4, 4)},
    in_chunks=True,
    kernels=[float_node("Reciprocal")],
    notes=("The result may have an error of up to 2 roundoffs, or 6 if complex.",),
)
