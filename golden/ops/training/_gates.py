"""What SwiGlu and its gradient share: an axis of x whose first half gates the second."""

import math

import numpy as np

from opgold import declare
from opgold.declare import BoundedArray, Rule, Shape, Tensor, TensorSpec, dtypes, shapes, socs

DTYPES = declare.on_socs(dtypes.FLOATS, without=[socs.ASCEND310B, socs.ASCEND910])
_WRONG_DIM = declare.unchecked_if(
    "beyond int32, to which it is truncated", lambda dim: abs(dim) >= 2**31, declare.TILING
)
X = declare.tensor("*outer length@dim *inner", DTYPES, wrong_shape=_WRONG_DIM)
NOTES = (
    "float16 and bfloat16 are computed in float32. A gate of -Inf gives NaN, as in torch.",
    "The sigmoid may be 0 where exp(-gate) overflows float32. Before ascend950, that exponential may saturate instead.",
)


def halved(x: TensorSpec, dim: int) -> Shape:
    return shapes.with_length(x.shape, dim, x.shape[dim] // 2) if shapes.has_axis(x.rank, dim) else x.shape


def half_row(x: TensorSpec, dim: int) -> int:
    return math.prod(shapes.around(x.shape, dim)[1:]) // 2


def _row_is_even(x: TensorSpec, dim: int) -> bool:
    return math.prod(x.shape[dim:]) % 2 == 0


@declare.rule(
    "the axis dim of x has an even length",
    declare.unchecked_if("if the axes after it have an even product", _row_is_even, declare.TILING),
    needs=["dim_range"],
)
def even_length(x: TensorSpec, dim: int) -> bool:
    return x.shape[dim] % 2 == 0


@declare.rule(
    "the axes of half of x, from dim to the last, have a multiple of 64 bytes",
    declare.TILING,
    needs=[even_length, "dtype"],
    socs=[socs.ASCEND310P],
)
def aligned_halves(x: TensorSpec, dim: int) -> bool:
    return not x.size or half_row(x, dim) * x.dtype.bits % (8 * 64) == 0


def rules(*tensors: str) -> list[Rule]:
    max_rank = declare.rank_at_most(["x"], 8, declare.UNCHECKED)
    return [declare.format_in(tensors, declare.LIKE_ND), max_rank, even_length, aligned_halves]


QUANTITIES = (*declare.around_axis("x", "dim"), half_row)


def halves(x: Tensor, dim: int) -> tuple[BoundedArray, BoundedArray]:
    """Each with one row for each place on the axes before dim."""
    both = declare.bounded(x).reshape(shapes.around(x.shape, dim)[0], 2, -1)
    return both[:, 0], both[:, 1]


def sigmoid(gate: BoundedArray, soc: str) -> BoundedArray:
    found = 1 / (1 + declare.exp(-gate))
    return found if soc == socs.ASCEND950 else found.widened(np.where(gate.value < -88, 2.0**-127, 0))
