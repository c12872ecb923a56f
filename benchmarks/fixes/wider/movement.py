"""Bugs of the operators that only move elements."""

from itertools import accumulate, pairwise

from benchmarks.fixes.read._math import FLOATS, UB_BYTES, around
from benchmarks.fixes.read.movement import NOT_COPIED_ON_AI_CORE
from benchmarks.fixes.trigger import Call, align_up, ceil_div, trigger
from benchmarks.fixes.unread.movement import _split_grid, _splits_by_simt


def _chunk_sizes(call: Call) -> list[int]:
    rows, _, inner = around(call["self"], call.attrs["dim"])
    return [chunk.size // max(rows * inner, 1) for name, chunk in call.tensors.items() if name.startswith("out_")]


def _tile_shape(height: int, width: int, block: int, room: int) -> tuple[int, int]:
    """The rows and columns that SplitV loads at a time from a core's band. `room` is a buffer's elements."""
    rows = min(height, block)
    columns = min(room // rows // block * block, width)
    more = room // (align_up(columns, block) + 2 * block) - rows
    return height if height <= rows + more else rows + max(more, 0) // block * block, columns


def _overflows_a_clipped_tile(
    ends: list[int], band: tuple[int, int], tile: tuple[int, int], block: int, room: int
) -> bool:
    """Whether the padded pieces of a tile that passes the end of the band do not all fit the output buffer."""
    (start, band_end), (rows, columns) = band, tile
    ends = [end for end in ends if end > start]
    while start < band_end:
        reach = min(start + columns, ends[-1])
        stop = min(reach, band_end)
        edges = [start, *(end for end in ends if start < end < stop)]
        if reach < band_end and len(edges) > 1 and stop not in ends:
            # A cut leaves a whole block on either side of it.
            stop = min(stop, next(end for end in (*ends, band_end) if end > stop) - block, band_end - block)
            stop = stop if stop - edges[-1] >= block else edges.pop()
        used = 0
        for left, right in pairwise([*edges, stop]):
            is_cut = left == start or right == stop
            used += align_up(rows * (align_up(right - left, block) if is_cut else right - left), block)
            if used > room and left > start:
                if reach > band_end:
                    return True
                stop = left
                break
        start = stop
    return False


@trigger(
    "ops-math b23de8e3c",
    "split",
    example="""
op: split
cases:
  example:
    self: {dtype: float32, shape: [16, 189520]}
    split_size: [53446, 28353, 397, 95343, 11981]
    dim: 1
""",
)
def columns_skipped_after_a_full_buffer(call: Call) -> bool:
    """When the padded pieces of a tile did not fit the output buffer, the kernel for unlike chunks went on from the
    first that was left. If the tile passed the end of the core's band, it went on too far by that excess. Over 512
    chunks are split in several calls, and are left out."""
    x = call["self"]
    if not x.size or not x.rank or x.dtype in NOT_COPIED_ON_AI_CORE:
        return False
    (rows, length, inner), sizes = around(x, call.attrs["dim"]), _chunk_sizes(call)
    if len(set(sizes)) < 2 or not 2 <= sum(map(bool, sizes)) <= len(sizes) <= 512:
        return False
    if _splits_by_simt(x, sizes, rows * inner):
        return False
    m, n = _split_grid(rows, width := length * inner, x.itemsize)
    bands = [band * (width // n) + min(band, width % n) for band in range(n + 1)]
    ends = sorted({end * inner for end in accumulate(sizes)})
    pieces = [(end - start) * x.itemsize for start, end in pairwise(sorted({*bands, *ends}))]
    ratio, least = (0.8, 24576) if rows == 1 else (0.9, 49152)
    if sum(piece > 128 and piece * (rows // m) > least for piece in pieces) > ratio * len(pieces):
        return False  # copied without going through registers
    block, lists = 32 // x.itemsize, align_up(8 * len(sizes), 32) + align_up(4 * len(sizes), 32)
    room = (UB_BYTES - lists) // 4 // 32 * block
    return any(
        _overflows_a_clipped_tile(
            ends, (start, end), _tile_shape(ceil_div(rows, m), end - start, block, room), block, room
        )
        for start, end in pairwise(bands[:-1])
    )


@trigger(
    "ops-math b22974059",
    "split",
    soc="ascend910b",
    example="""
op: split
cases:
  example:
    self: {dtype: float32, shape: [2, 36000]}
    split_size: [
      500, 500, 500, 500, 500, 500, 500, 500, 500, 500, 500, 500, 500, 500, 500, 500, 500, 500,
      500, 500, 500, 500, 500, 500, 500, 500, 500, 500, 500, 500, 500, 500, 500, 500, 500, 500,
      500, 500, 500, 500, 500, 500, 500, 500, 500, 500, 500, 500, 500, 500, 500, 500, 500, 500,
      500, 500, 500, 500, 500, 500, 500, 500, 500, 500, 500, 500, 500, 500, 500, 500, 500, 500]
    dim: 1
""",
)
def group_of_64_too_small_for_its_kernel(call: Call) -> bool:
    """Over 64 chunks of a large input with few rows were split in groups of 64, which only SplitV2 takes. A group of
    65536 elements or fewer then went to SplitV, which takes 32. The fix has no description; this is from its diff."""
    x, dim = call["self"], call.attrs["dim"]
    if call.api != "aclnnSplitWithSize" or x.dtype not in FLOATS or x.size <= 65536 or dim % x.rank == 0:
        return False
    (rows, _, inner), sizes = around(x, dim), _chunk_sizes(call)
    if rows > 32 // x.itemsize or len(sizes) <= 64:
        return False
    groups = (sizes[start : start + 64] for start in range(0, len(sizes), 64))
    return any(len(group) > 32 and 0 < rows * sum(group) * inner <= 65536 for group in groups)
