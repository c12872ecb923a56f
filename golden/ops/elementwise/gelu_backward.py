"""GeluBackward and GeluBackwardV2: `grad_output` times the derivative of gelu at `self`."""

import math
from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import FLOATS, Array, Attribute, BoundedArray, Flag, TensorSpec, Text, socs, torch

from ._checks import unless_promoted
from ._gelu import CUBIC, SLOPE, SUM_ROUNDOFFS
from ._gradients import gradient, node, prototype

_DTYPES = declare.on_socs(FLOATS, without=[socs.ASCEND310B])
_CUBE_OVERFLOWS, _EXP_RANGE = 6e12, 87  # in float32


def _by_tanh(x: Array, roundoff: float, *, cancels: bool = True) -> BoundedArray:
    """The value comes from a form that does not cancel. The textbook's has 1 + tanh and 1 - tanh^2."""
    t, steepness = SLOPE * (x + CUBIC * x**3), np.abs(x) * SLOPE * (1 + 3 * CUBIC * x * x)
    share, bell = 1 / (1 + np.exp(-t)), (2 * np.cosh(t / 2)) ** -2
    bump = np.where(bell > 0, steepness * bell, 0)
    error = roundoff * ((bump + bell) * (10 + 6 * np.fmin(np.abs(t), 1000)) + SUM_ROUNDOFFS * share)
    if cancels:
        lost = SUM_ROUNDOFFS * roundoff
        error += lost + np.where(bell > 0, steepness * np.minimum(lost, 4 * bell), 0)
    else:
        error += np.where(t < -_EXP_RANGE, share + bump, 0)
    slope = declare.bounded(share + np.copysign(bump, x), error)
    return slope.allowing(np.where(np.abs(x) > _CUBE_OVERFLOWS, np.nan, slope.value))


def _by_erf(x: BoundedArray, roundoff: float) -> BoundedArray:
    share = declare.erfc(x * -math.sqrt(0.5)).widened(SUM_ROUNDOFFS * roundoff) * 0.5
    slope: BoundedArray = share + x * declare.exp(x * x * -0.5) * (2 * math.pi) ** -0.5
    return slope.allowing(np.where(np.isinf(x.value), x.value > 0, slope.value))


def _reference(grad_output: BoundedArray, self: BoundedArray, approximate: str, roundoff: float) -> BoundedArray:
    return grad_output * (_by_tanh(self.value, roundoff) if approximate == "tanh" else _by_erf(self, roundoff))


def _built_in(
    grad_output: BoundedArray, self: BoundedArray, approximate: str, roundoff: float, soc: str
) -> BoundedArray:
    if approximate == "tanh" and soc == socs.ASCEND950:
        return grad_output * _by_tanh(self.value, roundoff, cancels=False)
    return _reference(grad_output, self, approximate, roundoff)


def _in_torch(grad_output: "torch.Tensor", self: "torch.Tensor", approximate: str) -> Any:
    if approximate == "tanh":  # torch's own cancels in the tail
        t = SLOPE * self * (1 + CUBIC * self * self)
        return grad_output * (t.sigmoid() * (1 + (-t).sigmoid() * (self * (SLOPE + 3 * SLOPE * CUBIC * self * self))))
    shape = np.broadcast_shapes(grad_output.shape, self.shape)  # oneDNN, which torch may call, does not broadcast
    return torch.ops.aten.gelu_backward(grad_output.expand(shape), self.expand(shape), approximate=approximate)


def _is_v2(approximate: str, v2: bool) -> bool:
    return v2 or approximate != "tanh"


def _read_v1(y: declare.Shape) -> declare.Arguments:
    """The kernel does not read y."""
    return _V1


def _unused_y(self: TensorSpec) -> dict[str, TensorSpec]:
    return {"y": TensorSpec(self.dtype, self.shape, declare.fills.values(self.dtype, [0]))}


_PORTS = {"dy": "grad_output", "x": "self"}
_V1 = {"approximate": "tanh", "v2": False}
_KERNEL = declare.Kernel("gelu_grad", {**_PORTS, "y": None}, _read_v1, _unused_y, node=node("z", constants=()))
_KERNEL_V2 = declare.NameMap(
    "gelu_grad_v2", _PORTS, defaults={"approximate": "none"}, implies={"v2": True}, node=node("z")
)

OPERATOR = gradient(
    "gelu_backward",
    "self",
    api=[
        prototype("aclnnGeluBackward", "self", given=_V1),
        prototype("aclnnGeluBackwardV2", "self", "char *approximate, ", read=lambda: {"v2": True}),
    ],
    attributes=[Attribute("approximate", Text, default="tanh"), Attribute("v2", Flag, default=False)],
    dtypes=_DTYPES,
    casts_out=False,
    reference=_reference,
    built_in_reference=_built_in,
    in_torch=_in_torch,
    rules=[declare.one_of("approximate", ("none", "tanh"))],
    statuses={
        **dict.fromkeys(("dtype", "self_dtype"), unless_promoted(_DTYPES, "grad_output", "self")),
        "max_rank": declare.unchecked_if("by aclnnGeluBackwardV2", _is_v2),
        "out_dtype": declare.unchecked_if("by aclnnGeluBackward", lambda approximate, v2: not _is_v2(approximate, v2)),
    },
    ranges={"self": (-5, 5)},
    kernels=[(_KERNEL, _V1), _KERNEL_V2],
    notes=(
        "aclnnGeluBackward is the tanh form, unlike torch's default. `v2`, or `approximate` none, chooses "
        "aclnnGeluBackwardV2.",
        "A kernel may use the standard formulas 1 + tanh or 1 + erf, which lose digits through cancellation in the "
        "negative tail. Where x or its cube is infinite, the formulas give NaN, and the limit passes too.",
        "On ascend950, CANN's own kernel computes the tanh form with exp. It is checked against the relative error of "
        "that formula, in the negative tail too.",
        "Upstream's golden.py for GeluGradV2 ignores `approximate`, and always uses the erf form.",
    ),
)
