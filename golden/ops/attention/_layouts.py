"""The layouts of attention's tensors. B is the batch, N the heads, S the sequence, D a head's size, and H is N * D.

TND has all sequences end to end, and so counts as one batch of T tokens.
"""

import math
from typing import NamedTuple, TypeVar

from opgold.declare import Array, BoundedArray, Shape, TensorSpec, torch

PACKED = "TND"
_ORDERS = {"BSH": "BSND", "SBH": "SBND", "BSND": "BSND", "BNSD": "BNSD", PACKED: "BSND"}
_A = TypeVar("_A", Array, BoundedArray)


class Axes(NamedTuple):
    batch: int
    heads: int
    length: int
    size: int

    def shape(self, layout: str) -> Shape:
        lengths = dict(zip("BNSD", self, strict=True)) | {"T": self.length, "H": self.heads * self.size}
        return tuple(lengths[letter] for letter in layout)


def axes_of(shape: Shape, layout: str, heads: int) -> Axes:
    """`heads` counts only where the layout has H."""
    lengths = {"B": 1} | dict(zip(layout.replace("T", "S"), shape, strict=True))
    if "H" in lengths:
        lengths |= {"N": heads, "D": lengths["H"] // max(heads, 1)}
    return Axes(*(lengths[letter] for letter in "BNSD"))


def has_axes(spec: TensorSpec, layout: str, axes: Axes) -> bool:
    return spec.shape == axes.shape(layout)


def _permutation(layout: str) -> list[int]:
    return [_ORDERS[layout].index(letter) for letter in "BNSD"]


def _split(layout: str, axes: Axes) -> Shape:
    return axes.shape(_ORDERS[layout])


def as_bnsd(array: Array, layout: str, heads: int) -> Array:
    return array.reshape(_split(layout, axes_of(array.shape, layout, heads))).transpose(_permutation(layout))


def from_bnsd(array: _A, layout: str) -> _A:
    shape = Axes(*array.shape).shape(layout)
    return array.transpose(["BNSD".index(letter) for letter in _ORDERS[layout]]).reshape(shape)


def torch_bnsd(tensor: "torch.Tensor", layout: str, heads: int) -> "torch.Tensor":
    tensor = tensor[None] if layout == PACKED else tensor
    tensor = torch.unflatten(tensor, -1, (heads, tensor.shape[-1] // heads)) if "H" in layout else tensor
    return tensor if layout == "BNSD" else tensor.movedim(_ORDERS[layout].index("S"), 2)


def torch_from_bnsd(tensor: "torch.Tensor", layout: str) -> "torch.Tensor":
    tensor = tensor.movedim(2, _ORDERS[layout].index("S"))
    return tensor[0] if layout == PACKED else tensor.flatten(2) if "H" in layout else tensor


def work_of(query: Axes, keys: int) -> int:
    """Each score takes several passes, beside its two products."""
    return math.prod(query[:3]) * keys * (4 + query.size // 32)
