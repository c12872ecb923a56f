"""What gather and scatter share: each element of the index names one element of self, on the axis `dim`."""

import math
from collections.abc import Sequence

import numpy as np

from opgold import declare
from opgold.declare import Array, DType, Rule, Shape, Tensor, TensorSpec, shapes

from ._indices import any_position, positions_of

INDEX = declare.tensor(fill=any_position)
QUANTITIES = declare.around_axis("index", "dim")
RANGE_NOTE = (
    "Unlike torch, index may be int32, and on ascend910b and ascend910_93 a negative index counts from the end. The "
    "kernels of ascend950 do not support a negative index. No API rejects an index out of range, so such a case never "
    "reaches a device."
)

index_dtype = Rule(
    "index_dtype",
    "index is int32 or int64, or empty",
    lambda index: index.dtype in declare.indices.DTYPES or index.size == 0,
)


@declare.rule("index is empty, or no longer than self on any axis but dim", needs=["same_rank", "dim_range"])
def index_fits(self: TensorSpec, index: TensorSpec, dim: int) -> bool:
    pairs = enumerate(zip(index.shape, self.shape, strict=False))
    return index.size == 0 or all(at == dim % self.rank or own <= space for at, (own, space) in pairs)


def index_for(
    shape: Shape, dim: int, count: int, pattern: declare.indices.Pattern, dtype: DType, *, narrower: bool
) -> TensorSpec:
    lines = tuple(length - (narrower and length > 1) for length in shape)
    lines = shapes.with_length(lines, dim, count) if shapes.has_axis(len(shape), dim) else lines
    return declare.indices.tensor(dtype, lines, shapes.around(shape, dim)[1], pattern, dim)


def flat_by_element(shape: Shape, axis: int, index: Tensor) -> Array:
    """In the shape of the index: the row-major position that each of its elements names. Rank 0 counts as rank 1."""
    shape = shape or (1,)
    positions = np.atleast_1d(positions_of(index, shape[axis]))
    flat: Array = positions * math.prod(shape[axis % len(shape) + 1 :])
    grids: Sequence[Array] = np.indices(positions.shape, sparse=True)
    for at, grid in enumerate(grids):
        if at != axis % len(shape):
            flat += grid * math.prod(shape[at + 1 :])
    return flat.reshape(index.shape)
