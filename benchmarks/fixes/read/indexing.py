"""Fixes of index_put, index_select, index_copy, index_fill and topk, in deterministic mode, as nightly calls them."""

import numpy as np

from benchmarks.fixes.read._nn import FLOATS, UB_BYTES, VECTOR_CORES, around
from benchmarks.fixes.trigger import Call, Operand, align_up, ceil_div, trigger

_COPIED_ON_CORE = (*FLOATS, "int8", "uint8", "int32", "uint32", "int64", "uint64")


def _indices(call: Call) -> list[Operand]:
    return [tensor for name, tensor in call.tensors.items() if name.startswith("indices_")]


def _puts_anything(call: Call) -> bool:
    return call["self"].size > 0 and call["values"].size > 0 and any(index.size for index in _indices(call))


def _puts_on_cpu(call: Call) -> bool:
    given = [index for index in _indices(call) if index.size]
    first_size = next((index.size for index in given if index.rank), 0)
    has_mask = any(index.dtype == "bool" for index in given)
    return has_mask or call["values"].rank >= 8 or call["self"].dtype in ("float64", "int16") or first_size > 60_000_000


@trigger(
    "ops-nn 75581d923",
    "index_put_accumulate",
    example="""
op: index_put_accumulate
cases:
  example:
    self: {dtype: float16, shape: [3]}
    indices: [{dtype: bool, values: [true, false, true]}]
    values: {dtype: float16, shape: [2]}
""",
)
def cpu_sum_left_in_float32(call: Call) -> bool:
    """The AI CPU accumulates 16-bit floats in float32, and in deterministic mode its result was not cast back."""
    return call["self"].dtype in ("float16", "bfloat16") and _puts_anything(call) and _puts_on_cpu(call)


@trigger(
    "ops-nn d916646f3",
    "index_put",
    "index_put_accumulate",
    expect="reject",
    example="""
op: index_put
cases:
  example:
    self: {dtype: float32, shape: [3]}
    indices: [{dtype: int16, values: [0, 1]}]
    values: {dtype: float32, shape: [2]}
    expect: reject
""",
)
def indices_of_wrong_dtype(call: Call) -> bool:
    """The dtypes of indices were not checked."""
    return call.rules == ["indices_dtype"]


@trigger(
    "ops-nn 9b4c26b2a",
    "topk",
    example="""
op: topk
cases:
  example:
    self: {dtype: float64, shape: [3, 5]}
    k: 5
""",
)
def float64_sent_to_sort(call: Call) -> bool:
    """A whole axis, or over 2000 elements and half of it, went to Sort, which has no float64."""
    if call["self"].dtype != "float64" or not call["values_out"].size or not call.attrs["sorted"]:
        return False
    k, length = call.attrs["k"], around(call["self"], call.attrs["dim"])[1]
    return bool(k == length > 1 or (k > 2000 and 2 * k >= length))


@trigger(
    "ops-nn bf974542e",
    "index_put",
    "index_put_accumulate",
    example="""
op: index_put
cases:
  example:
    self: {dtype: float32, shape: [4, 5]}
    indices: [{dtype: int64, values: [[0], [2]]}, {dtype: int64, values: [0, 1, 3]}]
    values: {dtype: float32, shape: [2, 3]}
""",
)
def sorted_put_of_broadcast_indices(call: Call) -> bool:
    """The deterministic path shaped values after the first index as it was given, and broadcast no index beside an
    empty one."""
    if not _puts_anything(call) or _puts_on_cpu(call):
        return False
    shapes = [index.shape for index in _indices(call) if index.size]
    skips_an_axis = len(shapes) < len(_indices(call))
    return len(set(shapes)) > 1 and (skips_an_axis or shapes[0] != np.broadcast_shapes(*shapes))


@trigger(
    "ops-nn c4d5efbd1",
    "index_select",
    example="""
op: index_select
cases:
  example:
    self: {dtype: float16, shape: [3, 8]}
    index: {dtype: int64, shape: [16], range: [0, 7]}
    dim: 1
""",
)
def two_byte_slices_have_no_kernel(call: Call) -> bool:
    """No kernel had the key for slices of two bytes, from an axis that fits in UB and is picked from twice over."""
    _, length, inner = around(call["self"], call.attrs["dim"])
    if not call["out"].size or inner * call["self"].itemsize != 2:
        return False
    return length < 65536 and call["index"].size >= max(2 * length, 16)


@trigger(
    "ops-nn 7f2bc5e2d",
    "index_copy",
    example="""
op: index_copy
cases:
  example:
    self: {dtype: float32, shape: [5, 50]}
    index: {dtype: int64, values: [0, 3]}
    source: {dtype: float32, shape: [2, 50]}
""",
)
def last_core_reads_past_source(call: Call) -> bool:
    """When the deterministic kernel shares out columns and reads many rows at once, the last core read a full,
    aligned share, past the end of source."""
    target, index = call["self"], call["index"]
    on_core = target.dtype in _COPIED_ON_CORE
    if not on_core or not call["source"].size or call.attrs["dim"] % max(target.rank, 1):
        return False
    width, itemsize = around(target, 0)[2], target.itemsize
    if width * itemsize <= 128 * VECTOR_CORES // 2 and index.size >= VECTOR_CORES:
        return False
    share = max(128 // itemsize, ceil_div(width, min(ceil_div(width * itemsize, 128), VECTOR_CORES)))
    cores, read = ceil_div(width, share), align_up(share * itemsize, 32)
    reads_many_rows = UB_BYTES - align_up(index.size * index.itemsize, 32) > 2 * read
    return cores > 1 and reads_many_rows and (width - (cores - 1) * share) * itemsize < read


@trigger(
    "ops-nn 08d883651",
    "index_fill",
    example="""
op: index_fill
cases:
  example:
    self: {dtype: float32, shape: [3, 4]}
    index: {dtype: int64, shape: [0]}
    value: 1
""",
)
def no_index_leaves_out_unwritten(call: Call) -> bool:
    """With an empty index tensor, the API returned before it copied self to out."""
    return call.api == "aclnnIndexFill" and call["self"].size > 0 and call["index"].size == 0


@trigger(
    "ops-nn d6e9e7256",
    "index_put",
    "index_put_accumulate",
    example="""
op: index_put
cases:
  example:
    self: {dtype: float32, shape: [4, 5]}
    indices: [{dtype: int64, shape: [0]}, {dtype: int64, values: [0, 3]}]
    values: {dtype: float32, shape: [4, 2]}
""",
)
def strides_ignore_skipped_axes(call: Call) -> bool:
    """The deterministic path paired the indices that are given with the strides and lengths of the first axes, though
    an empty index before them skips an axis."""
    if not _puts_anything(call) or _puts_on_cpu(call):
        return False
    given = [index.size > 0 for index in _indices(call)]
    return not all(given[: sum(given)])


@trigger(
    "ops-nn 3a0192e4e",
    "index_put",
    "index_put_accumulate",
    soc="ascend910b",
    example="""
op: index_put
cases:
  example:
    self: {dtype: float32, shape: [3]}
    indices: [{dtype: bool, values: [true, false, true]}]
    values: {dtype: float32, shape: [2]}
""",
)
def mask_sent_to_index_check(call: Call) -> bool:
    """Indices of any dtype went to IndexCheck, which has kernels only for int32 and int64."""
    has_other_dtype = any(index.dtype not in ("int32", "int64") for index in _indices(call))
    return call["self"].size > 0 and call["values"].size > 0 and has_other_dtype


@trigger(
    "ops-nn bd80192a0",
    "index_copy",
    example="""
op: index_copy
cases:
  example:
    self: {dtype: float32, shape: [5, 4]}
    index: {dtype: int64, values: [0, 3]}
    source: {dtype: float32, shape: [2, 4]}
""",
)
def self_changed_out_of_place(call: Call) -> bool:
    """Along the first axis, the call that is not in place wrote into a contiguous self too."""
    target = call["self"]
    if call.attrs["in_place"] or not (target.size and call["index"].size):
        return False
    return target.is_contiguous and not call.attrs["dim"] % max(target.rank, 1)


@trigger(
    "ops-nn f84fb52d0",
    "index_put",
    "index_put_accumulate",
    example="""
op: index_put
cases:
  example:
    self: {dtype: float32, shape: [4, 5]}
    indices: [{dtype: int64, values: [1]}, {dtype: int64, values: [0, 1, 3]}]
    values: {dtype: float32, shape: [3]}
""",
)
def indices_broadcast_to_the_first(call: Call) -> bool:
    """The deterministic path broadcast every index to the shape of the first that has axes, which fails if another is
    larger."""
    if not _puts_anything(call) or _puts_on_cpu(call):
        return False
    shapes = [index.shape for index in _indices(call) if index.size and index.rank]
    return bool(shapes) and shapes[0] != np.broadcast_shapes(*shapes)


@trigger(
    "ops-nn 934b427fa",
    "index_put",
    "index_put_accumulate",
    soc="ascend910b",
    example="""
op: index_put
cases:
  example:
    self: {dtype: float32, shape: [3]}
    indices: [{dtype: int64, values: [0, 1]}]
    values: {dtype: float32, shape: [2]}
""",
)
def eight_lengths_read_from_fewer(call: Call) -> bool:
    """The tiling of IndexCheck copied eight lengths from a list with one for each index. It is a read past the end on
    the host, which may take a sanitizer to see."""
    indices = _indices(call)
    return _puts_anything(call) and len(indices) < 8 and all(index.dtype in ("int32", "int64") for index in indices)


@trigger(
    "ops-nn cfe8d2a9c",
    "index_copy",
    example="""
op: index_copy
cases:
  example:
    self: {dtype: int16, shape: [4, 5]}
    index: {dtype: int64, values: [0, 3]}
    source: {dtype: int16, shape: [4, 2]}
    dim: 1
""",
)
def inner_axis_lacks_two_dtypes(call: Call) -> bool:
    """Any axis but the first went to IndexPutV2, which has no int16 or float64."""
    target = call["self"]
    if target.dtype not in ("int16", "float64") or not (target.size and call["index"].size):
        return False
    return bool(call.attrs["dim"] % max(target.rank, 1))


@trigger(
    "ops-nn 4587d6401",
    "index_copy",
    example="""
op: index_copy
cases:
  example:
    self: {dtype: float32, shape: [5, 4]}
    index: {dtype: int64, values: [0, 3]}
    source: {dtype: float32, shape: [2, 4]}
""",
)
def short_rows_get_a_negative_gap(call: Call) -> bool:
    """With few indices, the deterministic kernel read 128 bytes of many rows at once. For shorter rows, which one core
    takes, the gap between them was negative."""
    target = call["self"]
    if target.dtype not in _COPIED_ON_CORE or not call["source"].size or call["index"].size >= VECTOR_CORES:
        return False
    outer, _, inner = around(target, call.attrs["dim"])
    return outer * inner * target.itemsize < 128
