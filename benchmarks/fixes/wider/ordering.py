"""Bugs of the operators that compare elements."""

from benchmarks.fixes.read._math import around
from benchmarks.fixes.trigger import Call, trigger


@trigger(
    "ops-math e4b1a222a",
    "argmax",
    "argmin",
    example="""
op: argmax
cases:
  example: {self: {dtype: float16, shape: [3, 4]}, dim: 1}
""",
)
def supported_dtypes_read_after_their_end(call: Call) -> bool:
    """The lists of supported dtypes pointed to temporaries, so good dtypes were refused. What lay there decided
    which, so the condition is necessary: every call reads them."""
    return True


@trigger(
    "ops-math 91091ab2e",
    "topk",
    soc="ascend910b",
    example="""
op: topk
cases:
  example: {self: {dtype: float16, shape: [1500000000]}, k: 2000}
""",
)
def radix_counts_of_a_huge_row(call: Call) -> bool:
    """For the longest rows the counts of the tiles lie in the workspace, and were looked up from a core's first tile
    with a result instead of its first tile. Just below those rows, no tile fitted UB and the tiling went on.
    Necessary: that first tile of some core must hold no result."""
    x, k = call["self"], call.attrs["k"]
    length = around(x, call.attrs["dim"])[1]
    return (
        x.dtype in ("float16", "bfloat16") and x.size > 0 and 1_440_000_000 < length < 2**31 and 1000 < k < length / 50
    )


@trigger(
    "ops-math 4332f74d8",
    "argmax",
    example="""
op: argmax
cases:
  example:
    self: {dtype: float16, shape: [2147483700], at: {-1: 2}}
    dim: 0
    out: {dtype: int64}
""",
)
def index_passes_through_int32(call: Call) -> bool:
    """The kernel always wrote int32 indices, which were then widened. Necessary: the greatest element must also lie
    at 2^31 or beyond."""
    return call["out"].dtype == "int64" and call["self"].size > 0 and around(call["self"], call.attrs["dim"])[1] > 2**31
