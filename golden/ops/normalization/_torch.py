"""torch's own call for each operator of the family, in the dtype of the case. Only `--backend torch` imports this."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from opgold.declare import Ints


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
