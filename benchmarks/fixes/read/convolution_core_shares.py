"""Bugs of the forward convolutions that hang on the share of a core, or on how its tiles are loaded."""

import itertools
import math
from dataclasses import dataclass

from benchmarks.fixes.read._convolution import CORES, L0C, L1, UB, Conv, conv_of
from benchmarks.fixes.read.convolution import (
    FLAT,
    _batch_counts,
    _core_counts,
    _first_block,
    _loads_whole_rows,
    _merged,
    _packs_four_channels,
    _reorders_weight_in_ub,
    _uses_basic_blocks,
    _windowed,
)
from benchmarks.fixes.trigger import Call, align_up, ceil_div, trigger


@dataclass(frozen=True)
class Share:
    """What the first core computes. Pixels and channels are whole blocks of 16, and groups are merged ones."""

    images: int
    pixels: int
    channels: int
    groups: int


def _share(conv: Conv) -> Share:
    """The search for pixels that are split as one run. It stands in for those by height and width and by blocks."""
    is_merged, merged = bool(_merged(conv)), _merged(conv) or 1
    lengths = conv.batch, ceil_div(conv.out_pixels, 16), ceil_div(merged * conv.group_out, 16)
    whole, k = (*lengths, ceil_div(conv.groups, merged)), align_up(merged * conv.group_in, conv.k0)

    def rank(split: tuple[int, ...]) -> tuple[int, ...]:
        images, m1, n1, groups = map(ceil_div, whole, split)
        moved = ceil_div(align_up(conv.pixels, 16), split[1]) * k + 256 * m1 * n1
        moved += k * conv.taps * (1 if is_merged else 64 * n1)
        cost = images * groups * (moved / 128 + m1 * n1 * conv.taps * k // conv.k0)
        return int(cost), -(math.prod(split) // CORES), -split[0]

    on_channels = _core_counts(whole[2], CORES, mixed=not _packs_four_channels(conv))
    counts = _batch_counts(conv.batch, CORES), _core_counts(whole[1], CORES), on_channels, _core_counts(whole[3], CORES)
    best = min((split for split in itertools.product(*counts) if math.prod(split) <= CORES), key=rank)
    images, m1, n1, groups = map(ceil_div, whole, best)
    return Share(images, 16 * m1, 16 * n1, groups)


def _last(length: int, step: int) -> int:
    return (length - 1) % step + 1


def _block(share: Share) -> tuple[int, int]:
    """The pixels and channels in L0, which grow in turn until it is full."""
    m = min(share.pixels, 1024, L0C // 4 // min(share.channels, 256) // 16 * 16)
    return m, min(share.channels, 1024, L0C // 4 // m // 16 * 16)


def _images_in_a_block(conv: Conv, share: Share) -> int:
    m, n = _block(share)
    if conv.groups > 1 or m < conv.out_pixels or not _loads_whole_rows(conv):
        return 1
    room = L1 - 64 * n * conv.taps
    most = max(min(1024 // m, L0C // (8 * m * n), room // (64 * conv.pixels)), 1)
    return ceil_div(share.images, ceil_div(share.images, most))


def _holds_a_group_in_l1(conv: Conv, share: Share) -> bool:
    rows = min((_block(share)[0] // conv.w.out + 1) * conv.h.stride + conv.h.span, conv.h.image)
    depth = align_up(_merged(conv) * conv.group_in, conv.k0) * conv.itemsize
    return (rows * conv.w.image + share.channels * conv.taps) * depth <= L1


@trigger(
    "ops-nn cb3e447a1",
    *FLAT,
    example="""
op: conv2d
cases:
  example:
    x: {dtype: float16, shape: [40, 1040, 16, 16]}
    weight: {dtype: float16, shape: [256, 1040, 3, 3]}
""",
)
def short_last_weight_tile_looped_as_whole(call: Call) -> bool:
    """The vector cores reordered the last tile of a weight's channels in as many steps as a whole one.

    A necessary condition: only the tiling by blocks leaves a shorter last tile, and a tile must take several steps.
    """
    conv = _windowed(call)
    if not conv or conv.cin <= 2 * conv.k0 or not (_reorders_weight_in_ub(call, conv) and _uses_basic_blocks(conv)):
        return False
    return 2 * align_up(conv.cout, 16) * conv.taps * (align_up(conv.cin, conv.k0) - conv.k0) * conv.itemsize > UB - 256


@trigger(
    "ops-nn c4cdcd410",
    *FLAT,
    example="""
op: conv2d
cases:
  example:
    x: {dtype: float16, shape: [1, 5, 40, 40]}
    weight: {dtype: float16, shape: [16, 5, 33, 33]}
""",
)
def last_channels_of_a_cut_kernel(call: Call) -> bool:
    """Where the vector cores gather the windows and L1 takes the kernel in parts, only the last part knew that the
    last block of channels is short. A necessary condition: it takes the largest block that L0 could hold."""
    conv = conv_of(call)
    if not conv or conv.group_in % conv.k0 == 0 or (conv.is_one_window and call.op != "conv1d"):
        return False
    h, w = conv.h, conv.w
    rows = min((min(ceil_div(16, w.out), h.out) - 1) * h.stride + h.span, h.image)
    depth = 4 if _packs_four_channels(conv) else conv.k0
    least = (rows * min(15 * w.stride + w.span, w.image) + 16 * conv.taps) * depth * conv.itemsize
    if _windowed(call) and least <= L1:
        return False
    block = _block(Share(1, h.out * align_up(w.out, 16), align_up(conv.group_out, 16), 1))
    return sum(block) * conv.taps * 32 > L1


@trigger(
    "ops-nn da36e413e",
    *FLAT,
    example="""
op: conv2d
cases:
  example:
    x: {dtype: float16, shape: [32, 3, 16, 16]}
    weight: {dtype: float16, shape: [40, 3, 3, 3]}
""",
)
def both_halves_of_a_weight_padded(call: Call) -> bool:
    """With up to four input channels, two vector cores each reorder half of the output channels. Both added the pad
    that only the second half needs. A necessary condition: the weight must have a single buffer in L1."""
    conv = _windowed(call)
    if not conv or not _packs_four_channels(conv) or conv.cout % 16 == 0:
        return False
    return _last(conv.cout, _share(conv).channels) > 16


@trigger(
    "ops-nn b278a15f0",
    *FLAT,
    example="""
op: conv2d
cases:
  example:
    x: {dtype: float16, shape: [32, 64, 48, 48]}
    weight: {dtype: float16, shape: [64, 4, 3, 3]}
    groups: 16
""",
)
def offset_of_a_group_added_twice(call: Call) -> bool:
    """Without preloading, both the caller and the load moved x on to a core's later merged groups.

    A necessary condition: preloading is off only if L1 takes a group in parts, or holds several blocks of pixels.
    """
    conv = _windowed(call)
    if not conv or not _merged(conv) or (share := _share(conv)).groups == 1:
        return False
    return share.pixels > _block(share)[0] or not _holds_a_group_in_l1(conv, share)


@trigger(
    "ops-nn a69f3ec6b",
    "conv1d",
    example="""
op: conv1d
cases:
  example:
    x: {dtype: float16, shape: [63, 16, 1], format: NCL}
    weight: {dtype: float16, shape: [16, 16, 1], format: NCL}
""",
)
def block_of_one_pixel(call: Call) -> bool:
    """A pointwise kernel packs several images in a block without a pad. A last block of one image of one pixel made
    the cube switch to its mode for vectors. In 2d such a call becomes a matrix product."""
    conv = _windowed(call)
    if not conv or not conv.is_plain or (conv.pixels, conv.taps, conv.w.stride) != (1, 1, 1):
        return False
    share = _share(conv)
    at_once = _images_in_a_block(conv, share)
    return at_once > 1 and 1 in (share.images % at_once, _last(conv.batch, share.images) % at_once)


@trigger(
    "ops-nn 829f3411f",
    *FLAT,
    example="""
op: conv2d
cases:
  example:
    x: {dtype: float16, shape: [32, 16, 34, 34]}
    weight: {dtype: float16, shape: [64, 1, 3, 3]}
    groups: 16
""",
)
def depthwise_block_over_half_of_l0c(call: Call) -> bool:
    """The depthwise kernel always took the halves of L0C in turn, even for a block that needs more than a half."""
    conv = _windowed(call)
    if not conv or conv.group_in > 1 or conv.itemsize == 1 or not (_merged(conv) and _loads_whole_rows(conv)):
        return False
    share = _share(conv)
    is_whole = share.channels >= _merged(conv) * conv.group_out and _holds_a_group_in_l1(conv, share)
    return is_whole and math.prod(_block(share)) * 4 > L0C // 2


@trigger(
    "ops-nn 9551a213a",
    *FLAT,
    example="""
op: conv2d
cases:
  example:
    x: {dtype: float16, shape: [32, 64, 16, 16]}
    weight: {dtype: float16, shape: [2048, 16, 1, 1]}
    groups: 4
""",
)
def preloaded_group_wider_than_l0(call: Call) -> bool:
    """Merged groups were preloaded even if L0 took their output channels in parts, which stalled the pipes.

    A necessary condition: L1 must hold all of those channels and one block of pixels.
    """
    conv = _windowed(call)
    if not conv or not _merged(conv):
        return False
    share = _share(conv)
    n = _first_block(conv)[1] if _uses_basic_blocks(conv) else _block(share)[1]
    return share.channels > n and _holds_a_group_in_l1(conv, share)


@trigger(
    "ops-nn b2f65e793",
    *FLAT,
    example="""
op: conv2d
cases:
  example:
    x: {dtype: float16, shape: [131, 16, 18, 18]}
    weight: {dtype: float16, shape: [16, 16, 3, 3]}
""",
)
def last_core_with_fewer_blocks_of_images(call: Call) -> bool:
    """With several images in a block, the last core counted its blocks as the others do, and so took its short last
    block for a whole one."""
    conv = _windowed(call)
    if not conv:
        return False
    share = _share(conv)
    at_once, last = _images_in_a_block(conv, share), _last(conv.batch, share.images)
    return last % at_once > 0 and ceil_div(last, at_once) < ceil_div(share.images, at_once)


@trigger(
    "ops-nn ebf9f9fbf",
    "conv3d",
    soc="ascend910b",
    example="""
op: conv3d
cases:
  example:
    x: {dtype: float16, shape: [1, 16, 4, 6, 6], format: NCDHW}
    weight: {dtype: float16, shape: [20, 16, 3, 3, 3], format: NCDHW}
    bias: {dtype: float16, shape: [20]}
""",
)
def bias_races_with_its_zeros(call: Call) -> bool:
    """No barrier stood between clearing the bias's room in L1 and loading it. The pointwise kernel always clears it,
    and the other for a short last block. A necessary condition: the two writes must also change places."""
    conv = conv_of(call)
    if not conv or conv.is_one_window or "bias" not in call.tensors:
        return False
    is_pointwise = conv.is_plain and all(axis.kernel == axis.stride == 1 for axis in conv.axes)
    return conv.cout % 16 > 0 or (is_pointwise and conv.d.image * conv.pixels < 65535)


@trigger(
    "ops-nn 0b9a94e90",
    *FLAT,
    example="""
op: conv2d
cases:
  example:
    x: {dtype: float16, shape: [1, 96, 4, 4]}
    weight: {dtype: float16, shape: [3072, 16, 1, 1]}
    bias: {dtype: float16, shape: [3072]}
    groups: 6
""",
)
def bias_of_groups_split_by_channels(call: Call) -> bool:
    """A core that preloads several merged groups read their biases as one run, though it has only a part of the
    channels of each. A necessary condition."""
    conv = _windowed(call)
    if not conv or "bias" not in call.tensors or not _merged(conv):
        return False
    share = _share(conv)
    return share.groups > 1 and share.channels < _merged(conv) * conv.group_out and _holds_a_group_in_l1(conv, share)
