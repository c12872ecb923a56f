"""Frac: the fractional part of each element, with the sign of that element."""

import numpy as np

from opgold import declare
from opgold.declare import FLOATS, dtypes

from ._values import KERNEL_INTEGERS, NOT_310

OPERATOR = declare.unary(
    "frac",
    api="aclnnFrac(aclTensor *input, aclTensor *out)",
    in_place="inputRef",
    dtypes=declare.on_socs((*FLOATS, *KERNEL_INTEGERS, dtypes.INT16, dtypes.INT64), without=NOT_310),
    casts_out=False,
    exact=True,
    reference=lambda self, dtype: declare.bounded(self.value - np.trunc(self.value), dtype=dtype),
    integer=lambda self: np.zeros_like(self),
    in_torch=lambda self: self.frac() if self.is_floating_point() else self - self,
    ranges={"self": (-9, 9)},
    in_chunks=True,
    notes=(
        "An infinity gives NaN, and an integer gives 0.",
        "The function launches several kernels, so it has no graph node.",
    ),
)
