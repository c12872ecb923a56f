"""IndexPut that accumulates: add each of `values` at its place in `self[indices]`, however often that is named."""

from opgold import declare
from opgold.declare import Array, BoundedArray, Tensor, torch

from . import _put as family
from ._writes import added


@family.operator(
    accumulates=True,
    notes=(
        "This is the API with `accumulate` true; index_put is the other.",
        "The sums are held to a float32 accumulator, or float64 for that dtype. The API widens float16 and bfloat16 "
        "before its atomic kernel, and the sorting kernels widen them on their own.",
        "Integers wrap, as upstream's own cases expect. Bools are joined by `or`.",
    ),
)
def index_put_accumulate(self: Tensor, indices: tuple[Tensor, ...], values: Tensor) -> BoundedArray | Array:
    targets, terms = family.writes(self, indices, values.wide())
    return added(self, targets, terms)


@index_put_accumulate.in_torch
def _in_torch(self: "torch.Tensor", indices: tuple["torch.Tensor", ...], values: "torch.Tensor") -> "torch.Tensor":
    if self.is_floating_point() and self.element_size() == 2:
        self, values = self.float(), values.float()
    return family.torch_put(self, indices, values, accumulate=True)


HISTORY = [declare.added_check("9.1.0", "indices_dtype", "mask_shape")]
