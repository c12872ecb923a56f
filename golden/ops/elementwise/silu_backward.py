"""SiluBackward: `grad_output` times the derivative of silu at `self`."""

import numpy as np

from opgold import declare
from opgold.declare import FLOATS, BoundedArray, TensorSpec, socs, torch

from ._gradients import gradient, node, prototype
from ._values import NOT_310

_BEFORE_950 = [soc for soc in socs.SOCS if soc != socs.ASCEND950]


@declare.rule("grad_output and self have the same dtype and shape", needs=["self_dtype", "broadcast"], socs=_BEFORE_950)
def alike(grad_output: TensorSpec, self: TensorSpec) -> bool:
    return (grad_output.dtype, grad_output.shape) == (self.dtype, self.shape)


def _reference(grad_output: BoundedArray, self: BoundedArray) -> BoundedArray:
    share = 1 / (1 + declare.exp(-self))
    rest = 1 + self * (1 - share)
    result = declare.either(grad_output * (share * rest), grad_output * share * rest)
    return result.allowing(np.where(np.isinf(self.value), grad_output.value * (self.value > 0), result.value))


OPERATOR = gradient(
    "silu_backward",
    "self",
    api=prototype("aclnnSiluBackward", "self"),
    dtypes=declare.on_socs(FLOATS, without=NOT_310),
    casts_out=False,
    reference=_reference,
    in_torch=lambda grad_output, self: torch.ops.aten.silu_backward(grad_output, self),
    rules=[alike],
    ranges={"self": (-8, 8)},
    kernels=[declare.NameMap("silu_grad", {"dy": "grad_output", "x": "self"}, node=node("dx", broadcasts=False))],
    notes=(
        "The error bound comes from s * (1 + x * (1 - s)) with the sigmoid s, which the kernel of ascend950 follows. "
        "For an infinity, that formula gives NaN, and the limit passes too.",
        "On ascend950, inputs of two different dtypes give float32.",
    ),
)
