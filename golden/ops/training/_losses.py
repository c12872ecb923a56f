"""What the losses share whose reduction is a number, as in ATen."""

import numpy as np

from opgold import declare
from opgold.declare import BoundedArray, dtypes, socs, torch

DTYPES = declare.on_socs(dtypes.FLOATS, without=[socs.ASCEND310B])
NONE, MEAN, SUM = range(3)
REDUCTIONS = ("none", "mean", "sum")
REDUCTION_RANGE = declare.between("reduction", NONE, SUM)
NOTE = (
    "`reduction` is 0 for none, 1 for the mean and 2 for the sum. 16-bit inputs are checked against the error bound "
    "of float32 arithmetic, also on the SoCs whose kernels are not published."
)


def of_nothing(reduction: int, shape: declare.Shape) -> BoundedArray:
    return declare.bounded(np.full(shape, np.nan if reduction == MEAN else 0))


def rounded_in_torch(loss: "torch.Tensor", dtype: "torch.dtype", soc: str) -> "torch.Tensor":
    """As the kernel gives it to the API, which then casts it."""
    held = loss.to(dtype)
    return (held.nan_to_num() if soc in declare.ALWAYS_SATURATING else held).float()
