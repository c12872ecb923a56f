"""Bugs of the matrix products on ascend950."""

import math
from dataclasses import replace

from benchmarks.fixes.read._products import Product, batched_product, single_product
from benchmarks.fixes.read.products_950 import CORES, L0_INPUT, L0C, L1, SOC, _matrix_bytes
from benchmarks.fixes.read.products_views import _is_stored_as, _merges_batches, _streams_k
from benchmarks.fixes.trigger import Call, align_up, ceil_div, trigger


@trigger(
    "ops-nn 77c9a6d65",
    "matmul",
    "bmm",
    expect="reject",
    example="""
op: matmul
cases:
  example:
    self: {dtype: float16, shape: [16, 16], format: FRACTAL_NZ}
    mat2: {dtype: float16, shape: [16, 16]}
    expect: reject
""",
)
def self_or_out_in_nz_taken(call: Call) -> bool:
    """A self or an out in FRACTAL_NZ was not refused."""
    formats = [call[name].format for name in ("self", "out") if name in call.tensors]
    return call.rules == ["format"] and "FRACTAL_NZ" in formats


def _with_permuted_mat2(call: Call) -> Product | None:
    """The product, if mat2 has its batch between its axes and there are more batches than cores."""
    p, b = batched_product(call, SOC), call["mat2"]
    if p is None or call["self"].dtype != b.dtype or not math.prod(p.a_batch) == math.prod(p.b_batch) > CORES:
        return None
    return p if _is_stored_as(b, (1, 0, 2)) or _is_stored_as(b, (2, 0, 1)) else None


def _as_checked(p: Product) -> Product:
    """The API swapped M and K of a transposed self, whose view has them in order."""
    return replace(p, m=p.k, k=p.m) if p.a_transposed else p


def _batches_in_l1(p: Product) -> int:
    return L1 // 2 // sum(_matrix_bytes(p)[:2])


def _takes_several_batches(p: Product) -> bool:
    (a, b, c), batch, at_once = _matrix_bytes(p), math.prod(p.a_batch), _batches_in_l1(p)
    fits_l0 = max(a, b) <= L0_INPUT // 2 and c <= L0C // 2
    return at_once > 0 and (fits_l0 or batch / align_up(batch, at_once * CORES) >= 0.8)


@trigger(
    "ops-nn b85687884",
    "matmul",
    "bmm",
    example="""
op: bmm
cases:
  example:
    self: {dtype: float16, shape: [128, 8, 64]}
    mat2: {dtype: float16, shape: [128, 64, 16], strides: [16, 2048, 1]}
""",
)
def permuted_mat2_in_another_tiling(call: Call) -> bool:
    """mat2 was left uncopied for the tiling that takes several batches at a time. But the one that merges batches
    comes first, and cannot read it. And for a transposed self the API tested other lengths than the tiling did."""
    p = _with_permuted_mat2(call)
    if p is None or not _takes_several_batches(_as_checked(p)):
        return False
    return _merges_batches(p) or not _takes_several_batches(p)


@trigger(
    "ops-nn f8bba2835",
    "matmul",
    "bmm",
    example="""
op: bmm
cases:
  example:
    self: {dtype: float16, shape: [33, 128, 640]}
    mat2: {dtype: float16, shape: [33, 640, 128], strides: [128, 4224, 1]}
""",
)
def permuted_mat2_beyond_l1(call: Call) -> bool:
    """Where not one pair of matrices fits half of L1, the API's test of balance divided by 0 and passed. So mat2 was
    left uncopied for a tiling that cannot read it."""
    p = _with_permuted_mat2(call)
    return p is not None and _batches_in_l1(_as_checked(p)) == 0 and not _takes_several_batches(p)


def _stream_k_pieces(call: Call) -> tuple[Product, int] | None:
    """The product, and among how many cores stream-K shares the K of a block."""
    if (p := single_product(call, SOC)) is not None:
        blocks = ceil_div(p.m, 256) * ceil_div(p.n, 256)
        if align_up(p.k, 256) >= 2048 and ceil_div(p.m, 32) * ceil_div(p.n, 32) <= CORES // 2:
            return p, CORES // blocks
        has_tail = p.m % 256 == p.n % 256 == 0 and p.k >= 2048 and blocks > CORES and 0 < blocks % CORES <= CORES // 2
        return (p, CORES // (blocks % CORES)) if has_tail else None
    p = batched_product(call, SOC)
    if p is None or math.prod(p.a_batch) != math.prod(p.b_batch) or not _streams_k(p):
        return None
    cores = CORES // math.prod(p.a_batch)
    counts = (ceil_div(length, 256) for length in (p.m, p.n))
    return p, max(cores // math.prod(cores // 2 if cores // 3 < count < cores // 2 else count for count in counts), 1)


@trigger(
    "ops-nn c1515d7a4",
    "matmul",
    "addmm",
    "bmm",
    example="""
op: matmul
cases:
  example:
    self: {dtype: float32, shape: [16, 32769]}
    mat2: {dtype: float32, shape: [32769, 16]}
""",
)
def last_core_has_less_than_a_round(call: Call) -> bool:
    """In stream-K, a core goes through a float32 share of K over 1024 in rounds of 1024. The last core read a whole
    round even if its share was shorter."""
    if (found := _stream_k_pieces(call)) is None:
        return False
    p, cores = found
    share = ceil_div(p.k, cores)
    return p.is_full_float32 and share > 1024 and 0 < p.k % share < 1024
