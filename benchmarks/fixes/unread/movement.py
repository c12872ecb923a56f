"""Fixes of Cat and Split."""

import math
from itertools import accumulate, pairwise

from benchmarks.fixes.read._math import CORES, REGISTER_BYTES, UB_BYTES, around
from benchmarks.fixes.read.movement import NOT_COPIED_ON_AI_CORE, is_plain_copy, joined
from benchmarks.fixes.trigger import Call, Operand, ceil_div, trigger


def _column_cut(rows: int, widths: list[int], itemsize: int) -> tuple[list[int], int, int, int] | None:
    """Where Concat's cores share out unaligned columns: the widths in the kernel's elements, and the rows and columns
    of a tile and the columns of a core. Else None."""
    are_alike = len(set(widths)) == 1
    if all(width * itemsize % 32 == 0 for width in widths) or itemsize > 8:
        return None
    size = 4 if itemsize == 8 else 2 if itemsize == 1 and are_alike and widths[0] % 2 == 0 else itemsize
    widths = [width * itemsize // size for width in widths]
    total, block, least_rows = sum(widths), 32 // size, min(64, rows)
    room = min((UB_BYTES // 2 - 1024) // size // 2, 65535)
    spare = room - block * (sum(width % block != 0 for width in widths) + 1)
    wide = spare // least_rows // block * block
    if total >= wide and are_alike:
        wide, spare = room // least_rows // block * block, room
    wide = min(wide, total)
    if wide <= 0 or ceil_div(rows, high := min(spare // wide, rows)) > CORES // 2:
        return None
    cores = CORES // ceil_div(rows, high)
    unit = widths[0] if are_alike and widths[0] * size <= 128 else block
    while ceil_div(total, wide) < cores and wide * size >= 256 and wide * high * size >= 4096:
        wide = wide // 2 // unit * unit
    return (widths, high, wide, ceil_div(ceil_div(total, wide), cores) * wide) if wide < total else None


def _is_read_in_place(parts: list[Operand], axis: int, widths: list[int]) -> bool:
    """Whether the API leaves inputs that are strided on `axis`, the one before dim, as they are."""
    if not 2 <= len(parts) <= 32 or axis < 0 or len({part.dtype for part in parts}) > 1:
        return False
    for part, width in zip(parts, widths, strict=True):
        others = (i for i in range(part.rank - 1) if i != axis)
        if part.strides[-1] != 1 or part.strides[axis] >= 2**32 - 1:
            return False
        if any(part.strides[i] != part.strides[i + 1] * part.shape[i + 1] for i in others):
            return False
        is_narrow = width * part.itemsize < 128 and part.strides[axis] * part.itemsize <= 128
        if is_narrow and part.size * part.itemsize >= CORES * 8192:
            return False
    return True


def _loaded_whole(widths: list[int], block: int, wide: int, span: int) -> list[bool]:
    """For each input, whether one transfer of the kernel for unlike widths takes all of its columns."""
    ends, filled = list(accumulate(widths)), 0
    whole: dict[int, bool] = {}
    for start, end in pairwise(sorted({*ends, *range(0, ends[-1], span)})):
        left, filled = end - start, filled if start % span else 0
        while (extra := filled + left - wide) > 0:
            left, filled = extra if extra >= block or not filled else left, 0
        filled = (filled + left) % wide
        whole[end] = end in ends and left == widths[ends.index(end)]
    return [whole[end] for end in ends]


@trigger(
    "ops-math f8a0c5cfb",
    "cat",
    example="""
op: cat
cases:
  example:
    tensors: [{dtype: float32, shape: [64, 5], strides: [9, 1]}, {dtype: float32, shape: [64, 300]}]
    dim: 1
""",
)
def strided_rows_read_as_one_run(call: Call) -> bool:
    """Where cores share out columns of unlike, unaligned widths, an input that was loaded whole was read as one run,
    though its rows were strided."""
    parts, rows, widths = joined(call)
    if len(set(widths)) < 2 or rows < 2:
        return False
    axis, itemsize = call.attrs["dim"] % parts[0].rank - 1, parts[0].itemsize
    if not _is_read_in_place(parts, axis, widths) or is_plain_copy(rows, widths, itemsize):
        return False
    if not (cut := _column_cut(rows, widths, itemsize)):
        return False
    scaled, high, wide, span = cut
    inputs = zip(parts, widths, _loaded_whole(scaled, 32 // min(itemsize, 4), wide, span), strict=True)
    return high > 1 and any(is_whole and part.strides[axis] != width for part, width, is_whole in inputs)


@trigger(
    "ops-math d6f55d1cd",
    "split",
    expect="reject",
    example="""
op: split
cases:
  example:
    self: {dtype: float32, shape: [4]}
    split_sections: 2
    out: [{dtype: float32}, {dtype: float16}]
    expect: reject
""",
)
def chunks_of_unlike_dtypes(call: Call) -> bool:
    """aclnnSplitTensor did not check that its outputs have one dtype."""
    return call.rules == ["out_dtypes_agree"]


def _splits_by_simt(x: Operand, sizes: list[int], unit: int) -> bool:
    """`unit` is the number of elements for each step along the axis."""
    if not CORES // 4 < len(sizes) <= 128 or x.size * x.itemsize > CORES * 131072:
        return False
    loads = [load for core in range(CORES) if (load := sum(sizes[core::CORES]))]
    share = CORES // len(sizes) if len(sizes) <= CORES // 2 else 1
    return max(loads) * CORES // sum(sizes) // share < 2 or unit * (max(loads) - min(loads)) // share < 1024


def _split_grid(rows: int, width: int, itemsize: int) -> tuple[int, int]:
    """Into how many bands of rows and of columns SplitV cuts its input."""
    cores, columns = min(CORES, ceil_div(rows * width * itemsize, 8192)), ceil_div(width * itemsize, 512)
    sides = {side for m in range(1, math.ceil(math.sqrt(cores) + 1)) for side in (m, cores // m)}
    grids: list[tuple[int, int, int]] = []
    for m in sorted(side for side in sides if 0 < side <= min(rows, cores) and cores // side <= columns):
        n = cores // m
        if not (grids and rows // m < 32 // itemsize < rows):
            least = rows // m * (columns // n) if m * n == cores else 0
            grids.append((ceil_div(rows, m) * ceil_div(columns, n) - least, n, m))
    return (min(grids)[2], min(grids)[1]) if grids else (min(cores, rows), 1)


@trigger(
    "ops-math 35cfbcbba",
    "split",
    example="""
op: split
cases:
  example:
    self: {dtype: float32, shape: [4, 300]}
    split_size: [100, 200]
    dim: 1
""",
)
def long_piece_copied_through_registers(call: Call) -> bool:
    """The kernel that splits unlike chunks inside UB addressed the whole registers of a piece wrongly. Necessary:
    that kernel, and a piece of a register or more that shares a core with another."""
    x, dim = call["self"], call.attrs["dim"]
    if not x.size or x.dtype in NOT_COPIED_ON_AI_CORE:
        return False
    rows, length, inner = around(x, dim)
    sizes = [chunk.shape[dim] for name, chunk in call.tensors.items() if name.startswith("out_")]
    if len(set(sizes)) < 2 or sum(map(bool, sizes)) < 2 or _splits_by_simt(x, sizes, rows * inner):
        return False
    m, n = _split_grid(rows, width := length * inner, x.itemsize)
    bands = {band * (width // n) + min(band, width % n) for band in range(n + 1)}
    edges = sorted({*bands, *(end * inner for end in accumulate(sizes))})
    pieces = [(end - start) * x.itemsize for start, end in pairwise(edges)]
    heights = [rows // m + (band < rows % m) for band in range(m)]
    ratio, least = (0.8, 24576) if rows == 1 else (0.9, 49152)
    large = sum(piece * height > least for piece in pieces for height in heights)
    if sum(piece > 128 for piece in pieces) > ratio * len(pieces) and large > ratio * len(pieces) * m:
        return False
    return any(
        piece >= REGISTER_BYTES and not {*ends} <= bands for piece, ends in zip(pieces, pairwise(edges), strict=True)
    )


@trigger(
    "ops-math 446b991f7",
    "cat",
    example=f"""
op: cat
cases:
  example:
    tensors: [{", ".join(["{dtype: float32, shape: [2000, 17]}"] * 20)}]
    dim: 1
""",
)
def cores_cut_inside_a_narrow_input(call: Call) -> bool:
    """The kernel for narrow, unaligned inputs of one shape takes whole inputs, but the tiling cut the columns of a
    core at a block."""
    _, rows, widths = joined(call)
    itemsize = call["out"].itemsize
    for batch in (widths[start : start + 512] for start in range(0, len(widths), 512)):
        if len(set(batch)) == 1 and batch[0] * itemsize < 128 and (cut := _column_cut(rows, batch, itemsize)):
            scaled, _, _, span = cut
            if span % scaled[0]:
                return True
    return False
