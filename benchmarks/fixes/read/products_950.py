"""Bugs in the tilings and kernels of MatMulV3 and BatchMatMulV3 on ascend950."""

import math
from dataclasses import replace

from benchmarks.fixes.read._products import Product, batched_product, out_dtype, single_product
from benchmarks.fixes.trigger import Call, Operand, align_up, ceil_div, trigger

SOC = "ascend950"
CORES = 32
L1 = 524288
L0_INPUT = 65536
L0C = 262144


def _padded_batches(p: Product) -> tuple[tuple[int, ...], tuple[int, ...]]:
    return (1, 1, 1, 1, *p.a_batch)[-4:], (1, 1, 1, 1, *p.b_batch)[-4:]


def _broadcast_axis(p: Product) -> int | None:
    """The one batch axis of four in which the operands differ, if the tiling for that case is tried."""
    a, b = _padded_batches(p)
    axes = [axis for axis in range(4) if a[axis] != b[axis]]
    return axes[0] if len(axes) == 1 and p.k > 1 and _batch(p) > CORES else None


def _batch(p: Product) -> int:
    return max(math.prod(p.a_batch), math.prod(p.b_batch))


def _matrix_bytes(p: Product) -> tuple[int, int, int]:
    m, k, n = align_up(p.m, 16), align_up(p.k, 16), align_up(p.n, 16)
    return m * k * p.itemsize, k * n * p.itemsize, m * n * 4


def _iterates_batches(p: Product, at_once: int) -> bool:
    """The last test of that tiling: a product fits L0, or else the cores are evenly loaded."""
    a, b, c = _matrix_bytes(p)
    fits = (max(a, b) <= L0_INPUT // 2 and c <= L0C // 2) or (max(a, b) <= L0_INPUT and c <= L0C // 4)
    return at_once >= 2 and (fits or _batch(p) / align_up(_batch(p), at_once * CORES) >= 0.8)


@trigger(
    "ops-nn 7fe15ff72",
    "matmul",
    "bmm",
    example="""
op: bmm
cases:
  example:
    self: {dtype: float16, shape: [1, 300, 512]}
    mat2: {dtype: float16, shape: [64, 512, 16]}
""",
)
def broadcast_operand_over_half_of_l1(call: Call) -> bool:
    """The room left in L1 beside an operand that is broadcast along the last batch axis wrapped around when that
    operand alone did not fit. The tiling had been switched off two days before; this is when it failed while on."""
    p = batched_product(call, SOC)
    if p is None or _broadcast_axis(p) != 3:
        return False
    (a_batch, b_batch), (a, b, _) = _padded_batches(p), _matrix_bytes(p)
    length = max(a_batch[3], b_batch[3])
    if (a if a_batch[3] == 1 else b) <= L1 // 2:
        return False
    most = min(length, ceil_div(_batch(p), CORES))
    return _iterates_batches(p, next(count for count in range(most, 0, -1) if length % count == 0))


@trigger(
    "ops-nn b8c77f9d8",
    "matmul",
    example="""
op: matmul
cases:
  example:
    self: {dtype: float16, shape: [1, 1, 5, 19]}
    mat2: {dtype: float16, shape: [70, 1, 19, 7]}
""",
)
def broadcast_axis_before_ones(call: Call) -> bool:
    """Several batches at a time, an operand was held still only if the last batch axis was the broadcast one,
    and not if that axis was followed by axes of length 1."""
    p = batched_product(call, SOC)
    if p is None or (axis := _broadcast_axis(p)) is None or axis == 3:
        return False
    a, b, _ = _matrix_bytes(p)
    at_once = min(L1 // 2 // (a + b), ceil_div(_batch(p), CORES))
    return math.prod(_padded_batches(p)[0][axis + 1 :]) == 1 and _iterates_batches(p, at_once)


def _streamed_step(p: Product, a_is_held: bool) -> int:
    """How many blocks along K of the operand that is not held are loaded at a time."""
    if p.is_full_float32:
        return 1
    rows, columns = min(align_up(p.m, 16), 256), min(align_up(p.n, 16), 256)
    a_depth, b_depth = L1 // 256 // rows, L1 // 256 // columns
    if (a_depth * rows + b_depth * columns) * 128 > L1 - 1024:
        a_depth, b_depth = (a_depth // 2, b_depth) if rows <= columns else (a_depth, b_depth // 2)
    a, b = a_depth // 2, b_depth // 2
    if rows == columns == 256 and p.m % 16 == p.n % 16 == p.k % 16 == 0 and p.k <= 256:
        a, b = min(a, 2), min(b, 2)
    a, b = (a // b * b, b) if a >= b else (a, b // a * a)
    step, transposed = (b, p.b_transposed) if a_is_held else (a, p.a_transposed)
    return 2 if ceil_div(p.k * p.itemsize, 128) % step <= step / 4 and not transposed else step


def _can_hold_a(p: Product, bias: int) -> bool:
    rows, columns = ceil_div(p.m, 256), ceil_div(p.n, 256)
    size = align_up(p.m, 16) * align_up(p.k, 16) * p.itemsize
    saves = p.m <= 256 or p.m * columns + p.n * rows >= 1.2 * (p.m * CORES + p.n * rows)
    return rows * columns > CORES and p.m < 768 and p.n >= 512 and size + bias <= L1 * 3 // 4 and saves


@trigger(
    "ops-nn b3f2fb0da",
    "addmm",
    example="""
op: addmm
cases:
  example:
    self: {dtype: float16, shape: [240]}
    mat1: {dtype: float16, shape: [9000, 816]}
    mat2: {dtype: float16, shape: [816, 240]}
""",
)
def four_bias_buffers_overflow_l1(call: Call) -> bool:
    """With one operand held in L1, the other got four buffers if they fitted beside one bias, though the kernel
    keeps a bias for each buffer."""
    p = single_product(call, SOC)
    if p is None or not p.has_bias or (p.is_full_float32 and p.k > 8192):
        return False
    bias_itemsize = p.itemsize if call["self"].dtype == p.dtype else 4
    row = p.n * (4 if out_dtype(call) == "float32" else p.itemsize)
    tiles = ceil_div(p.m, 256) * ceil_div(p.n, 256)
    leaves_by_ub = p.k <= 256 and p.m >= 256 and tiles >= 2 * CORES and row > 256 and row % 128 != 0
    bias = min(align_up(p.n, 16), 512) * bias_itemsize
    a_is_held = not leaves_by_ub and _can_hold_a(p, bias)
    if not a_is_held:
        bias = align_up(p.n, 16) * bias_itemsize
        if not _can_hold_a(replace(p, m=p.n, n=p.m), bias):
            return False
    length = align_up(p.m if a_is_held else p.n, 16)
    held = length * align_up(p.k, 16) * p.itemsize
    step, least_step, width = _streamed_step(p, a_is_held), min(ceil_div(p.k * p.itemsize, 128), 2), 256
    while 2 * step * width * 128 > L1 - bias - held:
        width, step = width // 2 if step == least_step else width, least_step
    may_halve = width * p.itemsize % (256 if a_is_held and p.b_transposed else 512) == 0
    if (may_halve or not (a_is_held or p.a_transposed)) and min(length, 256) * width * 8 > L0C:
        width //= 2
    return bias <= L1 - held - 4 * step * width * 128 < 4 * (width * bias_itemsize if a_is_held else bias)


@trigger(
    "ops-nn 7631a0fb9",
    "addmm",
    example="""
op: addmm
cases:
  example:
    self: {dtype: float32, shape: [160]}
    mat1: {dtype: float32, shape: [160, 8200]}
    mat2: {dtype: float32, shape: [8200, 160]}
""",
)
def bias_in_last_round_of_k(call: Call) -> bool:
    """A float32 product goes through a K over 8192 in rounds, and set its bias in the last of them, not the first.
    Stream-K takes the products with few blocks."""
    p = single_product(call, SOC)
    if p is None or not (p.has_bias and p.is_full_float32 and p.k > 8192):
        return False
    return ceil_div(p.m, 32) * ceil_div(p.n, 32) > CORES // 2 or p.k > 2_000_000


@trigger(
    "ops-nn 369b92eef",
    "matmul",
    "addmm",
    "bmm",
    example="""
op: matmul
cases:
  example:
    self: {dtype: float32, shape: [520, 40]}
    mat2: {dtype: float32, shape: [40, 520], strides: [1, 40]}
    cube_math_type: 4
""",
)
def more_blocks_than_vector_cores(call: Call) -> bool:
    """The float32 product on the vector cores asked for a core for each block of 64 by 64, beyond the 64 there are."""
    p = single_product(call, SOC)
    if p is None or p.dtype != "float32" or call.attrs["cube_math_type"] != 4 or p.has_bias or 1 in (p.m, p.k, p.n):
        return False
    return p.b_transposed and not p.a_transposed and ceil_div(p.m, 64) * ceil_div(p.n, 64) > 64


def _is_slice_of_rows(a: Operand) -> bool:
    """Whether it is 2, 4, 8 or 16 adjacent rows out of each matrix of its storage, which the kernel reads in place."""
    batch, m, k = a.shape
    pitch = a.strides[0]
    if a.is_contiguous or m not in (2, 4, 8, 16) or k == 1 or a.strides[1:] != (k, 1) or pitch % k or a.offset % k:
        return False
    return math.prod(a.storage_shape) == batch * pitch and a.offset + m * k <= pitch


@trigger(
    "ops-nn 1f9064edb",
    "matmul",
    example="""
op: matmul
cases:
  example:
    self: {dtype: float16, shape: [3, 4, 4096], strides: [24576, 4096, 1], storage_shape: [3, 6, 4096]}
    mat2: {dtype: float16, shape: [4096, 32]}
""",
)
def sliced_self_in_stream_k(call: Call) -> bool:
    """Stream-K cannot read a slice. aclnn copied one from a K of 16 KiB on, but the tiling chose stream-K from 8."""
    a, b, p = call["self"], call["mat2"], single_product(call, SOC)
    if p is None or (a.rank, b.rank) != (3, 2) or a.dtype != b.dtype or not _is_slice_of_rows(a):
        return False
    block, k = 32 if p.is_full_float32 else 256, align_up(p.k, 256)
    is_between = k * p.itemsize >= 8192 and k * a.itemsize < 16384
    return is_between and ceil_div(p.m, block) * ceil_div(p.n, block) <= CORES // 2
