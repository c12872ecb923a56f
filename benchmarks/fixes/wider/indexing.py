"""Fixes of gather, scatter, index_fill and repeat_interleave_grad."""

from benchmarks.fixes.read._nn import FLOATS, UB_BYTES, VECTOR_CORES, around
from benchmarks.fixes.trigger import Call, align_up, ceil_div, trigger

_UB_BYTES_910B = 196608


@trigger(
    "ops-nn 88f8f1854",
    "index_fill",
    example="""
op: index_fill
cases:
  example:
    self: {dtype: float32, shape: [1, 513]}
    index: {dtype: int64, values: [0]}
    dim: 0
    value: 2
""",
)
def last_share_of_a_slice_is_negative(call: Call) -> bool:
    """With few slices, each is shared out among cores. The shares were rounded up, and could leave the last core less
    than nothing."""
    x = call["self"]
    if call.api == "aclnnInplaceIndexFill" or not (x.size and call["index"].size):
        return False
    outer, length, inner = around(x, call.attrs["dim"])
    cores = 1
    while outer * length * cores < VECTOR_CORES // 2 and align_up(inner, cores) * x.itemsize >= 2048:
        cores += 1
    return ceil_div(inner, cores) * (cores - 1) > inner


@trigger(
    "ops-nn f5650271f",
    "repeat_interleave_grad",
    example="""
op: repeat_interleave_grad
cases:
  example:
    y_grad: {dtype: float32, shape: [2, 5]}
    repeats: {dtype: int32, values: [2, 0, 3]}
""",
)
def run_of_no_elements_not_zeroed(call: Call) -> bool:
    """The two kernels that share out the axes before the runs wrote no zeros for a count of 0."""
    grad, runs = call["y_grad"], call["repeats"].size
    outer, _, inner = around(grad, call.attrs["axis"])
    shares_outer_axes = outer > VECTOR_CORES // 2 or align_up(inner * grad.itemsize, 32) * runs <= UB_BYTES
    return grad.size > 0 and runs > 1 and shares_outer_axes and not call.data("repeats").all()


@trigger(
    "ops-nn 1d414993f",
    "gather",
    soc="ascend910b",
    example="""
op: gather
cases:
  example:
    self: {dtype: float16, shape: [40000, 65536]}
    index: {dtype: int64, shape: [40000, 4], range: [0, 65535]}
    dim: 1
""",
)
def start_of_a_line_added_in_32_bits(call: Call) -> bool:
    """For long lines or few picks, the kernel reads one element at a time. It added the start of a line to its indices
    in 32 bits. The API moves the axis to the end in a tensor of this size."""
    x, index = call["self"], call["index"]
    if x.size <= 2**31 or x.dtype not in (*FLOATS, "int32") or not index.size or index.rank != x.rank:
        return False
    dim = call.attrs["dim"] % x.rank
    if any(index.shape[axis] != x.shape[axis] for axis in range(x.rank) if axis != dim):
        return False
    if dim == 0 and index.strides == (1, 0) and len(index.storage_shape) == 1:  # whole rows go to GatherV2
        return False
    length, buffer = x.shape[dim], (_UB_BYTES_910B - 10240) // 2
    return bool(length * x.itemsize > 5 * buffer or length // index.shape[dim] > 256)


@trigger(
    "ops-nn e0cbba210",
    "index_fill",
    example="""
op: index_fill
cases:
  example:
    self: {dtype: float32, shape: [200, 4]}
    index: {dtype: int64, shape: [20], range: [-1, 1]}
    dim: 1
    value: 2
    in_place: true
""",
)
def minus_one_taken_for_the_sentinel(call: Call) -> bool:
    """The in-place kernel for short slices and many repeats sorts its indices between two sentinels of -1, and lost an
    index of -1 at either end. All indices are taken as one tile. Also, under 128 elements in short slices got no
    core."""
    x, count = call["self"], call["index"].size
    outer, length, inner = around(x, call.attrs["dim"])
    if call.api != "aclnnInplaceIndexFill" or not (x.size and count) or inner * x.itemsize > 128:
        return False
    if x.size < 128:
        return True
    if outer * inner * count <= 2048 or count < 5 * length:
        return False
    index = call.data("index")
    return -1 in (index.min(), index.max()) and not (index == length - 1).any()


@trigger(
    "ops-nn 521825a4c",
    "scatter",
    "scatter_add",
    soc="ascend910b",
    example="""
op: scatter_add
cases:
  example:
    self: {dtype: float16, shape: [40000, 64]}
    index: {dtype: int32, shape: [40000, 65536], range: [0, 63]}
    src: {dtype: float16, shape: [40000, 65536]}
    dim: 1
""",
)
def place_in_index_passed_in_32_bits(call: Call) -> bool:
    """ScatterElementsV2 found its place in index with an int. The API moves the axis to the end, and the kernel takes
    lines that it can load in 50 pieces."""
    target, index = call["self"], call["index"]
    if index.size <= 2**31 or target.dtype not in (*FLOATS, "int32", "int8", "uint8"):
        return False
    if call.attrs.get("reduce", 1) > 1 or not target.rank or index.rank != target.rank:
        return False
    dim = call.attrs["dim"] % target.rank
    middle = [target.rank - 1 if axis == dim else axis for axis in range(1, target.rank - 1)]
    others = (index, call.tensors.get("src", index))
    if any(other.shape[axis] != target.shape[axis] for other in others for axis in middle):
        return False
    per_element = 6 if target.itemsize == 2 else target.itemsize
    return bool(target.shape[dim] <= 50 * (_UB_BYTES_910B // 2 // per_element))
