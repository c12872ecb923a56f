"""Rsubs: `other - alpha * self` for each element, where `other` is a scalar."""

from opgold import declare
from opgold.declare import FLOATS, Number, dtypes, socs

from ._scalars import with_constants
from ._sums import ROUNDING_NOTE, SCALAR_NOTE, scaled_sum
from ._values import KERNEL_INTEGERS, NUMBERS


@declare.rule("other is not bool")
def other_not_bool(other: Number) -> bool:
    return not isinstance(other, bool)


OPERATOR = scaled_sum(
    "rsubs",
    sign=-1,
    reverse=True,
    scalars=["other"],
    dtypes=declare.on_socs([each for each in NUMBERS if each != dtypes.BOOL], without=[socs.ASCEND310B]),
    rules=[other_not_bool],
    kernels=[(with_constants("Sub", (*FLOATS, *KERNEL_INTEGERS, dtypes.INT64), "x2", x1="other"), {"alpha": 1})],
    notes=(
        ROUNDING_NOTE,
        SCALAR_NOTE,
        "Before ascend950, aclnn_rsub.cpp treats a complex `other` as 0 if the tensor is real, or rejects `alpha`. "
        "Both are known failures.",
    ),
)
