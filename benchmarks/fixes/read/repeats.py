"""Fixes of repeat_interleave and its gradient."""

import numpy as np

from benchmarks.fixes.read._nn import UB_BYTES, VECTOR_CORES, around
from benchmarks.fixes.trigger import Call, align_up, ceil_div, trigger


def _axes(call: Call) -> tuple[int, int, int]:
    dim = call.attrs["dim"]
    return (1, call["self"].size, 1) if dim is None else around(call["self"], dim)


def _has_count_per_slice(call: Call) -> bool:
    return "repeats" in call.tensors and call["repeats"].size > 1 and call["out"].size > 0


def _repeated_length(call: Call) -> int:
    batches, _, inner = _axes(call)
    return call["out"].size // (batches * inner)


def _splits_counts(call: Call) -> bool:
    """Whether the cores share out the counts, as they do when batches and slices leave over half of them idle."""
    batches, length, inner = _axes(call)
    cores, itemsize = ceil_div(batches, ceil_div(batches, VECTOR_CORES)), call["self"].itemsize
    if cores < VECTOR_CORES // 2 and inner * itemsize > 128:
        cores *= ceil_div(inner, max(ceil_div(inner, VECTOR_CORES // cores), 128 // itemsize))
    return cores < VECTOR_CORES // 2 and (length > 64 or inner == 1) and _repeated_length(call) > 1024


def _repeats_in_buffer(call: Call) -> bool:
    """Whether the kernel with key 102 takes the call, and builds its output in UB."""
    return _has_count_per_slice(call) and _axes(call)[2] * call["self"].itemsize < 128 and not _splits_counts(call)


def _elements_per_buffer(call: Call) -> int:
    return UB_BYTES // 2 // (2 * call["self"].itemsize + call["repeats"].itemsize) // 32 * 32


def _slices_per_buffer(call: Call) -> int:
    return _elements_per_buffer(call) // _axes(call)[2]


@trigger(
    "ops-nn 07bec2430",
    "repeat_interleave",
    example="""
op: repeat_interleave
cases:
  example:
    self: {dtype: float32, shape: [2, 16]}
    repeats: {dtype: int64, values: [1000, 1]}
    dim: 0
""",
)
def one_count_overflows_buffer(call: Call) -> bool:
    """The source moved on after each buffer of output, so a short slice whose copies fill more than one was read
    from the wrong place."""
    if not _repeats_in_buffer(call) or _repeated_length(call) <= _slices_per_buffer(call):
        return False
    return int(call.data("repeats").max()) > _slices_per_buffer(call)


@trigger(
    "ops-nn acadb4c70",
    "repeat_interleave",
    example="""
op: repeat_interleave
cases:
  example:
    self: {dtype: int8, shape: [3]}
    repeats: {dtype: int32, values: [1073741824, 1073741824, 5]}
    dim: 0
""",
)
def int32_counts_sum_past_int32(call: Call) -> bool:
    """The kernel that shares out the counts added them up in their own dtype."""
    if not _has_count_per_slice(call) or call["repeats"].dtype != "int32":
        return False
    return _repeated_length(call) >= 2**31 and _splits_counts(call)


@trigger(
    "ops-nn d25bd9ac0",
    "repeat_interleave",
    example="""
op: repeat_interleave
cases:
  example:
    self: {dtype: float32, shape: [3, 4]}
    repeats: {dtype: int64, values: [2, 1, 0]}
    dim: 0
""",
)
def zero_count_ends_a_buffer(call: Call) -> bool:
    """An output buffer was never freed if the last slice of an input buffer had a count of 0."""
    if not _repeats_in_buffer(call):
        return False
    batches, length, _ = _axes(call)
    step = _slices_per_buffer(call)
    ends = np.arange(step - 1, ceil_div(batches, VECTOR_CORES) * length, step) % length
    counts = call.data("repeats")
    return bool(counts[-1] == 0 or (counts[ends] == 0).any())


@trigger(
    "ops-nn bd9909b2f",
    "repeat_interleave",
    example="""
op: repeat_interleave
cases:
  example:
    self: {dtype: int8, shape: [4096, 7]}
    int_repeats: 4
    dim: 0
""",
)
def byte_gather_stores_unaligned(call: Call) -> bool:
    """With one count and short slices of 8-bit elements, registers were stored by an aligned instruction, at steps
    that need not be whole blocks."""
    if call["self"].itemsize != 1 or not call["out"].size or _has_count_per_slice(call):
        return False
    batches, length, inner = _axes(call)
    count = call["out"].size // call["self"].size
    only_copied = count == 1 and ("repeats" not in call.tensors or call.attrs["dim"] is None)
    if only_copied or inner >= 32 or inner * count > 128:
        return False
    per_register = 128 // (inner * count)
    return per_register * inner * count % 32 != 0 and ceil_div(batches * length, VECTOR_CORES) > per_register


@trigger(
    "ops-nn b4edc5f66",
    "repeat_interleave_grad",
    example="""
op: repeat_interleave_grad
cases:
  example:
    y_grad: {dtype: float32, shape: [1, 57209]}
    repeats: {dtype: int32, values: [57208, 1]}
""",
)
def long_run_on_the_last_axis(call: Call) -> bool:
    """On the last axis, the piece of a run that fits UB was not cut to whole blocks, so its padded rows overran their
    buffer. And in float32, a last piece just one block short was summed with what that block held before."""
    grad, runs = call["y_grad"], call["repeats"].size
    outer, length, inner = around(grad, call.attrs["axis"])
    if not grad.size or inner != 1 or runs < 2 or (outer <= VECTOR_CORES // 2 and 32 * runs > UB_BYTES):
        return False
    room = (UB_BYTES - 25088) // (2 if grad.dtype == "float32" else 6) // 32 * 32 // grad.itemsize
    rows, block = min(ceil_div(outer, VECTOR_CORES), 128), 32 // grad.itemsize
    piece = room // rows
    if length <= piece // block * block:
        return False
    counts = call.data("repeats")
    if piece % block:
        return rows * align_up(min(int(counts.max()), piece), block) > room
    return grad.dtype == "float32" and bool(((counts > piece) & (counts % piece == piece - block)).any())


@trigger(
    "ops-nn 6b406c918",
    "repeat_interleave",
    example="""
op: repeat_interleave
cases:
  example:
    self: {dtype: float32, shape: [32, 8000]}
    repeats: {dtype: int64, shape: [8000], range: [1, 3]}
    dim: 1
""",
)
def counts_loaded_only_once(call: Call) -> bool:
    """Counts past the first buffer were never loaded, and those of the first were used again."""
    if not _has_count_per_slice(call) or _splits_counts(call) or call["repeats"].size <= _elements_per_buffer(call):
        return False
    counts = call.data("repeats")
    return bool((counts != np.resize(counts[: _elements_per_buffer(call)], counts.size)).any())


@trigger(
    "ops-nn 70dc2c817",
    "repeat_interleave",
    example="""
op: repeat_interleave
cases:
  example:
    self: {dtype: int8, shape: [4, 10]}
    int_repeats: 20
    dim: 0
""",
)
def widened_bytes_overflow_a_register(call: Call) -> bool:
    """With one count, the copies of a short slice of 8-bit elements were gathered in one register if they had 256 bytes
    or fewer. They are widened to 16 bits there, so only 128 fit."""
    if call["self"].itemsize != 1 or not call["out"].size or _has_count_per_slice(call):
        return False
    inner = _axes(call)[2]
    return inner < 32 and 128 < inner * (call["out"].size // call["self"].size) <= 256
