"""RemainderScalarTensor: the remainder of the scalar `self` after a floored division by each element of `other`."""

from opgold import declare
from opgold.declare import TensorSpec, socs

from ._remainders import OF_NODE, WITH_SCALAR
from ._scalars import is_complex, scalar, with_constants


def _skips_cast(other: TensorSpec, out: TensorSpec, soc: str) -> bool:
    return soc != socs.ASCEND950 and declare.can_cast(other.dtype, out.dtype)


OPERATOR = declare.unary(
    "remainder_scalar_tensor",
    first="other",
    api="aclnnRemainderScalarTensor(aclScalar *self, aclTensor *other, aclTensor *out)",
    attributes=[scalar("self")],
    scalars=["self"],
    in_chunks=True,
    **WITH_SCALAR,
    statuses={
        "dtype": declare.unchecked_if("unless other is complex", lambda other: not is_complex(other)),
        "can_cast": declare.unchecked_if("before ascend950, if other can be cast", _skips_cast),
    },
    null_status=declare.ErrorStatus((161001, 561103)),  # of the document, and of the code
    ranges={"other": (-9, 9)},
    kernels=[with_constants("FloorMod", OF_NODE, "x2", "other", x1="self")],
)
