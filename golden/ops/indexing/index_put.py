"""IndexPut: `self[indices] = values`, for a list of index tensors or masks."""

from opgold import declare
from opgold.declare import Array, Tensor, torch

from . import _put as family
from ._writes import overwritten


@family.operator(
    accumulates=False,
    notes=(
        "This is the API with `accumulate` false; index_put_accumulate is the other. It is compared bit for bit.",
        "Where indices meet, each element must be one of the values sent there. Upstream promises no order, and its "
        "kernel writes with a thread for each element, so a row may be mixed from several. The stored golden has the "
        "last.",
    ),
)
def index_put(self: Tensor, indices: tuple[Tensor, ...], values: Tensor, actual_out: Tensor | None) -> Array:
    return overwritten(self.data, *family.writes(self, indices, values.data), actual_out)


@index_put.in_torch
def _in_torch(self: "torch.Tensor", indices: tuple["torch.Tensor", ...], values: "torch.Tensor") -> "torch.Tensor":
    return family.torch_put(self, indices, values, accumulate=False)


HISTORY = [declare.added_check("9.1.0", "indices_dtype", "mask_shape")]
