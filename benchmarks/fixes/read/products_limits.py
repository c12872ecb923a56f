"""Bugs of products at the limits of a buffer, of a sum's length or of an attribute's range."""

import math
from dataclasses import replace

from benchmarks.fixes.read import products_910b
from benchmarks.fixes.read._products import Product, single_product
from benchmarks.fixes.read.products_910b import _is_sent_as_nz, _product, _splits_k_in_a_core
from benchmarks.fixes.read.products_950 import CORES, L0C, L1, SOC, _can_hold_a
from benchmarks.fixes.trigger import Call, align_up, ceil_div, trigger


def _streamed_tile(p: Product, room: int) -> int:
    """The bytes of a tile of B, in the room that a whole A leaves in L1."""
    rows, depth = min(align_up(p.m, 16), 256), min(align_up(p.k, 16) * p.itemsize, 128)
    width = min(room // (2 * depth), L0C // (8 * rows), 256) // 16 * 16
    if not p.b_transposed and width * p.itemsize > 128:
        width -= width % (128 // p.itemsize)
    fitting = room // (2 * depth * width)
    most = min(ceil_div(p.k * p.itemsize, depth), fitting, 4)
    if p.b_transposed and most == fitting and most * depth // p.itemsize % 256 and 4 * depth * rows <= 65536:
        depth, width = 2 * depth, min(width, 65536 // (4 * depth))
    steps = (s for s in range(1, most) if s * depth * width >= 48 * 1024 and not (p.b_transposed and s * depth % 256))
    return next(steps, most) * depth * width


def _balance(p: Product) -> float:
    """The mean load of a core over the largest, with blocks of 256 and a last round that is split."""
    rows, columns = min(align_up(p.m, 16), 256), min(align_up(p.n, 16), 256)
    blocks, whole = ceil_div(p.m, rows) * ceil_div(p.n, columns), p.m // rows * (p.n // columns)
    parts = min(CORES // (blocks % CORES or CORES), math.gcd(rows // 16, 16) * math.gcd(columns // 16, 16))
    rounds, edge = ceil_div(whole, CORES), max(rows * (p.n % columns), columns * (p.m % rows))
    if edge_rounds := ceil_div(blocks, CORES) - rounds:
        largest = rounds * rows * columns + (edge_rounds - 1 + 1 / parts) * edge
    else:
        largest = (whole // CORES + (rounds - whole // CORES) / parts) * rows * columns
    return p.m * p.n / CORES / largest


@trigger(
    "ops-nn 0a7a43dbb",
    "addmm",
    example="""
op: addmm
cases:
  example:
    self: {dtype: float16, shape: [176]}
    mat1: {dtype: float16, shape: [9000, 464]}
    mat2: {dtype: float16, shape: [464, 176]}
""",
)
def bias_counted_for_two_of_four_buffers(call: Call) -> bool:
    """With one operand held in L1, the other got four buffers if they fitted beside half of the four biases.
    Blocks of 256 stand in for the search."""
    p = single_product(call, SOC)
    if p is None or not p.has_bias:
        return False
    bias_itemsize = p.itemsize if call["self"].dtype == p.dtype else 4
    swapped = replace(p, m=p.n, n=p.m, b_transposed=not p.a_transposed)
    for q, bias in ((p, 512 * bias_itemsize), (swapped, align_up(p.n, 16) * bias_itemsize)):
        held = align_up(q.m, 16) * align_up(q.k, 16) * q.itemsize
        if q.n > 256 * CORES and held + bias <= L1 * 3 // 4:
            return bias <= L1 - held - 4 * _streamed_tile(q, L1 - held - bias) < 2 * bias
    return False


@trigger(
    "ops-nn 972c70574",
    "matmul",
    "bmm",
    "addmm",
    expect="reject",
    example="""
op: matmul
cases:
  example:
    self: {dtype: float16, shape: [5, 19]}
    mat2: {dtype: float16, shape: [19, 7]}
    cube_math_type: 6
    expect: reject
""",
)
def math_type_not_checked_first(call: Call) -> bool:
    """The check of the arguments left out the range of cube_math_type. Such a call failed later with another status,
    or not at all. addmm did check the upper end, and the fix still lets 5 through."""
    if call.rules != ["cube_math_type_range"]:
        return False
    math_type: int = call.attrs["cube_math_type"]
    return math_type < -1 or (math_type > 5 and call.op != "addmm")


@trigger(
    "ops-nn 0a1cc3381",
    "matmul",
    "addmm",
    soc="ascend910b",
    example="""
op: matmul
cases:
  example:
    self: {dtype: float16, shape: [3072, 1030]}
    mat2: {dtype: float16, shape: [1030, 4096]}
""",
)
def last_piece_of_k_rounded_up(call: Call) -> bool:
    """Splitting K within a core, the kernel that converts one operand to NZ rounded the last piece up to 16 for the
    other too, which has no zeros there. A necessary condition: a closed library chooses the kernel."""
    p = _product(call)
    if p is None or p.itemsize != 2 or p.has_bias or p.n % 128 or p.k % 16 == 0 or _is_sent_as_nz(call, p):
        return False
    on_the_way = 16, 32, 48, 64, 80, 96, 112, 192
    converted = [inner > 65535 or (inner % 128 > 0 and inner not in on_the_way) for _, inner in p.stored]
    return sum(converted) == 1 and all(outer <= 65535 for outer, _ in p.stored) and _splits_k_in_a_core(p)


@trigger(
    "ops-nn 41c4cf962",
    "matmul",
    "bmm",
    soc="ascend910b",
    example="""
op: bmm
cases:
  example:
    self: {dtype: float16, shape: [1596, 216, 216]}
    mat2: {dtype: float16, shape: [1596, 216, 128], strides: [27648, 1, 216]}
""",
)
def last_batch_alone_overflows_ub_again(call: Call) -> bool:
    """A second fix for a last group of one batch, whose conversion to NZ overran UB. The calls are the same."""
    return products_910b.last_batch_alone_overflows_ub.holds(call)


@trigger(
    "ops-nn f971cb17d",
    "matmul",
    "addmm",
    "bmm",
    example="""
op: matmul
cases:
  example:
    self: {dtype: float32, shape: [2, 268435464]}
    mat2: {dtype: float32, shape: [268435464, 2]}
""",
)
def too_many_rounds_of_k(call: Call) -> bool:
    """A float32 product added its rounds of 1024 to the result, which beyond a K of 2^28 swallowed the later ones."""
    p = single_product(call, SOC)
    return p is not None and p.is_full_float32 and p.k > 2**28


@trigger(
    "ops-nn 5d9d9ed6c",
    "matmul",
    "addmm",
    "bmm",
    example="""
op: matmul
cases:
  example:
    self: {dtype: float16, shape: [28750, 2048]}
    mat2: {dtype: float16, shape: [2048, 224]}
""",
)
def balanced_block_beyond_l0c(call: Call) -> bool:
    """To balance a product with one short side, the block grew along the other to as much as 336, whatever L0C held."""
    p = single_product(call, SOC)
    if p is None or not 1 <= ceil_div(p.m, 256) * ceil_div(p.n, 256) // CORES <= 10 or _balance(p) >= 0.88:
        return False
    area, short, long = p.m * p.n / CORES, align_up(min(p.m, p.n), 16), align_up(max(p.m, p.n), 16)
    while area > 256**2:
        area /= 2
    if short > math.sqrt(area) or _can_hold_a(p, 0) or _can_hold_a(replace(p, m=p.n, n=p.m), 0):
        return False
    unit = 16 if p.m > p.n else (64 if p.b_transposed and p.k > 256 else 128) // p.itemsize
    tried = (
        align_up(ceil_div(long, cores * rounds), unit) for cores in range(CORES, 28, -1) for rounds in range(1, 21)
    )
    return next((length for length in tried if 112 <= length <= 336), L0C) * short * 4 > L0C
