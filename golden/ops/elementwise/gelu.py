"""Gelu and GeluV2: x times the normal distribution function, by erf (`approximate` 0) or by tanh (1)."""

import math

import numpy as np

from opgold import declare
from opgold.declare import FLOATS, Array, Attribute, Flag, Int, socs, sums, torch

_SLOPE, _CUBIC = math.sqrt(8 / math.pi), 0.044715
_FORMS = ("none", "tanh")
_erfc = np.vectorize(math.erfc, otypes=[np.float64])
_unless_v2 = declare.unchecked_if("by aclnnGeluV2", lambda approximate, v2: v2 or approximate != 1)


def _logit(x: Array) -> Array:
    """(1 + tanh(t / 2)) / 2 is the logistic function of t, which does not cancel."""
    return _SLOPE * (x + _CUBIC * x * x * x)


def _value(self: Array, approximate: int) -> Array:
    return np.asarray(self / (1 + np.exp(-_logit(self))) if approximate else self * _erfc(-self / math.sqrt(2)) / 2)


def _error(self: Array, approximate: int, result: Array, soc: str, roundoff: float) -> Array:
    logit, size = _logit(self), np.abs(result)
    if approximate and soc == socs.ASCEND950:  # below -87, exp overflows
        return np.where(logit < -87, sums.DOWN_TO_ZERO, (6 + 7 * np.maximum(-logit, 0)) * roundoff) * size
    return np.asarray((4 * np.abs(self) + 2 * size) * roundoff)


def _in_torch(self: "torch.Tensor", approximate: int) -> "torch.Tensor":
    share = (_SLOPE * self * (1 + _CUBIC * self * self)).sigmoid() if approximate else ((self * 0.5**0.5).erf() + 1) / 2
    return self * share


_V2 = "aclnnGeluV2(aclTensor *x, int64_t approximate, aclTensor *y)"
_KERNEL_V2 = declare.NameMap(
    "gelu_v2", {"x": "self"}, defaults={"approximate": "none"}, codes={"approximate": _FORMS}, implies={"v2": True}
)

OPERATOR = declare.unary(
    "gelu",
    api=[
        declare.aclnn("aclnnGelu(aclTensor *self, aclTensor *out)", given={"approximate": 1, "v2": False}),
        declare.aclnn(_V2, {"x": "self", "y": "out"}, read=lambda: {"v2": True}),
    ],
    attributes=[Attribute("approximate", Int, default=1), Attribute("v2", Flag, default=False)],
    dtypes=declare.on_socs(FLOATS, without=[socs.ASCEND310B]),
    casts_out=False,
    value=_value,
    in_torch=_in_torch,
    error=_error,
    undefined=lambda self: self == -np.inf,
    may_flush=True,
    rules=[
        declare.no_private_format(["self", "out"], _unless_v2),
        declare.one_of("approximate", (0, 1), declare.UNCHECKED),
    ],
    statuses={"max_rank": _unless_v2},
    ranges={"self": (-6, 6)},
    kernels=[("gelu", {"approximate": 1, "v2": False}), _KERNEL_V2],
    notes=(
        "aclnnGelu is the tanh form, unlike torch's default. `v2`, or `approximate` 0, chooses aclnnGeluV2.",
        "On ascend950 the tanh form is x / (1 + exp(-t)), and is held to its relative error in the negative tail too. "
        "A kernel that computes 1 + tanh fails there.",
        "The erf form cancels in that tail, so it may err by 4 roundoffs of x and 2 of the result. The tanh form of "
        "the other SoCs, whose kernels are not public, gets the same.",
        "-inf is not judged: the formulas give NaN, and the limit is 0.",
    ),
)
