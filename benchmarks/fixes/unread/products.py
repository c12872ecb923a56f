"""Bugs of the matrix products."""

import math

import numpy as np

from benchmarks.fixes.read._products import (
    HALVES,
    Product,
    addmm_route,
    is_near,
    is_sum_by_gemm,
    out_dtype,
    shared_half,
    single_product,
)
from benchmarks.fixes.read.products_910b import LONG_K, _is_sent_as_nz, _product, _writes_float32
from benchmarks.fixes.read.products_950 import CORES, L0C, L1, _is_slice_of_rows
from benchmarks.fixes.trigger import Call, align_up, ceil_div, trigger

UB = 253952


def _is_widened(call: Call) -> bool:
    return shared_half(call) is not None and out_dtype(call) == "float32"


def _sliced_product(call: Call) -> Product | None:
    """The product on ascend950, if self is a slice that the kernel might read in place."""
    p = single_product(call, "ascend950")
    return p if p and call["self"].rank == 3 and call["mat2"].rank <= 2 and _is_slice_of_rows(call["self"]) else None


def _needs_a_copy(p: Product, stream_k_bytes: int) -> bool:
    """Whether the shape asks for a tiling that cannot read a slice."""
    block = 32 if p.is_full_float32 else 256
    is_long = align_up(p.k, 256) * p.itemsize >= stream_k_bytes
    if is_long and ceil_div(p.m, block) * ceil_div(p.n, block) <= CORES // 2:
        return True
    return ceil_div(p.m, 256) * ceil_div(p.n, 256) > CORES or (p.is_full_float32 and p.k > 8192)


@trigger(
    "ops-nn e3ee3d299",
    "addmm",
    soc="ascend910b",
    example="""
op: addmm
cases:
  example:
    self: {dtype: float16, shape: [5, 7]}
    mat1: {dtype: float16, shape: [5, 19]}
    mat2: {dtype: float16, shape: [19, 7]}
    out: {dtype: float32}
""",
)
def gemm_not_told_of_float32(call: Call) -> bool:
    """GemmV3 was not told that out is float32, so it rounded the sum to 16 bits."""
    if addmm_route(call) != "sum" or not _is_widened(call):
        return False
    return is_sum_by_gemm(call) or call["self"].shape == (call["mat1"].shape[0], call["mat2"].shape[1])


@trigger(
    "ops-nn f7292c698",
    "addmm",
    example="""
op: addmm
cases:
  example:
    self: {dtype: float16, shape: [5, 7]}
    mat1: {dtype: float16, shape: [5, 19]}
    mat2: {dtype: float16, shape: [19, 7]}
    out: {dtype: float32}
    beta: 0.3
""",
)
def scaled_addend_in_16_bits(call: Call) -> bool:
    """Beside a 16-bit product with a float32 out, beta * self was still rounded to 16 bits, and could overflow
    them.
    """
    addend, beta = call["self"], abs(call.attrs["beta"])
    if addmm_route(call) != "sum" or not _is_widened(call) or addend.dtype not in HALVES or is_near(beta, 1):
        return False
    if math.frexp(beta)[0] != 0.5:  # no power of two
        return True
    values = abs(call.data("self"))
    return addend.dtype == "float16" and bool((values[np.isfinite(values)] * beta > 65504).any())


@trigger(
    "ops-nn d2bf0d115",
    "addmm",
    soc="ascend910b",
    example="""
op: addmm
cases:
  example:
    self: {dtype: bfloat16, shape: [256]}
    mat1: {dtype: bfloat16, shape: [1000, 100]}
    mat2: {dtype: bfloat16, shape: [100, 256]}
""",
)
def nz_operands_with_a_widened_bias(call: Call) -> bool:
    """NZ operands went to MatMulV3 if the bias had their dtype, but it had no binary for a bias then widened to
    float32.
    """
    p = _product(call)
    if p is None or not p.has_bias or call["self"].dtype != shared_half(call) or not _is_sent_as_nz(call, p):
        return False
    return p.dtype == "bfloat16" or call.attrs["cube_math_type"] == -1


@trigger(
    "ops-nn 60a0233da",
    "matmul",
    example="""
op: matmul
cases:
  example:
    self: {dtype: float16, shape: [3, 4, 8192], strides: [49152, 8192, 1], storage_shape: [3, 6, 8192]}
    mat2: {dtype: float16, shape: [8192, 32]}
""",
)
def copied_slice_not_folded(call: Call) -> bool:
    """A slice that had to be copied after all kept its batch axis, which had not been folded into the rows."""
    p = _sliced_product(call)
    return p is not None and (call["self"].dtype != call["mat2"].dtype or _needs_a_copy(p, 16384))


@trigger(
    "ops-nn 1506c5dd2",
    "matmul",
    example="""
op: matmul
cases:
  example:
    self: {dtype: float32, shape: [3, 4, 40], strides: [240, 40, 1], storage_shape: [3, 6, 40]}
    mat2: {dtype: float32, shape: [40, 1]}
    cube_math_type: 4
""",
)
def slice_on_the_vector_cores(call: Call) -> bool:
    """The float32 products on the vector cores, for cube_math_type 4, read a slice as if it were dense."""
    p = _sliced_product(call)
    if p is None or call.attrs["cube_math_type"] != 4 or {call["self"].dtype, call["mat2"].dtype} != {"float32"}:
        return False
    return (p.n == 1 or p.b_transposed) and not _needs_a_copy(p, 8192)


@trigger(
    "ops-nn 33b30e51b",
    "addmm",
    expect="reject",
    example="""
op: addmm
cases:
  example:
    self: {dtype: float16, shape: [16, 16], format: FRACTAL_NZ}
    mat1: {dtype: float16, shape: [16, 16]}
    mat2: {dtype: float16, shape: [16, 16]}
    expect: reject
""",
)
def addend_in_nz_taken(call: Call) -> bool:
    """A self in FRACTAL_NZ was not refused."""
    return call.rules == ["format"] and "self" in call.tensors and call["self"].format == "FRACTAL_NZ"


@trigger(
    "ops-nn 678cacee2",
    "matmul",
    "addmm",
    soc="ascend910b",
    example="""
op: matmul
cases:
  example:
    self: {dtype: bfloat16, shape: [1000, 100], range: [1.0e+20, 2.0e+20]}
    mat2: {dtype: bfloat16, shape: [100, 40], range: [1.0e+20, 2.0e+20]}
""",
)
def huge_bfloat16_moved_as_float16(call: Call) -> bool:
    """A bfloat16 result was turned from NZ into ND by a float16 product with 1, which reads Inf and all above 2^121
    as NaN.
    """
    p = _product(call)
    if p is None or p.dtype != "bfloat16" or p.n % 256 == 0 or _writes_float32(call) or not _is_sent_as_nz(call, p):
        return False
    a, b = call.data("mat1" if call.op == "addmm" else "self").reshape(p.m, p.k), call.data("mat2").reshape(p.k, p.n)
    with np.errstate(all="ignore"):
        may_reach = np.fmax.reduce(abs(a), axis=None) * np.fmax.reduce(abs(b), axis=None) * p.k > 2.0**121
        return bool(may_reach and (abs(a @ b) > 2.0**121).any())


@trigger(
    "ops-nn cf7bbe6bf",
    "matmul",
    "addmm",
    soc="ascend910b",
    example="""
op: matmul
cases:
  example:
    self: {dtype: float32, shape: [1920, 27400]}
    mat2: {dtype: float32, shape: [27400, 64], strides: [1, 27400]}
    cube_math_type: 3
""",
)
def split_k_by_columns_unaligned(call: Call) -> bool:
    """The kernel that splits K within a core and goes by columns was chosen for operands that need converting to
    NZ, which it cannot do.

    A necessary condition: a closed library chooses between MatMulV3 and the older kernel.
    """
    p = _product(call)
    if p is None or p.dtype != "float32" or not p.hf32 or p.a_transposed or not p.b_transposed:
        return False
    is_narrow = p.n == 64 or (p.n < 64 and p.m * p.n >= 2**22)
    return is_narrow and p.m >= 1920 and LONG_K <= p.k < 65535 and p.k % 64 != 0


@trigger(
    "ops-nn fc147e352",
    "matmul",
    "addmm",
    example="""
op: matmul
cases:
  example:
    self: {dtype: float16, shape: [20000, 64]}
    mat2: {dtype: float16, shape: [64, 250]}
    out: {dtype: float32}
""",
)
def held_columns_overflow_ub(call: Call) -> bool:
    """With B held in L1 and the result leaving through UB, its size there was taken unaligned and in the operands'
    dtype.

    A necessary condition: it tries each width that the search may give a block.
    """
    p = single_product(call, "ascend950")
    if p is None or not 1 < p.k <= 256 or align_up(p.n, 16) * align_up(p.k, 16) * p.itemsize > L1 * 3 // 4:
        return False
    itemsize = 4 if _is_widened(call) else p.itemsize
    if p.n * itemsize <= 256 or p.n * itemsize % 128 == 0:
        return False
    for n in range(align_up(ceil_div(p.n, ceil_div(p.n, 256)), 16), min(align_up(p.n, 16), 256) + 1, 16):
        m = min(L0C // 8 // n // 16 * 16, 256)
        buffers = 2 * m * ceil_div(p.n, n)
        if p.m > CORES * m and buffers * n * p.itemsize <= UB < buffers * align_up(n, 32) * itemsize:
            return True
    return False


@trigger(
    "ops-nn 2bb8909f4",
    "addmm",
    soc="ascend910b",
    example="""
op: addmm
cases:
  example:
    self: {dtype: float32, shape: [7]}
    mat1: {dtype: float16, shape: [5, 19]}
    mat2: {dtype: float16, shape: [19, 7]}
    out: {dtype: float32}
""",
)
def float32_bias_and_out_without_a_binary(call: Call) -> bool:
    """No binary took a 16-bit product with both a float32 bias and a float32 out."""
    return addmm_route(call) == "bias" and _is_widened(call) and call["self"].dtype != shared_half(call)
