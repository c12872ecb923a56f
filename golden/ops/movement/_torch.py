"""torch's own call for each operator of the family, in the dtype of the case. Only `--backend torch` imports this."""

from typing import Any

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


def masked_fill(self: Tensor, mask: Tensor, value: Any) -> Tensor:
    return self.masked_fill(mask, value)


def masked_fill_tensor(self: Tensor, mask: Tensor, value: Tensor) -> Tensor:
    return self.masked_fill(mask, value.to(self.dtype))


def fill(self: Tensor, value: Any) -> Tensor:
    return torch.full_like(self, value)


def fill_tensor(self: Tensor, value: Tensor) -> Tensor:
    return torch.empty_like(self).fill_(value.reshape(()).to(self.dtype))


def masked_select(self: Tensor, mask: Tensor) -> Tensor:
    return self.masked_select(mask.bool())


def where(self: Tensor, other: Tensor, condition: Tensor) -> Tensor:
    common = torch.promote_types(self.dtype, other.dtype)
    return torch.where(condition.bool(), self.to(common), other.to(common))


def copy(self: Tensor, src: Tensor) -> Tensor:
    return torch.empty_like(self).copy_(src)


def stack(tensors: list[Tensor], dim: int) -> Tensor:
    return torch.stack(tensors, dim)


def chunk_cat(tensors: list[Tensor], num_chunks: int) -> Tensor:
    if not hasattr(torch, "_chunk_cat") or not all(each.numel() for each in tensors):
        raise NotImplementedError("torch has it from release 2.3 on, and not for empty tensors")
    return torch._chunk_cat(tensors, 0, num_chunks)


def unfold_grad(grad_out: Tensor, input_sizes: Ints, dim: int, size: int, step: int) -> Any:
    return torch.ops.aten.unfold_backward(grad_out, input_sizes, dim, size, step)


def matrix_set_diag(x: Tensor, diagonal: Tensor) -> Tensor:
    return x.diagonal_scatter(diagonal, 0, -2, -1)


def flip(self: Tensor, dims: Ints) -> Tensor:
    return self.flip(dims)


def roll(self: Tensor, shifts: Ints, dims: Ints) -> Tensor:
    return self.roll(shifts, dims)


def tril(self: Tensor, diagonal: int) -> Tensor:
    return self.tril(diagonal)


def triu(self: Tensor, diagonal: int) -> Tensor:
    return self.triu(diagonal)


def repeat(self: Tensor, repeats: Ints) -> Tensor:
    return self.repeat(repeats)


def expand(self: Tensor, size: Ints) -> Tensor:
    return torch.expand_copy(self, size)


def slice(self: Tensor, dim: int, start: int, end: int, step: int) -> Tensor:
    return torch.slice_copy(self, dim, start, end, step)


def channel_shuffle(self: Tensor, groups: int) -> Tensor:
    return torch.channel_shuffle(self, groups)
