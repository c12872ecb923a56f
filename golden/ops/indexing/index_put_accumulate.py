"""IndexPut that accumulates: add each element of `values` to its position in `self[indices]`, also for repeats."""

from opgold import declare
from opgold.declare import Array, BoundedArray, Tensor, torch

from . import _put as family
from ._writes import added


@family.operator(
    accumulates=True,
    notes=(
        "This is the API with `accumulate` true; index_put covers `accumulate` false.",
        "The sums are checked against the error bound of a float32 accumulator, or of a float64 accumulator for "
        "float64. The API widens float16 and bfloat16 before its atomic kernel, and the sorting kernels widen them "
        "internally.",
        "Integers wrap around, as upstream's own cases expect. Bools are combined with a logical OR.",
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
