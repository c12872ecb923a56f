"""Bugs of the kernel that input gradients and transposed convolutions share, and of the routes to it."""

from benchmarks.fixes.read._convolution import (
    CORES,
    L0C,
    L1,
    UB,
    base_block,
    conv_of,
    general_block,
    holds_all_channels,
    input_gradient,
    kernel_cut,
    skips_a_block,
    splits_long_sum,
    stride_split,
)
from benchmarks.fixes.trigger import Call, align_up, ceil_div, trigger

BOTH = "conv_transpose", "convolution_backward"


@trigger(
    "ops-nn dd8cb1da8",
    "conv_transpose",
    soc="ascend910b",
    example="""
op: conv_transpose
cases:
  example:
    x: {dtype: float16, shape: [1, 16, 4, 6, 6], format: NCDHW}
    weight: {dtype: float16, shape: [16, 16, 3, 3, 3], format: NCDHW}
    bias: {dtype: float16, shape: [16]}
""",
)
def bias_sent_to_a_kernel_without_one(call: Call) -> bool:
    """In 3d the API adds the bias itself, but also gave it to the newer kernel when the attributes chose that one."""
    conv = conv_of(call)
    if not conv or call["x"].rank != 5 or "bias" not in call.tensors:
        return False
    if any(axis.dilation > 1 for axis in conv.axes):
        return True
    d, h, w = conv.axes
    if any(a.stride > 2 or a.before > 2 or a.kernel > 4 or a.before >= a.kernel for a in conv.axes):
        return False
    if (any(call.attrs["output_padding"]) and conv.itemsize != 2) or d.stride > d.kernel or d.unread or h.unread:
        return False
    if min((h.out - 1) * h.stride + 1, h.span + 1) * w.out * w.stride > 4096:
        return False
    return d.image % 2 == 0 or d.image % 3 == 0 or (conv.pixels >= 5500 and d.image <= 85)


@trigger(
    "ops-nn a9dc42772",
    "conv_transpose",
    example="""
op: conv_transpose
cases:
  example:
    x: {dtype: float16, shape: [1, 16, 3, 6, 6], format: NCDHW}
    weight: {dtype: float16, shape: [16, 32, 1, 3, 3], format: NCDHW}
    bias: {dtype: float16, shape: [32]}
    stride: [2, 1, 1]
""",
)
def bias_alone_over_stale_operands(call: Call) -> bool:
    """A block that no tap reaches gets its bias from a product of zeros, but part of L0B was not cleared.

    A necessary condition: the NaN shows if earlier work left Inf or NaN there.
    """
    conv = input_gradient(call)
    return bool(conv and "bias" in call.tensors and skips_a_block(conv))


@trigger(
    "ops-nn 8599cc6ef",
    *BOTH,
    example="""
op: conv_transpose
cases:
  example:
    x: {dtype: bfloat16, shape: [1, 4096, 4, 4]}
    weight: {dtype: bfloat16, shape: [4096, 16, 3, 3]}
""",
)
def partial_sums_narrowed(call: Call) -> bool:
    """A long sum is split into passes whose float32 partial sums were converted to the output's dtype too early."""
    conv = input_gradient(call)
    return bool(conv and conv.itemsize < 4 and splits_long_sum(conv))


@trigger(
    "ops-nn 7b8703779",
    *BOTH,
    example="""
op: conv_transpose
cases:
  example:
    x: {dtype: float16, shape: [1, 16, 3, 12, 12], format: NCDHW}
    weight: {dtype: float16, shape: [16, 16, 1, 3, 3], format: NCDHW}
    stride: [2, 2, 2]
""",
)
def weight_freed_but_never_loaded(call: Call) -> bool:
    """With the weight kept whole in L1, a core whose blocks were all skipped freed a buffer that it never took.

    A necessary condition: it does not follow the blocks to their cores.
    """
    conv = input_gradient(call)
    if not conv or conv.groups > 1 or conv.d.kernel > 1 or not skips_a_block(conv):
        return False
    m, n = align_up(conv.pixels, 16), align_up(conv.cin, 16)
    fits = align_up(conv.cout, conv.k0) * conv.taps * min(n, 128 if conv.taps > 1 else 256) * conv.itemsize * 2 <= L1
    if (split := stride_split(conv)) != "none":
        return split == "both" and fits
    return fits and conv.itemsize > 1 and m > n and conv.w.image <= 512 and kernel_cut(conv) == "none"


@trigger(
    "ops-nn 34217db7a",
    *BOTH,
    example="""
op: conv_transpose
cases:
  example:
    x: {dtype: float32, shape: [1, 8, 2, 2]}
    weight: {dtype: float32, shape: [8, 65600, 2, 2]}
""",
)
def channels_over_16_bits(call: Call) -> bool:
    """The weight's transposition on the vector cores held the count of result channels in a 16-bit stride.

    A necessary condition: estimates of speed can still turn the transposition off.
    """
    conv = input_gradient(call)
    if not conv or conv.groups > 1 or conv.cin <= 65535 or kernel_cut(conv) != "none":
        return False
    if conv.itemsize == 2 and 1 in (conv.d.kernel, conv.d.image):
        return False
    return 1 < conv.taps * conv.d.kernel <= UB // (32 * max(conv.itemsize, 2))


@trigger(
    "ops-nn 300efeb10",
    "conv_transpose",
    example="""
op: conv_transpose
cases:
  example:
    x: {dtype: float16, shape: [2, 8, 1], format: NCL}
    weight: {dtype: float16, shape: [8, 4, 3], format: NCL}
    bias: {dtype: float16, shape: [4]}
""",
)
def bias_of_a_product_too_short(call: Call) -> bool:
    """A 1d input of length 1 became a product with a column for each channel and tap, too many for the bias."""
    conv = conv_of(call)
    return bool(conv and call["x"].rank == 3 and "bias" in call.tensors and conv.is_one_window and conv.w.kernel > 1)


@trigger(
    "ops-nn 1a836b6b8",
    *BOTH,
    example="""
op: conv_transpose
cases:
  example:
    x: {dtype: float16, shape: [1, 4096, 22, 22]}
    weight: {dtype: float16, shape: [4096, 48, 3, 3]}
""",
)
def block_of_a_long_sum_unaligned(call: Call) -> bool:
    """For a sum in several passes, the block was cut to what L0 holds without rounding it to 16."""
    conv = input_gradient(call)
    if not conv or not splits_long_sum(conv):
        return False
    m, n = general_block(conv)
    room = 32768 // conv.itemsize
    return bool(min(m, room // n) % 16 or min(n, room // m) % 16)


@trigger(
    "ops-nn 031954936",
    *BOTH,
    example="""
op: conv_transpose
cases:
  example:
    x: {dtype: float16, shape: [1, 32, 16, 64]}
    weight: {dtype: float16, shape: [32, 32, 3, 3]}
    stride: [2, 1]
    padding: [0, 1]
""",
)
def two_blocks_fill_l0c(call: Call) -> bool:
    """With the kernel split along the height, two blocks that filled L0C exactly caused an occasional fault."""
    conv = input_gradient(call)
    if not conv or stride_split(conv) != "height":
        return False
    h, w = conv.h, conv.w
    is_pointwise = conv.d.kernel * ceil_div(h.kernel, h.stride) * w.kernel == 1
    m, n = base_block(conv, ceil_div(h.image, h.stride) * w.image, is_pointwise=is_pointwise)
    return m * n * 8 == L0C


@trigger(
    "ops-nn d841cfa06",
    "conv_transpose",
    example="""
op: conv_transpose
cases:
  example:
    x: {dtype: float16, shape: [1, 512, 32, 32]}
    weight: {dtype: float16, shape: [512, 128, 4, 4]}
    bias: {dtype: float16, shape: [128]}
    stride: [2, 2]
""",
)
def bias_beyond_a_full_l1(call: Call) -> bool:
    """The tiling of a split kernel left no room in L1 for the bias.

    A necessary condition: the operands are large enough to fill L1, but the search must also fill it to the last bytes.
    """
    conv = input_gradient(call)
    if not conv or "bias" not in call.tensors or stride_split(conv) == "none":
        return False
    gradient = min(conv.out_pixels, 1024 + conv.h.kernel * conv.w.out)
    weight = conv.taps * min(align_up(conv.cin, 16), 256)
    return (gradient + weight) * align_up(conv.cout, conv.k0) * conv.itemsize + 4 * conv.cin > L1


@trigger(
    "ops-nn bd022852e",
    *BOTH,
    example="""
op: conv_transpose
cases:
  example:
    x: {dtype: float16, shape: [1, 8, 4, 4]}
    weight: {dtype: float16, shape: [8, 1, 3, 3]}
    groups: 8
    dilation: [1, 130]
""",
)
def merged_groups_with_a_cut_kernel(call: Call) -> bool:
    """Small groups were merged even when the kernel had to be cut into rows or taps, which cannot handle that."""
    conv = input_gradient(call)
    if not conv or conv.itemsize == 1 or (merged := conv.merged_groups(conv.k0)) == 1:
        return False
    weight = align_up(merged * conv.group_out, conv.k0) * align_up(merged * conv.group_in, 16) * conv.taps
    return 2 * weight * conv.itemsize + 256 <= UB and kernel_cut(conv) != "none"


@trigger(
    "ops-nn a4e71fe28",
    *BOTH,
    example="""
op: conv_transpose
cases:
  example:
    x: {dtype: float16, shape: [1, 320, 8, 8]}
    weight: {dtype: float16, shape: [320, 16, 4, 4]}
    stride: [2, 2]
""",
)
def many_channels_held_whole(call: Call) -> bool:
    """The split kernel that keeps all summed channels in L1 got blocks that did not match its loads.

    A necessary condition: the fix changes the tiling only beyond 256 such channels.
    """
    conv = input_gradient(call)
    return bool(conv and conv.cout > 256 and stride_split(conv) == "both" and holds_all_channels(conv))


@trigger(
    "ops-nn e276947bd",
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
def zeros_made_from_stale_sums(call: Call) -> bool:
    """The output was cleared by multiplying L0C by 0, and skipped blocks kept the result.

    A necessary condition: the NaN shows if earlier work left Inf there.
    """
    conv = input_gradient(call)
    if not conv or "bias" in call.tensors or not skips_a_block(conv):
        return False
    d, h, _ = conv.axes
    is_padded = call.op == "conv_transpose" and any(call.attrs["output_padding"][:-1])
    return bool(
        d.unread or h.unread or h.stride > h.kernel or d.dilation > 1 or is_padded or kernel_cut(conv) != "none"
    )


@trigger(
    "ops-nn b37bdba77",
    "conv_transpose",
    example="""
op: conv_transpose
cases:
  example:
    x: {dtype: hifloat8, shape: [1, 4096, 4, 4]}
    weight: {dtype: hifloat8, shape: [4096, 16, 3, 3]}
""",
)
def long_sum_of_8_bit_floats(call: Call) -> bool:
    """A long sum was split into passes for 8-bit floats too, which had no float32 buffer to add the passes in."""
    conv = input_gradient(call)
    return bool(conv and conv.itemsize == 1 and splits_long_sum(conv))


@trigger(
    "ops-nn cc354a6ba",
    *BOTH,
    example="""
op: conv_transpose
cases:
  example:
    x: {dtype: float16, shape: [1, 4096, 30, 30]}
    weight: {dtype: float16, shape: [4096, 128, 3, 3]}
""",
)
def partial_sums_beyond_ub(call: Call) -> bool:
    """After a sum in several passes, a core's float32 sums came into UB in one piece, which could overrun it."""
    conv = input_gradient(call)
    if not conv or conv.itemsize != 2 or not splits_long_sum(conv):
        return False
    m, n = general_block(conv)
    blocks = ceil_div(conv.pixels, m)
    if kernel_cut(conv) == "taps":
        m = conv.w.image
    elif conv.batch * conv.d.image * blocks * ceil_div(conv.cin, n) <= CORES:
        m = align_up(conv.pixels // blocks, conv.w.image)
    return min(m, conv.pixels) * min(n, conv.cin) * 4 > UB


@trigger(
    "ops-nn 803fd47d2",
    *BOTH,
    example="""
op: conv_transpose
cases:
  example:
    x: {dtype: float16, shape: [1, 16, 4, 4]}
    weight: {dtype: float16, shape: [16, 32, 2, 1]}
    dilation: [300, 1]
""",
)
def implied_pad_over_255(call: Call) -> bool:
    """With an implied pad above 255 on the height, a count of valid pixels assumed 255, and blocks grew too tall."""
    conv = input_gradient(call)
    if not conv or max(conv.h.implied_before, conv.h.implied_after) <= 255:
        return False
    m, _ = general_block(conv)
    if kernel_cut(conv) == "taps":
        m = min(m, 256, conv.w.image)
    counted = (conv.h.image + 255 - conv.h.implied_after) * conv.w.image
    return m > 512 or 0 <= counted < min(m, conv.pixels)
