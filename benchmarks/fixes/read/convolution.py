"""Bugs of the forward convolutions."""

import itertools
import math

from benchmarks.fixes.read._convolution import CORES, L1, UB, Conv, conv_of
from benchmarks.fixes.trigger import Call, align_up, ceil_div, trigger

FLAT = "conv1d", "conv2d"


def _windowed(call: Call) -> Conv | None:
    """The convolution, if it is no matrix product and the instruction that loads windows can take it."""
    conv = conv_of(call)
    if not conv or (conv.is_one_window and call.op != "conv1d") or conv.taps * conv.k0 > 65535:
        return None
    axes = conv.h, conv.w
    is_beyond = any(a.stride > 63 or max(a.dilation, a.before, a.after) > 255 or a.kernel > 511 for a in axes)
    return None if is_beyond else conv


def _packs_four_channels(conv: Conv) -> bool:
    return conv.groups == 1 and conv.cin <= 4 and conv.itemsize > 1


def _is_one_row(conv: Conv) -> bool:
    return conv.h.image == conv.h.out == conv.h.kernel == 1


def _first_block(conv: Conv) -> tuple[int, int]:
    if conv.cout <= 128:
        return (1024, 64) if conv.cout <= 64 else (512, 128)
    return (64, 1024) if conv.out_pixels <= 64 else (128, 512) if conv.out_pixels <= 128 else (256, 256)


def _loads_whole_rows(conv: Conv) -> bool:
    """Whether the output pixels are split as one run, and not by height and width."""
    h, w = conv.h, conv.w
    m, _ = _first_block(conv)
    if w.out > (128 if _is_one_row(conv) else 1024) or (w.out > 2 * m and w.out % m * 2 > m):
        return False
    return min((16 // w.out + 1) * h.stride + h.span, h.image) * w.image * 32 + conv.taps * 512 <= L1


def _merged(conv: Conv) -> int:
    """How many groups the kernel merges, or 0 if it keeps them as they are."""
    merged = conv.merged_groups(conv.k0)
    weight = align_up(merged * conv.group_in, conv.k0) * align_up(merged * conv.group_out, 16) * conv.taps
    return merged if conv.groups > 1 and 2 * weight * conv.itemsize <= UB - 256 else 0


def _uses_basic_blocks(conv: Conv) -> bool:
    m, n = _first_block(conv)
    merged = _merged(conv) or 1
    blocks = ceil_div(conv.out_pixels, m) * ceil_div(merged * conv.group_out, n) * ceil_div(conv.groups, merged)
    if blocks * conv.batch <= CORES or _packs_four_channels(conv) or not _loads_whole_rows(conv):
        return False
    rows = (L1 // 64 // conv.w.image - conv.h.span) // conv.h.stride - 1
    return rows * conv.w.out >= 16 and min(conv.cout, L1 // 64 // conv.taps, n) // conv.groups * merged >= 16


def _preloads_groups(conv: Conv) -> bool:
    """Necessary for a core to load its next merged group while it computes one."""
    merged = _merged(conv)
    if not merged or merged == conv.groups:
        return False
    return conv.batch * ceil_div(conv.groups, merged) * ceil_div(conv.out_pixels, 16) > CORES


def _reorders_weight_in_ub(call: Call, conv: Conv) -> bool:
    """Necessary for the vector cores to reorder the weight, which they do only if L1 takes the channels in parts."""
    if conv.groups > 1 or conv.cin <= conv.k0 or conv.taps == 1 or conv.taps % 8 == 0 or conv.taps * 1024 > UB - 256:
        return False
    if conv.dtype == "float32" and call.attrs["cube_math_type"] not in (1, 3):
        return False
    m, n = _first_block(conv)
    image = min(conv.pixels, m * conv.h.stride * conv.w.stride + conv.h.span * conv.w.image)
    return (image + min(align_up(conv.cout, 16), n) * conv.taps) * align_up(conv.cin, conv.k0) * conv.itemsize > L1


def _core_counts(length: int, cores: int, *, mixed: bool = True) -> list[int]:
    """Over how many cores the search may split an axis."""
    return [n for n in range(1, min(length, cores) + 1) if length % n == 0 or (mixed and cores % n == 0)]


def _batch_counts(batch: int, cores: int) -> list[int]:
    return _core_counts(cores if batch >= 2 * cores else batch, cores)


@trigger(
    "ops-nn 1942fde4d",
    *FLAT,
    example="""
op: conv2d
cases:
  example:
    x: {dtype: float16, shape: [32, 40, 8, 8]}
    weight: {dtype: float16, shape: [80, 2, 3, 3]}
    bias: {dtype: float16, shape: [80]}
    groups: 20
""",
)
def bias_of_a_short_last_group(call: Call) -> bool:
    """With merged groups preloaded, the bias was found by the width of the current group, which the last may lack.

    A necessary condition: the core of the last group must also have an earlier one.
    """
    conv = _windowed(call)
    if not conv or "bias" not in call.tensors or not _preloads_groups(conv):
        return False
    if conv.group_in == 1 and conv.itemsize > 1 and _loads_whole_rows(conv):
        return False  # depthwise has a kernel of its own
    merged = _merged(conv)
    return 0 < align_up(conv.groups % merged * conv.group_out, 16) < merged * conv.group_out


@trigger(
    "ops-nn c7c767cc2",
    *FLAT,
    example="""
op: conv2d
cases:
  example:
    x: {dtype: float16, shape: [2, 16, 6, 5], strides: [16, 1, 160, 32]}
    weight: {dtype: float16, shape: [16, 16, 3, 3]}
""",
)
def small_kernel_for_a_batch_inside_view(call: Call) -> bool:
    """An x stored as height, width, batch, channel is read in place, which the kernel for small calls could not do."""
    conv, x = _windowed(call), call["x"]
    if not conv or conv.groups > 1 or conv.itemsize == 1 or conv.cin <= 4 or conv.batch > CORES or x.offset:
        return False
    pixel = conv.batch * conv.cin
    if x.strides != (conv.cin, 1, *((conv.w.image * pixel, pixel) if x.rank == 4 else (pixel,))) or pixel > 65535:
        return False
    if any(max(axis.before, axis.after) > axis.kernel for axis in conv.axes) or not _loads_whole_rows(conv):
        return False
    share = conv.pixels // (CORES // conv.batch) + 16 * conv.taps
    return share * align_up(conv.cin, conv.k0) * conv.itemsize <= L1


@trigger(
    "ops-nn 7b3da0639",
    *FLAT,
    example="""
op: conv2d
cases:
  example:
    x: {dtype: float16, shape: [40, 16, 2, 20]}
    weight: {dtype: float16, shape: [32, 16, 1, 3]}
""",
)
def basic_blocks_on_two_rows(call: Call) -> bool:
    """With more blocks than cores and an image of one or two rows, the tiling found no way to bind the cores."""
    conv = _windowed(call)
    return bool(conv and conv.h.image <= 2 and _uses_basic_blocks(conv))


@trigger(
    "ops-nn 69f9c1760",
    "conv3d",
    soc="ascend910b",
    example="""
op: conv3d
cases:
  example:
    x: {dtype: float32, shape: [1, 16, 5, 4, 4], format: NCDHW}
    weight: {dtype: float32, shape: [96, 16, 1, 1, 3], format: NCDHW}
    padding: [0, 0, 1]
""",
)
def two_core_splits_mixed(call: Call) -> bool:
    """The cores were split twice, once without counts that leave some idle on the depth, and the tiling mixed the two.

    A necessary condition: the two searches differ. The cost assumes an L2 rate of 110 bytes in a cycle.
    """
    conv = conv_of(call)
    if not conv or conv.is_one_window:
        return False
    depth, merged = conv.d.out, conv.merged_groups(conv.k0)
    groups, n1, m1 = ceil_div(conv.groups, merged), ceil_div(merged * conv.group_out, 16), ceil_div(conv.out_pixels, 16)
    k = conv.d.kernel * align_up(merged * conv.group_in, conv.k0)

    def rank(split: tuple[int, ...]) -> tuple[int, ...]:
        b, m, n, d, g = split
        image, weight, out = depth * conv.pixels * k / d / m, 16 * n1 * k * conv.taps / n, n1 * depth / n / d / m
        cost = (image + weight + 16 * out * conv.out_pixels) / 110 + out * m1 * conv.taps * k / conv.k0
        return int(cost * conv.batch / b * groups / g), -b, -g, -d

    counts = _batch_counts(conv.batch, 24), _core_counts(m1, 24), _core_counts(n1, 24, mixed=False)
    every = itertools.product(*counts, _core_counts(depth, 24), _core_counts(groups, 24, mixed=False))
    on_depth = min((split for split in every if math.prod(split) <= 24), key=rank)[3]
    return on_depth <= 6 and ceil_div(depth, ceil_div(depth, on_depth)) != on_depth


@trigger(
    "ops-nn 3dfa33b3c",
    *FLAT,
    example="""
op: conv2d
cases:
  example:
    x: {dtype: hifloat8, shape: [1, 1000, 16, 16]}
    weight: {dtype: hifloat8, shape: [256, 1000, 3, 3]}
""",
)
def hifloat8_weight_padded_with_anything(call: Call) -> bool:
    """The copy that pads a weight's channels in UB had no fill value for 8-bit dtypes. A necessary condition."""
    conv = _windowed(call)
    return bool(conv and conv.itemsize == 1 and conv.cin % 32 and _reorders_weight_in_ub(call, conv))


@trigger(
    "ops-nn f4ad97f33",
    *FLAT,
    "conv3d",
    example="""
op: conv2d
cases:
  example:
    x: {dtype: float16, shape: [1, 64, 4, 4]}
    weight: {dtype: float16, shape: [1000, 64, 3, 3]}
""",
)
def channels_of_a_core_unaligned(call: Call) -> bool:
    """If the cores' count did not divide the blocks of output channels, kernel and tiling gave a core different shares.

    The search is restated for pixels that are split as one run, and stands in for the one by height and width.
    """
    conv = _windowed(call)
    if not conv or (call.op != "conv3d" and (_packs_four_channels(conv) or _uses_basic_blocks(conv))):
        return False
    is_merged, merged = bool(_merged(conv)), _merged(conv) or 1
    groups, n1, m1 = ceil_div(conv.groups, merged), ceil_div(merged * conv.group_out, 16), ceil_div(conv.out_pixels, 16)
    k = conv.d.kernel * align_up(merged * conv.group_in, conv.k0)

    def rank(split: tuple[int, ...]) -> tuple[int, ...]:
        b, m, n, d, g = split
        images, depth, channels = (
            ceil_div(conv.batch, b) * ceil_div(groups, g),
            ceil_div(conv.d.out, d),
            ceil_div(16 * n1, n),
        )
        moved = depth * (ceil_div(align_up(conv.pixels, 16), m) * k + ceil_div(16 * m1, m) * channels)
        moved += k * conv.taps * (1 if is_merged else 4 * channels)
        products = ceil_div(n1, n) * depth * k // conv.k0 * conv.taps * ceil_div(m1, m)
        return images * moved // 128 + images * products, -(math.prod(split) // CORES), -b, -d

    counts = [_core_counts(length, CORES) for length in (m1, n1, conv.d.out, groups)]
    every = itertools.product(_batch_counts(conv.batch, CORES), *counts)
    return n1 % min((split for split in every if math.prod(split) <= CORES), key=rank)[2] > 0


@trigger(
    "ops-nn da634bff5",
    "conv2d",
    example="""
op: conv2d
cases:
  example:
    x: {dtype: float16, shape: [128, 3, 8, 8]}
    weight: {dtype: float16, shape: [16, 3, 3, 3]}
    stride: [2, 2]
""",
)
def unread_rows_loaded_over_the_weight(call: Call) -> bool:
    """With up to four channels and several small images in a block, last rows that no window needs overran their room.

    A necessary condition: the search must give a core several whole images.
    """
    conv = _windowed(call)
    if not conv or not _packs_four_channels(conv) or conv.out_pixels > 512 or conv.batch <= CORES:
        return False
    return (conv.h.out - 1) * conv.h.stride + conv.h.span < conv.h.image and conv.pixels * 16 * conv.itemsize < L1


@trigger(
    "ops-nn 5ff90c195",
    *FLAT,
    example="""
op: conv2d
cases:
  example:
    x: {dtype: float16, shape: [32, 64, 8, 8]}
    weight: {dtype: float16, shape: [64, 2, 3, 3]}
    bias: {dtype: float16, shape: [64]}
    groups: 32
""",
)
def whole_bias_read_from_a_later_group(call: Call) -> bool:
    """With merged groups preloaded, each core read the length of the whole bias from its own offset, past the end.

    A necessary condition. The same fix ends a read past the weight, which hangs on the search for L1's tiles.
    """
    conv = _windowed(call)
    return bool(conv and "bias" in call.tensors and _preloads_groups(conv))


@trigger(
    "ops-nn f4abc7286",
    *FLAT,
    example="""
op: conv2d
cases:
  example:
    x: {dtype: float16, shape: [1, 257, 16, 16]}
    weight: {dtype: float16, shape: [128, 257, 5, 5]}
""",
)
def weight_pad_over_8_bits(call: Call) -> bool:
    """The zeros that fill a weight's last block of channels in UB were counted in 8 bits. A necessary condition."""
    conv = _windowed(call)
    return bool(conv and -conv.cin % conv.k0 * conv.taps > 255 and _reorders_weight_in_ub(call, conv))


@trigger(
    "ops-nn c0e8496e6",
    *FLAT,
    example="""
op: conv1d
cases:
  example:
    x: {dtype: float16, shape: [1, 8, 100], format: NCL}
    weight: {dtype: float16, shape: [16, 8, 3], format: NCL}
    padding: [200]
""",
)
def tile_of_pads_or_a_row_over_15_bits(call: Call) -> bool:
    """A tile that lay wholly in the padding lost its mark before it was loaded, and a row in L1 could exceed 32767.

    A necessary condition: the pad holds the least tile of a long signal, or such a row fits in L1 on one core.
    """
    conv = _windowed(call)
    if not conv:
        return False
    h, w = conv.h, conv.w
    if _is_one_row(conv) and w.out > 128 and max(w.before, w.after) >= 15 * w.stride + w.span:
        return True
    is_whole = not _is_one_row(conv) or w.out <= 128 or conv.batch >= CORES
    fits = min(h.stride + h.span, h.image) * w.image * 4 * conv.itemsize < L1
    return _packs_four_channels(conv) and w.image > 32767 and is_whole and fits
