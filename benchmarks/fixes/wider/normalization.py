"""Fixes of the normalizations."""

import math

from benchmarks.fixes.read._nn import UB_BYTES, VECTOR_CORES
from benchmarks.fixes.trigger import Call, align_up, ceil_div, trigger


@trigger(
    "ops-nn ef041fdfb",
    "layer_norm",
    example="""
op: layer_norm
cases:
  example:
    input: {dtype: float32, shape: [4096, 160]}
    normalized_shape: [160]
""",
)
def partial_sums_overrun_their_scratch(call: Call) -> bool:
    """The faster two-pass kernel had 1024 bytes for the partial sums of a tile, however many rows it has. It is an
    overrun within UB, which may take a memory checker to see."""
    x, columns = call["input"], math.prod(call.attrs["normalized_shape"])
    aligned = align_up(columns, 32 // x.itemsize)
    if not x.size or not 128 < aligned <= 16384:
        return False
    affine = next((call[name] for name in ("weight", "bias") if name in call.tensors), x)
    row_bytes, room = aligned * (2 * affine.itemsize + 4 * x.itemsize + 4), UB_BYTES - 1024
    fitting = room // row_bytes
    while fitting * row_bytes > room - 4 * align_up(fitting, 8):
        fitting -= 1
    tile = min(fitting, ceil_div(x.size // columns, VECTOR_CORES))
    sums = (1 << (columns - 1).bit_length()) // 128
    return (tile - 1) * align_up(sums, 8) + sums > 256
