"""Fixes of rms_norm, layer_norm and softmax_backward."""

import math

from benchmarks.fixes.read._nn import UB_BYTES, VECTOR_CORES, around
from benchmarks.fixes.trigger import Call, align_up, trigger


@trigger(
    "ops-nn 375bb7d07",
    "rms_norm",
    example="""
op: rms_norm
cases:
  example:
    x: {dtype: float16, shape: [1, 2097152]}
    gamma: {dtype: float16, shape: [2097152]}
""",
)
def whole_tiles_fill_a_level(call: Call) -> bool:
    """A row of whole tiles of 8192 counted one partial sum too many. That is a harmless 0 until the 256 places of
    the first level are full; then only that level's remainder is taken as the sum."""
    columns = call["gamma"].size
    return call["x"].size > 0 and columns % 8192 == 0 and columns >= 256 * 8192


@trigger(
    "ops-nn 87583b6ff",
    "softmax_backward",
    expect="reject",
    example="""
op: softmax_backward
cases:
  example:
    grad_output: {dtype: float32, shape: [2, 3]}
    output: {dtype: float32, shape: [0, 3]}
    expect: reject
""",
)
def empty_input_skips_checks(call: Call) -> bool:
    """With an empty input, the API returned success before it checked dtypes, shapes and dim."""
    if "not_null" in call.rules or call.rules == ["out_dtype"]:
        return False
    return call["grad_output"].size == 0 or call["output"].size == 0


@trigger(
    "ops-nn 5f27b7eab",
    "layer_norm",
    expect="reject",
    example="""
op: layer_norm
cases:
  example:
    input: {dtype: float32, shape: [3, 8]}
    normalized_shape: [8]
    mean: {shape: [3, 2]}
    expect: reject
""",
)
def statistics_of_wrong_shape(call: Call) -> bool:
    """The shapes of mean and rstd were checked only for their rank being 8 or less."""
    if not call.rules or not set(call.rules) <= {"mean_shape", "rstd_shape"}:
        return False
    return all(call[name].rank <= 8 for name in ("mean", "rstd") if name in call.tensors)


@trigger(
    "ops-nn ec486e93b",
    "softmax_backward",
    example="""
op: softmax_backward
cases:
  example:
    grad_output: {dtype: float16, shape: [2, 20000]}
    output: {dtype: float16, shape: [2, 20000]}
""",
)
def row_longer_than_the_fold(call: Call) -> bool:
    """The kernel that reads a contiguous row twice summed it wrongly. The limit is the one that the fix's message
    gives, so this is a necessary condition."""
    rows, length, inner = around(call["output"], call.attrs["dim"])
    return rows > 0 and inner == 1 and length > 16384


@trigger(
    "ops-nn ab52a1c2e",
    "layer_norm",
    example="""
op: layer_norm
cases:
  example:
    input: {dtype: float32, shape: [16400, 16384]}
    normalized_shape: [16384]
""",
)
def welford_statistics_overflow_cache(call: Call) -> bool:
    """The Welford kernel, for rows that do not fit in UB, indexed its cache of 256 statistics past the end. The
    two-pass kernel's scratch space is not published, and is taken as 0."""
    source, columns = call["input"], math.prod(call.attrs["normalized_shape"])
    if not source.size:
        return False
    affine = sum(call[name].itemsize for name in ("weight", "bias") if name in call.tensors)
    two_pass_bytes = align_up(columns, 32 // source.itemsize) * (4 * source.itemsize + affine) + 128
    return two_pass_bytes > UB_BYTES and source.size // columns > 256 * VECTOR_CORES
