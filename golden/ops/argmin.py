"""ArgMin: along one axis, the index of the first least element."""

from opgold.golden.ops._extremes import index_of_extreme
from opgold.golden.ops._reduction import NEWER_SOCS, REALS, loose_shape, table
from opgold.golden.ops._rules import no_private_format
from opgold.golden.rules import INVALID
from opgold.golden.socs import ASCEND310B

OPERATOR = index_of_extreme(
    "aclnnArgMin",
    "arg_min",
    largest=False,
    dtypes=table(REALS, (ASCEND310B, *NEWER_SOCS)),
    checked=INVALID,
    rules=[no_private_format(["self", "out"]), loose_shape()],
    summary=__doc__,
    notes=["The docs give no rule for ties. It is taken from the kernel of ascend950, which ArgMax shares."],
)
