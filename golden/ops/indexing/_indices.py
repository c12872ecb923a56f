"""The axis on which an index names positions, and the rule about them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import Array, DType, Rule, Tensor, TensorSpec, fills, indices, shapes, torch


def has_scalar(self: TensorSpec, index: TensorSpec, **given: Any) -> bool:
    return any(each.rank == 0 for each in (self, index, given.get("source") or self))


RESHAPED = {"the API reshapes a tensor of rank 0 before the kernel sees it": has_scalar}


def index_range(*needs: str, wraps: bool = False) -> Rule:
    """Indices are device data, which no first phase reads: the rule is unchecked."""

    def holds(self: TensorSpec, index: TensorSpec, dim: int, soc: str) -> bool:
        return indices.is_in_range(index, length_of_axis(self, dim), negatives=wraps and soc in declare.socs.A2_A3)

    wrapping = "; before ascend950, from -length on" if wraps else ""
    text = f"each element of index is in [0, length - 1] of its axis{wrapping}"
    return Rule("index_range", text, holds, declare.UNCHECKED, needs)


def indexed(table: Mapping[str, Sequence[DType]], **options: Any) -> declare.Operand:
    """The input `self`, on whose axis `dim` the index names positions."""
    return declare.tensor("*outer length@dim *inner", table, scalar_ok=True, **options)


def length_of_axis(self: TensorSpec, dim: int) -> int:
    return shapes.around(self.shape, dim)[1]


def any_position(self: TensorSpec, index: TensorSpec, dim: int) -> fills.Fill:
    return indices.default_fill(index.dtype, length_of_axis(self, dim))


def positions_of(index: Tensor, length: int) -> Array:
    """As int64, with negative ones counted from the end."""
    positions = index.data.astype(np.int64) if index.data.size else np.zeros(index.shape, np.int64)
    return np.where(positions < 0, positions + length, positions)


def torch_index(index: "torch.Tensor", self: "torch.Tensor", dim: int) -> "torch.Tensor":
    return index.long().remainder(self.shape[dim] if self.dim() else 1)
