"""What the forms of RmsNorm share that add a residual first."""

import numpy as np

from opgold import declare
from opgold.declare import BoundedArray, Tensor, socs, torch

NOTES = (
    "Before ascend950, a kernel may round the sum to 16 bits before it squares or scales the sum. It may also round x "
    "* rstd before it multiplies by `gamma`. CANN's kernels do so on some paths and not on others. On ascend950, "
    "CANN's own kernel must compute every step with float32 precision. Any other kernel may round the sum on "
    "ascend950 too, as the two separate operators would.",
    "A row with Inf has an `rstd` of 0, and is NaN at the Inf and 0 elsewhere. That is what the code does; the "
    "document says Inf. Before ascend950 such a row is undefined, since those chips can saturate.",
    "A row is undefined where its squares could overflow float32.",
)


def normalized(
    x1: Tensor, x2: Tensor, gamma: Tensor, epsilon: float, soc: str, *, built_in: bool = False
) -> tuple[BoundedArray, BoundedArray, BoundedArray]:
    """The result, rstd and the sum, each with one row for each norm."""
    is_older = soc != socs.ASCEND950
    total = (declare.bounded(x1) + x2).reshape(-1, gamma.data.size)
    rows = total.cast(x1.dtype) if is_older or not built_in else total
    root = 1 / declare.sqrt((rows * rows).mean(1, keepdims=True) + float(np.float32(epsilon)))
    if is_older:
        root = root.unspecified((np.abs(total.value) > declare.float_of(x1.dtype).bounds[1]).any(1, keepdims=True))
    scaled = (rows * root).cast(x1.dtype) if is_older else rows * root
    return scaled * declare.bounded(gamma).reshape(-1), root, total


def normalized_in_torch(
    x1: "torch.Tensor", x2: "torch.Tensor", gamma: "torch.Tensor", epsilon: float, soc: str
) -> tuple["torch.Tensor", "torch.Tensor", "torch.Tensor"]:
    held_in = torch.float32 if soc == socs.ASCEND950 else x1.dtype
    total = (x1.float() + x2.float()).to(held_in).float()
    rstd = (total.square().mean(tuple(range(-gamma.ndim, 0)), keepdim=True) + epsilon).rsqrt()
    return (total * rstd).to(held_in).float() * gamma.float(), rstd, total
