"""Tril: in each matrix, keep the elements on and below one diagonal, and set the rest to zero."""

from opgold import declare
from opgold.declare import Array, Tensor, socs, torch

from . import _triangles as family


@family.operator("tril", declare.rank_at_least(["self"], 2), without=(socs.ASCEND310P,))
def tril(self: Tensor, diagonal: int = 0) -> Array:
    return family.kept(self, lambda number: number <= diagonal)


@tril.in_torch
def _in_torch(self: "torch.Tensor", diagonal: int) -> "torch.Tensor":
    return self.tril(family.within(diagonal, self.shape))
