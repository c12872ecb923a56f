"""torch's own call for each operator of the family, in the dtype of the case. Only `--backend torch` imports this."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional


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
