"""Swish: `x / (1 + exp(-beta * x))` for each element. A null `beta` is 1."""

import numpy as np

from opgold import declare
from opgold.declare import FLOATS, BoundedArray, dtypes, socs, torch

from ._scalars import real, scalar


def _slope(beta: float | None) -> float:
    return 1.0 if beta is None else float(beta)


def _reference(self: BoundedArray, beta: float | None, soc: str) -> BoundedArray:
    divisor = 1 + declare.exp(-self * declare.bounded(_slope(beta)).cast(dtypes.FLOAT32))
    result = declare.either(self / divisor, self * (1 / divisor))
    limit = np.where(self.value * _slope(beta) == -np.inf, 0, self.value if beta == 0 else result.value)
    overflows = (self.value * _slope(beta) > dtypes.FLOAT32.bounds[1]) & (soc != socs.ASCEND950)
    return result.allowing(np.where(overflows, np.nan, np.where(np.isinf(self.value), limit, result.value)))


def _in_torch(self: "torch.Tensor", beta: float | None) -> "torch.Tensor":
    return self * (self * _slope(beta)).sigmoid()


_NODE = declare.Node("y", declare.on_950(*FLOATS), in_tables=False)

OPERATOR = declare.unary(
    "swish",
    api="aclnnSwish(aclTensor *self, aclScalar *betaOptional, aclTensor *out)",
    attributes=[scalar("beta", optional=True)],
    dtypes=declare.on_socs(FLOATS, without=[socs.ASCEND310B]),
    casts_out=False,
    reference=_reference,
    in_torch=_in_torch,
    rules=[real("beta").but(status=declare.INVALID)],
    ranges={"self": (-8, 8)},
    in_chunks=True,
    kernels=[declare.Kernel("swish", {"x": "self"}, write=lambda beta: {"scale": _slope(beta)}, node=_NODE)],
    notes=(
        "A kernel may divide, or multiply by the sigmoid. Where the formula gives NaN for an infinity, its limit "
        "passes too. `beta` is converted to float32.",
        "Before ascend950, NaN also passes where `beta * x` is +inf in float32, as in CANN's golden for those SoCs.",
    ),
)
