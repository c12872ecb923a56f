"""BitwiseAndTensor: the AND of the bits of each pair of integers."""

from opgold import declare
from opgold.declare import dtypes, socs

from ._checks import ANY_OUT
from ._values import EVERY_BIT, WHOLE, signed

_NODE = declare.Node(
    "y",
    declare.on_950(dtypes.INT16, dtypes.UINT16, dtypes.INT32, dtypes.INT64),
    type="BitwiseAnd",
    checks={"broadcast": True},
)

OPERATOR = declare.binary(
    "bitwise_and",
    api="aclnnBitwiseAndTensor",
    in_place=True,
    dtypes=declare.on_socs((*WHOLE, dtypes.UINT16), without=[socs.ASCEND310B]),
    integer=lambda self, other: self & other,
    in_torch=lambda self, other: signed(self).bitwise_and(signed(other)),
    rules=[declare.no_private_format(["self", "other", "out"])],
    statuses=ANY_OUT,
    ranges=dict.fromkeys(("self", "other"), EVERY_BIT),
    kernels=[_NODE],
    notes=("The form with a scalar and aclnnBitwiseAndTensorOut are not covered.",),
)
