"""Softplus: `log(1 + exp(beta * x)) / beta`, or x itself where `beta * x` is above the threshold."""

import numpy as np

from opgold import declare
from opgold.declare import FLOATS, Array, Attribute, Number, dtypes, socs, sums, torch

_EXP_RANGE = 87.3  # of float32's normal numbers


@declare.rule("beta and threshold are not complex")
def real_scalars(beta: Number, threshold: Number) -> bool:
    return not (isinstance(beta, complex) or isinstance(threshold, complex))


def _scaled(self: Array, beta: float, threshold: float) -> tuple[Array, Array]:
    """With where the result is x, which float32 decides."""
    scaled = self * float(np.float32(beta))
    return scaled, dtypes.FLOAT32.nearest(scaled) > np.float32(threshold)


def _value(self: Array, beta: float, threshold: float) -> Array:
    scaled, linear = _scaled(self, beta, threshold)
    return np.where(linear, self, np.logaddexp(0, scaled) / float(np.float32(beta)))


def _error(self: Array, beta: float, threshold: float, result: Array, roundoff: float) -> Array:
    scaled, linear = _scaled(self, beta, threshold)
    share = np.where(scaled < -_EXP_RANGE, sums.DOWN_TO_ZERO, (8 + np.maximum(-scaled, 1)) * roundoff)
    return np.where(linear, 0, share * np.abs(result))


def _undefined(self: Array, beta: float, threshold: float) -> Array:
    scaled, linear = _scaled(self, beta, threshold)
    return np.asarray(~linear & ((scaled > 88.7) | (abs(beta) <= 2**-23 and (beta != 0 or np.signbit(beta)))))


def _in_torch(self: "torch.Tensor", beta: float, threshold: float) -> "torch.Tensor":
    return torch.nn.functional.softplus(self, *torch.tensor([beta, threshold], dtype=torch.float64).float().tolist())


OPERATOR = declare.unary(
    "softplus",
    api="aclnnSoftplus",
    attributes=[Attribute("beta", Number, 1.0, pointer=True), Attribute("threshold", Number, 20.0, pointer=True)],
    dtypes=declare.on_socs(FLOATS, without=[socs.ASCEND310B]),
    value=_value,
    in_torch=_in_torch,
    error=_error,
    undefined=_undefined,
    may_flush=True,
    rules=[real_scalars],
    statuses={"out_dtype": declare.UNCHECKED},
    ranges={"self": (-25, 25)},
    kernels=[declare.Kernel("softplus_v2", {"x": "self"})],
    notes=(
        "It may err by 8 roundoffs of float32 relative to the result, and by what exp makes of the rounding of "
        "beta * x. So log(1 + exp(x)) without log1p fails for negative x. Where exp underflows, 0 passes.",
        "Not judged: where exp overflows below the threshold, and a beta within 2^-23 of 0 other than +0, for which "
        "ascend950 gives +inf.",
        "The documentation does not list ascend950, but the API has dtypes and a kernel for it.",
    ),
)
