"""Bugs of the convolutions and their gradients."""

from benchmarks.fixes.read._convolution import (
    CORES,
    L0C,
    L1,
    Axis,
    Conv,
    base_block,
    conv_of,
    general_block,
    holds_all_channels,
    input_gradient,
    kernel_cut,
    stride_split,
)
from benchmarks.fixes.read.convolution import FLAT, _is_one_row, _loads_whole_rows, _merged, _windowed
from benchmarks.fixes.trigger import Call, align_up, ceil_div, trigger

BOTH = "conv_transpose", "convolution_backward"


def _block_of_four_parts(conv: Conv) -> tuple[int, int]:
    """The pixels and channels of a block, when the kernel is split by both strides."""
    pixels = ceil_div(conv.h.image, 2) * ceil_div(conv.w.image, 2)
    if holds_all_channels(conv):
        return min(256, align_up(pixels, 16)), min(256, align_up(conv.cin, 16))
    return base_block(conv, pixels, is_pointwise=conv.d.kernel == 1 and conv.h.kernel == 2)


def _block_beside_a_held_weight(conv: Conv) -> tuple[int, int] | None:
    """The block, if the tiling keeps the whole weight in L1."""
    m, n, k = conv.pixels, align_up(conv.group_in, 16), align_up(conv.group_out, conv.k0) * conv.taps
    if conv.itemsize == 1 or conv.d.kernel > 1 or m <= n or conv.w.image > 512 or kernel_cut(conv) != "none":
        return None
    if (m * n >= (m + n) * 512 and k > 128) or 2 * k * min(n, 128 if conv.taps > 1 else 256) * conv.itemsize > L1:
        return None
    room = L0C // 8 if k <= 128 and n >= min(2 * k, 128) else L0C // 4
    channels = min(n, (128 if k > 1024 else 256 if k > 512 else 512 if k > 256 else 1024) // conv.itemsize)
    return min(512 if channels == 16 else 1024, room // channels // 16 * 16, align_up(m, 16)), channels


def _narrowest_piece(length: int, pad: int, tiles: int, step: int, overlap: int) -> int:
    """The fewest columns that one copy of the Winograd kernel takes from a row."""
    starts = [step * index - pad for index in (0, ceil_div(2 * tiles, step) - 2, ceil_div(2 * tiles, step) - 1)]
    pieces = [min(start + step + overlap, length) - max(start, 0) for start in starts]
    return min(piece for piece in pieces if piece > 0)


def _is_plain_three(axis: Axis) -> bool:
    return axis.kernel == axis.span == 3 and axis.stride == 1 and axis.before == axis.after <= 8


@trigger(
    "ops-nn c50673b06",
    *BOTH,
    example="""
op: convolution_backward
cases:
  example:
    x: {dtype: float16, shape: [8, 20, 51, 87]}
    weight: {dtype: float16, shape: [61, 20, 4, 4]}
    stride: [2, 2]
    padding: [3, 3]
""",
)
def split_kernel_reads_a_row_too_many(call: Call) -> bool:
    """With a pad one less than an even kernel, two parts of the split kernel skip the gradient's first row, but
    loaded as many rows as the others. For an odd height the last of them lay beyond the tensor."""
    conv = input_gradient(call)
    if not conv or stride_split(conv) != "both":
        return False
    return conv.h.kernel % 2 == 0 and conv.h.implied_before == 0 and conv.h.image % 2 == 1


@trigger(
    "ops-nn cdb5ba5fb",
    *BOTH,
    example="""
op: conv_transpose
cases:
  example:
    x: {dtype: float16, shape: [64, 32, 14, 14]}
    weight: {dtype: float16, shape: [32, 32, 3, 3]}
""",
)
def halves_of_l0c_in_one_queue(call: Call) -> bool:
    """Both halves of L0C went through one queue, so that a block's sums could be written while others were read.

    A necessary condition: two blocks fit in L0C, and a core computes several. They must also overlap in time.
    """
    conv = input_gradient(call)
    if not conv:
        return False
    h, w, split = conv.h, conv.w, stride_split(conv)
    if split == "both":
        m, n = _block_of_four_parts(conv)
        width = ceil_div(w.image, 2)
        return (ceil_div(m, width) + w.image % 2) * align_up(width, 16) * n * 8 <= L0C
    images, pixels, channels = conv.batch * conv.d.image, conv.pixels, align_up(conv.group_in, 16)
    if split == "height":
        images, pixels = images * h.stride, ceil_div(h.image, h.stride) * w.image
        m, n = base_block(conv, pixels, is_pointwise=conv.d.kernel * ceil_div(h.kernel, h.stride) * w.kernel == 1)
        return m * n * 8 <= L0C and images * ceil_div(pixels, m) * ceil_div(channels, n) > CORES
    least = ceil_div(4 * pixels * channels, L0C) * images
    is_balanced = 2 * least < 5 * CORES and least % CORES > 0 and conv.itemsize > 1 and kernel_cut(conv) == "none"
    m, n = (None if is_balanced else _block_beside_a_held_weight(conv)) or general_block(conv)
    blocks = images * ceil_div(pixels, m) * ceil_div(channels, n)
    area = pixels * channels // (align_up(blocks, CORES) // images) if is_balanced else m * n
    return area * 8 <= L0C and blocks * ceil_div(conv.groups, conv.merged_groups(16, conv.k0)) > CORES


@trigger(
    "ops-nn faac2cfc7",
    "convolution_backward",
    example="""
op: convolution_backward
cases:
  example:
    x: {dtype: float32, shape: [1, 256, 3, 66000]}
    weight: {dtype: float32, shape: [256, 256, 3, 3]}
""",
)
def winograd_rows_over_16_bits(call: Call) -> bool:
    """The Winograd kernel for wide 3 by 3 float32 layers held the gap between the rows of a copy in 16 bits."""
    conv = conv_of(call)
    if not conv or not call.attrs["output_mask"][1] or conv.dtype != "float32" or call.attrs["cube_math_type"]:
        return False
    h, w = conv.h, conv.w
    if conv.groups > 1 or conv.d != Axis() or not (_is_plain_three(h) and _is_plain_three(w)) or w.image < 65000:
        return False
    rows, columns = ceil_div(h.out, 2), ceil_div(w.out, 2)
    if rows * columns * conv.batch > 512000 or (conv.cin // 64) * (conv.cout // 64) < 16:
        return False
    is_narrow = ceil_div(rows, 4) * ceil_div(columns, 8) < ceil_div(rows, 2) * ceil_div(columns, 16)
    step = 16 if is_narrow else 32
    operands = (h.image, w.image, w.before, 2), (h.out, w.out, 0, 0)
    return any(
        height > 1 and width - _narrowest_piece(width, pad, columns, step, overlap) > 65535
        for height, width, pad, overlap in operands
    )


@trigger(
    "ops-nn ab8085a36",
    *BOTH,
    example="""
op: convolution_backward
cases:
  example:
    x: {dtype: float16, shape: [40, 32, 17, 64]}
    weight: {dtype: float16, shape: [32, 32, 3, 3]}
    stride: [2, 2]
    padding: [1, 1]
""",
)
def block_of_no_pixels_computed(call: Call) -> bool:
    """For an odd height, two parts of a split kernel have a row less. A block that began exactly at their end was
    not skipped, but loaded and multiplied with no pixels.

    A necessary condition: the fix does not say what the empty instructions did.
    """
    conv = input_gradient(call)
    if not conv or stride_split(conv) != "both" or conv.h.image % 2 == 0:
        return False
    m, n = _block_of_four_parts(conv)
    width = ceil_div(conv.w.image, 2)
    pixels = ceil_div(conv.h.image, 2) * width
    count = ceil_div(pixels, m)
    is_few = conv.batch * conv.d.image * count * ceil_div(conv.cin, n) <= CORES
    share = align_up(pixels // count, width) if is_few else max(m // width, 1) * width
    return (pixels - width) % share % m == 0


@trigger(
    "ops-nn 6af2d8ad3",
    *FLAT,
    example="""
op: conv2d
cases:
  example:
    x: {dtype: float16, shape: [1, 32, 4, 1500]}
    weight: {dtype: float16, shape: [32, 2, 3, 3]}
    groups: 16
""",
)
def next_tile_of_a_row_preloaded_wrongly(call: Call) -> bool:
    """With merged groups and rows cut into tiles, the next tile was preloaded from a core's first rows, and with
    the width of the current tile.

    A necessary condition: the search must choose the preload.
    """
    conv = _windowed(call)
    if not conv or not _merged(conv) or _loads_whole_rows(conv):
        return False
    h, w, merged = conv.h, conv.w, _merged(conv)
    cores = max(CORES // (conv.batch * ceil_div(conv.groups, merged)), 1)  # that share an image
    share = ceil_div(w.out, cores) if _is_one_row(conv) else w.out
    if 64 * min(h.span, h.image) * min((min(share, 1024) - 1) * w.stride + w.span, w.image) > L1:
        return share > 16  # L1 bounds the tile
    tile = min(1024, L0C // 4 // align_up(merged * conv.group_out, 16))
    return share > tile and (share % tile > 0 or h.out > cores)
