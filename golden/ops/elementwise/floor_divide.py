"""FloorDivide: the quotient of each pair of elements, rounded down."""

from opgold import declare
from opgold.declare import dtypes, socs

from . import _division
from ._checks import ANY_OUT
from ._division import FLOOR
from ._values import KERNEL_INTEGERS, REALS, binary_node

OPERATOR = declare.binary(
    "floor_divide",
    api="aclnnFloorDivide",
    in_place=True,
    dtypes=declare.on_socs(REALS, without=[socs.ASCEND310B]),
    computed_in=lambda promoted: _division.computed_in(promoted, FLOOR),
    reference=lambda self, other, dtype, soc: _division.reference(self, other, FLOOR, dtype, soc),
    integer=lambda self, other: _division.integer(self, other, FLOOR),
    in_torch=lambda self, other: _division.in_torch(self, other, FLOOR),
    undefined=lambda self, other, promoted, dtype: _division.undefined(self, other, FLOOR, promoted, dtype),
    statuses={**ANY_OUT, "can_cast": declare.unchecked_if("before ascend950", lambda soc: soc != socs.ASCEND950)},
    ranges={"self": (-100, 100), "other": (-9, 9)},
    in_chunks=True,
    kernels=[binary_node("FloorDiv", *KERNEL_INTEGERS, dtypes.INT64, in_tables=False)],
    notes=(
        "The result is judged as in mode 2 of div: the computed quotient is rounded, whereas torch uses a remainder.",
        "For a scalar divisor, the function is aclnnFloorDivides, which belongs to the operator divs.",
    ),
)
