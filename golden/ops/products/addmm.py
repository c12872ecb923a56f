"""beta times self, plus alpha times the product of two matrices."""

from dataclasses import replace
from functools import reduce

from opgold import declare
from opgold.declare import (
    BoundedResult,
    Float,
    Shape,
    Tensor,
    TensorSpec,
    cube,
    dtypes,
    shapes,
    socs,
    torch,
)

from . import _arithmetic, _history, _kernels
from ._addend import Steps, snapped, specs_of, torch_with_addend, with_addend
from ._arithmetic import is_16_bit_pair, plan_of
from ._declaration import product
from ._matrix_addend import RULES, Addend, addend_shape, is_bias, product_shape


@declare.rule("in place, out has the dtype and shape of self", declare.UNCHECKED)
def out_is_self(self: TensorSpec, out: TensorSpec, in_place: bool) -> bool:
    return not in_place or (out.dtype, out.shape) == (self.dtype, self.shape)


def _infer(self: TensorSpec, mat1: TensorSpec, mat2: TensorSpec, in_place: bool) -> TensorSpec:
    if in_place:
        return TensorSpec(self.dtype, self.shape)
    return TensorSpec(reduce(cube.promoted, (self.dtype, mat1.dtype, mat2.dtype)), product_shape(mat1, mat2))


def _factors(
    shape: Shape,
    columns: declare.Count,
    rank: declare.Rank | None = None,
    addend: Addend = "matrix",
    alpha: declare.Number = 1,
    beta: declare.Number = 1,
    in_place: declare.Flag = False,
) -> declare.Arguments:
    """`shape` is M and K, and `columns` is N. `addend` is the form of self: `bias` is (N,), and `row` is (1, N)."""
    return {
        "self": addend_shape(addend, shape, columns),
        "self_storage": "transposed" if addend == "transposed" else "plain",
        "mat1": shapes.with_rank(shape, rank),
        "mat2": shapes.with_rank((*shape[-1:], columns), rank),
        "alpha": declare.as_real(alpha),
        "beta": declare.as_real(beta),
        "in_place": in_place,
    }


def _steps_of(
    self: TensorSpec,
    mat1: TensorSpec,
    mat2: TensorSpec,
    out: TensorSpec,
    scalars: tuple[float, float],
    cube_math_type: int,
    soc: str,
    hf32: bool | None,
) -> Steps:
    alpha, beta = map(snapped, scalars)
    assert isinstance(self.dtype, Float)
    if alpha == 0 or mat1.size == 0:
        return Steps(0, beta, None, self.dtype, self.dtype, multiplies_by_zero=beta == 0)
    plan = plan_of(mat1.dtype, mat2.dtype, out, cube_math_type, soc, hf32)
    if alpha == beta == 1 and is_bias(self, mat1, mat2, out, soc):
        plan = plan if soc == socs.ASCEND950 else replace(plan, result=plan.math.dtype)
        return Steps(1, 1, plan, None, plan.result, as_bias=True)

    is_pair = is_16_bit_pair(mat1.dtype, mat2.dtype) and soc not in cube.FLOAT16_ONLY
    adds_wide = is_pair and cube_math_type == cube.USE_FP32_ADD
    is_gemm = adds_wide and soc in socs.A2_A3 and self.dtype == mat1.dtype  # one kernel, in float32 until it writes
    if adds_wide:
        plan = replace(plan, result=dtypes.FLOAT32)
    if beta == 0:
        return Steps(alpha, 0, plan, None, self.dtype if is_gemm else plan.result, multiplies_by_zero=is_gemm)
    if is_pair and soc in socs.A2_A3 and cube_math_type in (cube.KEEP_DTYPE, cube.USE_HF32):
        plan = replace(plan, result=dtypes.FLOAT32)
    scaled = dtypes.FLOAT32 if adds_wide or (is_pair and out.dtype == dtypes.FLOAT32) else self.dtype
    total = scaled if scaled == plan.result else dtypes.FLOAT32
    return Steps(alpha, beta, plan, scaled, self.dtype if is_gemm and out.dtype != dtypes.FLOAT32 else total)


@product(
    "mat1",
    aclnn=declare.aclnn(
        "aclnnAddmm(aclTensor *self, aclTensor *mat1, aclTensor *mat2, aclScalar *beta, aclScalar *alpha, "
        "aclTensor *out, int8_t cubeMathType)",
        in_place=True,
    ),
    graph=_kernels.WITH_BIAS,
    out=declare.tensor(_infer, needs=["rank"], free_dtype=True),
    rank=declare.one_rank(["mat1", "mat2"], [2]),
    rules=[*RULES, out_is_self],
    skips_empty=True,
    factors=_factors,
    notes=(
        "Unlike in torch, dtypes may differ, and `self` cannot have rank 0. The scalars are converted to float32, and "
        "a scalar within 2^-23 of 0 or 1 is treated as 0 or 1.",
        "If both scalars are 1, a `self` of shape (N,) or (1, N) is the product's bias, and the sum is rounded once. "
        "Otherwise the product and beta * self are each rounded to their dtype, and those two roundings are allowed.",
        "With a 16-bit product, the product and beta * self both stay in float32 if `out` is float32 or "
        "`cube_math_type` is 4. On ascend910b and ascend910_93, the product alone also stays in float32 with types 0 "
        "and 3, unless beta is 0. The document for ascend950 excludes a broadcast `self` from type 4, but the code "
        "does not.",
        "beta = 0 ignores `self`, and alpha = 0 ignores the matrices, even if they contain NaN. But aclnn_addmm.cpp "
        "multiplies `self` by a beta of 0, as the documented formula does, in two cases: if alpha or K is 0 too, and "
        "with `cube_math_type` 4 in 16 bits on ascend910b and ascend910_93. In those cases, NaN passes too where "
        "`self` is not finite. An element is undefined if one of its terms overflows its dtype, because no source "
        "says whether that step saturates.",
        *_arithmetic.NOTES,
    ),
)
def addmm(
    self: Tensor,
    mat1: Tensor,
    mat2: Tensor,
    out: TensorSpec,
    soc: str,
    hf32: bool | None,
    beta: declare.Real = 1.0,
    alpha: declare.Real = 1.0,
    cube_math_type: int = cube.KEEP_DTYPE,
) -> BoundedResult:
    steps = _steps_of(self.spec, mat1.spec, mat2.spec, out, (alpha, beta), cube_math_type, soc, hf32)
    sums = _arithmetic.product(mat1, mat2, steps.plan.math, self if steps.as_bias else None) if steps.plan else None
    return with_addend(self, sums, steps, out)


@addmm.in_torch
def _in_torch(
    self: "torch.Tensor",
    mat1: "torch.Tensor",
    mat2: "torch.Tensor",
    alpha: float,
    beta: float,
    cube_math_type: int,
    out: TensorSpec,
    dtypes: declare.Arguments,
    soc: str,
    hf32: bool | None,
) -> "torch.Tensor":
    addend, left, right = specs_of(dtypes, self=self, mat1=mat1, mat2=mat2)
    steps = _steps_of(addend, left, right, out, (alpha, beta), cube_math_type, soc, hf32)
    bias = self if steps.as_bias else None
    sums = _arithmetic.torch_product(mat1, mat2, steps.plan, soc, bias) if steps.plan else None
    return torch_with_addend(self, sums, steps, out)


HISTORY = [*_history.MATH_TYPES, *_history.FLOAT32_ADD, declare.added_check("9.0.0", "self_rank")]
