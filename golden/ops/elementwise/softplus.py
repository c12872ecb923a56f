"""Softplus: `log(1 + exp(beta * x)) / beta`, or x itself where `beta * x` is above the threshold."""

import numpy as np

from opgold import declare
from opgold.declare import FLOATS, Attribute, BoundedArray, Number, dtypes, socs, torch

from ._values import FLOAT_NODE

_EXP_RANGE = 709  # of float64


@declare.rule("beta and threshold are not complex")
def real_scalars(beta: Number, threshold: Number) -> bool:
    return not (isinstance(beta, complex) or isinstance(threshold, complex))


def _reference(self: BoundedArray, beta: float, threshold: float) -> BoundedArray:
    beta, threshold = float(np.float32(beta)), float(np.float32(threshold))
    scaled = self * beta
    curve = declare.bounded(np.log1p(declare.exp(scaled))) / beta
    return declare.where(scaled > threshold, self, curve.unspecified(scaled.value > _EXP_RANGE))


def _in_torch(self: "torch.Tensor", beta: float, threshold: float) -> "torch.Tensor":
    return torch.nn.functional.softplus(self, *torch.tensor([beta, threshold], dtype=torch.float64).float().tolist())


OPERATOR = declare.unary(
    "softplus",
    api="aclnnSoftplus",
    attributes=[Attribute("beta", Number, 1.0, pointer=True), Attribute("threshold", Number, 20.0, pointer=True)],
    dtypes=declare.on_socs(FLOATS, without=[socs.ASCEND310B]),
    reference=_reference,
    in_torch=_in_torch,
    rules=[real_scalars],
    statuses={"out_dtype": declare.UNCHECKED},
    ranges={"self": (-25, 25)},
    in_chunks=True,
    kernels=[declare.Kernel("softplus_v2", {"x": "self"}, node=FLOAT_NODE)],
    notes=(
        "The error bound comes from log1p(exp(beta * x)) / beta. So log(1 + exp(x)) fails for negative x. Where exp "
        "underflows, 0 passes.",
        "Where exp overflows float32 below the threshold, the documented formula gives Inf, and both Inf and the "
        "exact result pass. Where it overflows float64 too, the element is not judged.",
        "softplus_v2_tiling.cpp treats a beta within 2^-23 of 0 as +0. That is a known failure.",
        "The documentation does not list ascend950, but the API has dtypes and a kernel for it.",
    ),
)


HISTORY = [declare.added_dtypes("9.1.0", "self", dtypes.BFLOAT16, socs=socs.ASCEND950)]
