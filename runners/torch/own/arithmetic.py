"""Elementwise operators, reductions, products, norms and ordering."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from opgold.golden.tensor.tensors import TensorSpec
from opgold.golden.traced.tensors import torch_dtype_of

Ints = tuple[int, ...]


def add(self: Tensor, other: Tensor, alpha: Any) -> Tensor:
    return torch.add(self, other, alpha=alpha)


def mul(self: Tensor, other: Tensor) -> Tensor:
    return self * other


def div(self: Tensor, other: Tensor, mode: int) -> Tensor:
    return torch.div(self, other, rounding_mode=(None, "trunc", "floor")[mode])


def pow(self: Tensor, exponent: Tensor) -> Tensor:
    return self**exponent


def exp(self: Tensor) -> Tensor:
    return self.exp()


def tanh(self: Tensor) -> Tensor:
    return self.tanh()


def gelu(self: Tensor, approximate: int) -> Tensor:
    return functional.gelu(self, approximate="tanh" if approximate else "none")


def softplus(self: Tensor, beta: float, threshold: float) -> Tensor:
    return functional.softplus(self, beta, threshold)


def cast(self: Tensor, dtype: torch.dtype) -> Tensor:
    return self.to(dtype, copy=True)


def sum(self: Tensor, dim: Ints, keepdim: bool, dtype: torch.dtype) -> Tensor:
    return self.sum(dim or None, keepdim, dtype=dtype)


def mean(self: Tensor, dim: Ints, keepdim: bool, dtype: torch.dtype) -> Tensor:
    return self.mean(dim or None, keepdim, dtype=dtype)


def var(self: Tensor, dim: Ints, correction: int, keepdim: bool) -> Tensor:
    return self.var(dim or None, correction=correction, keepdim=keepdim)


def cumsum(self: Tensor, dim: int, dtype: torch.dtype, exclusive: bool, reverse: bool) -> Tensor:
    if exclusive or reverse:
        raise NotImplementedError("its cumsum is neither exclusive nor reversed")
    return self.cumsum(dim, dtype=dtype)


def matmul(self: Tensor, mat2: Tensor) -> Tensor:
    return self @ mat2


def bmm(self: Tensor, mat2: Tensor) -> Tensor:
    return self.bmm(mat2)


def addmm(self: Tensor, mat1: Tensor, mat2: Tensor, beta: float, alpha: float) -> Tensor:
    return self.addmm(mat1, mat2, beta=beta, alpha=alpha)


def softmax(self: Tensor, dim: int) -> Tensor:
    return self.softmax(dim)


def softmax_backward(grad_output: Tensor, output: Tensor, dim: int) -> Any:
    return torch.ops.aten._softmax_backward_data(grad_output, output, dim, grad_output.dtype)


def layer_norm(input: Tensor, normalized_shape: Ints, weight: Tensor | None, bias: Tensor | None, eps: float) -> Any:
    if input.is_cpu and input.element_size() == 2:  # only then does it keep the statistics in float32, as devices do
        weight = torch.ones(normalized_shape) if weight is None else weight.float()
        bias = None if bias is None else bias.float()
    return torch.native_layer_norm(input, normalized_shape, weight, bias, eps)


def rms_norm(x: Tensor, gamma: Tensor, epsilon: float) -> Any:
    """torch gives no rstd."""
    rstd = (x.float().square().mean(tuple(range(-gamma.ndim, 0)), keepdim=True) + epsilon).rsqrt()
    return functional.rms_norm(x, list(gamma.shape), gamma, epsilon), rstd


def argmax(self: Tensor, dim: int, keepdim: bool, spec: TensorSpec) -> Tensor:
    return self.argmax(dim, keepdim).to(torch_dtype_of(spec.dtype))


def argmin(self: Tensor, dim: int, keepdim: bool, spec: TensorSpec) -> Tensor:
    return self.argmin(dim, keepdim).to(torch_dtype_of(spec.dtype))


def sort(self: Tensor, stable: bool, dim: int, descending: bool) -> Any:
    return self.sort(stable=stable, dim=dim, descending=descending)


def topk(self: Tensor, k: int, dim: int, largest: bool, sorted: bool) -> Any:
    return self.topk(k, dim, largest, sorted)


def nonzero(self: Tensor) -> Tensor:
    return self.nonzero()
