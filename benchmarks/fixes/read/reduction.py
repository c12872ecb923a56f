"""Fixes of the reductions and of Cumsum."""

from itertools import pairwise

from benchmarks.fixes.read._math import CORES, FLOATS, REGISTER_BYTES, UB_BYTES, around
from benchmarks.fixes.trigger import Call, align_up, ceil_div, trigger


def rows_side_by_side(rows: int, row_bytes: int) -> int:
    """How many outer rows Cumsum puts in one register, chosen by how evenly the groups fill the cores."""
    chosen, last = 1, -1
    for count in range(2, REGISTER_BYTES // row_bytes + 1):
        spare = ceil_div(rows, count) % CORES
        if spare == 0 or (last != 0 and spare > last):
            chosen = count
        last = spare if last != 0 else 0
    return chosen


@trigger(
    "ops-math 11be02a3b",
    "cumsum",
    example="""
op: cumsum
cases:
  example: {self: {dtype: float32, shape: [128, 3900]}, dim: 1}
""",
)
def whole_axis_nearly_fills_ub(call: Call) -> bool:
    """With many outer rows and a narrow inner one, the tiling found that the whole axis fits UB, and then counted the
    rows that fit in a UB smaller by 16896 bytes. It divided by that count when it was 0."""
    dtype = call["out"].dtype
    outer, length, inner = around(call["self"], call.attrs["dim"])
    if dtype not in FLOATS or outer < CORES or length <= 256 or not 0 < inner <= 16:
        return False
    row_bytes, is_widened = align_up(inner * call["out"].itemsize, 32), dtype != "float32"
    count = rows_side_by_side(outer, row_bytes * (2 if is_widened else 1))
    return count > 1 and UB_BYTES - 16896 < length * count * row_bytes * (3 if is_widened else 1) <= UB_BYTES


@trigger(
    "ops-math 02715f8c9",
    "sum",
    "mean",
    example="""
op: sum
cases:
  example:
    self: {dtype: float32, shape: [4, 6]}
    dim: [1]
    dtype: int32
""",
)
def route_for_slices_takes_other_dtypes(call: Call) -> bool:
    """The route that reduces a slice as it lies is for float32 with no cast, and took calls that met either half of
    that. So it skipped the cast of float32, and gave strided tensors of other dtypes to kernels that were not meant for
    them."""
    x, dtype, dims = call["self"], call.attrs["dtype"], call.attrs["dim"]
    if not x.size or not 1 <= x.rank <= 4 or x.strides[-1] <= 0 or (call.op == "mean" and not dims):
        return False
    if all(x.shape[dim] == 1 for dim in dims or range(x.rank)):
        return False
    if any((n - 1) * stride >= outer for (_, outer), (n, stride) in pairwise(zip(x.shape, x.strides, strict=True))):
        return False
    if x.dtype == "float32":  # a sum that is only rounded later is no worse
        return dtype not in FLOATS
    return dtype == x.dtype and not x.is_contiguous


@trigger(
    "ops-math 70d9f3c75",
    "sum",
    example="""
op: sum
cases:
  example:
    self: {dtype: float32, shape: []}
""",
)
def scalar_sent_to_the_kernel(call: Call) -> bool:
    """A tensor of rank 0 went to ReduceSum, which failed on it."""
    return call["self"].rank == 0


@trigger(
    "ops-math 33533907c",
    "sum",
    soc="ascend910b",
    example="""
op: sum
cases:
  example:
    self: {dtype: bool, shape: [4, 6]}
    dtype: int64
""",
)
def bools_counted_without_a_cast(call: Call) -> bool:
    """A count of bools in int64 skipped the cast on every SoC, though only ascend950 has a kernel that adds bools."""
    x = call["self"]
    return x.dtype == "bool" and call.attrs["dtype"] == "int64" and x.size > 0 and x.rank > 0
