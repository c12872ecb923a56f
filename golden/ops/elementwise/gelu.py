"""Gelu and GeluV2: x times the normal distribution function, by erf (`approximate` 0) or by tanh (1)."""

import math

import numpy as np

from opgold import declare
from opgold.declare import FLOATS, Attribute, BoundedArray, Flag, Int, socs, torch

from ._gelu import CUBIC, SLOPE, SUM_ROUNDOFFS
from ._values import FLOAT_NODE

_FORMS = ("none", "tanh")
_unless_v2 = declare.unchecked_if("by aclnnGeluV2", lambda approximate, v2: v2 or approximate != 1)


def _by_exp(x: BoundedArray) -> BoundedArray:
    return x / (1 + declare.exp(-SLOPE * (x + CUBIC * x * x * x)))


def _textbook(self: BoundedArray, approximate: int, roundoff: float) -> BoundedArray:
    """The values come from forms that do not cancel. The textbook's add 1 to something near -1 in the tail."""
    if not approximate:
        return self * declare.erfc(self * -math.sqrt(0.5)).widened(SUM_ROUNDOFFS * roundoff) * 0.5
    return _by_exp(self).widened(SUM_ROUNDOFFS * roundoff * np.abs(self.value) / 2)


def _built_in(self: BoundedArray, approximate: int, roundoff: float, soc: str) -> BoundedArray:
    if approximate and soc == socs.ASCEND950:
        return _or_limit(self, _by_exp(self))
    return _or_limit(self, _textbook(self, approximate, roundoff))


def _or_limit(self: BoundedArray, result: BoundedArray) -> BoundedArray:
    return result.allowing(np.where(self.value == -np.inf, 0, result.value))


def _in_torch(self: "torch.Tensor", approximate: int) -> "torch.Tensor":
    share = (SLOPE * self * (1 + CUBIC * self * self)).sigmoid() if approximate else ((self * 0.5**0.5).erf() + 1) / 2
    return self * share


_V2 = "aclnnGeluV2(aclTensor *x, int64_t approximate, aclTensor *y)"
_KERNEL_V2 = declare.NameMap(
    "gelu_v2",
    {"x": "self"},
    defaults={"approximate": "none"},
    codes={"approximate": _FORMS},
    implies={"v2": True},
    node=FLOAT_NODE,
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
    reference=lambda self, approximate, roundoff: _or_limit(self, _textbook(self, approximate, roundoff)),
    built_in_reference=_built_in,
    in_torch=_in_torch,
    rules=[
        declare.no_private_format(["self", "out"], _unless_v2),
        declare.one_of("approximate", (0, 1), declare.UNCHECKED),
    ],
    statuses={"max_rank": _unless_v2},
    ranges={"self": (-6, 6)},
    in_chunks=True,
    kernels=[(declare.Node("y", declare.on_950(*FLOATS), type="Gelu"), {"approximate": 1, "v2": False}), _KERNEL_V2],
    notes=(
        "aclnnGelu is the tanh form, unlike torch's default. `v2`, or `approximate` 0, chooses aclnnGeluV2.",
        "On ascend950, CANN's own kernel computes the tanh form as x / (1 + exp(-t)). It is checked against the "
        "relative error of that formula, in the negative tail too.",
        "Any other kernel may use the standard formulas 1 + tanh or 1 + erf, which lose digits through cancellation "
        "in the negative tail.",
        "For -inf, the formulas give NaN and the limit is 0. Both pass.",
    ),
)
