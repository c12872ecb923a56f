"""Put that accumulates: add each element of `source` at its row-major position in `self`."""

import numpy as np

from opgold.declare import Array, BoundedArray, Tensor, dtypes, torch

from . import _flat_put as family
from ._writes import added


@family.operator(
    "scatter_nd_add",
    (dtypes.FLOAT16, dtypes.FLOAT32, dtypes.BOOL, dtypes.INT32, dtypes.INT64),
    accumulates=True,
    notes=(
        "This is the API with `accumulate` true; put covers `accumulate` false.",
        "Terms may be added in any order. The kernel adds atomically in the dtype, so float16 is allowed the error of "
        "a 16-bit accumulator. Integers wrap around, and bools are combined with a logical OR.",
    ),
)
def put_accumulate(self: Tensor, index: Tensor, source: Tensor) -> BoundedArray | Array:
    narrow = dtypes.FLOAT16 if self.dtype == dtypes.FLOAT16 else None
    return added(self, index.data.reshape(-1).astype(np.int64), source.wide().reshape(-1), narrow)


@put_accumulate.in_torch
def _in_torch(self: "torch.Tensor", index: "torch.Tensor", source: "torch.Tensor") -> "torch.Tensor":
    return self.put(index.long(), source, accumulate=True)
