"""torch's own call for each operator of the family, in the dtype of the case. Only `--backend torch` imports this."""

import torch
from torch import Tensor

from opgold import declare
from opgold.declare import Ints, TensorSpec


def cast(self: Tensor, dtype: torch.dtype) -> Tensor:
    return self.to(dtype, copy=True)


def cat(tensors: list[Tensor], dim: int) -> Tensor:
    return torch.cat(tensors, dim)


def split(self: Tensor, split_sections: int | None, split_size: Ints | None, dim: int) -> list[Tensor]:
    parts = (
        torch.split(self, split_sections or 0, dim) if split_size is None else self.split_with_sizes(split_size, dim)
    )
    return [each.clone() for each in parts]


def permute(self: Tensor, dims: Ints) -> Tensor:
    return torch.permute_copy(self, dims)


def repeat_interleave(self: Tensor, repeats: Tensor | None, int_repeats: int | None, dim: int | None) -> Tensor:
    return self.repeat_interleave(int_repeats or 0 if repeats is None else repeats, dim)


def repeat_interleave_grad(y_grad: Tensor, repeats: Tensor, axis: int, spec: TensorSpec) -> Tensor:
    return declare.torch_gradient(lambda x: x.repeat_interleave(repeats, axis), spec.shape, y_grad, widened=False)
