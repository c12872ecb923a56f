"""Fixes of Split, Cat and Transpose, and of the copy into an output that is a view."""

import math
from bisect import bisect_left, bisect_right
from itertools import accumulate, pairwise

from benchmarks.fixes.read._math import CACHE_LINE, CORES, UB_BYTES, around
from benchmarks.fixes.trigger import Call, Operand, align_up, ceil_div, trigger

NOT_COPIED_ON_AI_CORE = ("float64", "complex64", "complex128")
# Operators of these modules whose API ends with a copy into `out`. Most others do too.
ENDING_IN_VIEW_COPY = ("add", "mul", "div", "pow", "exp", "tanh", "cast", "cat", "permute", "cumsum", "sum", "mean")


def view_copy_rank_at_a_huge_gap(out: Operand) -> int:
    """The rank of ViewCopy's vector kernel if one of its transfers skips 4 GiB or more between rows, or else 0."""
    axes = [(length, stride) for length, stride in zip(out.shape, out.strides, strict=True) if length != 1]
    if not out.size or out.is_contiguous or out.dtype in NOT_COPIED_ON_AI_CORE or axes[-1][1] != 1:
        return 0
    breaks = [i for i, ((_, outer), (length, stride)) in enumerate(pairwise(axes)) if outer != length * stride]
    gap_axis, lengths, size = breaks[-1], [length for length, _ in axes], out.itemsize
    row = math.prod(lengths[gap_axis + 1 :])
    is_plain_move = len(breaks) < 4 and row * size > 64
    if row * size < 64 or is_plain_move or (axes[gap_axis][1] - row) * size < 2**32:
        return 0
    if size == 8 and len(lengths) < 8:
        lengths, size = [*lengths, 2], 4
    padded = [*lengths[:-1], align_up(lengths[-1], 32 // size)]
    ub = UB_BYTES
    while True:  # UB is halved until the tiles fill half of the cores
        room, cut = ub // 2 // size, len(lengths) - 1
        while cut and padded[cut] < room:
            room, cut = room // padded[cut], cut - 1
        step = min(room, lengths[cut])
        tiles = math.prod(lengths[:cut]) * ceil_div(lengths[cut], step)
        if tiles > CORES // 2 or step * math.prod(padded[cut + 1 :]) * size <= 1024:
            return len(lengths) if cut < gap_axis or (cut == gap_axis and step > 1) else 0
        ub //= 2


@trigger(
    "ops-math 9907646b7",
    *ENDING_IN_VIEW_COPY,
    example="""
op: exp
cases:
  example:
    self: {dtype: float32, shape: [2, 16]}
    out: {strides: [1073741840, 1]}
""",
)
def output_gap_over_32_bits(call: Call) -> bool:
    """ViewCopy's kernels of rank 2 to 5 held the bytes between two rows of the output in 32 bits, unsigned. The report
    is of a negative gap, in an output that overlaps itself, which no case can have; one of 4 GiB wraps too."""
    return 2 <= view_copy_rank_at_a_huge_gap(call["out"]) <= 5


@trigger(
    "ops-math 9701135cf",
    "split",
    example="""
op: split
cases:
  example: {self: {dtype: int8, shape: [2, 2147483648]}, split_size: [1, 1], dim: 0}
""",
)
def fused_axes_over_31_bits(call: Call) -> bool:
    """The tiling multiplied the axes before the cut, and those after it, in int32. With chunks of one size the second
    product includes that size."""
    x = call["self"]
    chunks = [tensor for name, tensor in call.tensors.items() if name.startswith("out_")]
    if x.size < 2**31 or x.dtype in NOT_COPIED_ON_AI_CORE or sum(chunk.size > 0 for chunk in chunks) < 2:
        return False
    outer, length, inner = around(x, call.attrs["dim"])
    are_alike = len({chunk.shape for chunk in chunks}) == 1
    return max(outer, inner * (length // len(chunks) if are_alike else 1)) >= 2**31


@trigger(
    "ops-math 9cfcee0a8",
    *ENDING_IN_VIEW_COPY,
    example="""
op: exp
cases:
  example:
    self: {dtype: float32, shape: [2, 2, 2, 2, 2, 16]}
    out: {strides: [128, 64, 32, 16, 1073742080, 1]}
""",
)
def output_gap_over_32_bits_at_high_rank(call: Call) -> bool:
    """ViewCopy's kernel of rank 6 to 8 held the bytes between two rows of the output in 32 bits, unsigned. The report
    is of a negative gap, in an output that overlaps itself, which no case can have; one of 4 GiB wraps too."""
    return view_copy_rank_at_a_huge_gap(call["out"]) >= 6


def joined(call: Call) -> tuple[list[Operand], int, list[int]]:
    """Cat's inputs that are not empty, the rows of each as a matrix, and their widths."""
    parts = [tensor for name, tensor in call.tensors.items() if name.startswith("tensors_") and tensor.size]
    rows = around(parts[0], call.attrs["dim"])[0] if parts else 0
    return parts, rows, [part.size // rows for part in parts]


def row_strides(call: Call) -> list[int]:
    """The strides of Cat's inputs on the axis before `dim`, if they are strided on no other. The kernel then takes
    them as they are."""
    parts = joined(call)[0]
    if not 2 <= len(parts) <= 32 or parts[0].rank < 2 or len({part.dtype for part in parts}) > 1:
        return []
    axis = call.attrs["dim"] % parts[0].rank - 1
    for part in parts:
        others = (i for i in range(part.rank - 1) if i != axis)
        if axis < 0 or part.strides[-1] != 1:
            return []
        if any(part.strides[i] != part.strides[i + 1] * part.shape[i + 1] for i in others):
            return []
    return [part.strides[axis] for part in parts]


def core_grid(rows: int, width: int) -> tuple[int, int] | None:
    """Into how many bands of rows and of columns Concat's plain copy cuts the result, if it finds a way."""
    cores, columns = min(CORES, ceil_div(rows * width, 2048)), ceil_div(width, 512)

    def imbalance(grid: tuple[int, int]) -> tuple[int, int]:
        m, n = grid
        high, wide = ceil_div(rows, m), ceil_div(columns, n)
        last = (rows - high * (m - 1)) * (columns - wide * (n - 1)) if m * n == cores else 0
        return high * wide - last, -n

    sides = [side for m in range(1, math.ceil(math.sqrt(cores) + 1)) for side in (m, cores // m)]
    grids = [(m, cores // m) for m in sides if 0 < m <= min(rows, cores) and cores // m <= columns]
    if not grids:
        return None
    m, n = min(grids, key=imbalance)
    return (m, n) if ceil_div(rows, m) * (m - 1) <= rows and ceil_div(width, n) * (n - 1) <= width else None


def are_wide_enough_to_copy(widths: list[int], itemsize: int) -> bool:
    merits = all(width * itemsize % 128 == 0 for width in widths) + (len(set(widths)) == 1)
    return min(widths) * itemsize >= (2048, 1024, 256)[merits]


def is_plain_copy(rows: int, widths: list[int], itemsize: int) -> bool:
    """Concat takes this template when nine in ten of the pieces that the cores copy have 48 KiB."""
    if not are_wide_enough_to_copy(widths, itemsize) or not (grid := core_grid(rows, sum(widths))):
        return False
    bands, total = grid[0], sum(widths)
    high = ceil_div(rows, bands)
    heights = [high] * (bands - 1) + [rows - high * (bands - 1)]
    edges = sorted({*accumulate(widths), *range(0, total, ceil_div(total, grid[1]))})
    large = [(end - start) * height * itemsize >= 49152 for start, end in pairwise(edges) for height in heights]
    return sum(large) >= 0.9 * len(large)


@trigger(
    "ops-math 046a469df",
    "cat",
    example=f"""
op: cat
cases:
  example:
    tensors: [{{dtype: float32, shape: [2]}}{", {dtype: float32, shape: [1]}" * 2000}]
    dim: 0
""",
)
def padding_of_many_inputs_fills_ub(call: Call) -> bool:
    """The API joined 2048 tensors at once, and the tiling sets a block of UB aside for each whose rows are not whole
    blocks. With nearly 1968 of them, of unlike widths, no room was left and the tiling failed."""
    _, rows, widths = joined(call)
    itemsize = call["out"].itemsize
    return any(
        sum(width * itemsize % 32 != 0 for width in batch) + 1 + min(64, rows) > 1968
        and len(set(batch)) > 1
        and not is_plain_copy(rows, batch, itemsize)
        for batch in (widths[start : start + 2048] for start in range(0, len(widths), 2048))
    )


@trigger(
    "ops-math 0bb274642",
    "cat",
    example="""
op: cat
cases:
  example:
    tensors: [{dtype: float32, shape: [64, 16384], strides: [0, 1]}, {dtype: float32, shape: [64, 16384]}]
    dim: 1
""",
)
def broadcast_input_skipped(call: Call) -> bool:
    """Inputs that are strided only on the axis before `dim` go to the kernel as they are. Its plain copy, for large
    pieces, took a stride of 0 there for an empty tensor, and left that part of the result unwritten."""
    parts, rows, widths = joined(call)
    strides = row_strides(call)
    return 0 in strides and max(strides) < 2**32 - 1 and is_plain_copy(rows, widths, parts[0].itemsize)


def merged_input_shape(shape: tuple[int, ...], dims: list[int]) -> tuple[list[int], bool]:
    """Transpose's shape, without axes of 1 and with neighbours that stay so merged, and whether its last axis stays."""
    kept = [axis for axis, length in enumerate(shape) if length != 1]
    order = [kept.index(dim % len(shape)) for dim in dims if dim % len(shape) in kept]
    starts = sorted(axis for i, axis in enumerate(order) if i == 0 or order[i - 1] != axis - 1)
    merged = [math.prod(shape[axis] for axis in kept[start:end]) for start, end in pairwise([*starts, len(kept)])]
    return merged, order[-1] == len(kept) - 1


@trigger(
    "ops-math 92bfdd485",
    "permute",
    example="""
op: permute
cases:
  example: {self: {dtype: float32, shape: [8, 16, 480, 65]}, dims: [2, 1, 0, 3]}
""",
)
def no_cut_fits_once_rows_are_padded(call: Call) -> bool:
    """Where the last axis stays, the tiling chose the axis to cut by unpadded sizes. If even one step of it passed UB
    with rows padded to 32 bytes, the factor stayed 0."""
    x = call["self"]
    if x.size * x.itemsize <= 8_000_000 or x.dtype in NOT_COPIED_ON_AI_CORE:
        return False
    shape, last_stays = merged_input_shape(x.shape, call.attrs["dims"])
    if len(shape) == 1 or not last_stays or shape[-1] * x.itemsize < CACHE_LINE:
        return False
    room = ub = UB_BYTES // 2 // x.itemsize
    for cut in reversed(range(len(shape))):
        if math.prod(shape[:cut]) * ceil_div(shape[cut], room) < CORES:
            return False
        if room < shape[cut]:
            step = align_up(shape[-1], 32 // x.itemsize) * math.prod(shape[cut + 1 : -1])
            return cut < len(shape) - 1 and step > ub
        room //= shape[cut]
    return False


@trigger(
    "ops-math 58ecf0080",
    "cat",
    example=f"""
op: cat
cases:
  example:
    tensors: [{", ".join(["{dtype: float32, shape: [1024]}"] * 100)}]
    dim: 0
""",
)
def offset_read_by_tensor_index(call: Call) -> bool:
    """In weighing the plain copy, the tiling read a list of 72 offsets, one for each core, at the index of a core's
    first tensor. That is past its end when a core's columns span several tensors from the 73rd on."""
    _, rows, widths = joined(call)
    for batch in (widths[start : start + 512] for start in range(0, len(widths), 512)):
        ends = list(accumulate(batch))
        if (
            len(batch) > 73
            and are_wide_enough_to_copy(batch, call["out"].itemsize)
            and (grid := core_grid(rows, ends[-1]))
        ):
            band = ceil_div(ends[-1], grid[1])
            spans = ((start, min(start + band, ends[-1])) for start in range(0, ends[-1], band))
            if any(72 <= bisect_right(ends, start) < bisect_left(ends, end) for start, end in spans):
                return True
    return False


@trigger(
    "ops-math dd634ec18",
    "cat",
    example="""
op: cat
cases:
  example:
    tensors: [{dtype: float32, shape: [5000, 131], strides: [140, 1]}, {dtype: float32, shape: [5000, 131]}]
    dim: 1
""",
)
def later_rows_found_by_width(call: Call) -> bool:
    """For strided inputs of one shape, whose rows are not whole blocks and together too wide for UB, a core found its
    second band of rows by their width instead of their stride."""
    parts, rows, widths = joined(call)
    strides = row_strides(call)
    if len(set(widths)) != 1 or set(strides) <= set(widths) or parts[0].dtype in NOT_COPIED_ON_AI_CORE:
        return False
    size = parts[0].itemsize
    row_bytes = widths[0] * size
    if row_bytes < 128 or row_bytes % 32 == 0 or is_plain_copy(rows, widths, size):
        return False
    size = 2 if size == 1 and not any(n % 2 for n in (*strides, *widths)) else min(size, 4)
    room, block, total = (UB_BYTES // 2 - 1024) // size // 2, 32 // size, len(parts) * row_bytes // size
    if total < (room - block * (len(parts) + 1)) // 64 // block * block:
        return False
    return ceil_div(rows, room // min(room // 64 // block * block, total)) > CORES


@trigger(
    "ops-math 03ac3e439",
    "cat",
    example="""
op: cat
cases:
  example:
    tensors: [{dtype: int8, shape: [2, 8], strides: [4294967304, 1]}, {dtype: int8, shape: [2, 8]}]
    dim: 1
""",
)
def row_stride_over_32_bits(call: Call) -> bool:
    """The tiling kept the strides of inputs that go to the kernel as they are in 32 bits, and so did the check that was
    to keep longer ones away."""
    return joined(call)[1] > 1 and any(stride >= 2**32 and (stride + 1) % 2**32 for stride in row_strides(call))
