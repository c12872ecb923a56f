"""Bugs of the input gradient where it splits or cuts its kernel, or skips blocks."""

from dataclasses import replace

from benchmarks.fixes.read import convolution_input_gradient
from benchmarks.fixes.read._convolution import (
    CORES,
    L1,
    UB,
    Conv,
    conv_of,
    general_block,
    holds_all_channels,
    input_gradient,
    kernel_cut,
    skips_a_block,
    stride_split,
)
from benchmarks.fixes.read.convolution_input_gradient import BOTH
from benchmarks.fixes.trigger import Call, align_up, ceil_div, trigger

# The dtype, batch, channels in and out, groups; the image, kernel, stride and dilation of both axes;
# and the image of grad_output.
FAILED_IN_THE_OLDER_KERNEL = (
    ("bfloat16", 7, 4096, 64, 4, (1, 1, 1, 1), (1, 2, 5, 45), (1, 12)),
    ("float32", 3, 2, 2, 1, (3, 1, 1, 1), (3, 1, 1, 1), (3, 3)),
    ("float32", 1, 4, 2, 1, (1, 1, 1, 1), (8, 4, 1, 1), (1, 5)),
    ("float32", 1, 4, 2, 1, (1, 1, 1, 1), (9, 4, 1, 1), (1, 8)),
    ("float32", 4, 4, 8, 1, (4, 3, 3, 1), (4, 3, 3, 1), (1, 1)),
)


def _may_split_in_four(conv: Conv) -> bool:
    is_even = all(a.stride == 2 and a.dilation == 1 and a.before == a.after for a in (conv.h, conv.w))
    is_small = conv.pixels < 256 and conv.cout <= conv.k0
    return is_even and conv.groups == 1 and conv.h.kernel == conv.w.kernel <= 4 and not is_small


def _splits_one_tap(call: Call, conv: Conv) -> bool:
    """Whether a kernel of 1 by 1 with strides of 2 is split, which needs a large call."""
    m, n, k = conv.pixels, align_up(conv.cin, 16), align_up(conv.cout, conv.k0)
    width = conv.w.image
    if conv.taps > 1 or not _may_split_in_four(conv) or "bias" in call.tensors or (width % 2 and width > 512):
        return False
    if m <= 256 or conv.batch * conv.d.image * ceil_div(m, 256) * ceil_div(n, 256) <= CORES:
        return False
    is_bound = m * n < (m + n) * 512 or k <= 128
    if conv.d.kernel == 1 and m > n and width <= 512 and is_bound and 2 * k * min(n, 256) * conv.itemsize <= L1:
        return False
    return max(m, n) * k * conv.itemsize > 65536 and conv.h.image <= width and 32 < conv.cin <= conv.cout


@trigger(
    "ops-nn 2045ef0ac",
    *BOTH,
    example="""
op: conv_transpose
cases:
  example:
    x: {dtype: float16, shape: [1, 32, 4, 1]}
    weight: {dtype: float16, shape: [32, 16, 2, 2]}
    stride: [2, 2]
""",
)
def split_kernel_on_two_columns(call: Call) -> bool:
    """With the kernel split and both operands whole in L1, an image of two columns could skip every round of a
    block, and then free a weight that it never loaded. A necessary condition."""
    conv = input_gradient(call)
    if not conv or conv.w.image != 2 or conv.taps == 1 or not _may_split_in_four(conv):
        return False
    return holds_all_channels(conv) and not (conv.cin == conv.cout == 1 and conv.h.kernel == 2)


@trigger(
    "ops-nn 767c43f75",
    *BOTH,
    example="""
op: conv_transpose
cases:
  example:
    x: {dtype: float16, shape: [1, 32, 20, 20]}
    weight: {dtype: float16, shape: [32, 16, 3, 3]}
    stride: [2, 2]
    padding: [0, 3]
""",
)
def split_kernel_with_cropped_columns(call: Call) -> bool:
    """A pad as wide as the kernel crops the gradient's rows, by a different amount for each part of a split kernel.
    All parts were loaded alike, and as if the cropped rows were adjacent."""
    conv = input_gradient(call)
    return bool(conv and conv.w.implied_before < 0 and (stride_split(conv) == "both" or _splits_one_tap(call, conv)))


@trigger(
    "ops-nn 9047e1d43",
    *BOTH,
    example="""
op: conv_transpose
cases:
  example:
    x: {dtype: float16, shape: [16, 1024, 14, 14]}
    weight: {dtype: float16, shape: [1024, 512, 1, 1]}
    stride: [2, 2]
""",
)
def empty_part_of_a_split_kernel(call: Call) -> bool:
    """Three of the four parts of a split kernel of 1 by 1 have no taps, and their count was a divisor."""
    conv = input_gradient(call)
    return bool(conv and _splits_one_tap(call, conv))


@trigger(
    "ops-nn 55119150b",
    *BOTH,
    example="""
op: conv_transpose
cases:
  example:
    x: {dtype: float16, shape: [1, 16, 3, 6, 6], format: NCDHW}
    weight: {dtype: float16, shape: [16, 16, 2, 3, 3], format: NCDHW}
    dilation: [4, 1, 1]
""",
)
def zeros_still_made_from_stale_sums(call: Call) -> bool:
    """Saturation had not cured the clearing of the output by multiplying L0C by 0. The calls are the same as before.

    A necessary condition: the NaN shows if earlier work left one there.
    """
    return convolution_input_gradient.zeros_made_from_stale_sums.holds(call)


@trigger(
    "ops-nn 2e273d907",
    *BOTH,
    example="""
op: conv_transpose
cases:
  example:
    x: {dtype: float16, shape: [1, 256, 800, 1]}
    weight: {dtype: float16, shape: [256, 16, 2, 1]}
    dilation: [300, 1]
""",
)
def one_column_taller_than_its_room(call: Call) -> bool:
    """With the kernel cut into rows and an image of one column, the check of L1 assumed 256 pixels of the gradient,
    though a block can need more. A necessary condition: there are enough channels to fill L1."""
    conv = input_gradient(call)
    if not conv or conv.w.image > 1 or kernel_cut(conv) != "rows":
        return False
    h, w, (m, n) = conv.h, conv.w, general_block(conv)
    pixels = min(m, (h.out - 1) * h.stride + 1) * w.out * w.stride
    return pixels > 256 and 2 * (pixels + n * w.kernel) * align_up(conv.group_out, conv.k0) * conv.itemsize > L1


@trigger(
    "ops-nn 4552c1162",
    *BOTH,
    example="""
op: conv_transpose
cases:
  example:
    x: {dtype: float16, shape: [1, 32, 10, 10]}
    weight: {dtype: float16, shape: [32, 16, 3, 3]}
    stride: [2, 2]
    padding: [2, 2]
""",
)
def held_gradient_shared_by_cropping_parts(call: Call) -> bool:
    """With a pad one less than the kernel, some parts of a split kernel skip the gradient's first row or column.
    A gradient kept whole in L1 was loaded once for all of them."""
    conv = input_gradient(call)
    if not conv or 0 not in (conv.h.implied_before, conv.w.implied_before):
        return False
    return stride_split(conv) == "both" and holds_all_channels(conv)


@trigger(
    "ops-nn 3a2821471",
    *BOTH,
    example="""
op: conv_transpose
cases:
  example:
    x: {dtype: float16, shape: [1, 16, 4, 4]}
    weight: {dtype: float16, shape: [16, 16, 2, 1]}
    stride: [4, 1]
    dilation: [255, 1]
    output_padding: [2, 0]
""",
)
def implied_bottom_pad_counted_short(call: Call) -> bool:
    """The implied pad below the gradient was counted short by the stride less one, so that a pad just over 255 did
    not make the tiling cut the kernel."""
    conv = input_gradient(call)
    if not conv or conv.h.implied_after <= 255:
        return False
    return kernel_cut(replace(conv, h=replace(conv.h, image=conv.h.image - conv.h.stride + 1))) == "none"


@trigger(
    "ops-nn 55a62fd40",
    *BOTH,
    example="""
op: conv_transpose
cases:
  example:
    x: {dtype: float16, shape: [1, 16, 3, 6, 6], format: NCDHW}
    weight: {dtype: float16, shape: [16, 16, 1, 3, 3], format: NCDHW}
    stride: [2, 1, 1]
""",
)
def slices_between_strides_unwritten(call: Call) -> bool:
    """A stride beyond the kernel's depth leaves slices that no tap reaches. They stayed unwritten, unless something
    else made the kernel clear the output first."""
    conv = input_gradient(call)
    if not conv or "bias" in call.tensors or conv.d.stride <= conv.d.kernel or kernel_cut(conv) != "none":
        return False
    d, h, _ = conv.axes
    is_padded = call.op == "conv_transpose" and any(call.attrs["output_padding"])
    is_cleared = d.unread or h.unread or h.stride > h.kernel or (d.dilation > 1 and d.kernel > 1) or is_padded
    return not is_cleared and skips_a_block(conv)


@trigger(
    "ops-nn ca565c0c7",
    *BOTH,
    example="""
op: conv_transpose
cases:
  example:
    x: {dtype: float16, shape: [8, 17, 30, 30]}
    weight: {dtype: float16, shape: [17, 20, 3, 3]}
    groups: 17
""",
)
def core_stops_at_a_short_last_group(call: Call) -> bool:
    """A core that met a block beyond the channels of a short last merged group left all its later blocks unwritten.

    It takes the blocks as they are before they are balanced over the cores.
    """
    conv = input_gradient(call)
    if not conv or conv.itemsize == 1 or conv.groups % (merged := conv.merged_groups(conv.k0)) == 0:
        return False
    channels, groups = merged * conv.group_in, ceil_div(conv.groups, merged)
    if 2 * align_up(merged * conv.group_out, conv.k0) * align_up(channels, 16) * conv.taps * conv.itemsize + 256 > UB:
        return False
    m, n = general_block(replace(conv, cin=channels, groups=1))
    rows, columns = ceil_div(conv.pixels, m), ceil_div(channels, n)
    used, per_group = ceil_div(conv.groups % merged * conv.group_in, n), conv.d.image * rows * columns
    step = rows if conv.d.kernel == conv.h.kernel == 1 and rows <= columns else 1

    def is_beyond(block: int) -> bool:
        return block // per_group % groups == groups - 1 and block // step % columns >= used

    last_group = range((groups - 1) * per_group, min(groups * per_group, conv.batch * groups * per_group - CORES))
    return used < columns and any(is_beyond(block) and not is_beyond(block + CORES) for block in last_group)


@trigger(
    "ops-nn 2f328d6d7",
    *BOTH,
    example="""
op: conv_transpose
cases:
  example:
    x: {dtype: float16, shape: [1, 8, 2, 10, 10], format: NCDHW}
    weight: {dtype: float16, shape: [8, 8, 250, 4, 4], format: NCDHW}
    stride: [1, 2, 2]
""",
)
def split_kernel_too_deep_for_ub(call: Call) -> bool:
    """A weight too deep for the vector cores to transpose was loaded whole for each part of a split kernel.

    A necessary condition: the API may have transposed the weight already.
    """
    conv = input_gradient(call)
    if not conv or 32 * conv.d.kernel * conv.taps * conv.itemsize <= UB:
        return False
    return stride_split(conv) == "both" and not holds_all_channels(conv)


@trigger(
    "ops-nn 155303991",
    "convolution_backward",
    soc="ascend910b",
    example="""
op: convolution_backward
cases:
  example:
    x: {dtype: float32, shape: [4, 4, 4, 4]}
    weight: {dtype: float32, shape: [8, 4, 3, 3]}
    stride: [3, 3]
""",
)
def listed_shapes_or_a_bias_of_16(call: Call) -> bool:
    """The older kernel's input gradient was inexact for five calls, which the fix lists. And a float32 grad_bias of
    16 channels in groups was taken for a tensor in blocks of 16, and so went through float16."""
    conv, mask = conv_of(call), call.attrs["output_mask"]
    if not conv or call.attrs["transposed"]:
        return False
    if mask[2] and conv.groups > 1 and conv.cout == 16 and call["grad_output"].dtype == "float32":
        return True
    axes = [(axis.image, axis.kernel, axis.stride, axis.dilation) for axis in (conv.h, conv.w)]
    listed = conv.dtype, conv.batch, conv.cin, conv.cout, conv.groups, *axes, (conv.h.out, conv.w.out)
    return mask[0] and call["x"].rank < 5 and listed in FAILED_IN_THE_OLDER_KERNEL
