"""What the triggers of indexing, pooling and normalization share."""

import math

from benchmarks.fixes.trigger import Operand

VECTOR_CORES = 64  # of ascend950
UB_BYTES = 253952
FLOATS = ("float16", "bfloat16", "float32")


def around(tensor: Operand, dim: int) -> tuple[int, int, int]:
    """The numbers of elements before, along and after an axis. Rank 0 counts as 1."""
    shape = tensor.shape or (1,)
    axis = dim % len(shape)
    return math.prod(shape[:axis]), shape[axis], math.prod(shape[axis + 1 :])
