"""Bugs of the sums."""

from benchmarks.fixes.read._math import CORES, FLOATS, REGISTER_BYTES, UB_BYTES, around
from benchmarks.fixes.trigger import Call, align_up, ceil_div, trigger


def _folds(rows: int, inner: int, itemsize: int) -> tuple[int, int]:
    """Into how many parts Cumsum folds narrow rows, and the rows of a part."""
    padded = 1 << (rows - 1).bit_length()
    count = max(min(REGISTER_BYTES // align_up(inner * 4, 32), padded // 256, 8 if itemsize == 4 else 4), 1)
    count = 1 << (count.bit_length() - 1)
    return count, padded // count


def _folded_tile(rows: int, inner: int, itemsize: int) -> int:
    """How many of a core's rows are in UB at a time."""
    count, part = _folds(rows, inner, itemsize)
    row_bytes = (REGISTER_BYTES if itemsize == 4 else REGISTER_BYTES * 3 // 2) + inner * count * 4
    if part * row_bytes + REGISTER_BYTES + 10240 <= UB_BYTES:
        return rows
    return 1 << (((UB_BYTES - 27424) // row_bytes * count).bit_length() - 1)


@trigger(
    "ops-math a9da8fb39",
    "cumsum",
    example="""
op: cumsum
cases:
  example: {self: {dtype: float32, shape: [40, 8195]}, dim: 1, reverse: true}
""",
)
def short_last_tile_in_reverse(call: Call) -> bool:
    """In the kernel that folds a long axis of narrow rows, a last tile too short to fold was written, in reverse,
    from behind padding that it does not have. And its place in UB wrapped below 0 unless it was whole blocks."""
    out = call["out"]
    outer, length, inner = around(call["self"], call.attrs["dim"])
    if not call.attrs["reverse"] or out.dtype not in FLOATS or not out.size or inner > 16 or outer >= CORES:
        return False
    if _folded_tile(length, inner, out.itemsize) == length:
        return False
    share = ceil_div(length, CORES // outer)
    if _folds(share, inner, out.itemsize)[0] == 1:
        return False
    tile = _folded_tile(share, inner, out.itemsize)
    tails = (share % tile, length % share % tile)
    return any(0 < rows <= 256 and (rows.bit_count() > 1 or rows * inner % 8) for rows in tails)
