"""Fixes of the pads and their gradients."""

from benchmarks.fixes.trigger import Call, align_up, trigger


@trigger(
    "ops-math 37ba12183",
    "replication_pad_grad",
    soc="ascend910b",
    example="""
op: replication_pad_grad
cases:
  example:
    grad_output: {dtype: float16, shape: [1, 2, 10, 102]}
    self: {dtype: float16, shape: [1, 2, 8, 100]}
    padding: [1, 1, 1, 1]
""",
)
def float32_buffers_past_ub(call: Call) -> bool:
    """The 2d kernels had gained float32 buffers for float16, and the tiling still shared UB out without them. They
    lay past its end, except for small planes, a result of one row, and pads of the width alone up to about 2080."""
    grad = call["grad_output"]
    if call.api != "aclnnReplicationPad2dBackward" or grad.dtype != "float16" or not (grad.size and call["self"].size):
        return False
    left, right, top, bottom = padding = call.attrs["padding"]
    if min(padding) < 0 or ((top or bottom) and max(padding) > 7):  # the AI CPU
        return False
    if (top or bottom) and not (left or right):
        return True
    if (left or right) and not (top or bottom):
        return align_up(max(left, right) + 1, 32) > 2080
    is_tall, is_wide = (length > 64 for length in grad.shape[-2:])
    return call["self"].shape[-2] != 1 if is_tall and is_wide else is_tall or is_wide


@trigger(
    "ops-math c26dc8c1e",
    "replication_pad_grad",
    soc="ascend910b",
    example="""
op: replication_pad_grad
cases:
  example:
    grad_output: {dtype: float32, shape: [1, 2, 7211]}
    self: {dtype: float32, shape: [1, 2, 10]}
    padding: [7200, 1]
""",
)
def pad_too_wide_for_the_kernel(call: Call) -> bool:
    """A 1d float32 call went to the AI Core kernel whatever its pads, and that fails from 7200 on."""
    if call.api != "aclnnReplicationPad1dBackward" or call["grad_output"].dtype != "float32":
        return False
    return call["self"].size > 0 and min(call.attrs["padding"]) >= 0 and max(call.attrs["padding"]) >= 7200
