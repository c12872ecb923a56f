"""Fixes of index_add, scatter and embedding_backward. Calls are taken to be in deterministic mode, as nightly's are."""

import math

import numpy as np

from benchmarks.fixes.read._nn import FLOATS, UB_BYTES, VECTOR_CORES, around
from benchmarks.fixes.trigger import Call, align_up, ceil_div, trigger

_INDEX_ADD_UB = UB_BYTES - 32768
_HALF_UB = (_INDEX_ADD_UB - 192) // 2


def _is_narrow_float_sum(call: Call) -> bool:
    """Whether neither side of the axis is long enough for the deterministic tiling to share it out."""
    outer, _, inner = around(call["self"], call.attrs["dim"])
    return call["self"].dtype in FLOATS and call["source"].size > 0 and max(outer, inner) <= VECTOR_CORES // 2


def _sums_in_fixed_point(call: Call) -> bool:
    return _is_narrow_float_sum(call) and call["index"].size > VECTOR_CORES // 2


def _has_few_indices(call: Call) -> bool:
    """Whether the last step visits only the rows that are named."""
    return call["index"].size * 10 < around(call["self"], call.attrs["dim"])[1]


def _sorted_rows(call: Call) -> int:
    """The rows of grad if embedding_backward takes its sorting kernel, or else 0."""
    grad, weights = call["grad"], call.attrs["num_weights"]
    if not grad.size or not grad.rank:
        return 0
    width = grad.shape[-1]
    rows = grad.size // width
    is_tall = rows > max(width, 512 if grad.dtype == "float32" else 1024)
    is_wide = width > 2048 and (weights > 5 * width or (call.attrs["scale_grad_by_freq"] and width < 2 * weights))
    return rows if (is_tall or is_wide) and rows < 2**31 else 0


def _scatters_elements(call: Call) -> bool:
    """Whether ScatterElementsV2 takes the call. A broadcast column of indices goes to kernels for whole rows."""
    index = call["index"]
    is_column = index.rank == 2 and index.strides[1] == 0 and call.attrs["dim"] % 2 == 0
    return index.size > 0 and not is_column and not call["self"].dtype.startswith("complex")


@trigger(
    "ops-nn 36faeabd0",
    "index_add",
    example="""
op: index_add
cases:
  example:
    self: {dtype: float32, shape: [50, 8]}
    index: {dtype: int64, shape: [100], range: [0, 49]}
    source: {dtype: float32, shape: [100, 8]}
""",
)
def fixed_point_last_step(call: Call) -> bool:
    """The last step of the fixed-point sum copied out without waiting for the vector unit, which is a race. Its
    form for few indices asked for too much UB, and stepped by the wrong tile."""
    if not _sums_in_fixed_point(call):
        return False
    if not _has_few_indices(call):
        return True
    outer, length, inner = around(call["self"], call.attrs["dim"])
    itemsize, index_size = call["self"].itemsize, call["index"].itemsize
    wide, narrow = align_up(inner, 8), align_up(inner, 32 // itemsize)
    rows = min(_HALF_UB // (index_size + 12 * wide) - 1, ceil_div(outer * length, VECTOR_CORES))
    asked = 2 * rows * (8 * wide + narrow * (itemsize + index_size))
    return asked > _INDEX_ADD_UB or ceil_div(call["index"].size, VECTOR_CORES) > rows


@trigger(
    "ops-nn 5ae876f3e",
    "embedding_backward",
    example="""
op: embedding_backward
cases:
  example:
    grad: {dtype: float32, shape: [4000, 16]}
    num_weights: 9
""",
)
def shared_rows_flag_read_early(call: Call) -> bool:
    """Whether two cores met the same index was read before it was computed. This is a race, and the condition is
    necessary: the sorting kernel, more rows than one core's least share, and a repeated index."""
    rows = _sorted_rows(call)
    return rows > 32 and (rows > call.attrs["num_weights"] or np.unique(call.data("indices")).size < rows)


@trigger(
    "ops-nn 8cef5510c",
    "index_add",
    example="""
op: index_add
cases:
  example:
    self: {dtype: int32, shape: [10, 32]}
    index: {dtype: int64, shape: [100], range: [0, 9]}
    source: {dtype: int32, shape: [100, 32]}
""",
)
def unsorted_tile_ignores_core_offset(call: Call) -> bool:
    """The sorting kernels, on a tile of indices that they leave unsorted, read source as if they were the first
    core. Floats go elsewhere in deterministic mode. Necessary: a tile is unsorted if it is short (SIMD only), or if
    no bucket of its hash holds over 1% of it."""
    dtype, count = call["self"].dtype, call["index"].size
    outer, length, inner = around(call["self"], call.attrs["dim"])
    if not call["source"].size or count < 5 * length:
        return False
    row_bytes = inner * call["self"].itemsize
    if row_bytes >= 128 and dtype in ("int32", "int16", "int8", "bool"):
        if row_bytes >= 1024 * VECTOR_CORES or count <= outer:
            return False
        if (count - 1) % ceil_div(count, VECTOR_CORES) < 128:
            return True
    elif dtype not in ("int32", "int64") or inner > 1024 or count < 100 * VECTOR_CORES // 2:
        return False
    return length >= 100 and np.unique(call.data("index")).size >= 100


@trigger(
    "ops-nn 7c23775e3",
    "index_add",
    example="""
op: index_add
cases:
  example:
    self: {dtype: float32, shape: [50, 8]}
    index: {dtype: int64, shape: [32], range: [0, 49]}
    source: {dtype: float32, shape: [32, 8]}
""",
)
def indices_exactly_half_the_cores(call: Call) -> bool:
    """The deterministic tiling had a branch for fewer indices than half the cores, one for more, and none
    between."""
    return _is_narrow_float_sum(call) and call["index"].size == VECTOR_CORES // 2


@trigger(
    "ops-nn 28f5388ab",
    "scatter_add",
    "scatter",
    example="""
op: scatter_add
cases:
  example:
    self: {dtype: int32, shape: [4, 8]}
    index: {dtype: int64, shape: [100, 8], strides: [1, 0], range: [0, 3]}
    src: {dtype: int32, shape: [100, 8]}
    dim: 0
""",
)
def expanded_index_is_sorted(call: Call) -> bool:
    """The compiler mistranslated the sorting helpers of the kernel ScatterAdd, which takes a matrix whose index is
    a broadcast column. Floats are not sorted in deterministic mode. The condition is necessary."""
    target, index = call["self"], call["index"]
    if call.attrs.get("reduce", 1) != 1 or target.rank != 2 or call.attrs["dim"] % 2 or not index.size:
        return False
    source = call.tensors.get("src", index)
    if index.strides != (1, 0) or len(index.storage_shape) != 1 or source.shape != index.shape:
        return False
    (length, width), count = target.shape, index.shape[0]
    adds_atomically = target.dtype == "int32" or (target.dtype == "int8" and width >= 128)
    ratio = 3 if width >= 100000 and count > 128 else 10
    return adds_atomically and index.shape[1] == width and count > ratio * length


@trigger(
    "ops-nn 20ca48710",
    "scatter",
    soc="ascend910b",
    example="""
op: scatter
cases:
  example:
    self: {dtype: float32, shape: [48, 8]}
    index: {dtype: int64, shape: [48, 1], range: [0, 7]}
    value: 2
    dim: 1
""",
)
def value_along_last_axis(call: Call) -> bool:
    """One value, scattered along the last axis of 48 rows or more, was passed unbroadcast to a kernel that needs a
    tensor."""
    target, index = call["self"], call["index"]
    if "src" in call.tensors or target.rank < 2 or not index.size or (call.attrs["dim"] + 1) % target.rank:
        return False
    reductions = (0, 1) if target.dtype in (*FLOATS, "int32") else (0,) if target.dtype in ("int8", "uint8") else ()
    if call.attrs["reduce"] not in reductions or index.shape[1:-1] != target.shape[1:-1]:
        return False
    return target.shape[-1] < 40000 and math.prod(index.shape[:-1]) >= 48


@trigger(
    "ops-nn 7293d844a",
    "index_add",
    example="""
op: index_add
cases:
  example:
    self: {dtype: float32, shape: [3407, 16]}
    index: {dtype: int64, shape: [40000], range: [0, 3406]}
    source: {dtype: float32, shape: [40000, 16]}
""",
)
def second_tile_of_sums_misplaced(call: Call) -> bool:
    """The second step of the fixed-point sum found its tile by rows instead of elements, which shows from a core's
    second tile on."""
    if not _sums_in_fixed_point(call):
        return False
    inner, index_size = around(call["self"], call.attrs["dim"])[2], call["index"].itemsize
    rows = _HALF_UB // (index_size + 12 * inner) - 1
    while align_up(rows * index_size, 32) + 3 * rows * align_up(4 * inner, 32) >= _HALF_UB:
        rows -= 1
    return inner > 1 and ceil_div(call["index"].size, VECTOR_CORES) > rows


@trigger(
    "ops-nn 4647f0718",
    "index_add",
    example="""
op: index_add
cases:
  example:
    self: {dtype: float32, shape: [1000, 8]}
    index: {dtype: int64, shape: [40], range: [0, 999]}
    source: {dtype: float32, shape: [40, 8]}
""",
)
def few_indices_copied_out_early(call: Call) -> bool:
    """With few indices, the fixed-point sum copied a row out without waiting for its product with alpha. This is a
    race, so the condition is only necessary."""
    return _sums_in_fixed_point(call) and _has_few_indices(call)


@trigger(
    "ops-nn 7cc864386",
    "scatter",
    "scatter_add",
    example="""
op: scatter
cases:
  example:
    self: {dtype: float32, shape: [64, 64, 32]}
    index: {dtype: int64, shape: [64, 32, 32], range: [0, 63]}
    src: {dtype: float32, shape: [64, 32, 32]}
    dim: 1
""",
)
def sort_scratch_of_a_fixed_size(call: Call) -> bool:
    """The deterministic kernel sorts a tile of indices, and was given 10240 bytes of scratch however long that is."""
    target, index, reduce = call["self"], call["index"], call.attrs.get("reduce", 1)
    if not _scatters_elements(call) or not (reduce == 0 or (reduce == 1 and target.dtype in FLOATS)):
        return False
    outer, length, inner = around(index, call.attrs["dim"])
    by_target = ceil_div(target.size, max(ceil_div(target.size, VECTOR_CORES), 1024))
    cores = max(min(ceil_div(index.size, 512), VECTOR_CORES), by_target)
    shared, per_line = max(outer, inner), min(length, 256 // index.itemsize) * min(outer, inner)
    lines = min(shared, max(ceil_div(shared, cores), 1024 // index.itemsize // per_line))
    return 512 + align_up(lines * per_line, 32) * (11 + index.itemsize) > 10240


@trigger(
    "ops-nn 0253078d5",
    "scatter",
    "scatter_add",
    example="""
op: scatter
cases:
  example:
    self: {dtype: int8, shape: [5, 1073741824]}
    index: {dtype: int64, values: [[4]]}
    src: {dtype: int8, shape: [1, 1]}
    dim: 0
""",
)
def few_indices_into_a_huge_tensor(call: Call) -> bool:
    """Offsets had 64 bits only if index was huge, so they wrapped in a huge self or src. The condition is necessary: an
    element that far in must also be named."""
    largest = max(call[name].size for name in ("self", "src") if name in call.tensors)
    return _scatters_elements(call) and call["index"].size < 2**31 and largest > 2**32


@trigger(
    "ops-nn 987b2195c",
    "scatter_add",
    "scatter",
    soc="ascend910b",
    example="""
op: scatter_add
cases:
  example:
    self: {dtype: float16, shape: [2, 30000]}
    index: {dtype: int64, shape: [2, 100], range: [0, 3]}
    src: {dtype: float16, shape: [2, 100]}
    dim: 1
""",
)
def long_float16_line_summed_in_16_bits(call: Call) -> bool:
    """A line of over 20480 elements was kept from the kernel that accumulates in float32, and of the other routes only
    that of bfloat16 widens. The condition is necessary: terms meet, and the direct route for many lines is not
    taken."""
    target, index = call["self"], call["index"]
    if target.dtype != "float16" or not call.attrs.get("reduce", 1) or not _scatters_elements(call):
        return False
    length, (outer, count, inner) = around(target, call.attrs["dim"])[1], around(index, call.attrs["dim"])
    if length <= 20480 or count < 2 or (length < 40000 and inner == 1 and outer >= 48):
        return False
    lines = np.sort(call.data("index").reshape(outer, count, inner) % length, axis=1)
    return bool((lines[:, 1:] == lines[:, :-1]).any())


@trigger(
    "ops-nn 1c68777ab",
    "embedding_backward",
    example="""
op: embedding_backward
cases:
  example:
    grad: {dtype: float32, shape: [600, 16]}
    num_weights: 9
""",
)
def sorting_kernel_launched_without_sync(call: Call) -> bool:
    """The sorting kernel makes its cores wait for each other, and was not declared as a kind that may. It failed only
    on some systems, so the condition is necessary."""
    return _sorted_rows(call) > 0
