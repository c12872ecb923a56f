"""Erf: the error function of each element."""

from opgold import declare
from opgold.declare import dtypes

from ._checks import ANY_OUT
from ._values import ALL_FLOATS, NOT_310, float_node

OPERATOR = declare.unary(
    "erf",
    api="aclnnErf",
    in_place=True,
    dtypes=declare.on_socs((*ALL_FLOATS, dtypes.BOOL, dtypes.INT64), without=NOT_310),
    reference=lambda self: declare.erf(self),
    in_torch=lambda self: self.double().erf(),  # without MKL, the float32 one errs by 2e-7 also near 0
    statuses=ANY_OUT,
    ranges={"self": (-4, 4)},
    in_chunks=True,
    kernels=[float_node("Erf")],
    notes=(
        "The result may have an error of up to 4 roundoffs, relative to the result. The approximation that the kernel "
        "calls is not in upstream's source.",
    ),
)
