"""RemainderTensorTensor: the remainder of each element after a floored division. It has the sign of `other`."""

from opgold import declare
from opgold.declare import dtypes, socs

from ._checks import ANY_OUT, unless_promoted
from ._remainders import DTYPES, FORMULAS, NOTES
from ._values import binary_node

OPERATOR = declare.binary(
    "remainder",
    api="aclnnRemainderTensorTensor",
    in_place=True,
    in_chunks=True,
    **FORMULAS,
    statuses={
        **ANY_OUT,
        **dict.fromkeys(("dtype", "other_dtype"), unless_promoted(DTYPES)),
        "out_shape": declare.unchecked_if(
            "before ascend950 for one element", lambda out, soc: soc != socs.ASCEND950 and out.size == 1
        ),
    },
    ranges={"self": (-100, 100), "other": (-9, 9)},
    kernels=[binary_node("FloorMod", dtypes.INT32, dtypes.INT64)],
    notes=NOTES,
)
