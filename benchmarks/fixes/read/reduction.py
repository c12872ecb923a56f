"""Fixes of the reductions and of Cumsum."""

from benchmarks.fixes.read._math import CORES, FLOATS, REGISTER_BYTES, UB_BYTES, around
from benchmarks.fixes.trigger import Call, align_up, ceil_div, trigger


def rows_side_by_side(rows: int, row_bytes: int) -> int:
    """How many outer rows Cumsum puts in one register, chosen by how evenly the groups fill the cores."""
    chosen, last = 1, -1
    for count in range(2, REGISTER_BYTES // row_bytes + 1):
        spare = ceil_div(rows, count) % CORES
        if spare == 0 or (last != 0 and spare > last):
            chosen = count
        last = spare if last != 0 else 0
    return chosen


@trigger(
    "ops-math 11be02a3b",
    "cumsum",
    example="""
op: cumsum
cases:
  example: {self: {dtype: float32, shape: [128, 3900]}, dim: 1}
""",
)
def whole_axis_nearly_fills_ub(call: Call) -> bool:
    """With many outer rows and a narrow inner one, the tiling found that the whole axis fits UB, and then counted the
    rows that fit in a UB smaller by 16896 bytes. It divided by that count when it was 0."""
    dtype = call["out"].dtype
    outer, length, inner = around(call["self"], call.attrs["dim"])
    if dtype not in FLOATS or outer < CORES or length <= 256 or not 0 < inner <= 16:
        return False
    row_bytes, is_widened = align_up(inner * call["out"].itemsize, 32), dtype != "float32"
    count = rows_side_by_side(outer, row_bytes * (2 if is_widened else 1))
    return count > 1 and UB_BYTES - 16896 < length * count * row_bytes * (3 if is_widened else 1) <= UB_BYTES
