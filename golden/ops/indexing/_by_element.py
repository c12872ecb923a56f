"""What gather and scatter share: each element of the index names one element of self, on the axis `dim`."""

from typing import TYPE_CHECKING

from opgold.golden.ops.indexing._indices import index_fill, is_in_range
from opgold.golden.spec.fields import Shape
from opgold.golden.spec.operator import Input
from opgold.golden.spec.rules import UNCHECKED, Rule
from opgold.golden.spec.socs import A2_A3
from opgold.golden.tensor import fills
from opgold.golden.tensor.shapes import around, has_axis, with_length
from opgold.golden.tensor.tensors import TensorSpec

if TYPE_CHECKING:
    import torch

RANGE_NOTE = (
    "Unlike torch, index may be int32, and on ascend910b and ascend910_93 a negative one counts from the end. The "
    "kernels of ascend950 do not wrap it. No API refuses an index out of range, so such a case never reaches a device."
)


def has_dim(self: TensorSpec, dim: int) -> bool:
    return has_axis(max(self.rank, 1), dim)


def axis_length(self: TensorSpec, dim: int) -> int:
    return around(self.shape, dim)[1]


def fits_beside(self: TensorSpec, index: TensorSpec, dim: int) -> bool:
    pairs = enumerate(zip(index.shape, self.shape, strict=False))
    return index.size == 0 or all(at == dim % self.rank or own <= room for at, (own, room) in pairs)


def range_rule(*needs: Rule) -> Rule:
    def holds(self: TensorSpec, index: TensorSpec, dim: int, soc: str) -> bool:
        return is_in_range(index, axis_length(self, dim), negatives=soc in A2_A3)

    text = "each element of index is in [0, length - 1] of its axis; before ascend950, from -length on"
    return Rule("index_range", text, holds, UNCHECKED, needs)


def _default_index(self: TensorSpec, index: TensorSpec, dim: int) -> fills.Fill:
    return index_fill(index.dtype, axis_length(self, dim))


INDEX = Input("index", fill=_default_index)


def index_shape(shape: Shape, dim: int, count: int, *, narrower: bool) -> Shape:
    lines = tuple(length - (narrower and length > 1) for length in shape)
    return with_length(lines, dim, count) if has_axis(len(shape), dim) else lines


def torch_index(index: "torch.Tensor", self: "torch.Tensor", dim: int) -> "torch.Tensor":
    return index.long().remainder(self.shape[dim] if self.dim() else 1)


def outer_size(index: TensorSpec, dim: int) -> int:
    return around(index.shape, dim)[0]


def inner_size(index: TensorSpec, dim: int) -> int:
    return around(index.shape, dim)[2]
