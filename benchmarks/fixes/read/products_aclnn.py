"""Bugs in how aclnnAddmm chooses and feeds its kernels."""

import math

from benchmarks.fixes.read._products import (
    HALVES,
    addmm_route,
    is_near,
    is_sum_by_gemm,
    is_transposed,
    operands,
    out_dtype,
    shared_half,
)
from benchmarks.fixes.trigger import Call, trigger


@trigger(
    "ops-nn d96abd874",
    "addmm",
    example="""
op: addmm
cases:
  example:
    self: {dtype: bfloat16, shape: [5, 7]}
    mat1: {dtype: float16, shape: [5, 19]}
    mat2: {dtype: float16, shape: [19, 7]}
    out: {dtype: float32}
""",
)
def addend_of_the_other_half(call: Call) -> bool:
    """With 16-bit matrices and a float32 out, a self of the other 16-bit dtype was refused."""
    half, addend = shared_half(call), call["self"].dtype
    return half is not None and out_dtype(call) == "float32" and addend in HALVES and addend != half


@trigger(
    "ops-nn b58f565b5",
    "addmm",
    soc="ascend910b",
    example="""
op: addmm
cases:
  example:
    self: {dtype: float16, shape: [5, 7]}
    mat1: {dtype: float16, shape: [5, 19]}
    mat2: {dtype: float16, shape: [19, 7], strides: [1, 19]}
    cube_math_type: 4
""",
)
def transposed_gemm_or_float32_bias(call: Call) -> bool:
    """GemmV3 was never told of a transposed operand. And a float32 bias of a 16-bit product with a float32 out
    was forced on MatMulV3, whose tiling refused it."""
    a, b = operands(call)
    route, is_widened = addmm_route(call), shared_half(call) is not None and out_dtype(call) == "float32"
    if route == "bias":
        return is_widened and call["self"].dtype == "float32"
    is_whole = call["self"].shape == (a.shape[0], b.shape[1])
    is_gemm = is_sum_by_gemm(call) or (route == "sum" and is_widened and is_whole)
    return is_gemm and (is_transposed(a) or is_transposed(b))


@trigger(
    "ops-nn 35ae28d54",
    "addmm",
    soc="ascend910b",
    example="""
op: addmm
cases:
  example:
    self: {dtype: bfloat16, shape: [5, 7]}
    mat1: {dtype: bfloat16, shape: [5, 19]}
    mat2: {dtype: bfloat16, shape: [19, 7]}
""",
)
def math_type_beyond_its_table(call: Call) -> bool:
    """For a sum, cube_math_type 0 and 3 became an inner mode that a table of dtypes had no column for. bfloat16
    has the last row, so it read past the table; float16 read the next row's float32, which does no harm."""
    return addmm_route(call) == "sum" and shared_half(call) == "bfloat16" and call.attrs["cube_math_type"] in (0, 3)


@trigger(
    "ops-nn f2ceb81ee",
    "addmm",
    example="""
op: addmm
cases:
  example:
    self: {dtype: float16, shape: [5, 7]}
    mat1: {dtype: float16, shape: [5, 19]}
    mat2: {dtype: float16, shape: [19, 7]}
    beta: 0.3
    cube_math_type: 4
""",
)
def addend_not_widened(call: Call) -> bool:
    """Beside a 16-bit product, cube_math_type 4 still rounded beta * self to 16 bits. And for a float32 out, a
    16-bit self was cast without being made contiguous."""
    if addmm_route(call) != "sum" or shared_half(call) is None or call["self"].dtype not in HALVES:
        return False
    if out_dtype(call) == "float32":
        return not call["self"].is_contiguous
    beta = abs(call.attrs["beta"])
    is_exact = is_near(beta, 1) or math.frexp(beta)[0] == 0.5  # a power of two
    return call.attrs["cube_math_type"] == 4 and not is_exact
