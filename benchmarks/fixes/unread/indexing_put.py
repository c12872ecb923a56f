"""Fixes of index_put and index_add, for calls in deterministic mode, as nightly makes them."""

import math

import numpy as np

from benchmarks.fixes.read._nn import FLOATS, UB_BYTES, VECTOR_CORES, around
from benchmarks.fixes.read.indexing import _indices, _puts_anything, _puts_on_cpu
from benchmarks.fixes.read.indexing_add import _sums_in_fixed_point
from benchmarks.fixes.trigger import Call, align_up, ceil_div, trigger


@trigger(
    "ops-nn 1532f915a",
    "index_add",
    example="""
op: index_add
cases:
  example:
    self: {dtype: int32, shape: [1, 533941]}
    index: {dtype: int64, shape: [5], range: [0, 0]}
    source: {dtype: int32, shape: [5, 533941]}
""",
)
def one_row_a_tile_becomes_none(call: Call) -> bool:
    """The sorting SIMD tiling took one off the rows that fit in UB before it tried them, which left 0 where one
    fitted. Floats go elsewhere in deterministic mode. The scratch for sorting one index is taken as 0."""
    x, count = call["self"], call["index"].size
    outer, length, inner = around(x, call.attrs["dim"])
    if x.dtype not in ("int32", "int16", "int8", "bool") or not call["source"].size or count < 5 * length:
        return False
    room = (UB_BYTES - 32768 - 128) // 2
    if inner * x.itemsize >= 1024 * VECTOR_CORES:
        inner, room = ceil_div(inner, VECTOR_CORES), room - 512
    elif count > outer:
        return False
    return room // (align_up(inner, 32 // x.itemsize) * (x.itemsize + 4) + 224) == 1


@trigger(
    "ops-nn 0655f66ab",
    "index_put",
    "index_put_accumulate",
    soc="ascend910",
    example="""
op: index_put
cases:
  example:
    self: {dtype: float32, shape: [3]}
    indices: [{dtype: int64, values: [0, 1]}]
    values: {dtype: float32, shape: [2]}
""",
)
def index_check_has_no_kernel(call: Call) -> bool:
    """The API launched a check of integer indices also on the older SoCs, which have no kernel for it."""
    return _puts_anything(call) and all(index.dtype != "bool" for index in _indices(call) if index.size)


@trigger(
    "ops-nn 13a343de6",
    "index_add",
    "scatter_add",
    "scatter",
    example="""
op: index_add
cases:
  example:
    self: {dtype: float32, shape: [50, 8]}
    index: {dtype: int64, shape: [100], range: [0, 49]}
    source: {dtype: float32, shape: [100, 8]}
""",
)
def workspace_filled_with_the_next_value(call: Call) -> bool:
    """The fixed-point sums filled two parts of the workspace with different values from one buffer, without waiting
    in between. This is a race, so the condition is only necessary."""
    if call.op == "index_add":
        return _sums_in_fixed_point(call)
    target, index = call["self"], call["index"]
    if call.attrs.get("reduce", 1) != 1 or target.dtype not in FLOATS or target.rank != 2 or call.attrs["dim"] % 2:
        return False
    if index.strides != (1, 0) or len(index.storage_shape) != 1 or call.tensors.get("src", index).shape != index.shape:
        return False
    return index.shape[0] >= 4096 and index.shape[1] == target.shape[1] and 0 < index.shape[1] * target.itemsize <= 128


@trigger(
    "ops-nn f7154e03a",
    "index_put",
    "index_put_accumulate",
    expect="reject",
    example="""
op: index_put
cases:
  example:
    self: {dtype: float32, shape: [3]}
    indices: [{dtype: bool, values: [true, false]}]
    values: {dtype: float32, shape: [1]}
    expect: reject
""",
)
def mask_of_wrong_shape(call: Call) -> bool:
    """The shape of a mask was not checked against the axes of self."""
    return "mask_shape" in call.rules and set(call.rules) <= {"mask_shape", "indices_agree", "values_shape"}


@trigger(
    "ops-nn 8c9f0f0b3",
    "index_put",
    "index_put_accumulate",
    example="""
op: index_put
cases:
  example:
    self: {dtype: float32, shape: [5, 100]}
    indices: [{dtype: int64, values: [0, 3]}]
    values: {dtype: float32, shape: [2, 100]}
""",
)
def sorted_put_of_few_rows_or_repeats(call: Call) -> bool:
    """The SIMD kernel of the sorted put failed for one index, and with few indices took slices of under 512 bytes for
    512. The SIMT kernel added up bools as numbers, and rounded 16-bit slices after each repeat of an index.
    Necessary: the values must also show the last two."""
    if not _puts_anything(call) or _puts_on_cpu(call):
        return False
    x, every = call["self"], _indices(call)
    axes = [axis for axis, index in enumerate(every) if index.size]
    count = math.prod(np.broadcast_shapes(*(every[axis].shape for axis in axes)))
    width = x.size // math.prod(x.shape[axis] for axis in axes)
    is_leading = axes[-1] - axes[0] == len(axes) - 1 and math.prod(x.shape[: axes[0]]) == 1
    if is_leading and width * x.itemsize > 256:
        return count == 1 or (count < VECTOR_CORES // 2 and width * x.itemsize < 512)
    if call.op == "index_put" or not (x.dtype == "bool" or (x.dtype in ("float16", "bfloat16") and width > 1)):
        return False
    places = np.broadcast_arrays(*(call.data(f"indices_{axis}") % x.shape[axis] for axis in axes))
    return np.unique(np.ravel_multi_index(tuple(places), [x.shape[axis] for axis in axes])).size < count
