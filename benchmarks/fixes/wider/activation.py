"""Fixes of the activations."""

from benchmarks.fixes.read._nn import UB_BYTES, VECTOR_CORES, around
from benchmarks.fixes.trigger import Call, align_up, ceil_div, trigger


@trigger(
    "ops-nn 7e4321478",
    "softmax",
    "softmax_backward",
    example="""
op: softmax
cases:
  example:
    self: {dtype: float32, shape: [2048, 200]}
    dim: 1
""",
)
def sums_of_a_row_overrun_their_scratch(call: Call) -> bool:
    """The kernels that hold whole rows in UB had 512 bytes for the partial sums of a tile, however many rows it has.
    It is an overrun within UB, which may take a memory checker to see."""
    x = call["self" if call.op == "softmax" else "grad_output"]
    rows, length, inner = around(x, call.attrs["dim"])
    if not x.size or inner != 1 or not 128 < length <= 16384:
        return False
    per_element = 4 + 4 * x.itemsize if call.op == "softmax" else 6 * x.itemsize
    fitting = (UB_BYTES - 1536) // (align_up(length, 32 // x.itemsize) * per_element)
    tile = min(fitting, ceil_div(rows, VECTOR_CORES))
    sums = 1 << ((ceil_div(length, 64) - 1).bit_length() - 1)
    return (tile - 1) * align_up(sums, 8) + sums > 128
