"""RemainderTensorScalar: the remainder of each element after a floored division by the scalar `other`."""

from opgold import declare

from ._checks import ANY_OUT, unless_promoted
from ._remainders import DTYPES, OF_NODE, WITH_SCALAR
from ._scalars import scalar, with_constants

OPERATOR = declare.unary(
    "remainder_tensor_scalar",
    api="aclnnRemainderTensorScalar",
    in_place=True,
    attributes=[scalar("other")],
    scalars=["other"],
    in_chunks=True,
    **WITH_SCALAR,
    statuses={**ANY_OUT, "dtype": unless_promoted(DTYPES)},
    ranges={"self": (-100, 100)},
    kernels=[with_constants("FloorMod", OF_NODE, "x1", x2="other")],
)
