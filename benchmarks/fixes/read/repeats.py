"""Fixes of repeat_interleave."""

import numpy as np

from benchmarks.fixes.read._nn import UB_BYTES, VECTOR_CORES, around
from benchmarks.fixes.trigger import Call, ceil_div, trigger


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


def _slices_per_buffer(call: Call) -> int:
    elements = UB_BYTES // 2 // (2 * call["self"].itemsize + call["repeats"].itemsize) // 32 * 32
    return elements // _axes(call)[2]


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
