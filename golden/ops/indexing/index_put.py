"""IndexPut: `self[indices] = values`, for a list of index tensors or masks."""

from typing import TYPE_CHECKING

from opgold.golden.ops.indexing._index_put import putting, torch_put, writes
from opgold.golden.ops.indexing._scattering import overwritten
from opgold.golden.tensor.number_types import Array
from opgold.golden.tensor.tensors import Tensor

if TYPE_CHECKING:
    import torch


def reference(self: Tensor, indices: tuple[Tensor, ...], values: Tensor) -> Array:
    return overwritten(self.data, *writes(self, indices, values.data))


def nearest_answer(self: Tensor, indices: tuple[Tensor, ...], values: Tensor, actual_out: Tensor) -> Array:
    return overwritten(self.data, *writes(self, indices, values.data), actual_out.data)


def in_torch(self: "torch.Tensor", indices: tuple["torch.Tensor", ...], values: "torch.Tensor") -> "torch.Tensor":
    return torch_put(self, indices, values, accumulate=False)


OPERATOR = putting(
    "index_put",
    accumulates=False,
    reference=reference,
    nearest_answer=nearest_answer,
    in_torch=in_torch,
    summary=__doc__,
    notes=(
        "This is the API with `accumulate` false; index_put_accumulate is the other. It is compared bit for bit.",
        "Where indices meet, each element must be one of the values sent there. Upstream promises no order, and its "
        "kernel writes with a thread for each element, so a row may be mixed from several. The stored golden has the "
        "last.",
    ),
)
