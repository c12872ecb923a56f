"""LogicalOr: whether either element of each pair is true."""

from opgold import declare
from opgold.declare import FLOATS, dtypes, socs

from ._logical import NOTE, OF_TRUTHS, kernel
from ._values import NUMBERS, WHOLE, WIDE_UNSIGNED

OPERATOR = declare.binary(
    "logical_or",
    api="aclnnLogicalOr",
    in_place=True,
    dtypes=declare.on_socs(NUMBERS, without=[socs.ASCEND310B]),
    out_dtypes=declare.on_socs(NUMBERS, on_950=WIDE_UNSIGNED),
    predicate=lambda self, other: self | other,
    in_torch=lambda self, other: self.logical_or(other),
    in_chunks=True,
    kernels=[kernel("LogicalOr", *FLOATS, *WHOLE[1:])],
    **OF_TRUTHS,
    notes=(NOTE, "Upstream's golden.py takes a maximum in float16, which is right only for bool."),
)


HISTORY = [declare.added_dtypes("9.1.0", "out", dtypes.WIDE_UNSIGNED, socs=socs.ASCEND950)]
