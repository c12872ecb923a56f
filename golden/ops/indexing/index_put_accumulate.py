"""IndexPut that accumulates: add each of `values` at its place in `self[indices]`, however often that is named."""

from typing import TYPE_CHECKING

from opgold.golden.numerics.sums import BoundedResult
from opgold.golden.ops.indexing._index_put import putting, torch_put, writes
from opgold.golden.ops.indexing._scattering import added
from opgold.golden.tensor.number_types import Array
from opgold.golden.tensor.tensors import Tensor

if TYPE_CHECKING:
    import torch


def reference(self: Tensor, indices: tuple[Tensor, ...], values: Tensor) -> BoundedResult | Array:
    targets, terms = writes(self, indices, values.wide())
    # A broadcast value can come to one element many times, and then rounds alike each time.
    return added(self, targets, terms, independent=values.independent and terms.size == targets.size)


def in_torch(self: "torch.Tensor", indices: tuple["torch.Tensor", ...], values: "torch.Tensor") -> "torch.Tensor":
    if self.is_floating_point() and self.element_size() == 2:
        self, values = self.float(), values.float()
    return torch_put(self, indices, values, accumulate=True)


OPERATOR = putting(
    "index_put_accumulate",
    accumulates=True,
    reference=reference,
    in_torch=in_torch,
    summary=__doc__,
    notes=(
        "This is the API with `accumulate` true; index_put is the other.",
        "The sums are held to a float32 accumulator, or float64 for that dtype. The API widens float16 and bfloat16 "
        "before its atomic kernel, and the sorting kernels widen them on their own.",
        "Integers wrap, as upstream's own cases expect. Bools are joined by `or`.",
    ),
)
