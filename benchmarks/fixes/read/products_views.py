"""Bugs of products whose operands are views, or are changed in place."""

import math

from benchmarks.fixes.read._products import (
    Product,
    addmm_route,
    batched_product,
    is_near,
    shared_half,
    single_product,
)
from benchmarks.fixes.read.products_950 import (
    CORES,
    L0C,
    L1,
    SOC,
    _can_hold_a,
    _is_slice_of_rows,
    _iterates_batches,
    _matrix_bytes,
)
from benchmarks.fixes.trigger import Call, Operand, align_up, ceil_div, trigger


def _is_stored_as(operand: Operand, order: tuple[int, int, int]) -> bool:
    """Whether it is dense with its three axes in this order."""
    if operand.rank != 3 or 1 in operand.shape:
        return False
    outer, middle, inner = order
    strides = operand.strides[outer], operand.strides[middle], operand.strides[inner]
    return strides == (operand.shape[middle] * operand.shape[inner], operand.shape[inner], 1)


def _merges_batches(p: Product) -> bool:
    if p.is_full_float32 or math.prod(p.a_batch) < 4 * CORES or align_up(p.k, 32 // p.itemsize) < 64 or p.m > p.n:
        return False
    m, n = 4 * align_up(p.m, 16) if p.a_transposed else align_up(4 * p.m, 16), 4 * align_up(p.n, 16)
    return max(m, n) * 32 * p.itemsize <= 65536 and m * n * 8 <= L0C


def _read_in_place(call: Call, p: Product) -> list[Operand]:
    """The operands with a batch between their axes that aclnn does not copy."""
    a, b = call["self"], call["mat2"]
    if a.dtype != b.dtype or math.prod(p.a_batch) != math.prod(p.b_batch) or _merges_batches(p):
        return []
    at_once = L1 // 2 // sum(_matrix_bytes(p)[:2])
    iterates = math.prod(p.a_batch) > CORES and at_once > 0 and _iterates_batches(p, max(at_once, 2))
    if _is_stored_as(a, (1, 0, 2)):
        return [a, b] if _is_stored_as(b, (2, 0, 1)) and not iterates else []
    is_inside = _is_stored_as(b, (1, 0, 2)) or _is_stored_as(b, (2, 0, 1))
    return [b] if is_inside and iterates and not _is_stored_as(a, (2, 0, 1)) else []


def _streams_k(p: Product, cores: int = CORES) -> bool:
    block = 32 if p.is_full_float32 else 256
    if align_up(p.k, 256) * p.itemsize < 8192 or (p.is_full_float32 and p.k > 2_000_000):
        return False
    return math.prod(p.a_batch) * ceil_div(p.m, block) * ceil_div(p.n, block) <= cores // 2


@trigger(
    "ops-nn 88462e507",
    "matmul",
    "bmm",
    example="""
op: bmm
cases:
  example:
    self: {dtype: float16, shape: [40, 8, 16]}
    mat2: {dtype: float16, shape: [40, 16, 24], strides: [24, 960, 1], offset: 960, storage_shape: [18, 40, 24]}
""",
)
def permuted_slice_read_in_place(call: Call) -> bool:
    """An operand with its batch between its axes was read in place even if it was only a part of its storage."""
    p = batched_product(call, SOC)
    if p is None or _streams_k(p):
        return False
    return any(math.prod(operand.storage_shape) != operand.size for operand in _read_in_place(call, p))


@trigger(
    "ops-nn 6dd4a3c22",
    "matmul",
    "bmm",
    example="""
op: bmm
cases:
  example:
    self: {dtype: float16, shape: [2, 8, 4096], strides: [4096, 8192, 1]}
    mat2: {dtype: float16, shape: [2, 4096, 24], strides: [4096, 1, 8192]}
""",
)
def permuted_operands_in_stream_k(call: Call) -> bool:
    """Operands with their batch between their axes were left uncopied for stream-K, which cannot read them."""
    p = batched_product(call, SOC)
    return p is not None and _streams_k(p) and bool(_read_in_place(call, p))


@trigger(
    "ops-nn 406193f9c",
    "addmm",
    example="""
op: addmm
cases:
  example:
    self: {dtype: float16, shape: [5, 7]}
    mat1: {dtype: float16, shape: [5, 19]}
    mat2: {dtype: float16, shape: [19, 7]}
    beta: 0.5
""",
)
def self_scaled_in_place(call: Call) -> bool:
    """The function that has an out of its own multiplied a contiguous self by beta where it lay."""
    addend = call["self"]
    if call.attrs["in_place"] or is_near(call.attrs["beta"], 1) or not (addend.is_contiguous and call["out"].size):
        return False
    return addmm_route(call) in ("sum", "no product")


@trigger(
    "ops-nn 55fad7692",
    "matmul",
    example="""
op: matmul
cases:
  example:
    self: {dtype: float16, shape: [300, 4, 512], strides: [3072, 512, 1], storage_shape: [300, 6, 512]}
    mat2: {dtype: float16, shape: [512, 1700]}
""",
)
def sliced_self_in_a_split_last_round(call: Call) -> bool:
    """The blocks of a last round that leaves half of the cores idle are split by rows. The parts of a sliced self
    were found as if it had no gaps. Blocks of 256 stand in for the search."""
    a, b, p = call["self"], call["mat2"], single_product(call, SOC)
    if p is None or (a.rank, b.rank) != (3, 2) or a.dtype != b.dtype or not _is_slice_of_rows(a):
        return False
    blocks = ceil_div(p.m, 256) * ceil_div(p.n, 256)
    return blocks > CORES and 0 < blocks % CORES <= CORES // 2 and not _can_hold_a(p, 0)


@trigger(
    "ops-nn 07e77ddd0",
    "addmm",
    soc="ascend910b",
    example="""
op: addmm
cases:
  example:
    self: {dtype: float32, shape: [512, 512]}
    mat1: {dtype: float16, shape: [512, 300]}
    mat2: {dtype: float16, shape: [300, 512], strides: [1, 300]}
    in_place: true
""",
)
def transposed_product_added_in_place(call: Call) -> bool:
    """GemmV3 adds a large 16-bit product to a float32 self in place. Its tiling read the flags for transposed
    operands from where alpha and beta are."""
    p = single_product(call, "ascend910b")
    if p is None or not call.attrs["in_place"] or call["self"].dtype != "float32" or shared_half(call) is None:
        return False
    if not (is_near(call.attrs["alpha"], 1) and is_near(call.attrs["beta"], 1)) or min(p.m, p.n) < 512 or p.k <= 256:
        return False
    blocks = p.m // 256 * (p.n // 256)
    streams_a_tail = p.m % 256 == p.n % 256 == 0 and p.k >= 4096 and blocks > 24 and 0 < blocks % 24 <= 12
    return (p.a_transposed or p.b_transposed) and not (_streams_k(p, 24) or streams_a_tail)


@trigger(
    "ops-nn c657d10c2",
    "matmul",
    "bmm",
    soc="ascend910b",
    example="""
op: bmm
cases:
  example:
    self: {dtype: float32, shape: [5, 4, 4], strides: [16, 1, 4]}
    mat2: {dtype: float32, shape: [5, 4, 1]}
""",
)
def transposed_squares_on_the_vector_cores(call: Call) -> bool:
    """The kernel for small float32 matrices by columns ignored that self is transposed. Its check of K let only
    square ones through."""
    p = batched_product(call, "ascend910b")
    if p is None or p.dtype != "float32" or p.a_batch != p.b_batch:
        return False
    return p.a_transposed and p.n == 1 and 1 < p.m == p.k <= 8
