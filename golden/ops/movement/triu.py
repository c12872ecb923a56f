"""Triu: in each matrix, keep the elements on and above one diagonal, and set the rest to zero."""

from opgold import declare
from opgold.declare import Array, Tensor, torch

from . import _triangles as family


@family.operator(
    "triu", declare.rank_at_least(["self"], 2, declare.unchecked_if_empty("self")), declare.no_private_format(["self"])
)
def triu(self: Tensor, diagonal: int = 0) -> Array:
    return family.kept(self, lambda number: number >= diagonal)


@triu.in_torch
def _in_torch(self: "torch.Tensor", diagonal: int) -> "torch.Tensor":
    return self.triu(family.within(diagonal, self.shape))
