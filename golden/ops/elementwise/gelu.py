"""Gelu and GeluV2: x times the normal distribution function, by erf (`approximate` 0) or by tanh (1)."""

import math
from typing import TYPE_CHECKING

import numpy as np

from opgold.golden.numerics.sums import DOWN_TO_ZERO
from opgold.golden.ops.elementwise._elementwise import unary
from opgold.golden.ops.elementwise._elementwise_contract import tensor
from opgold.golden.spec.constraints import no_private_format
from opgold.golden.spec.fields import Flag, Int
from opgold.golden.spec.operator import Api, Attribute, Kernel
from opgold.golden.spec.rules import UNCHECKED, Rule, unchecked_if
from opgold.golden.spec.signature import CType, Parameter
from opgold.golden.spec.socs import ASCEND310B, ASCEND950, on_socs
from opgold.golden.tensor.dtypes import FLOATS
from opgold.golden.tensor.number_types import Array

if TYPE_CHECKING:
    import torch

_SLOPE, _CUBIC = math.sqrt(8 / math.pi), 0.044715
_erfc = np.vectorize(math.erfc, otypes=[np.float64])
_unless_v2 = unchecked_if("by aclnnGeluV2", lambda approximate, v2: v2 or approximate != 1)


def _logit(x: Array) -> Array:
    """(1 + tanh(t / 2)) / 2 is the logistic function of t, which does not cancel."""
    return _SLOPE * (x + _CUBIC * x * x * x)


def _value(self: Array, approximate: int) -> Array:
    return np.asarray(self / (1 + np.exp(-_logit(self))) if approximate else self * _erfc(-self / math.sqrt(2)) / 2)


def _error(self: Array, approximate: int, result: Array, soc: str, roundoff: float) -> Array:
    logit, size = _logit(self), np.abs(result)
    if approximate and soc == ASCEND950:  # below -87, exp overflows
        return np.where(logit < -87, DOWN_TO_ZERO, (6 + 7 * np.maximum(-logit, 0)) * roundoff) * size
    return np.asarray((4 * np.abs(self) + 2 * size) * roundoff)


def _in_torch(self: "torch.Tensor", approximate: int) -> "torch.Tensor":
    share = (_SLOPE * self * (1 + _CUBIC * self * self)).sigmoid() if approximate else ((self * 0.5**0.5).erf() + 1) / 2
    return self * share


_V2 = (Parameter("x", CType.TENSOR, "self"), Parameter("approximate", CType.INT64, "approximate"))
_KERNEL_V2 = Kernel(
    "gelu_v2",
    {"x": "self"},
    read=lambda approximate="none": {"approximate": {"none": 0, "tanh": 1}.get(approximate, -1), "v2": True},
    write=lambda approximate: {"approximate": ("none", "tanh")[approximate]},
)

OPERATOR = unary(
    "gelu",
    api=[
        Api("aclnnGelu", (tensor("self"), tensor("out")), given={"approximate": 1, "v2": False}),
        Api("aclnnGeluV2", (*_V2, Parameter("y", CType.TENSOR, "out")), read=lambda: {"v2": True}),
    ],
    attributes=[Attribute("approximate", Int, default=1), Attribute("v2", Flag, default=False)],
    dtypes=on_socs(FLOATS, without=[ASCEND310B]),
    casts_out=False,
    value=_value,
    in_torch=_in_torch,
    error=_error,
    undefined=lambda self: self == -np.inf,
    may_flush=True,
    rules=[
        no_private_format(["self", "out"], _unless_v2),
        Rule("approximate_range", "approximate is 0 or 1", lambda approximate: approximate in (0, 1), UNCHECKED),
    ],
    statuses={"max_rank": _unless_v2},
    ranges={"self": (-6, 6)},
    kernels=[("gelu", {"approximate": 1, "v2": False}), _KERNEL_V2],
    summary=__doc__,
    notes=(
        "aclnnGelu is the tanh form, unlike torch's default. `v2`, or `approximate` 0, chooses aclnnGeluV2.",
        "On ascend950 the tanh form is x / (1 + exp(-t)), and is held to its relative error in the negative tail too. "
        "A kernel that computes 1 + tanh fails there.",
        "The erf form cancels in that tail, so it may err by 4 roundoffs of x and 2 of the result. The tanh form of "
        "the other SoCs, whose kernels are not public, gets the same.",
        "-inf is not judged: the formulas give NaN, and the limit is 0.",
    ),
)
