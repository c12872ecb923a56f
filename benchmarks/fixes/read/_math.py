"""What the triggers of ops-math's fixes share."""

import math

from benchmarks.fixes.trigger import Operand

# Of ascend950.
CORES, UB_BYTES, CACHE_LINE, REGISTER_BYTES = 64, 253952, 256, 256
FLOATS = ("float16", "bfloat16", "float32")


def around(tensor: Operand, dim: int) -> tuple[int, int, int]:
    """The product of the axes before `dim`, its own length, and the product of those after it."""
    shape = tensor.shape or (1,)
    dim %= len(shape)
    return math.prod(shape[:dim]), shape[dim], math.prod(shape[dim + 1 :])
