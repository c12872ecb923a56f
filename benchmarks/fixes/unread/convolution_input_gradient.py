"""Bugs of the kernel that input gradients and transposed convolutions share."""

from benchmarks.fixes.read._convolution import (
    CORES,
    UB,
    Axis,
    conv_of,
    general_block,
    input_gradient,
    kernel_cut,
    splits_long_sum,
    stride_split,
)
from benchmarks.fixes.trigger import Call, ceil_div, trigger

BOTH = "conv_transpose", "convolution_backward"


def _spread(axis: Axis) -> int:
    """The length of the gradient with the gaps between its strides."""
    return (axis.out - 1) * axis.stride + 1


@trigger(
    "ops-nn 2ed78e49a",
    *BOTH,
    example="""
op: conv_transpose
cases:
  example:
    x: {dtype: float16, shape: [1, 8, 10], format: NCL}
    weight: {dtype: float16, shape: [8, 8, 4], format: NCL}
    dilation: [100]
""",
)
def large_pad_refused(call: Call) -> bool:
    """A pad above 255 was refused, and so was a transposed convolution's implied pad above 255, or in 3d below 0."""
    conv = conv_of(call) if call.op == "conv_transpose" else input_gradient(call)
    if not conv:
        return False
    if any(max(axis.before, axis.after) > 255 for axis in (conv.h, conv.w)):
        return True
    implied = conv.h.implied_before, conv.w.implied_before
    return call.op == "conv_transpose" and (max(implied) > 255 or (call["x"].rank == 5 and min(implied) < 0))


@trigger(
    "ops-nn f78fef065",
    *BOTH,
    example="""
op: conv_transpose
cases:
  example:
    x: {dtype: float16, shape: [1, 8, 200], format: NCL}
    weight: {dtype: float16, shape: [8, 8, 4], format: NCL}
    dilation: [100]
    stride: [3]
""",
)
def end_of_a_tap_wraps_around(call: Call) -> bool:
    """With the kernel cut into taps, a block's last column was counted from the loaded part and not the whole row.
    It could wrap around below 0, which changes its remainder unless the stride is a power of two.

    A necessary condition: it tries each width that a block may have.
    """
    conv = input_gradient(call)
    if not conv or conv.w.stride & (conv.w.stride - 1) == 0 or kernel_cut(conv) != "taps":
        return False
    w = conv.w
    for block in range(16, 257, 16):
        for start in range(0, min(w.image, 8 * block), block):
            for tap in range(w.kernel):
                left = w.before - tap * w.dilation + start
                right = left + min(block, w.image - start)
                skipped = _spread(w) - right
                loaded = w.out - ceil_div(max(left, 0), w.stride) - ceil_div(skipped, w.stride)
                if right > 0 and loaded > 0 and skipped > (loaded - 1) * w.stride:
                    return True
    return False


@trigger(
    "ops-nn d27a946af",
    "conv_transpose",
    soc="ascend910b",
    example="""
op: conv_transpose
cases:
  example:
    x: {dtype: float32, shape: [4, 64, 6, 112, 112], format: NCDHW}
    weight: {dtype: float32, shape: [64, 3, 7, 7, 7], format: NCDHW}
    stride: [2, 2, 2]
""",
)
def tuned_shape_without_a_kernel(call: Call) -> bool:
    """One tuned float32 shape got a tiling key for which the transposed convolution's kernel did nothing."""
    conv = conv_of(call)
    if not conv or conv.dtype != "float32" or conv.groups > 1 or conv.batch != 4:
        return False
    axes = Axis(17, 6, 7, 2), Axis(229, 112, 7, 2), Axis(229, 112, 7, 2)
    return conv.axes == axes and conv.cin <= 8 and ceil_div(conv.cout, 8) == 8


@trigger(
    "ops-nn de95fd678",
    *BOTH,
    example="""
op: convolution_backward
cases:
  example:
    x: {dtype: float16, shape: [1, 4, 8, 1]}
    weight: {dtype: float16, shape: [4, 4, 3, 1]}
    stride: [1, 2]
    padding: [0, 1]
""",
)
def no_column_left_by_the_pads(call: Call) -> bool:
    """When pads beyond the kernel cut off every column of the gradient, the width of its spread row became
    negative.
    """
    conv = input_gradient(call)
    if not conv or min(conv.w.implied_before, conv.w.implied_after) >= 0 or stride_split(conv) == "both":
        return False
    w = conv.w
    return ceil_div(max(-w.implied_before, 0), w.stride) == ceil_div(_spread(w) + min(w.implied_after, 0), w.stride)


@trigger(
    "ops-nn f32a8763d",
    *BOTH,
    example="""
op: convolution_backward
cases:
  example:
    x: {dtype: float16, shape: [1, 4, 4, 8]}
    weight: {dtype: float16, shape: [4, 4, 1, 1]}
    dilation: [1, 256]
    padding: [0, 2]
""",
)
def cut_columns_skipped_twice(call: Call) -> bool:
    """With the kernel cut into taps and a left pad beyond the kernel, the columns that it cuts off were skipped
    twice.
    """
    conv = input_gradient(call)
    return bool(conv and conv.w.implied_before < 0 and kernel_cut(conv) == "taps")


@trigger(
    "ops-nn ba39b9aa5",
    *BOTH,
    example="""
op: conv_transpose
cases:
  example:
    x: {dtype: float16, shape: [8, 4000, 4, 6, 6], format: NCDHW}
    weight: {dtype: float16, shape: [4000, 32, 2, 3, 3], format: NCDHW}
""",
)
def partial_sums_over_the_transposed_weight(call: Call) -> bool:
    """The partial sums of a long 16-bit sum and the weight that the vector cores transposed shared one workspace.

    A necessary condition: it takes the block as it is before the cores are balanced.
    """
    conv = input_gradient(call)
    if not conv or conv.itemsize != 2 or 1 in (conv.d.kernel, conv.d.image) or kernel_cut(conv) != "none":
        return False
    if not (conv.cin == 16 or 32 <= conv.cin <= 65535) or conv.cin <= conv.taps or not splits_long_sum(conv):
        return False
    if max(conv.cin, conv.cout) < 1.5 * min(conv.cin, conv.cout) or 64 * conv.d.kernel * conv.taps > UB:
        return False  # aclnn has transposed the weight, or UB cannot
    m, n = general_block(conv)
    pays = conv.batch * conv.d.image * ceil_div(conv.pixels, m) > CORES or 5 * m <= n
    return pays and m < (384 if max(conv.h.kernel, conv.w.kernel) <= 3 else 512)
