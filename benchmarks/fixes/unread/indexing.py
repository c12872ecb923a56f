"""Fixes of scatter, gather, index_fill and repeat_interleave."""

import math

import numpy as np

from benchmarks.fixes.read._nn import FLOATS, UB_BYTES, VECTOR_CORES, around
from benchmarks.fixes.read.repeats import _axes, _repeated_length, _repeats_in_buffer, _slices_per_buffer
from benchmarks.fixes.trigger import Call, Operand, align_up, ceil_div, trigger


@trigger(
    "ops-nn e50bfdc4a",
    "scatter",
    "scatter_add",
    expect="reject",
    example="""
op: scatter
cases:
  example:
    self: {dtype: float32, shape: [3]}
    index: {dtype: int64, values: [0]}
    src: null
    dim: 0
    expect: reject
""",
)
def executor_released_after_refusal(call: Call) -> bool:
    """After a check had failed, the functions that take src still sized and released their executor, and the process
    could hang. The condition is necessary."""
    return "Value" not in call.api


@trigger(
    "ops-nn 93ac32b9e",
    "index_fill",
    example="""
op: index_fill
cases:
  example:
    self: {dtype: float32, shape: []}
    index: {dtype: int64, values: [0]}
    value: 2
    as_list: true
""",
)
def scalar_filled_by_a_list(call: Call) -> bool:
    """The functions that take a list passed a tensor of rank 0 on as it was, and the tiling refused its dim."""
    return bool(call.attrs["as_list"]) and call["self"].rank == 0 and call["index"].size > 0


@trigger(
    "ops-nn 7c37589ff",
    "repeat_interleave",
    example="""
op: repeat_interleave
cases:
  example:
    self: {dtype: float32, shape: [2, 16]}
    repeats: {dtype: int64, values: [1, 1000]}
    dim: 0
""",
)
def full_buffer_added_to_a_used_one(call: Call) -> bool:
    """A short slice whose copies fill more than one buffer wrote a whole buffer of them behind the copies of earlier
    slices, and so past its end. The first core is looked at."""
    if not _repeats_in_buffer(call) or _repeated_length(call) <= (step := _slices_per_buffer(call)):
        return False
    counts = call.data("repeats").ravel()
    if counts.max() <= step:
        return False
    counts = np.tile(counts, min(ceil_div(_axes(call)[0], VECTOR_CORES), step))
    return any(counts[at - at % step : at].any() for at in np.flatnonzero(counts > step))


def _gathers_by_transposing(x: Operand, index: Operand, dim: int) -> bool:
    """Whether the API of ascend910b sends an inner axis to GatherElementsV2, and that to its transposing kernel."""
    if x.dtype not in (*FLOATS, "int32") or x.size >= 2**31 - 1:
        return False
    if any(index.shape[i] != x.shape[i] for i in range(1, x.rank) if i not in (dim, dim + 1)):
        return False
    (_, length, inner), (before, picks, after) = around(x, dim), around(index, dim)
    if inner <= 32 or length * x.itemsize >= 120_000 or min(length, picks) < 16:
        return False
    if before * after <= 48:
        return x.size > before * after * (picks + length)
    lines = min(512 // x.itemsize, ceil_div(after, max(1, 48 // before)))
    workspace = 48 * lines * (picks * index.itemsize + length * x.itemsize)
    return x.size * x.itemsize + index.size * index.itemsize > index.size * x.itemsize + workspace


@trigger(
    "ops-nn 59b10ad56",
    "gather",
    soc="ascend910b",
    example="""
op: gather
cases:
  example:
    self: {dtype: float32, shape: [8192, 128]}
    index: {dtype: int32, shape: [8192, 8], range: [0, 8191]}
    dim: 0
""",
)
def next_slice_gathered_over_the_last(call: Call) -> bool:
    """The transposing kernel gathered the next slice of a line's indices before the last was copied out. This is a
    race, and the condition is necessary: a line has several slices, as in the report, between which nothing else
    waits."""
    x, index = call["self"], call["index"]
    if x.rank < 2 or not index.size or index.strides == (1, 0):
        return False
    dim = call.attrs["dim"] % x.rank
    if not _gathers_by_transposing(x, index, dim):
        return False
    left = 196608 - 2048 - 65536 - max(65536, align_up(x.shape[dim] * x.itemsize, 32))
    return bool(index.shape[dim] > left // 64 * 8)


@trigger(
    "ops-nn 031361e9b",
    "scatter_add",
    "scatter",
    soc="ascend910b",
    example="""
op: scatter_add
cases:
  example:
    self: {dtype: float32, shape: [48, 8]}
    index: {dtype: int64, shape: [48, 4], range: [-8, 7]}
    src: {dtype: float32, shape: [48, 4]}
    dim: 1
""",
)
def negative_index_along_last_axis(call: Call) -> bool:
    """48 rows or more, scattered along the last axis, went to a kernel that does not wrap negative indices."""
    target, index = call["self"], call["index"]
    if "src" not in call.tensors or target.rank < 2 or not index.size or (call.attrs["dim"] + 1) % target.rank:
        return False
    reductions = (0, 1) if target.dtype in (*FLOATS, "int32") else (0,) if target.dtype in ("int8", "uint8") else ()
    if call.attrs.get("reduce", 1) not in reductions or call["src"].rank != target.rank:
        return False
    if not index.shape[1:-1] == target.shape[1:-1] == call["src"].shape[1:-1]:
        return False
    return target.shape[-1] < 40000 and math.prod(index.shape[:-1]) >= 48 and bool(call.data("index").min() < 0)


@trigger(
    "ops-nn 773f51d38",
    "index_fill",
    example="""
op: index_fill
cases:
  example:
    self: {dtype: float32, shape: [65536, 4]}
    index: {dtype: int64, shape: [40000], range: [0, 3]}
    dim: 1
    value: 2
""",
)
def writes_counted_in_32_bits(call: Call) -> bool:
    """The kernel for short slices chose 32-bit counters by the size of self, though repeated indices make more writes
    than that."""
    x = call["self"]
    if call.api == "aclnnInplaceIndexFill" or not 0 < x.size < 2**31:
        return False
    outer, _, inner = around(x, call.attrs["dim"])
    is_last = (call.attrs["dim"] + 1) % max(x.rank, 1) == 0
    if is_last and x.dtype in ("int64", "bool") and not call.attrs["as_list"]:  # the axis is moved to the front
        outer, inner = 1, outer
    return inner * x.itemsize <= 128 and call["index"].size * outer * inner >= 2**31


@trigger(
    "ops-nn b8ba3be26",
    "repeat_interleave",
    soc="ascend910b",
    example="""
op: repeat_interleave
cases:
  example:
    self: {dtype: int8, shape: [1, 2147483648]}
    int_repeats: 2
    dim: 0
""",
)
def axis_over_31_bits_to_the_old_kernel(call: Call) -> bool:
    """With a dim, an axis of 2^31 or more could go to the older kernel, whose int32 sums overflow. That kernel is not
    published, so the condition is necessary."""
    x = call["self"]
    if call.attrs["dim"] is None or not call["out"].size or max(x.shape, default=0) < 2**31:
        return False
    length = _repeated_length(call)
    is_one_to_one = x.rank == 1 and "repeats" in call.tensors and call["repeats"].shape == x.shape
    is_few = _axes(call)[0] * length < 256
    return length >= 2**31 - 1 or is_few or x.itemsize == 1 or (is_one_to_one and x.dtype != "int64")


@trigger(
    "ops-nn 9bbcd24a7",
    "gather",
    example="""
op: gather
cases:
  example:
    self: {dtype: float32, shape: [200, 50]}
    index: {dtype: int64, shape: [200, 40], range: [0, 49]}
    dim: 1
""",
)
def buffers_queued_and_freed_twice(call: Call) -> bool:
    """The kernel that holds whole slices in UB queued its output and freed its indices twice. The condition is that
    of the kernel, and so necessary."""
    x, index = call["self"], call["index"]
    if not (x.rank and index.rank and index.size and x.is_contiguous and index.is_contiguous) or x.dtype == "float64":
        return False
    dim = call.attrs["dim"] % x.rank
    held, picked = math.prod(x.shape[dim:]), math.prod(index.shape[dim:])
    need = sum(align_up(size, 32) for size in (held * x.itemsize, picked * x.itemsize, picked * index.itemsize))
    if 2 * need > UB_BYTES or x.shape[dim] > 65535 or picked <= 32 or x.rank - dim > 3:
        return False
    return math.prod(x.shape[1:dim]) // math.prod(index.shape[1:dim]) <= 2 and held // picked < 32
