"""BitwiseXorTensor: the XOR of the bits of each pair of integers."""

from opgold import declare
from opgold.declare import dtypes, socs

from ._checks import ANY_OUT
from ._values import EVERY_BIT, WHOLE, WIDE_UNSIGNED, signed

_NODE = declare.Node("y", declare.on_950(*dtypes.INTEGERS), type="BitwiseXor", checks={"broadcast": True})

OPERATOR = declare.binary(
    "bitwise_xor",
    api="aclnnBitwiseXorTensor",
    in_place=True,
    dtypes=declare.on_socs(WHOLE, without=[socs.ASCEND310B], on_950=WIDE_UNSIGNED),
    integer=lambda self, other: self ^ other,
    in_torch=lambda self, other: signed(self).bitwise_xor(signed(other)),
    statuses=ANY_OUT,
    ranges=dict.fromkeys(("self", "other"), EVERY_BIT),
    in_chunks=True,
    kernels=[_NODE],
)


HISTORY = [declare.added_dtypes("9.1.0", ["self", "other"], dtypes.WIDE_UNSIGNED)]
