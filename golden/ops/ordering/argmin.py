"""ArgMin: along one axis, the index of the first smallest element."""

from opgold import declare
from opgold.declare import dtypes, socs

from ._extremes import index_of_extreme

_WRONG_SHAPE = declare.unchecked_if("if self is empty or has rank 0", lambda self: not (self.size and self.rank))

OPERATOR = index_of_extreme(
    "aclnnArgMin",
    "arg_min",
    largest=False,
    supported=declare.with_bfloat16(dtypes.REALS, (socs.ASCEND310B, *socs.FROM_A2)),
    status=declare.INVALID,
    rules=[declare.no_private_format(["self", "out"]), declare.loose_shape("out", _WRONG_SHAPE)],
    notes=["The docs give no rule for ties. The rule comes from the kernel of ascend950, which ArgMax shares."],
)
