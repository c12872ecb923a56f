"""Bugs of aclnnConvolutionBackward's own routes, and of the kernel for the weight's gradient."""

import math

import numpy as np

from benchmarks.fixes.read._convolution import L0C, L1, UB, conv_of, plain_gradient, rows_under
from benchmarks.fixes.trigger import Call, align_up, ceil_div, trigger

OP = "convolution_backward"
FLOAT16_MAX = 65504


@trigger(
    "ops-nn 7b9558204",
    OP,
    example="""
op: convolution_backward
cases:
  example:
    x: {dtype: float16, shape: [1, 8, 5, 6]}
    weight: {dtype: float16, shape: [4, 8, 1, 1]}
    padding: [0, 1]
""",
)
def pads_unseen_by_the_shortcuts(call: Call) -> bool:
    """The shortcuts to a matrix product looked at three of six pads, so in 1d and 2d they saw only the top one."""
    conv = plain_gradient(call, 0) or plain_gradient(call, 1)
    if not conv or call["x"].rank == 5 or conv.groups > 1 or conv.h.before or not conv.h.pads + conv.w.pads:
        return False
    if any(axis.dilation > 1 or axis.stride != axis.kernel for axis in conv.axes):
        return False
    wants_weight = call.attrs["output_mask"][1]
    if conv.taps == 1:
        fits = (conv.cin * conv.cout + (conv.cin + conv.cout) * conv.pixels) * conv.itemsize <= 2**27
        return conv.batch == 1 and fits and bool(wants_weight or conv.pixels > 1)
    is_tiled = all(axis.kernel >= 8 and axis.out * axis.kernel == axis.image for axis in (conv.h, conv.w))
    return bool(wants_weight and is_tiled and conv.w.before)


@trigger(
    "ops-nn 6e2035aa9",
    OP,
    soc="ascend910b",
    example="""
op: convolution_backward
cases:
  example:
    x: {dtype: float16, shape: [1, 32, 4, 5, 6], format: NCDHW}
    weight: {dtype: float16, shape: [32, 32, 2, 2, 2], format: NCDHW}
""",
)
def weight_transposed_on_the_wrong_soc(call: Call) -> bool:
    """In 3d, a weight with about as many input as output channels was transposed in a way that only ascend950 takes."""
    conv = plain_gradient(call, 0)
    if not conv or call["x"].rank != 5 or conv.groups > 1 or conv.is_one_window:
        return False
    is_square = max(conv.cin, conv.cout) < 1.5 * min(conv.cin, conv.cout)
    return is_square and (conv.cin == 16 or conv.cin >= 32) and 1 < conv.taps * conv.d.kernel < conv.cin


@trigger(
    "ops-nn 1b08b4d32",
    OP,
    soc="ascend910b",
    example="""
op: convolution_backward
cases:
  example:
    x: {dtype: float16, shape: [1, 4, 3, 8]}
    weight: {dtype: float16, shape: [4, 4, 3, 3]}
    stride: [6, 1]
    padding: [2, 0]
""",
)
def stride_beyond_a_padded_image(call: Call) -> bool:
    """Spreading a gradient of length 1 cut a stride beyond the image down to the image's length, without its pads."""
    conv = plain_gradient(call, 0)
    if not conv or call["x"].rank == 5 or conv.dtype == "bfloat16":
        return False
    is_spread = max(conv.h.stride, conv.w.stride) > (2 if conv.taps > 1 else 1)
    return is_spread and any(axis.out == 1 and axis.stride > axis.image and axis.pads for axis in conv.axes)


@trigger(
    "ops-nn 64a271e13",
    OP,
    soc="ascend310p",
    example="""
op: convolution_backward
cases:
  example:
    x: {dtype: float16, shape: [2, 4, 5], format: NCL}
    weight: {dtype: float16, shape: [6, 4, 5], format: NCL}
""",
)
def one_window_sent_to_3d(call: Call) -> bool:
    """A kernel as large as the image was sent to the 3d route for a matrix product, also on SoCs without that route."""
    conv = conv_of(call)
    return bool(conv and not call.attrs["transposed"] and conv.is_one_window)


@trigger(
    "ops-nn 6a789b7c0",
    OP,
    example="""
op: convolution_backward
cases:
  example:
    x: {dtype: float16, shape: [2, 4, 3, 3]}
    weight: {dtype: float16, shape: [6, 4, 3, 3]}
    output_mask: [false, true, false]
""",
)
def null_grad_input_read(call: Call) -> bool:
    """For a kernel as large as the image, grad_weight took its shape from grad_input, even a null one."""
    conv = plain_gradient(call, 1)
    return bool(conv and call["x"].rank > 3 and conv.is_one_window and "grad_input" not in call.tensors)


@trigger(
    "ops-nn 8039fcfe5",
    OP,
    example="""
op: convolution_backward
cases:
  example:
    x: {dtype: float16, shape: [2, 512, 6, 6]}
    weight: {dtype: float16, shape: [512, 16, 3, 3]}
    groups: 32
""",
)
def groups_merged_by_one(call: Call) -> bool:
    """Groups that already fill whole blocks were marked as merged, so the cube cores waited for idle vector cores."""
    conv = conv_of(call)
    if not conv or not call.attrs["output_mask"][1] or conv.groups == 1 or conv.merged_groups(16) > 1:
        return False
    m, n = conv.group_out, conv.group_in * conv.taps
    written = n if conv.d.kernel == 1 else conv.group_in * align_up(conv.taps, 8)
    rows = rows_under(16, conv.w.out) * conv.h.stride - conv.h.stride + conv.h.span
    fits = rows * conv.w.image * conv.group_in * conv.itemsize <= L1
    return fits and max(m, n) <= 256 and m * n * 4 <= L0C and (n + written) * m * 4 + 256 <= UB


@trigger(
    "ops-nn 179ab8a17",
    OP,
    soc="ascend910b",
    example="""
op: convolution_backward
cases:
  example:
    x: {dtype: bfloat16, shape: [2, 4, 6, 6], range: [1000, 2000]}
    weight: {dtype: bfloat16, shape: [4, 2, 3, 3]}
    grad_output: {dtype: bfloat16, shape: [2, 4, 4, 4], range: [100, 200]}
    groups: 2
""",
)
def bfloat16_groups_through_float16(call: Call) -> bool:
    """With groups, a bfloat16 grad_weight went through float16, which shows outside the range of float16.

    The size of the sums is estimated from the mean and the spread of the operands.
    """
    conv = conv_of(call)
    if not conv or conv.groups == 1 or not call.attrs["output_mask"][1] or conv.dtype != "bfloat16":
        return False
    if call["grad_weight"].dtype != "bfloat16":
        return False
    x, gradient = (values[np.isfinite(values)] for values in map(call.data, ("x", "grad_output")))
    if not (x.size and gradient.size):
        return False
    terms = conv.batch * conv.d.out * conv.out_pixels
    typical = abs(x.mean() * gradient.mean()) * terms + math.sqrt((x**2).mean() * (gradient**2).mean() * terms)
    return bool(FLOAT16_MAX < typical < 3e38 or 1e-38 < typical < 2**-18)


@trigger(
    "ops-nn dfac9f390",
    OP,
    example="""
op: convolution_backward
cases:
  example:
    x: {dtype: float32, shape: [2, 4, 6, 6]}
    weight: {dtype: float32, shape: [4, 4, 3, 3]}
    grad_output: {dtype: float32, shape: [2, 4, 4, 4], range: [3000, 4000]}
    cube_math_type: 2
""",
)
def grad_bias_through_float16(call: Call) -> bool:
    """With cube_math_type 2, a float32 grad_bias and its terms were rounded to float16, and became Inf beyond it."""
    if not conv_of(call) or not call.attrs["output_mask"][2] or call.attrs["cube_math_type"] != 2:
        return False
    if call["grad_output"].dtype != "float32":
        return False
    terms = np.moveaxis(call.data("grad_output"), 1, 0).reshape(call["grad_output"].shape[1], -1)
    terms = terms[np.isfinite(terms).all(axis=1)]
    return bool((abs(terms) > FLOAT16_MAX).any() or (abs(terms.sum(axis=1)) > FLOAT16_MAX).any())


@trigger(
    "ops-nn d9d358f7d",
    OP,
    expect="reject",
    example="""
op: convolution_backward
cases:
  example:
    x: {dtype: float16, shape: [1, 4, 5, 5]}
    weight: {dtype: float16, shape: [4, 4, 3, 3]}
    cube_math_type: 4
    expect: reject
""",
)
def cube_math_type_4_taken(call: Call) -> bool:
    """The check shared with matrix products let cube_math_type 4 pass, which this function does not have."""
    return call.rules == ["cube_math_type_range"] and call.attrs["cube_math_type"] == 4


@trigger(
    "ops-nn e825a3144",
    OP,
    example="""
op: convolution_backward
cases:
  example:
    x: {dtype: float32, shape: [1, 256, 2, 1000]}
    weight: {dtype: float32, shape: [256, 256, 1, 1]}
    stride: [1, 7]
""",
)
def grown_block_beyond_l0(call: Call) -> bool:
    """After a block was shrunk to fit L1, its K grew again, unchecked against L0 if it reached the whole image.

    A necessary condition: the first block overflows L1 at the least K, and the whole image fits with few channels.
    """
    conv = conv_of(call)
    if not conv or not call.attrs["output_mask"][1] or conv.is_one_window:
        return False
    h, w = conv.h, conv.w
    m, n = min(align_up(conv.group_out, 16), 256), min(align_up(conv.group_in, 16) * conv.taps, 256)
    channels = max(n // (16 * conv.taps), 1) * 16
    least = ((rows_under(16, w.out) - 1) * h.stride + h.span) * w.image * channels * conv.itemsize
    k = align_up(conv.out_pixels, 16)
    return 2 * least > L1 >= (conv.pixels + k) * 16 * conv.itemsize and k * max(m, n) * conv.itemsize > 32768


@trigger(
    "ops-nn 2271deb6f",
    OP,
    example="""
op: convolution_backward
cases:
  example:
    x: {dtype: float32, shape: [1, 259, 8, 8]}
    weight: {dtype: float32, shape: [256, 259, 3, 3]}
""",
)
def winograd_with_unaligned_channels(call: Call) -> bool:
    """The Winograd kernel for wide 3 by 3 float32 layers mishandled channels that are no multiple of 8."""
    conv = conv_of(call)
    if not conv or not call.attrs["output_mask"][1] or conv.dtype != "float32" or call.attrs["cube_math_type"]:
        return False
    h, w = conv.h, conv.w
    if conv.groups > 1 or conv.d.image * conv.d.out > 1 or conv.d.pads or conv.is_one_window:
        return False
    if any(a.kernel != 3 or a.span != 3 or a.stride > 1 or a.before != a.after or a.before > 8 for a in (h, w)):
        return False
    tiles = ceil_div(h.out, 2) * ceil_div(w.out, 2)
    unpadded = ceil_div(max(h.image - 2, 0), 2) * ceil_div(max(w.image - 2, 0), 2)
    is_chosen = tiles * conv.batch <= 512000 and 2 * unpadded >= tiles and (conv.cin // 64) * (conv.cout // 64) >= 16
    return is_chosen and (conv.cin % 8 > 0 or 0 < conv.cout % 64 < 8)
