"""Put: write each element of `source` at its row-major position in `self`."""

from opgold.declare import Array, Tensor, dtypes, torch

from . import _flat_put as family
from ._writes import overwritten


@family.operator(
    "scatter_nd_update",
    (*dtypes.FLOATS, dtypes.BOOL, dtypes.INT8, dtypes.UINT8, dtypes.INT64),
    accumulates=False,
    notes=(
        "This is the API with `accumulate` false; put_accumulate covers `accumulate` true.",
        "If several indices name the same element, it must be one of the values written to it. The stored golden has "
        "the last value.",
    ),
)
def put(self: Tensor, index: Tensor, source: Tensor, actual_out: Tensor | None) -> Array:
    return overwritten(self.data, index.data.reshape(-1), source.data.reshape(-1), actual_out)


@put.in_torch
def _in_torch(self: "torch.Tensor", index: "torch.Tensor", source: "torch.Tensor") -> "torch.Tensor":
    return self.put(index.long(), source)
