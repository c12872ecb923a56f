"""torch's own call for each operator of the family, in the dtype of the case. Only `--backend torch` imports this."""

import torch
from torch import Tensor

from opgold.declare import Ints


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
