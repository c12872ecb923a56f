"""Fixes of the reductions and of Cumsum."""

from benchmarks.fixes.read._math import CACHE_LINE, CORES, FLOATS, REGISTER_BYTES, UB_BYTES, around
from benchmarks.fixes.trigger import Call, align_up, ceil_div, trigger


@trigger(
    "ops-math 921872d48",
    "mean",
    expect="reject",
    example="""
op: mean
cases:
  example:
    self: {dtype: float32, shape: [3]}
    dim: null
    expect: reject
""",
)
def null_has_the_inner_status(call: Call) -> bool:
    """A null pointer was answered with 561103 instead of 161001."""
    return "not_null" in call.rules


@trigger(
    "ops-math b8eef607d",
    "var",
    example="""
op: var
cases:
  example:
    self: {dtype: float32, shape: [3, 1]}
    dim: [1]
""",
)
def fill_without_workspace(call: Call) -> bool:
    """Where the API only fills the result with NaN or Inf, it reported a workspace of 0. The condition is necessary:
    the fill must also need one."""
    x, correction = call["self"], call.attrs["correction"]
    if not call["out"].size:
        return False
    return not x.size or (call.api == "aclnnVarCorrection" and x.size // call["out"].size <= correction)


@trigger(
    "ops-math 50212b10c",
    "sum",
    example="""
op: sum
cases:
  example:
    self: {dtype: bool, shape: [3, 500]}
    dim: [1]
    dtype: int64
""",
)
def bools_summed_without_a_cast(call: Call) -> bool:
    """Bools went uncast to a kernel that sums them as int64, and gave wrong counts. The fix does not say when, so the
    condition is necessary."""
    return (
        call["self"].dtype == "bool"
        and call["out"].dtype == "int64"
        and call["self"].rank > 0
        and call["self"].size > 0
    )


def _fits_one_core(length: int, inner: int, itemsize: int) -> bool:
    """Whether Cumsum holds the whole axis in UB, folded if the rows are narrow."""
    copies = 1 if itemsize == 4 else 3
    if inner * 4 >= CACHE_LINE:
        return length * CACHE_LINE * copies <= UB_BYTES
    row, padded = align_up(inner * 4, 32), 1 << (length - 1).bit_length()
    folds = min(REGISTER_BYTES // row, padded // 256, 8 if itemsize == 4 else 4) if row <= 64 else 1
    if folds <= 1:
        return length * align_up(inner * itemsize, 32) * copies <= UB_BYTES
    folded = padded // folds * REGISTER_BYTES
    return folded + (0 if itemsize == 4 else folded // 2) + inner * padded * 4 + REGISTER_BYTES + 10240 <= UB_BYTES


@trigger(
    "ops-math 208e15ede",
    "cumsum",
    example="""
op: cumsum
cases:
  example:
    self: {dtype: float32, shape: [200000, 37]}
    dim: 0
""",
)
def last_circle_of_adds_overruns(call: Call) -> bool:
    """Where cores share the axis, the last band of columns added its carry in whole circles of registers, and so read
    past its data unless its width divides a register. Necessary: the data must also end near the end of UB."""
    out = call["out"]
    outer, length, inner = around(call["self"], call.attrs["dim"])
    if out.dtype not in FLOATS or not out.size or outer * ceil_div(inner, 64) > CORES // 2:
        return False
    return 64 % (inner % 64 or 64) != 0 and not _fits_one_core(length, inner, out.itemsize)
