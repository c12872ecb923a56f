"""ThresholdBackward: `grad_output`, or 0 where `self` is at most the threshold. With 0 it is the backward of relu."""

import numpy as np

from opgold import declare
from opgold.declare import FLOATS, BoundedArray, DType, Number, TensorSpec, dtypes, socs, torch

from ._gradients import gradient, node, one_dtype
from ._scalars import real, scalar
from ._values import KERNEL_INTEGERS, held

_EPSILON = 2.0**-23


@declare.rule("for int64, the threshold is 0", socs=[socs.ASCEND950])
def int64_threshold(grad_output: TensorSpec, threshold: Number) -> bool:
    return grad_output.dtype != dtypes.INT64 or abs(threshold.real) <= _EPSILON


def _reference(grad_output: BoundedArray, self: BoundedArray, threshold: float, dtype: DType, soc: str) -> BoundedArray:
    result = declare.where(self <= held(float(np.float32(threshold)), dtype, soc), 0, grad_output)
    # ReluGrad multiplies by 0 or 1.
    return result if threshold else result.allowing(np.where(self.value <= 0, grad_output.value * 0, result.value))


def _in_torch(grad_output: "torch.Tensor", self: "torch.Tensor", threshold: float) -> "torch.Tensor":
    """torch's own converts the threshold to the dtype of self, and refuses one beyond that."""
    return torch.where(self.double() <= torch.tensor(threshold, dtype=torch.float64).float().item(), 0, grad_output)


_PORTS = {"gradients": "grad_output", "features": "self"}
_RELU_GRAD = declare.NameMap(
    "relu_grad", _PORTS, implies={"threshold": 0}, node=node("backprops", *KERNEL_INTEGERS, dtypes.INT64)
)
_OTHERS = declare.NameMap(
    "threshold_grad_v2_d", _PORTS, required=["threshold"], node=node("backprops", *KERNEL_INTEGERS)
)

OPERATOR = gradient(
    "threshold_backward",
    "self",
    api="aclnnThresholdBackward(aclTensor *gradOutput, aclTensor *self, aclScalar *threshold, aclTensor *out)",
    attributes=[scalar("threshold", 0)],
    dtypes=declare.on_socs((*FLOATS, *KERNEL_INTEGERS), without=[socs.ASCEND310B], on_950=[dtypes.INT64]),
    casts_out=False,
    exact=True,
    reference=_reference,
    integer=lambda grad_output, self, threshold: np.where(self <= float(np.float32(threshold)), 0, grad_output),
    in_torch=_in_torch,
    rules=[one_dtype("self"), real("threshold"), int64_threshold],
    kernels=[(_RELU_GRAD, {"threshold": 0}), _OTHERS],
    notes=(
        "The threshold is a float32. With 0, the kernel multiplies by a mask, so a masked infinity or NaN may give "
        "NaN.",
        "aclnn_threshold_backward.cpp treats a threshold within 2^-23 of 0 as 0, and its kernel for any other "
        "threshold converts int32 to float32 internally. Both are known failures.",
        "Upstream's golden.py for ReluGrad calls TensorFlow, which does not broadcast. The kernel does.",
    ),
)
