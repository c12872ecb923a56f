"""LogSoftmax: `x - log(sum(exp(x)))` along one axis."""

import numpy as np

from opgold import declare
from opgold.declare import BoundedArray, Tensor, TensorSpec, dtypes, socs, torch

from . import _tensors

DTYPES = declare.on_socs((*dtypes.FLOATS, dtypes.FLOAT64), without=[socs.ASCEND310B])


@declare.operator(
    aclnn="aclnnLogSoftmax(aclTensor *self, int64_t dim, aclTensor *out)",
    graph=_tensors.kernel_along_dim("log_softmax_v2", {"logits": "self"}, "logsoftmax"),
    inputs={"self": declare.tensor(_tensors.ALONG_DIM, DTYPES, scalar_ok=True)},
    outputs={"out": declare.like("self", or_float32=True, free_dtype=True)},
    rules=[declare.rank_at_most(["self"])],
    accuracy="sum",
    skips_empty=True,
    defaults={"range": (-4, 4)},
    quantities=declare.around_reduced("self", "dim"),
    notes=(
        "`self` is cast to the dtype of `out` first, as with torch's `dtype`. aclnnSoftmax casts its result instead.",
        "The maximum must be subtracted before the logarithm is subtracted. Adding the two first loses digits on "
        "large logits.",
        _tensors.FLOAT32_NOTE,
        "-Inf stays -Inf. A row with NaN or +Inf, or with only -Inf, gives NaN in every element.",
        "Upstream's golden.py for the function casts its result, and not `self` as the function does.",
    ),
)
def log_softmax(self: Tensor, out: TensorSpec, soc: str, dim: int = -1) -> BoundedArray:
    x = declare.rounded_input(self, out.dtype).reshape(declare.shapes.around(self.shape, dim))
    if soc != socs.ASCEND950 and self.dtype != out.dtype:  # the cast may saturate
        x = x.unspecified(~np.isfinite(x.value))
    shifted = x - x.max(1, keepdims=True)
    logarithm: BoundedArray = np.log(declare.exp(shifted).sum(1, keepdims=True))  # type: ignore[assignment]
    return (shifted - logarithm).reshape(out.shape)


@log_softmax.in_torch
def _in_torch(self: "torch.Tensor", dim: int, out: TensorSpec) -> "torch.Tensor":
    x = self.to(declare.torch_dtype(out.dtype))
    return (x if x.dtype == torch.float64 else x.float()).log_softmax(dim)
