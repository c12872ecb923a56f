"""Fixes of rms_norm, layer_norm and softmax_backward."""

import math

from benchmarks.fixes.read._nn import UB_BYTES, VECTOR_CORES, around
from benchmarks.fixes.trigger import Call, align_up, ceil_div, trigger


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


def _rms_rows(call: Call) -> tuple[int, int, int]:
    """The rows of x, their length, and that length in whole blocks."""
    x, columns = call["x"], call["gamma"].size
    return x.size // max(columns, 1), columns, align_up(columns, 32 // x.itemsize)


def _rms_row_fits(call: Call) -> bool:
    return _rms_rows(call)[2] <= (10240 if call["x"].dtype == "float32" else 12288)


@trigger(
    "ops-nn 31be9914f",
    "rms_norm",
    soc="ascend910b",
    example="""
op: rms_norm
cases:
  example:
    x: {dtype: float16, shape: [1100000, 4096]}
    gamma: {dtype: float16, shape: [4096]}
""",
)
def core_offset_over_32_bits(call: Call) -> bool:
    """The kernel for rows that fit UB one at a time found a core's first element in 32 bits."""
    rows, columns, padded = _rms_rows(call)
    if not rows or padded <= 2000 or not _rms_row_fits(call):
        return False
    share = ceil_div(rows, 48)
    return (rows - 1) // share * share * columns >= 2**32


@trigger(
    "ops-nn bbb00816a",
    "rms_norm",
    soc="ascend910b",
    example="""
op: rms_norm
cases:
  example:
    x: {dtype: float16, shape: [210000000, 1024]}
    gamma: {dtype: float16, shape: [1024]}
""",
)
def offset_within_core_over_32_bits(call: Call) -> bool:
    """The kernel for short rows found a tile within a core's share in 32 bits. That takes more memory than a device has
    today."""
    rows, columns, padded = _rms_rows(call)
    return padded <= 2000 and ceil_div(rows, 48) * columns > 2**32


@trigger(
    "ops-nn 850838e1c",
    "rms_norm",
    soc="ascend310p",
    example="""
op: rms_norm
cases:
  example:
    x: {dtype: float16, shape: [20, 64]}
    gamma: {dtype: float16, shape: [64]}
""",
)
def rstd_zeroed_by_the_next_core(call: Call) -> bool:
    """Each of 8 cores zeroed its part of rstd in whole blocks, and did not wait for the others before it added to it.
    This is a race, and the condition is necessary: the parts share a block."""
    rows, columns, _ = _rms_rows(call)
    is_merged = call["x"].dtype == "float16" and columns == 128 and rows % 16 == 0
    return rows > 1 and _rms_row_fits(call) and not is_merged and ceil_div(rows, 8) % 8 != 0
