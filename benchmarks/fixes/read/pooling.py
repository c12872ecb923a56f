"""Fixes of the pools."""

from benchmarks.fixes.read._nn import VECTOR_CORES
from benchmarks.fixes.trigger import Call, trigger


def _per_axis(values: list[int], axes: int) -> list[int]:
    return values * axes if len(values) == 1 else values


@trigger(
    "ops-nn fdea1908f",
    "avg_pool",
    example="""
op: avg_pool
cases:
  example:
    self: {dtype: float32, shape: [2, 8, 4, 12, 8]}
    form: 3d
    kernel_size: [2, 1, 3]
    stride: [2, 4, 2]
    ceil_mode: true
""",
)
def overhang_judged_by_swapped_kernel(call: Call) -> bool:
    """To see whether ceil_mode makes a window overhang, the small-kernel tiling swapped the kernel's height and
    width, and so could choose the kernel without padding. Necessary: that tiling must also find space in UB."""
    attrs = call.attrs
    if attrs["form"] != "3d" or not attrs["ceil_mode"] or any(attrs["padding"]) or call["out"].size < VECTOR_CORES:
        return False
    depth, height, width = kernel = _per_axis(attrs["kernel_size"], 3)
    axes = zip(call["self"].shape[-3:], call["out"].shape[-3:], _per_axis(attrs["stride"] or kernel, 3), strict=True)
    left = [length - (windows - 1) * stride for length, windows, stride in axes]
    if depth > left[0] or width > left[1] or height > left[2]:
        return False
    return bool(height > left[1] or width > left[2])


@trigger(
    "ops-nn 094a917ab",
    "max_pool_backward",
    example="""
op: max_pool_backward
cases:
  example:
    self: {dtype: float32, shape: [2, 3, 8, 8]}
    kernel_size: [2]
""",
)
def simt_reads_divisors_early(call: Call) -> bool:
    """The SIMT kernel, which took every 2d call with channels first but a plain copy, could read its divisors
    before they were stored. This is a race, so the condition is only necessary."""
    attrs = call.attrs
    is_copy = {*attrs["kernel_size"], *attrs["stride"]} == {1}
    return attrs["form"] == "2d" and call["self"].format != "NHWC" and call["self"].size > 0 and not is_copy
