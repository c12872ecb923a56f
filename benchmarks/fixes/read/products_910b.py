"""Bugs in the tilings and kernels of MatMulV3 and BatchMatMulV3 on ascend910b.

A closed library chooses between these and the older kernels, so each condition on an ND product is a necessary one.
"""

import math

from benchmarks.fixes.read._products import (
    Product,
    addmm_route,
    batched_product,
    is_sum_by_gemm,
    out_dtype,
    shared_half,
    single_product,
)
from benchmarks.fixes.trigger import Call, align_up, ceil_div, trigger

SOC = "ascend910b"
CORES = 24
L1 = 524288
L2 = 192 * 2**20
LONG_K = 27392


def _product(call: Call) -> Product | None:
    return None if is_sum_by_gemm(call) else single_product(call, SOC)


def _writes_float32(call: Call) -> bool:
    """Whether the kernel of a 16-bit product leaves it in float32."""
    math_type = call.attrs["cube_math_type"]
    is_summed = call.op == "addmm" and addmm_route(call) == "sum" and math_type in (0, 3, 4)
    return math_type == -1 or is_summed or (out_dtype(call) == "float32" and math_type != 2)


def _is_sent_as_nz(call: Call, p: Product) -> bool:
    """Whether aclnn converts both operands to FRACTAL_NZ, as the kernel could not while loading them."""
    if shared_half(call) is None or p.k == 1 or max(p.m, p.n) * p.k <= 65535:
        return False
    if p.k >= 15000 and (p.m // 128) * (p.n // 128) < CORES // 2 and (p.a_transposed or not p.b_transposed):
        return False
    if p.k >= max(LONG_K, 2 * p.m, 2 * p.n) and (p.k % 128 == 0 or 2 * p.k * (p.m + p.n) < 2**31):
        return False
    return any(inner > 65535 or (inner < 128 and inner % 16) for _, inner in p.stored)


def _tile_factor(tiles: int) -> int:
    if tiles <= CORES:
        return next(factor for factor in range(tiles, CORES + 1) if CORES % factor == 0)
    return (tiles // CORES + (tiles % CORES > CORES // 2)) * CORES


def _single_core_block(p: Product) -> tuple[int, int]:
    """The rows and columns of a core, when each core goes through all of K in pieces."""
    n_tiles, rows = ceil_div(p.n, 3072), 384
    if not p.has_bias and min(p.m, p.n) < 384:
        rows = 128
    elif not p.has_bias and ceil_div(p.m, 384) * n_tiles < CORES:
        rows = 256

    def split(n_tiles: int) -> tuple[int, int, int]:
        m = align_up(ceil_div(p.m, max(CORES // n_tiles, 1)), (256 if p.a_transposed else 32) // p.itemsize)
        n = align_up(ceil_div(p.n, n_tiles), 256 // p.itemsize)
        return m, n, ceil_div(p.m, m) * ceil_div(p.n, n)

    m_tiles, n_tiles, block = ceil_div(p.m, rows), _tile_factor(n_tiles), (128, 256)
    if m_tiles * n_tiles >= CORES:
        m_tiles = max(CORES // n_tiles, 1)
        m, n, cores = split(n_tiles)
        block = min(m, p.m), n
        if cores >= CORES:
            return block
    n_tiles, most, n = max(CORES // m_tiles, 1), 0, p.n
    while n_tiles <= CORES and most < CORES and n >= 1024:
        n_tiles = _tile_factor(n_tiles)
        m, n, cores = split(n_tiles)
        if cores > most:
            most, block = cores, (min(m, p.m), min(n, p.n))
        n_tiles += 1
    return block


def _splits_k_in_a_core(p: Product) -> bool:
    """Leaves out the few shapes that the tiling singles out, all of which have an aligned N."""
    is_aligned = p.n * p.itemsize % 256 == 0
    if p.hf32 and p.dtype == "float32" and not is_aligned and p.m * p.n < 2**22:
        return False
    is_large = min(p.m, p.k) >= 384 and p.m * p.k >= 5 * 384**2 and p.n >= 1024 and p.m * p.n >= 1024 * 384 * CORES
    if p.k < LONG_K and not is_large:
        return False
    m, n = _single_core_block(p)
    load = p.m * p.n / (m * n * CORES)
    return n >= 512 and load >= 0.7 and not (is_aligned and 896 <= p.n <= 2048 and (n <= 640 or load < 0.85))


def _reduces_nz_across_cores(call: Call, p: Product) -> bool:
    """Whether K is split among the cores, and the vector cores sum partial products that are in NZ."""
    if min(p.m, p.n) <= 128 or p.n % 16 == 0 or _is_sent_as_nz(call, p) or _splits_k_in_a_core(p):
        return False
    m_tiles, n_tiles = ceil_div(p.m, 128), ceil_div(p.n, 128)
    tiles = m_tiles * n_tiles
    if p.dtype == "float32" and call.attrs["cube_math_type"] == 4 and p.k >= 2048:
        return True
    if p.k >= CORES * 384 and tiles < CORES // 2 and (p.a_transposed or not p.b_transposed):
        return True
    if 1000 <= p.k <= 4608 and max(p.m, p.n) <= 256 and p.a_transposed and not p.b_transposed:
        return True
    loads_slowly = p.dtype == "float32" and any(inner % 64 for _, inner in p.stored)
    fills_the_cores = min(m_tiles, n_tiles) >= 4 and tiles / align_up(tiles, CORES) > 0.8
    return p.k >= LONG_K and (loads_slowly or not fills_the_cores)


def _goes_by_columns(p: Product) -> bool:
    """The NK order, for an N over 128 that is no multiple of 16."""
    return p.m > p.n and p.n * p.itemsize % 32 == 0


def _most_in_l2(other_length: int) -> int:
    """How long the inner loop's axis may be before it is cut to fit the L2 cache."""
    block = min(other_length, 384)
    return (L2 * 7 // 10 // CORES - 768 * block) // (768 + 4 * block)


@trigger(
    "ops-nn 2f6f6d09c",
    "matmul",
    "addmm",
    soc=SOC,
    example="""
op: matmul
cases:
  example:
    self: {dtype: float16, shape: [3072, 1024]}
    mat2: {dtype: float16, shape: [1024, 4100]}
    out: {dtype: float32}
""",
)
def split_k_float32_rows_padded(call: Call) -> bool:
    """Splitting K within a core, a 16-bit product wrote a float32 result straight to the output, but with the
    workspace's rows, which are padded to 64. A necessary condition: below K = 27392 the L2 tiling may take the call."""
    p = _product(call)
    if p is None or p.itemsize != 2 or p.n % 64 == 0 or p.m == 1 or not _writes_float32(call):
        return False
    return not _is_sent_as_nz(call, p) and _splits_k_in_a_core(p)


@trigger(
    "ops-nn 9971decde",
    "matmul",
    "addmm",
    soc=SOC,
    example="""
op: matmul
cases:
  example:
    self: {dtype: float32, shape: [4, 4096]}
    mat2: {dtype: float32, shape: [4096, 100], strides: [1, 4096]}
    cube_math_type: 4
""",
)
def grouped_sum_lost_to_full_load(call: Call) -> bool:
    """The tiling that keeps all of A in L1 came first, so cube_math_type 4 did not get its more exact float32 sum
    in groups. The other two tilings in the fix need K <= 512, where that mode does not apply."""
    p = _product(call)
    if p is None or p.dtype != "float32" or call.attrs["cube_math_type"] != 4 or p.a_transposed or not p.b_transposed:
        return False
    fits = 16 * p.k * 4 <= L1 - 32768 - 64 * p.has_bias
    is_split = p.m >= 8 and p.n <= 64 and p.k >= 6144
    return p.m <= 16 < p.n <= 16 * CORES and p.k >= 4096 and p.k % 128 == 0 and fits and not is_split


@trigger(
    "ops-nn 25267d5d6",
    "matmul",
    "bmm",
    soc=SOC,
    example="""
op: bmm
cases:
  example:
    self: {dtype: float16, shape: [1561, 1000, 50]}
    mat2: {dtype: float16, shape: [1561, 50, 32]}
""",
)
def last_batch_alone_overflows_ub(call: Call) -> bool:
    """Batches are converted to NZ in groups that fit the L2 cache. A last group of one took the routine for a
    single matrix without a tiling, which overran UB with a matrix of more than 96 KiB."""
    p = batched_product(call, SOC)
    if p is None or (batch := math.prod(p.a_batch)) != math.prod(p.b_batch):
        return False
    pair = (align_up(p.m, 16) + align_up(p.n, 16)) * align_up(p.k, 16) * p.itemsize
    at_once, c0 = min(L1 // pair, batch // CORES) // 2 * 2, 32 // p.itemsize
    converted, overflows = 0, False
    for outer, inner in p.stored:
        row = inner * p.itemsize
        is_short = row <= 192 or (row <= 384 and inner % 2 == 0) or (row <= 512 and inner % 4 == 0)
        if is_short and inner > 1 and outer > 4 and row not in (64, 96, 128, 160, 192, 224, 256, 384, 512):
            size = align_up(outer, 16) * align_up(inner, c0) * p.itemsize
            converted += size
            overflows |= size > 96 * 1024 and (inner != c0 or outer % 16 != 0)
    if not (overflows and at_once and converted * batch > L2):
        return False
    group = L2 // 4 // converted
    return group > at_once and batch % group == 1


@trigger(
    "ops-nn 67995b310",
    "matmul",
    "addmm",
    soc=SOC,
    example="""
op: matmul
cases:
  example:
    self: {dtype: float16, shape: [1000, 100]}
    mat2: {dtype: float16, shape: [100, 256], strides: [1, 100]}
""",
)
def nz_route_looks_at_k_for_n(call: Call) -> bool:
    """NZ operands with an ND result were chosen for an N that is a multiple of 256. The choice of the kernel then
    looked at the last axis of a transposed mat2, which is K, and asked for a binary that does not exist."""
    p = _product(call)
    return p is not None and p.b_transposed and p.n % 256 == 0 and p.k % 256 != 0 and _is_sent_as_nz(call, p)


@trigger(
    "ops-nn 8314e34ea",
    "matmul",
    "addmm",
    soc=SOC,
    example="""
op: matmul
cases:
  example:
    self: {dtype: float16, shape: [50, 100]}
    mat2: {dtype: float16, shape: [100, 12200]}
""",
)
def nz_to_nd_stride_over_8_bits(call: Call) -> bool:
    """The vector cores turned a 16-bit block from NZ into ND with a stride of half its width, held in 8 bits.
    Blocks of 512 columns or more come from the balancing of a product with few rows and no bias."""
    p = _product(call)
    if p is None or p.m > 64 or p.has_bias or p.n % 256 == 0 or _writes_float32(call) or not _is_sent_as_nz(call, p):
        return False
    if p.b_transposed:
        is_balanced = (p.k % 128 == 0) == p.a_transposed
    else:
        is_balanced = p.n % 128 != 0 and (p.a_transposed or p.k % 128 != 0)
    width = max(align_up(max(p.n // CORES, 1), 16), 1024 if p.m < 64 else 128)
    width = min(width, 32768 // align_up(p.m, 16) // 16 * 16)
    is_narrowed = width > 1024 or ceil_div(p.n, width) % CORES < ceil_div(p.n, 256) % CORES
    return is_balanced and not is_narrowed and align_up(min(width, p.n), 16) >= 512


@trigger(
    "ops-nn 8d718f359",
    "matmul",
    "addmm",
    soc=SOC,
    example="""
op: matmul
cases:
  example:
    self: {dtype: float16, shape: [130, 28000]}
    mat2: {dtype: float16, shape: [28000, 4700]}
""",
)
def split_k_l2_tail_of_columns(call: Call) -> bool:
    """With K split among the cores and the result cut for the L2 cache, the sum took the last columns at their
    padded width, and kept a tail's sizes for the whole blocks after it."""
    p = _product(call)
    if p is None or not _reduces_nz_across_cores(call, p):
        return False
    if _goes_by_columns(p):
        return p.m > align_up(_most_in_l2(p.n), 128) and p.n > 2 * 384
    return p.n > _most_in_l2(p.m)


@trigger(
    "ops-nn 4837e2c8a",
    "matmul",
    "addmm",
    soc=SOC,
    example="""
op: matmul
cases:
  example:
    self: {dtype: float32, shape: [1000, 2048]}
    mat2: {dtype: float32, shape: [2048, 200]}
    cube_math_type: 4
""",
)
def split_k_compact_tiles(call: Call) -> bool:
    """With K split among the cores, the NZ tiles of a result cut for the L2 cache were taken in the wrong order.
    Going by columns, over 768 rows overran UB, and the workspace lacked the rows that pad M to 16."""
    p = _product(call)
    if p is None or not _reduces_nz_across_cores(call, p):
        return False
    if _goes_by_columns(p):
        return p.m > 768 or align_up(p.m, 16) * min(align_up(p.n, 16), 384) > p.m * 384
    return p.n > _most_in_l2(p.m)
