"""ArgMin: along one axis, the index of the first least element."""

from opgold.golden.ops.ordering._extremes import index_of_extreme
from opgold.golden.ops.reduction._reduction import loose_shape
from opgold.golden.spec.constraints import no_private_format
from opgold.golden.spec.rules import INVALID
from opgold.golden.spec.socs import ASCEND310B, FROM_A2, with_bfloat16
from opgold.golden.tensor.dtypes import REALS

OPERATOR = index_of_extreme(
    "aclnnArgMin",
    "arg_min",
    largest=False,
    dtypes=with_bfloat16(REALS, (ASCEND310B, *FROM_A2)),
    checked=INVALID,
    rules=[no_private_format(["self", "out"]), loose_shape()],
    summary=__doc__,
    notes=["The docs give no rule for ties. It is taken from the kernel of ascend950, which ArgMax shares."],
)
