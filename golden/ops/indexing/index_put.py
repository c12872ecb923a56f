"""IndexPut: `self[indices] = values`, for a list of index tensors or masks."""

from opgold import declare
from opgold.declare import Array, Tensor, torch

from . import _put as family
from ._writes import overwritten


@family.operator(
    accumulates=False,
    notes=(
        "This is the API with `accumulate` false; index_put_accumulate covers `accumulate` true. The result is "
        "compared bit for bit.",
        "If several indices name the same position, each element must be one of the values written to it. Upstream "
        "promises no order, and its kernel uses one thread for each element, so a row may mix elements of several "
        "source rows. The stored golden has the last value.",
    ),
)
def index_put(self: Tensor, indices: tuple[Tensor, ...], values: Tensor, actual_out: Tensor | None) -> Array:
    return overwritten(self.data, *family.writes(self, indices, values.data), actual_out)


@index_put.in_torch
def _in_torch(self: "torch.Tensor", indices: tuple["torch.Tensor", ...], values: "torch.Tensor") -> "torch.Tensor":
    return family.torch_put(self, indices, values, accumulate=False)


HISTORY = [declare.added_check("9.1.0", "indices_dtype", "mask_shape")]
