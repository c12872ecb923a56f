"""The self that is added to the product of mat1 and mat2: its shapes, and when it is that product's bias."""

from typing import Literal

from opgold import declare
from opgold.declare import Shape, TensorSpec, cube, dtypes, shapes, socs

from ._arithmetic import is_16_bit_pair

Addend = Literal["matrix", "transposed", "bias", "row", "column", "one", "one_by_one"]

_SPLIT_K = 8  # from this many times M and N on, ascend310p and ascend910 split K, and then take no bias


def product_shape(mat1: TensorSpec, mat2: TensorSpec) -> Shape:
    return mat1.shape[0], mat2.shape[-1]


def _broadcasts_either_way(self: TensorSpec, mat1: TensorSpec, mat2: TensorSpec) -> bool:
    return shapes.broadcast_shape(self.shape, product_shape(mat1, mat2)) is not None


def _fits_by_two_axes(mat1: TensorSpec, mat2: TensorSpec, out: TensorSpec) -> bool:
    shape = product_shape(mat1, mat2)
    return out.size == 0 if 0 in shape else out.shape[:2] == shape


_WRONG_RANK = declare.unchecked_if(
    "if self has rank 0 and its storage shape does not", lambda self: not self.rank and self.layout.storage_shape
)
_WRONG_SELF = declare.unchecked_if("if self and the product broadcast to a larger shape", _broadcasts_either_way)
_WRONG_OUT = declare.unchecked_if("beyond the first two axes, or if out and the product are empty", _fits_by_two_axes)


@declare.rule("self broadcasts to the product", _WRONG_SELF, needs=["rank", "self_rank"])
def self_broadcasts(self: TensorSpec, mat1: TensorSpec, mat2: TensorSpec) -> bool:
    return shapes.broadcast_shape(self.shape, product_shape(mat1, mat2)) == product_shape(mat1, mat2)


@declare.rule("out has the shape of the product", _WRONG_OUT, needs=["rank"])
def out_shape(mat1: TensorSpec, mat2: TensorSpec, out: TensorSpec) -> bool:
    return out.shape == product_shape(mat1, mat2)


RULES = (declare.rank_in("self", (1, 2), _WRONG_RANK), self_broadcasts, out_shape)


def addend_shape(addend: Addend, shape: Shape, columns: int) -> Shape:
    """`shape` is M and K."""
    smaller = {"bias": (columns,), "row": (1, columns), "column": (*shape[:1], 1), "one": (1,), "one_by_one": (1, 1)}
    return smaller.get(addend, (*shape[:1], columns))


def is_bias(self: TensorSpec, mat1: TensorSpec, mat2: TensorSpec, out: TensorSpec, soc: str) -> bool:
    if self.shape not in (out.shape[1:], (1, out.shape[1])):
        return False
    if soc in cube.FLOAT16_ONLY:
        return self.dtype == mat1.dtype == mat2.dtype == dtypes.FLOAT16 and mat1.shape[1] < _SPLIT_K * max(out.shape)
    widens = is_16_bit_pair(mat1.dtype, mat2.dtype) and out.dtype == dtypes.FLOAT32
    return (mat1.dtype, self.dtype) != (dtypes.BFLOAT16, dtypes.FLOAT16) and not (widens and soc in socs.A2_A3)
