"""Fixes of Topk and Sort."""

from benchmarks.fixes.read._math import CORES, FLOATS, around
from benchmarks.fixes.read.ordering import SORTED_WHOLE_ABOVE, Selection
from benchmarks.fixes.trigger import Call, ceil_div, trigger


def _sorts_result_in_tiles(top: Selection) -> bool:
    """Whether the k results are too many for one core to sort at once."""
    return top.is_sorted and top.k > (2048 if top.itemsize == 8 else 4096) and top.length < SORTED_WHOLE_ABOVE


@trigger(
    "ops-nn 545be581c",
    "topk",
    example="""
op: topk
cases:
  example:
    self: {dtype: float32, shape: [5, 5]}
    k: 5
    dim: 0
    sorted: false
""",
)
def copy_numbered_along_the_last_axis(call: Call) -> bool:
    """A whole axis, unsorted, is copied, and its indices were numbered as if it were the last."""
    outer, length, inner = around(call["self"], call.attrs["dim"])
    return not call.attrs["sorted"] and call.attrs["k"] == length > 1 and inner > 1 and outer > 0


@trigger(
    "ops-math 7a85434a6",
    "topk",
    example="""
op: topk
cases:
  example:
    self: {dtype: float32, shape: [3, 50, 20]}
    k: 4
    dim: 1
""",
)
def merged_rows_overwrite_indices(call: Call) -> bool:
    """In the template for a short axis that is not the last, the merge sort wrote eight bytes an element into rows
    that were sized for the values alone. The condition is that of the path, and so necessary."""
    x, top = call["self"], Selection.of(call)
    if x.rank < 2 or call.attrs["dim"] % x.rank == x.rank - 1 or not (x.size and top.k):
        return False
    outer, length, inner = around(x, call.attrs["dim"])
    if not 2 <= length <= 2048 or (inner * x.itemsize < 32 and outer >= 1024):
        return False
    is_merged = x.dtype == "float32" or (x.dtype in FLOATS and length <= 1024)
    return is_merged and (top.is_sorted or top.k < length)


@trigger(
    "ops-math ed13e8bff",
    "sort",
    example="""
op: sort
cases:
  example:
    self: {dtype: int8, shape: [4294967311]}
    dim: 0
""",
)
def long_axis_wraps_to_a_short_one(call: Call) -> bool:
    """The routes for axes of up to 512 looked at the low 32 bits of the length. Necessary: each dtype has a limit of
    its own below that. Counts of rows wrapped too, but only from 2^37 on."""
    x = call["self"]
    length = around(x, call.attrs["dim"])[1]
    return x.size > 0 and x.dtype != "float64" and length >= 2**32 and length % 2**32 <= 512


@trigger(
    "ops-math a1ac1638b",
    "topk",
    example="""
op: topk
cases:
  example:
    self: {dtype: float32, shape: [100000]}
    k: 5001
""",
)
def int64_indices_padded_as_int32(call: Call) -> bool:
    """The sort of many results padded its int64 indices to eight, where the tiling had counted to four, so its last
    buffer passed the workspace by 32 bytes. Necessary: with several rows, it depends on how many are sorted at
    once."""
    top = Selection.of(call)
    if not (top.reaches_kernel and _sorts_result_in_tiles(top)):
        return False
    return any(1 <= top.k * rows % 8 <= 4 for rows in range(1, min(top.rows, 8) + 1))


@trigger(
    "ops-math 1a303c365",
    "topk",
    example="""
op: topk
cases:
  example:
    self: {dtype: float32, shape: [1000000]}
    k: 500
""",
)
def buffers_reused_without_waiting(call: Call) -> bool:
    """Radix select loaded a core's next tile of a row into a buffer still in use, and the sort of many results freed
    one too early. These are races, so the condition is only necessary."""
    top = Selection.of(call)
    if not top.reaches_kernel or top.is_sorted_since_june or top.length >= SORTED_WHOLE_ABOVE:
        return False
    if _sorts_result_in_tiles(top):
        return True
    tile, longest = top.multi_core_tile(), 5120 if top.itemsize == 8 else 7680
    merges_in_one_tile = top.k * ceil_div(top.length, longest) <= longest
    return top.rows < CORES and tile is not None and top.length > tile * CORES and not merges_in_one_tile
