"""Fixes of rms_norm."""

from benchmarks.fixes.trigger import Call, align_up, ceil_div, trigger


@trigger(
    "ops-nn d21003cb6",
    "rms_norm",
    soc="ascend910b",
    example="""
op: rms_norm
cases:
  example:
    x: {dtype: float16, shape: [4400000, 1024]}
    gamma: {dtype: float16, shape: [1024]}
""",
)
def core_offset_in_32_bits(call: Call) -> bool:
    """The kernels for many short rows, and for one long row with a float32 gamma, found a core's first element in 32
    bits."""
    x, columns = call["x"], call["gamma"].size
    if x.size < 2**32:
        return False
    rows, padded, room = x.size // columns, align_up(columns, 32 // x.itemsize), 196608 - 1024 - 512
    is_single_row = x.dtype != call["gamma"].dtype and 14 * padded < room <= 16 * padded
    share = ceil_div(rows, 48)
    return (padded <= 2000 or is_single_row) and (ceil_div(rows, share) - 1) * share * columns >= 2**32


@trigger(
    "ops-nn 7dde03174",
    "rms_norm",
    soc="ascend310p",
    example="""
op: rms_norm
cases:
  example:
    x: {dtype: float16, shape: [64, 4096]}
    gamma: {dtype: float16, shape: [4096]}
""",
)
def cores_meet_on_flags_being_cleared(call: Call) -> bool:
    """In the kernel for rows that fit UB, each core cleared the flags on which all then waited. This is a race, so
    the condition is only necessary."""
    x, columns = call["x"], call["gamma"].size
    rows = x.size // columns
    is_merged = x.dtype == "float16" and columns == 128 and rows % 16 == 0
    return rows > 1 and columns <= (10240 if x.dtype == "float32" else 12288) and not is_merged
