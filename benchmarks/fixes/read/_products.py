"""A call of matmul, addmm or bmm as upstream's aclnn layer hands it to a kernel."""

import math
from dataclasses import dataclass

from benchmarks.fixes.trigger import Call, Operand

HALVES = ("float16", "bfloat16")
EPSILON = 2.0**-23


@dataclass(frozen=True)
class Product:
    m: int
    k: int
    n: int
    dtype: str  # what the cube multiplies in
    a_transposed: bool
    b_transposed: bool
    hf32: bool
    has_bias: bool = False
    a_batch: tuple[int, ...] = ()
    b_batch: tuple[int, ...] = ()

    @property
    def itemsize(self) -> int:
        return 2 if self.dtype in HALVES else 4

    @property
    def is_full_float32(self) -> bool:
        return self.dtype == "float32" and not self.hf32

    @property
    def stored(self) -> tuple[tuple[int, int], tuple[int, int]]:
        """The outer and the inner length of each operand in memory."""
        a = (self.k, self.m) if self.a_transposed else (self.m, self.k)
        return a, (self.n, self.k) if self.b_transposed else (self.k, self.n)


def is_transposed(matrix: Operand) -> bool:
    """Whether it is dense but for a swap of its last two axes."""
    if matrix.rank < 2 or matrix.shape[-2:] == (1, 1) or matrix.strides[-2:] != (1, matrix.shape[-2]):
        return False
    return all(matrix.strides[axis] == math.prod(matrix.shape[axis + 1 :]) for axis in range(matrix.rank - 2))


def operands(call: Call) -> tuple[Operand, Operand]:
    return call["mat1" if call.op == "addmm" else "self"], call["mat2"]


def out_dtype(call: Call) -> str:
    return call.tensors.get("out", call["self"]).dtype


def shared_half(call: Call) -> str | None:
    """The 16-bit dtype that both operands have, if they do."""
    a, b = operands(call)
    return a.dtype if a.dtype == b.dtype and a.dtype in HALVES else None


def is_near(scalar: float, number: int) -> bool:
    return abs(scalar - number) <= EPSILON


def addmm_route(call: Call) -> str:
    """What addmm computes: "no product", "product" alone, one with a "bias", or a "sum" of two terms."""
    a, b = operands(call)
    addend, alpha, beta = call["self"], call.attrs["alpha"], call.attrs["beta"]
    if not (a.size and b.size) or is_near(alpha, 0):
        return "no product"
    if is_near(beta, 0):
        return "product"
    is_row = addend.shape in (b.shape[1:], (1, b.shape[1]))
    dtype_fits = (a.dtype, addend.dtype) != ("bfloat16", "float16")
    is_widened = {a.dtype, b.dtype, addend.dtype} == {"bfloat16"} and out_dtype(call) == "float32"
    return "bias" if is_near(alpha, 1) and is_near(beta, 1) and is_row and dtype_fits and not is_widened else "sum"


def is_sum_by_gemm(call: Call) -> bool:
    """Whether ascend910b gives an addmm to GemmV3 because of cube_math_type 4."""
    is_asked = call.attrs["cube_math_type"] == 4 and call["self"].dtype == shared_half(call)
    return call.op == "addmm" and is_asked and addmm_route(call) == "sum"


def _product(call: Call) -> Product | None:
    a, b = operands(call)
    route, math_type = addmm_route(call) if call.op == "addmm" else "product", call.attrs["cube_math_type"]
    if not (a.size and b.size) or route == "no product" or a.rank == b.rank == 1:
        return None
    dtype = shared_half(call) or ("float16" if math_type == 2 else "float32")
    m, n = a.shape[-2] if a.rank > 1 else 1, b.shape[-1] if b.rank > 1 else 1
    layout = is_transposed(a), is_transposed(b)
    return Product(m, a.shape[-1], n, dtype, *layout, math_type in (1, 3), route == "bias", a.shape[:-2], b.shape[:-2])


def _is_folded(product: Product, soc: str) -> bool:
    rows_join = math.prod(product.a_batch) == 1 or not product.a_transposed
    return not product.b_batch or (soc == "ascend950" and math.prod(product.b_batch) == 1 and rows_join)


def single_product(call: Call, soc: str) -> Product | None:
    """What MatMul gets, if it is called: a batch by one matrix is folded into the rows."""
    if (p := _product(call)) is None or not _is_folded(p, soc):
        return None
    a_transposed = p.a_transposed and (not p.a_batch or bool(p.b_batch))
    return Product(math.prod(p.a_batch) * p.m, p.k, p.n, p.dtype, a_transposed, p.b_transposed, p.hf32, p.has_bias)


def batched_product(call: Call, soc: str) -> Product | None:
    """What BatchMatMul gets, if it is called."""
    return None if (p := _product(call)) is None or _is_folded(p, soc) else p
