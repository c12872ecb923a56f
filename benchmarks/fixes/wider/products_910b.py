"""Bugs of the matrix products on ascend910b.

A closed library chooses between MatMulV3 and the older kernel, so each condition on an ND product is a necessary one.
"""

from benchmarks.fixes.read._products import Product, shared_half
from benchmarks.fixes.read.products_910b import (
    CORES,
    L1,
    LONG_K,
    SOC,
    _is_sent_as_nz,
    _product,
    _splits_k_in_a_core,
    _writes_float32,
)
from benchmarks.fixes.trigger import Call, align_up, ceil_div, trigger

ROWS_LOADED_DIRECTLY = (32, 64, 96, 128, 160, 192, 224, 256, 384)  # in bytes


def _is_tall_and_unaligned(outer: int, inner: int, itemsize: int) -> bool:
    """Whether the vector cores convert a matrix to NZ by transposing it."""
    row = inner * itemsize
    is_short = row <= 192 or (row <= 384 and inner % 2 == 0) or (row <= 512 and inner % 4 == 0)
    return outer > 8192 and inner > 1 and is_short and row % 256 != 0 and row not in ROWS_LOADED_DIRECTLY


def _is_converted(p: Product, outer: int, inner: int) -> bool:
    """Whether the kernel converts an operand to NZ in its workspace."""
    row = inner * p.itemsize
    is_awkward = (row % 256 != 0 or inner > 65535) and row not in ROWS_LOADED_DIRECTLY
    is_exempt = p.dtype == "float32" and (row < 512 if p.hf32 else inner < 65535)
    return (is_awkward and not is_exempt) or _is_tall_and_unaligned(outer, inner, p.itemsize)


def _splits_k_across_cores(call: Call, p: Product) -> bool:
    if _splits_k_in_a_core(p):
        return False
    m_tiles, n_tiles = ceil_div(p.m, 128), ceil_div(p.n, 128)
    tiles = m_tiles * n_tiles
    is_grouped = p.dtype == "float32" and call.attrs["cube_math_type"] == 4 and p.k >= 2048
    is_few = p.k >= CORES * 384 and tiles < CORES // 2 and (p.a_transposed or not p.b_transposed)
    is_tiny = p.is_full_float32 and max(p.m, p.n) <= 64 and p.k >= 6144
    is_outer = 1000 <= p.k <= 4608 and max(p.m, p.n) <= 256 and p.a_transposed and not p.b_transposed
    loads_slowly = p.dtype == "float32" and any(inner % 64 for _, inner in p.stored)
    fills_the_cores = min(m_tiles, n_tiles) >= 4 and tiles / align_up(tiles, CORES) > 0.8
    stays_whole = fills_the_cores and p.n * p.itemsize % 256 != 0 and not loads_slowly
    return is_grouped or is_few or is_tiny or is_outer or (p.k >= LONG_K and not stays_whole)


@trigger(
    "ops-nn de7c68326",
    "matmul",
    "addmm",
    soc=SOC,
    example="""
op: matmul
cases:
  example:
    self: {dtype: float16, shape: [128, 10240]}
    mat2: {dtype: float16, shape: [10240, 128]}
""",
)
def split_k_reads_nd_as_nz(call: Call) -> bool:
    """With K split among the cores, the operands' types were chosen by aliases that ended with their branch. So both
    were read as NZ, also one that had been left in ND."""
    p = _product(call)
    if p is None or _is_sent_as_nz(call, p) or not _splits_k_across_cores(call, p):
        return False
    for outer, inner in p.stored:
        row = inner * p.itemsize
        is_converted = _is_converted(p, outer, inner) and (row < 512 or inner > 65535)
        if not is_converted and row != 32:  # rows of one block lie alike in both formats
            return True
    return False


@trigger(
    "ops-nn e9d22cd24",
    "matmul",
    "addmm",
    soc=SOC,
    example="""
op: matmul
cases:
  example:
    self: {dtype: float16, shape: [64, 6144]}
    mat2: {dtype: float16, shape: [6144, 6144]}
""",
)
def split_k_with_held_rows_faults(call: Call) -> bool:
    """The kernel that holds A in L1 and splits K within a core raised an AI Core error, and was withdrawn. The fix
    does not say for which of its shapes, so the condition is necessary."""
    p = _product(call)
    if p is None or p.itemsize != 2 or p.a_transposed or p.m > 256 or p.k % 128 or p.n % 128:
        return False
    return (9216 <= p.k <= 20480 and 6144 <= p.n < 65536) or (6144 <= p.k < 65536 and 6144 <= p.n < 16384)


@trigger(
    "ops-nn a39e18548",
    "matmul",
    "addmm",
    soc=SOC,
    example="""
op: matmul
cases:
  example:
    self: {dtype: float32, shape: [10000, 5]}
    mat2: {dtype: float32, shape: [5, 64]}
""",
)
def stale_workspace_beside_held_columns(call: Call) -> bool:
    """With B held in L1, a tall A was converted to NZ while the cube ran, which could multiply what the workspace
    held before. The condition is necessary."""
    p = _product(call)
    if p is None or p.k == 1 or p.k > 256 or p.m <= 16 * max(p.k, p.n) or _is_sent_as_nz(call, p):
        return False
    (outer, inner), b = p.stored
    if not _is_tall_and_unaligned(outer, inner, p.itemsize) or _is_converted(p, *b):
        return False
    per_line = 64 if p.itemsize == 4 or _writes_float32(call) else 128
    is_output_bound = p.n < 256 and p.n % per_line != 0 and per_line % p.n != 0 and p.m >= CORES * 512
    if is_output_bound and max(p.n, p.k) * p.itemsize >= 32 and (per_line == 64 or p.k * p.itemsize < 256):
        return False
    # The tiling looks N up in the list of bytes as it is.
    is_direct = p.n in ROWS_LOADED_DIRECTLY and (not p.b_transposed or p.k * p.itemsize in ROWS_LOADED_DIRECTLY)
    return is_direct or (p.dtype == "float32" and outer >= 72368 and inner <= 8 and p.k * p.n * 4 < L1 // 2)


@trigger(
    "ops-nn a0d4a6757",
    "addmm",
    soc=SOC,
    example="""
op: addmm
cases:
  example:
    self: {dtype: float32, shape: [256]}
    mat1: {dtype: float16, shape: [1000, 100]}
    mat2: {dtype: float16, shape: [100, 256]}
    out: {dtype: float16}
""",
)
def nz_operands_with_a_float32_bias(call: Call) -> bool:
    """16-bit NZ operands went to MatMulV3 for an N that is a multiple of 256, also beside a float32 bias, which it
    does not take with them."""
    p = _product(call)
    if p is None or not p.has_bias or call["self"].dtype != "float32" or shared_half(call) is None:
        return False
    return p.n % 256 == 0 and _is_sent_as_nz(call, p)
