"""Bugs of the forward convolutions."""

from benchmarks.fixes.read._convolution import CORES, L1, Conv, conv_of
from benchmarks.fixes.read.convolution import (
    FLAT,
    _loads_whole_rows,
    _merged,
    _packs_four_channels,
    _preloads_groups,
    _reorders_weight_in_ub,
    _windowed,
)
from benchmarks.fixes.trigger import Call, align_up, ceil_div, trigger


def _least_tile_fits(conv: Conv, *, packs: bool = True) -> bool:
    """Whether L1 holds what 16 output pixels need under the whole kernel."""
    h, w = conv.h, conv.w
    rows = min((min(ceil_div(16, w.out), h.out) - 1) * h.stride + h.span, h.image)
    columns = min(15 * w.stride + w.span, w.image)
    block = 4 * conv.itemsize if packs and _packs_four_channels(conv) else 32
    return (rows * columns + 16 * conv.taps) * block <= L1


def _is_simple_depthwise(conv: Conv) -> bool:
    return bool(_merged(conv)) and conv.group_in == 1 and conv.itemsize > 1 and _loads_whole_rows(conv)


def _has_batch_inside(call: Call, conv: Conv) -> bool:
    """Whether x is stored as height, width, batch, channel, which aclnn hands over without a copy."""
    x, pixel = call["x"], conv.batch * conv.cin
    if conv.groups > 1 or conv.itemsize == 1 or x.offset or x.is_contiguous or pixel > 65535:
        return False
    return x.strides == (conv.cin, 1, *((conv.w.image * pixel, pixel) if x.rank == 4 else (pixel,)))


def _joins_images(conv: Conv) -> bool:
    """Necessary for a block to hold several whole images."""
    return conv.groups == 1 and conv.batch > CORES and conv.out_pixels <= 512 and _loads_whole_rows(conv)


@trigger(
    "ops-nn 4717c747a",
    *FLAT,
    example="""
op: conv2d
cases:
  example:
    x: {dtype: float16, shape: [32, 40, 8, 8]}
    weight: {dtype: float16, shape: [80, 2, 3, 3]}
    groups: 20
""",
)
def weight_of_a_short_last_group(call: Call) -> bool:
    """With merged groups preloaded, the vector cores loaded a whole merged group of the weight for a shorter last
    one.

    A necessary condition: the search must choose the preload.
    """
    conv = _windowed(call)
    return bool(conv and _preloads_groups(conv) and conv.groups % _merged(conv) and not _is_simple_depthwise(conv))


@trigger(
    "ops-nn e231828e3",
    *FLAT,
    example="""
op: conv2d
cases:
  example:
    x: {dtype: float16, shape: [1, 8, 4, 600]}
    weight: {dtype: float16, shape: [16, 8, 1, 4]}
    padding: [20, 0]
    dilation: [1, 180]
""",
)
def wide_kernel_over_a_tile_of_pads(call: Call) -> bool:
    """A tile wholly in the padding was loaded as an image of 511 by 511, too small for a kernel that spans more.

    A necessary condition: the search must give such a tile.
    """
    conv = _windowed(call)
    if not conv or max(conv.h.span, conv.w.span) <= 511 or not _least_tile_fits(conv):
        return False
    return any(max(axis.before, axis.after) >= axis.span for axis in (conv.h, conv.w))


@trigger(
    "ops-nn 0fffb6e5b",
    *FLAT,
    example="""
op: conv2d
cases:
  example:
    x: {dtype: float16, shape: [1, 3, 16, 16]}
    weight: {dtype: float16, shape: [16, 3, 3, 3]}
""",
)
def weight_padded_with_anything(call: Call) -> bool:
    """The copies that pad a weight in UB had no fill value, so the sum could take in a NaN.

    A necessary condition: it also hangs on what the stack held.
    """
    conv = _windowed(call)
    if not conv or conv.itemsize == 1 or not _least_tile_fits(conv):
        return False
    if _packs_four_channels(conv):
        return conv.cin < 4 or 4 * conv.taps % conv.k0 > 0
    return conv.cin % conv.k0 > 0 and _reorders_weight_in_ub(call, conv)


@trigger(
    "ops-nn 9d934a826",
    *FLAT,
    example="""
op: conv2d
cases:
  example:
    x: {dtype: float16, shape: [1, 8, 2, 200]}
    weight: {dtype: float16, shape: [16, 8, 5, 3]}
    stride: [1, 64]
    padding: [2, 0]
""",
)
def copied_window_over_both_pads(call: Call) -> bool:
    """Where windows are copied by the vector cores, one that reached both pads of an axis began before the image.

    A necessary condition: UB must hold that much of the kernel at once.
    """
    conv = conv_of(call)
    if not conv or conv.is_one_window or (_windowed(call) and _least_tile_fits(conv)):
        return False
    for axis in conv.h, conv.w:
        last = min((axis.before - 1) // axis.stride, axis.out - 1)  # of the windows that begin in the pad
        if last >= 0 and last * axis.stride - axis.before + axis.span > axis.image:
            return True
    return False


@trigger(
    "ops-nn 1acefe0e9",
    *FLAT,
    "conv3d",
    example="""
op: conv2d
cases:
  example:
    x: {dtype: float16, shape: [1, 8, 6, 6]}
    weight: {dtype: float16, shape: [16, 8, 3, 3]}
    bias: {dtype: float16, shape: [16]}
""",
)
def bias_cleared_after_its_load(call: Call) -> bool:
    """No barrier stood between the clearing of the bias's room in L1 and its load.

    A necessary condition: the two must also finish out of order.
    """
    conv = conv_of(call)
    return bool(conv and "bias" in call.tensors and (call.op == "conv1d" or not conv.is_one_window))


@trigger(
    "ops-nn c5c5486ec",
    *FLAT,
    example="""
op: conv2d
cases:
  example:
    x: {dtype: float16, shape: [128, 16, 8, 8], strides: [16, 1, 16384, 2048]}
    weight: {dtype: float16, shape: [16, 16, 3, 3]}
    stride: [2, 2]
""",
)
def unread_rows_of_a_batch_inside_view(call: Call) -> bool:
    """With several images in a block, a view with the batch inside was loaded with last rows that had no room.

    A necessary condition: the search must give a core several whole images.
    """
    conv = _windowed(call)
    if not conv or _packs_four_channels(conv) or not _has_batch_inside(call, conv):
        return False
    return _joins_images(conv) and conv.h.unread > 0 and conv.pixels * 128 < L1


@trigger(
    "ops-nn cdbf69efa",
    *FLAT,
    example="""
op: conv2d
cases:
  example:
    x: {dtype: float16, shape: [32, 64, 8, 8]}
    weight: {dtype: float16, shape: [64, 2, 3, 3]}
    groups: 32
""",
)
def preloaded_group_at_a_wrong_offset(call: Call) -> bool:
    """The next merged group of x was found as if a group had one channel, and a short last one was seen too late.

    A necessary condition: the search must choose the preload.
    """
    conv = _windowed(call)
    return bool(conv and _preloads_groups(conv) and (conv.group_in > 1 or conv.groups % _merged(conv)))


@trigger(
    "ops-nn 211278472",
    *FLAT,
    example="""
op: conv2d
cases:
  example:
    x: {dtype: float16, shape: [32, 64, 8, 8]}
    weight: {dtype: float16, shape: [64, 1, 3, 3]}
    bias: {dtype: float16, shape: [64]}
    groups: 64
""",
)
def bias_of_merged_groups_too_long(call: Call) -> bool:
    """With merged groups preloaded, the bias was read as a merged group's channels times the unmerged groups.

    A necessary condition. The same fix ends an overflow of L1, which hangs on the search for its tiles.
    """
    conv = _windowed(call)
    if not conv or "bias" not in call.tensors or conv.itemsize == 1 or not _loads_whole_rows(conv):
        return False
    return _preloads_groups(conv) and _merged(conv) > 1


@trigger(
    "ops-nn 3e86f11c2",
    *FLAT,
    example="""
op: conv2d
cases:
  example:
    x: {dtype: float16, shape: [1, 16, 4, 32]}
    weight: {dtype: float16, shape: [16, 1, 3, 3]}
    groups: 16
    padding: [8, 1]
""",
)
def depthwise_block_of_pads(call: Call) -> bool:
    """The depthwise kernel got a negative count of rows for a block that lay wholly above or below the image.

    A necessary condition: the pad holds the least block, of 16 pixels, or the last one.
    """
    conv = _windowed(call)
    if not conv or not _is_simple_depthwise(conv):
        return False
    h, width = conv.h, conv.w.out
    above, first_below = (h.before - h.span) // h.stride + 1, ceil_div(h.image + h.before, h.stride)
    return above * width >= min(16, conv.out_pixels) or align_up(first_below * width, 16) < conv.out_pixels


@trigger(
    "ops-nn cc53f9dfa",
    "conv3d",
    example="""
op: conv3d
cases:
  example:
    x: {dtype: float16, shape: [1, 20, 2, 40, 40], format: NCDHW}
    weight: {dtype: float16, shape: [16, 20, 2, 32, 32], format: NCDHW}
""",
)
def cut_kernel_with_several_channel_blocks(call: Call) -> bool:
    """With a kernel cut to fit L1, its rows were misplaced beyond one block of channels, and the last channels were
    known only at the first depth.

    A necessary condition: the search chooses how many channels and rows are loaded at once.
    """
    conv = _windowed(call)
    if not conv or _least_tile_fits(conv, packs=False):
        return False
    has_blocks = conv.group_in > conv.k0
    return (has_blocks and conv.h.kernel > 1) or (conv.d.kernel > 1 and (has_blocks or conv.group_in < conv.k0))


@trigger(
    "ops-nn 67c16d2f8",
    *FLAT,
    soc="ascend910b",
    example="""
op: conv2d
cases:
  example:
    x: {dtype: float16, shape: [2, 16, 6, 5], strides: [16, 1, 160, 32]}
    weight: {dtype: float16, shape: [16, 16, 3, 3]}
""",
)
def batch_inside_view_on_the_wrong_soc(call: Call) -> bool:
    """An x stored as height, width, batch, channel was not copied, though only ascend950 can read it."""
    conv = _windowed(call)
    if not conv or not _has_batch_inside(call, conv) or max(conv.h.kernel, conv.w.kernel) > 255:
        return False
    h, w = conv.h, conv.w
    if h.image == h.kernel == 1 and not h.pads:
        return min(15 * w.stride + w.span, w.image) * 8 <= L1
    return w.image <= 32767 and min((16 // w.out + 1) * h.stride + h.span, h.image) * w.image * 8 <= L1


@trigger(
    "ops-nn dd08d98ca",
    *FLAT,
    example="""
op: conv2d
cases:
  example:
    x: {dtype: float16, shape: [128, 3, 5, 5]}
    weight: {dtype: float16, shape: [16, 3, 1, 1]}
""",
)
def joined_pointwise_images_unaligned(call: Call) -> bool:
    """With up to four channels and a pointwise kernel, the product left out the pixels that align each image of a
    block.

    A necessary condition: the search must give a core several whole images.
    """
    conv = _windowed(call)
    if not conv or not _packs_four_channels(conv) or not conv.is_plain or _has_batch_inside(call, conv):
        return False
    is_pointwise = conv.taps == conv.h.stride == conv.w.stride == 1
    return is_pointwise and _joins_images(conv) and 4 * conv.pixels % conv.k0 > 0
