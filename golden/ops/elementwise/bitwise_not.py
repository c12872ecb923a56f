"""BitwiseNot: each integer with its bits inverted, and each bool negated."""

from opgold import declare
from opgold.declare import dtypes, socs

from ._values import EVERY_BIT, WHOLE, WIDE_UNSIGNED, signed

OPERATOR = declare.unary(
    "bitwise_not",
    api="aclnnBitwiseNot",
    dtypes=declare.on_socs(WHOLE, without=[socs.ASCEND310B], on_950=WIDE_UNSIGNED),
    casts_out=False,
    integer=lambda self: ~self,
    in_torch=lambda self: signed(self).bitwise_not(),
    rules=[declare.no_private_format(["self", "out"])],
    null_status=declare.ErrorStatus((161001, 561103)),
    ranges={"self": EVERY_BIT},
    in_chunks=True,
    kernels=[declare.Node("y", declare.on_950(*dtypes.INTEGERS), type="Invert")],
    notes=("For a null pointer, the document has 161001 and the code 561103. Both statuses pass.",),
)
