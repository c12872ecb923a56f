"""Operators that move, index and pad, and their gradients."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from opgold.golden.tensor.tensors import TensorSpec

Ints = tuple[int, ...]


def gradient(forward: Callable[[Tensor], Tensor], spec: TensorSpec, of_output: Tensor) -> Tensor:
    """Of the input of a linear function, by autograd."""
    x = of_output.new_zeros(spec.shape, requires_grad=True)
    return torch.autograd.grad(forward(x), x, of_output)[0]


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
    return gradient(lambda x: x.repeat_interleave(repeats, axis), spec, y_grad)


def gather(self: Tensor, dim: int, index: Tensor) -> Tensor:
    return self.gather(dim, index.long())


def index_select(self: Tensor, dim: int, index: Tensor) -> Tensor:
    return self.index_select(dim, index)


def index_add(self: Tensor, dim: int, index: Tensor, source: Tensor, alpha: Any) -> Tensor:
    return self.index_add(dim, index, source, alpha=alpha)


def index_copy(self: Tensor, dim: int, index: Tensor, source: Tensor) -> Tensor:
    return self.index_copy(dim, index.long(), source)


def index_fill(self: Tensor, dim: int, index: Tensor, value: Any) -> Tensor:
    return self.index_fill(dim, index.long(), value)


def index_put(self: Tensor, indices: list[Tensor], values: Tensor) -> Any:
    return torch.ops.aten.index_put(self, [each if each.numel() else None for each in indices], values)


def index_put_accumulate(self: Tensor, indices: list[Tensor], values: Tensor) -> Any:
    return torch.ops.aten.index_put(self, [each if each.numel() else None for each in indices], values, True)


def scatter(self: Tensor, dim: int, index: Tensor, src: Tensor | None, value: Any, reduce: int) -> Tensor:
    how: Any = {"reduce": ("add", "multiply")[reduce - 1]} if reduce else {}
    return self.scatter(dim, index.long(), value if src is None else src, **how)


def scatter_add(self: Tensor, dim: int, index: Tensor, src: Tensor) -> Tensor:
    return self.scatter_add(dim, index.long(), src)


def arg_max_grad(var: Tensor, dimension: int, indices: Tensor, updates: Tensor) -> Tensor:
    shape = list(var.shape)
    shape[dimension] = 1
    return var.scatter(dimension, indices.long().reshape(shape), updates.reshape(shape))


def embedding_backward(
    grad: Tensor, indices: Tensor, num_weights: int, padding_idx: int, scale_grad_by_freq: bool
) -> Any:
    return torch.ops.aten.embedding_dense_backward(grad, indices, num_weights, padding_idx, scale_grad_by_freq)


def pad_v2(x: Tensor, paddings: Tensor, constant_values: Tensor | None) -> Tensor:
    pads = paddings.reshape(-1, 2).flip(0).flatten().tolist()
    return torch.constant_pad_nd(x, pads, 0 if constant_values is None else constant_values.item())


def _padding(mode: str) -> tuple[Callable[..., Tensor], Callable[..., Tensor]]:
    def forward(self: Tensor, padding: Ints) -> Tensor:
        return functional.pad(self, padding, mode)

    def backward(grad_output: Tensor, padding: Ints, spec: TensorSpec) -> Tensor:
        return gradient(lambda x: forward(x, padding), spec, grad_output)

    return forward, backward


circular_pad, circular_pad_grad = _padding("circular")
reflection_pad, reflection_pad_grad = _padding("reflect")
replication_pad, replication_pad_grad = _padding("replicate")
