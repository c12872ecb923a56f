"""Fixes of the pools."""

import math

from benchmarks.fixes.read._nn import UB_BYTES, VECTOR_CORES
from benchmarks.fixes.trigger import Call, align_up, ceil_div, trigger


def _per_axis(call: Call, name: str) -> list[int]:
    values = list(call.attrs[name] or call.attrs["kernel_size"])
    return values * int(call.attrs["form"][0]) if len(values) == 1 else values


def _is_global(call: Call) -> bool:
    """Whether the API of the 2d gradient only broadcasts."""
    plane = call["self"].shape[-2:]
    is_whole = tuple(_per_axis(call, "kernel_size")) == plane and call["grad_output"].shape[-2:] == (1, 1)
    return is_whole and min(plane) >= 10 and not call.attrs["divisor_override"]


def _fits_small_kernel(call: Call, kernel: list[int], stride: list[int], pads: list[int]) -> bool:
    """Whether the tiling for small windows, with a divisor given, finds room for half a register of results."""
    x, (high, wide) = call["self"], call["out"].shape[-2:]
    reach = [(count - 1) * step + size for count, step, size in zip((high, wide), stride, kernel, strict=True)]
    padded = [length + 2 * pad for length, pad in zip(x.shape[-2:], pads, strict=True)]
    overhangs = reach[0] > padded[0] or reach[1] > padded[1]
    is_padded, block, lanes = overhangs or any(pads), 32 // x.itemsize, 128 // x.itemsize
    has_divisors = is_padded and (overhangs or not call.attrs["count_include_pad"])
    divisors = max(1024, align_up(4 * high * wide, 32)) if has_divisors and high * wide <= 16384 else 0
    room = (UB_BYTES - ceil_div(math.prod(kernel), 2 * lanes) * 256 - divisors - 512) // x.itemsize

    def need(rows: int, columns: int, results: int) -> int:
        return rows * align_up(columns, block) * (2 + is_padded) + 2 * align_up(results, block)

    plane = need(max(reach[0], padded[0]), max(reach[1], padded[1]), high * wide)
    if plane < room and room // plane * high * wide >= lanes:
        return True
    rows, columns = (1, lanes) if wide > lanes else (lanes // wide, wide)
    return need((rows - 1) * stride[0] + kernel[0], (columns - 1) * stride[1] + kernel[1], rows * columns) <= room


@trigger(
    "ops-nn e6f75e140",
    "avg_pool",
    example="""
op: avg_pool
cases:
  example:
    self: {dtype: float32, shape: [1, 2, 8, 8], format: NCHW}
    kernel_size: [2]
    divisor_override: -3
""",
)
def negative_divisor_ignored(call: Call) -> bool:
    """The 2d kernel for large windows or few results ignored a negative divisor_override."""
    x, out = call["self"], call["out"]
    if call.attrs["form"] != "2d" or call.attrs["divisor_override"] >= 0 or not (x.size and out.size):
        return False
    kernel, stride, pads = (_per_axis(call, name) for name in ("kernel_size", "stride", "padding"))
    for axis in (0, 1):
        if out.shape[axis - 2] == 1:
            kernel[axis] = stride[axis] = min(kernel[axis] - pads[axis], x.shape[axis - 2])
            pads[axis] = 0
    area, (high, wide) = math.prod(kernel), out.shape[-2:]
    is_sparse = (high > 1 and stride[0] >= 2 * kernel[0]) or (wide > 1 and stride[1] >= max(2 * kernel[1], 129))
    overlaps = max(kernel[0] // stride[0], kernel[1] // stride[1]) >= 30 and out.size // (high * wide) >= 64
    is_passed_on = is_sparse or (overlaps and 3600 <= area <= 4900 and 58 <= math.prod(stride) <= 64)
    if out.size >= VECTOR_CORES and not is_passed_on and _fits_small_kernel(call, kernel, stride, pads):
        return False
    if stride[1] < max(kernel[1] // 8, 32) and area < 5000 and out.size > 8400:
        return False
    return out.size < 2 * VECTOR_CORES or area * x.itemsize >= 256


@trigger(
    "ops-nn 9c28c24d9",
    "avg_pool_backward",
    example="""
op: avg_pool_backward
cases:
  example:
    self: {dtype: float16, shape: [2, 1025, 1024, 1024], format: NCHW}
    kernel_size: [2]
""",
)
def counters_chosen_by_one_plane(call: Call) -> bool:
    """The 2d tiling chose 32-bit counters by the size of one plane, which it read from the neighbouring shape of
    grad_output."""
    if call.attrs["form"] != "2d" or call["self"].size < 2**31 or _is_global(call):
        return False
    return math.prod(call["grad_output"].shape[-2:]) < 2**31


@trigger(
    "ops-nn 366a307b3",
    "max_pool_backward",
    example="""
op: max_pool_backward
cases:
  example:
    self: {dtype: float32, shape: [2, 3, 16, 16], format: NCHW}
    kernel_size: [16]
""",
)
def scalar_sums_race_the_vector_unit(call: Call) -> bool:
    """The scalar 2d kernel added into a buffer without waiting for its zeros, and cast it without waiting for the
    sums. This is a race, so the condition is only necessary."""
    x, grad = call["self"], call["grad_output"]
    if call.attrs["form"] != "2d" or x.format == "NHWC" or not (x.size and grad.size):
        return False
    kernel, stride, (high, wide) = _per_axis(call, "kernel_size"), _per_axis(call, "stride"), grad.shape[-2:]
    if {*kernel, *stride} == {1} or max(math.prod(kernel), high * wide) < 256:
        return False
    rows, index_size = ceil_div(kernel[0], stride[0]), call["indices"].itemsize
    if rows >= high and ceil_div(kernel[1], stride[1]) >= wide:
        return True
    lanes, block = min(x.shape[-1], 256 // index_size), 32 // x.itemsize
    windows = rows * align_up(ceil_div(lanes + kernel[1] - 1, stride[1]), block)
    return 2 * (windows * (x.itemsize + index_size) + 4 * align_up(lanes, block)) > UB_BYTES - 1024


@trigger(
    "ops-nn 6b0129fc9",
    "avg_pool_backward",
    example="""
op: avg_pool_backward
cases:
  example:
    self: {dtype: float32, shape: [1, 2, 8, 8], format: NCHW}
    kernel_size: [3, 3]
    padding: [1]
""",
)
def one_pad_read_as_two(call: Call) -> bool:
    """With two kernel sizes and one pad, the 2d check read a second pad past the list. Necessary: what lies there
    must also fail the check."""
    attrs = call.attrs
    if attrs["form"] != "2d" or not (call["self"].size and call["grad_output"].size):
        return False
    return len(attrs["kernel_size"]) == 2 and len(attrs["padding"]) == 1 and not _is_global(call)


@trigger(
    "ops-nn 0f9312a55",
    "max_pool",
    soc="ascend910b",
    example="""
op: max_pool
cases:
  example:
    self: {dtype: float32, shape: [2, 3, 4, 8, 8]}
    form: 3d
    kernel_size: [2]
""",
)
def no_barrier_after_pooling(call: Call) -> bool:
    """The kernel for undilated windows that fit UB had no barrier after its last vector step. This is a race, so the
    condition is only necessary."""
    x, kernel = call["self"], _per_axis(call, "kernel_size")
    if not (x.size and call["out"].size) or set(_per_axis(call, "dilation")) != {1}:
        return False
    size = 2 if x.dtype == "float16" else 4
    most = 256 // size
    planes = align_up(min(math.prod(x.shape[: -len(kernel)]), most), 16)
    window = math.prod(kernel[:-1]) * align_up(kernel[-1], 32 // x.itemsize)
    return 2 * (planes * (window + 16) * size + 2 * most * 64 + 512) <= 184 * 1024 - 256
