"""Fixes of the pools."""

import math

from benchmarks.fixes.read._nn import UB_BYTES
from benchmarks.fixes.trigger import Call, align_up, trigger
from benchmarks.fixes.unread.pooling import _is_global, _per_axis


@trigger(
    "ops-nn a024eadfa",
    "max_pool",
    "avg_pool",
    soc="ascend910b",
    example="""
op: max_pool
cases:
  example:
    self: {dtype: float16, shape: [4, 64, 288, 288, 288]}
    form: 3d
    kernel_size: [16]
    stride: [1]
""",
)
def positions_kept_in_32_bits(call: Call) -> bool:
    """The tiling of max_pool for windows that do not fit UB counted its results in 32 bits. The 3d kernel of avg_pool
    for small windows did so with its place along an axis; for that one the condition is necessary."""
    x, kernel = call["self"], _per_axis(call, "kernel_size")
    if not x.size:
        return False
    if call.op == "avg_pool":
        is_small = kernel[-1] <= 16 and math.prod(kernel[:-1]) * align_up(kernel[-1], 8) <= 128
        return len(kernel) == 3 and is_small and max(x.shape[-3:]) >= 2**31
    size = 2 if x.dtype == "float16" else 4
    lanes = 256 // size
    planes = align_up(min(math.prod(x.shape[: -len(kernel)]), lanes), 16)
    window = math.prod(kernel[:-1]) * align_up(kernel[-1], 32 // x.itemsize)
    return call["out"].size >= 2**32 and 2 * (planes * (window + 16) * size + 128 * lanes + 512) > 184 * 1024 - 256


@trigger(
    "ops-nn 95b417f09",
    "max_pool_backward",
    soc="ascend910b",
    example="""
op: max_pool_backward
cases:
  example:
    self: {dtype: float32, shape: [2, 3, 2, 8, 8]}
    form: 3d
    kernel_size: [3]
    stride: [2]
    ceil_mode: true
""",
)
def window_longer_than_its_axis_refused(call: Call) -> bool:
    """The tiling took the kernel from the padded axis in unsigned numbers, and so refused the one window that ceil_mode
    gives to a shorter axis."""
    if not (call.attrs["ceil_mode"] and call["self"].size and call["grad_output"].size):
        return False
    kernel = _per_axis(call, "kernel_size")
    axes = zip(call["self"].shape[-len(kernel) :], _per_axis(call, "padding"), kernel, strict=True)
    return any(length + 2 * pad < size for length, pad, size in axes)


@trigger(
    "ops-nn 892a7873f",
    "avg_pool_backward",
    example="""
op: avg_pool_backward
cases:
  example:
    self: {dtype: float32, shape: [1, 2, 8, 8], format: NCHW}
    kernel_size: [2]
    stride: []
""",
)
def empty_stride_refused(call: Call) -> bool:
    """The 2d tiling refused an empty stride, which stands for the kernel's size."""
    if call.attrs["form"] != "2d" or not (call["self"].size and call["grad_output"].size):
        return False
    return not call.attrs["stride"] and not _is_global(call)


@trigger(
    "ops-nn 73b7bb1b0",
    "max_pool_backward",
    "avg_pool_backward",
    expect="reject",
    example="""
op: max_pool_backward
cases:
  example:
    self: {dtype: float32, shape: [2, 3, 4, 8, 8]}
    form: 3d
    kernel_size: [2]
    grad_input: {shape: [2, 3, 4, 8, 7]}
    expect: reject
""",
)
def gradient_not_refused_as_invalid(call: Call) -> bool:
    """The 3d function of max_pool_backward did not check the shapes of indices and grad_input. The 2d one of
    avg_pool_backward answered a wrong cube_math_type with the status of a null pointer."""
    if call.op == "avg_pool_backward":
        return call.rules == ["cube_math_type_range"]
    return call.attrs["form"] == "3d" and bool(call.rules) and set(call.rules) <= {"indices_shape", "grad_input_shape"}


@trigger(
    "ops-nn 8da2ee0e5",
    "max_pool",
    example="""
op: max_pool
cases:
  example:
    self: {dtype: float32, shape: [2, 3, 4, 8, 8]}
    form: 3d
    kernel_size: [3]
    padding: [1]
""",
)
def tile_misplaced_in_its_padding(call: Call) -> bool:
    """The 3d kernel that gathers small windows lost the offset of the padding as it copied a tile into a padded buffer.
    That hung on the addresses which the compiler made, so the condition is only necessary."""
    x, out = call["self"], call["out"]
    if call.attrs["form"] != "3d" or x.format == "NDHWC" or not (x.size and out.size and any(call.attrs["padding"])):
        return False
    kernel = _per_axis(call, "kernel_size")
    if max(call.attrs["dilation"]) > 1 or kernel[2] * x.itemsize >= 128:
        return False
    axes = zip(out.shape[-3:], _per_axis(call, "stride"), kernel, strict=True)
    sparseness = math.prod(max(step // size, 1) for count, step, size in axes if count > 1)
    window = kernel[0] * kernel[1] * align_up(kernel[2] * x.itemsize, 32)
    results = 32 // x.itemsize * (x.itemsize + call["indices"].itemsize)
    return 3 * window + 2 * (results + 1024) <= UB_BYTES // (16 * sparseness)


@trigger(
    "ops-nn defaa3f97",
    "max_pool",
    "max_pool_backward",
    expect="reject",
    example="""
op: max_pool
cases:
  example:
    self: {dtype: float32, shape: [2, 3, 4, 8, 8]}
    form: 3d
    kernel_size: [2]
    stride: null
    expect: reject
""",
)
def null_pointer_given_the_wrong_status(call: Call) -> bool:
    """The 3d functions answered a null pointer with the status of an invalid parameter."""
    return call.attrs["form"] == "3d" and "not_null" in call.rules
