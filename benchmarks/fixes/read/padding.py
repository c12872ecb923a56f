"""Fixes of the pads and their gradients."""

import math

from benchmarks.fixes.read._math import FLOATS, REGISTER_BYTES
from benchmarks.fixes.trigger import Call, Operand, align_up, trigger


def _operands(call: Call) -> tuple[Operand, Operand]:
    return (call["x"], call["y"]) if call.op == "pad_v2" else (call["self"], call["out"])


def _vector_axes(call: Call) -> list[tuple[int, int]]:
    """The merged axes' lengths before and after padding, if a vector kernel of PadV3 takes the call. Constant pads
    beside crops reach one too, and are left out."""
    x, y = _operands(call)
    is_constant = call.op == "pad_v2"
    if not x.size or y.size <= max(4096, x.size) or x.dtype.startswith(("complex", "float4")):
        return []
    if min(call.attrs.get("padding", [0])) < 0:
        return []
    axes: list[tuple[int, int]] = []
    for before, after in zip(x.shape, y.shape, strict=True):
        if axes and before == after and (is_constant or axes[-1][0] == axes[-1][1]):
            axes[-1] = (axes[-1][0] * before, axes[-1][1] * after)
        elif is_constant or after > 1:
            axes.append((before, after))
    return axes


def _never_crops(call: Call) -> bool:
    return call.op != "pad_v2" or bool(call.data("paddings").min() >= 0)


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


@trigger(
    "ops-math 3ffbafbfe",
    "pad_v2",
    "replication_pad",
    "reflection_pad",
    "circular_pad",
    example="""
op: pad_v2
cases:
  example:
    x: {dtype: float32, shape: [100, 60]}
    paddings: {dtype: int32, values: [[1, 1], [2, 2]]}
""",
)
def flag_set_for_no_next_tile(call: Call) -> bool:
    """The kernels for rows of middling width set flags on their last tile that nothing waited for, which can release a
    later kernel early. A necessary condition: with few rows, the tiling may go on to cut them."""
    axes = _vector_axes(call)
    if len(axes) < 2:
        return False
    widest = 20992 if call.op == "reflection_pad" else 32768
    return REGISTER_BYTES // 2 < axes[-1][1] * _operands(call)[0].itemsize <= widest and _never_crops(call)


@trigger(
    "ops-math 8fa862c3f",
    "pad_v2",
    "replication_pad",
    "reflection_pad",
    "circular_pad",
    example="""
op: pad_v2
cases:
  example:
    x: {dtype: float32, shape: [500, 10]}
    paddings: {dtype: int32, values: [[1, 1], [2, 2]]}
""",
)
def gather_indices_stored_out_of_order(call: Call) -> bool:
    """The kernels that gather short rows stored their indices twice over with no barrier between. This is a race, so
    the condition is necessary. A constant pad that is mostly constant is scattered instead."""
    axes, itemsize = _vector_axes(call), _operands(call)[0].itemsize
    if not axes or axes[-1][1] * itemsize > REGISTER_BYTES // 2:
        return False
    for count in (1, 2) if call.op == "pad_v2" else ():
        before, after = (math.prod(lengths) for lengths in zip(*axes[-count:], strict=True))
        if len(axes) > count and after * axes[-count - 1][1] * itemsize >= REGISTER_BYTES:
            return 2 * before >= after and _never_crops(call)
    return _never_crops(call)


@trigger(
    "ops-math 82dca3c4b",
    "replication_pad_grad",
    example="""
op: replication_pad_grad
cases:
  example:
    grad_output: {dtype: float32, shape: [1, 2, 3, 3, 2]}
    self: {dtype: float32, shape: [1, 2, 3, 3, 4]}
    padding: [-4, 2, 0, 0, 0, 0]
""",
)
def edge_cropped_away_loses_its_pad(call: Call) -> bool:
    """An element that is cropped away got a gradient of 0, even an edge that the pad on the other side repeats. Only 3d
    calls take a crop to the AI Core."""
    grad, padding = call["grad_output"], call.attrs["padding"]
    if len(padding) != 6 or grad.dtype not in FLOATS or not grad.size:
        return False
    sides = zip(padding[::2], padding[1::2], reversed(call["self"].shape), strict=False)
    return any(min(before, after) <= -length for before, after, length in sides)


@trigger(
    "ops-math 54a377d85",
    "replication_pad_grad",
    soc="ascend910b",
    example="""
op: replication_pad_grad
cases:
  example:
    grad_output: {dtype: float32, shape: [1, 2, 3, 12]}
    self: {dtype: float32, shape: [1, 2, 3, 10]}
    padding: [1, 1, 0, 0]
""",
)
def short_row_read_as_a_whole_buffer(call: Call) -> bool:
    """With pads of the width alone, a short row was read as two full margins, past the end of grad_output."""
    grad = call["grad_output"]
    if call.api != "aclnnReplicationPad2dBackward" or grad.dtype not in FLOATS or not (grad.size and call["self"].size):
        return False
    left, right, top, bottom = call.attrs["padding"]
    if top or bottom or min(left, right) < 0 or not (left or right):
        return False
    return grad.shape[-1] < 2 * align_up(max(left, right) + 1, 32)
