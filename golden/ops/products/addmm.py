"""beta times self, plus alpha times the product of two matrices."""

from dataclasses import replace
from functools import reduce
from typing import Literal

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

from . import _arithmetic, _kernels
from ._addend import Steps, snapped, specs_of, torch_with_addend, with_addend
from ._arithmetic import is_16_bit_pair, plan_of
from ._declaration import product

Addend = Literal["matrix", "transposed", "bias", "row", "column", "one", "one_by_one"]

_SPLIT_K = 8  # from this many times M and N on, ascend310p and ascend910 split K, and then take no bias


def _product_shape(mat1: TensorSpec, mat2: TensorSpec) -> Shape:
    return mat1.shape[0], mat2.shape[-1]


def _broadcasts_either_way(self: TensorSpec, mat1: TensorSpec, mat2: TensorSpec) -> bool:
    return shapes.broadcast_shape(self.shape, _product_shape(mat1, mat2)) is not None


def _fits_by_two_axes(mat1: TensorSpec, mat2: TensorSpec, out: TensorSpec) -> bool:
    shape = _product_shape(mat1, mat2)
    return out.size == 0 if 0 in shape else out.shape[:2] == shape


_WRONG_RANK = declare.unchecked_if(
    "if self has rank 0 and its storage has not", lambda self: not self.rank and self.layout.storage_shape
)
_WRONG_SELF = declare.unchecked_if("if self and the product broadcast to a larger shape", _broadcasts_either_way)
_WRONG_OUT = declare.unchecked_if("beyond the first two axes, or if out and the product are empty", _fits_by_two_axes)


@declare.rule("self broadcasts to the product", _WRONG_SELF, needs=["rank", "self_rank"])
def self_broadcasts(self: TensorSpec, mat1: TensorSpec, mat2: TensorSpec) -> bool:
    return shapes.broadcast_shape(self.shape, _product_shape(mat1, mat2)) == _product_shape(mat1, mat2)


@declare.rule("out has the shape of the product", _WRONG_OUT, needs=["rank"])
def out_shape(mat1: TensorSpec, mat2: TensorSpec, out: TensorSpec) -> bool:
    return out.shape == _product_shape(mat1, mat2)


@declare.rule("in place, out has the dtype and shape of self", declare.UNCHECKED)
def out_is_self(self: TensorSpec, out: TensorSpec, in_place: bool) -> bool:
    return not in_place or (out.dtype, out.shape) == (self.dtype, self.shape)


def _infer(self: TensorSpec, mat1: TensorSpec, mat2: TensorSpec, in_place: bool) -> TensorSpec:
    if in_place:
        return TensorSpec(self.dtype, self.shape)
    return TensorSpec(reduce(cube.promoted, (self.dtype, mat1.dtype, mat2.dtype)), _product_shape(mat1, mat2))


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
    smaller = {"bias": (columns,), "row": (1, columns), "column": (*shape[:1], 1), "one": (1,), "one_by_one": (1, 1)}
    return {
        "self": smaller.get(addend, (*shape[:1], columns)),
        "self_storage": "transposed" if addend == "transposed" else "plain",
        "mat1": shapes.with_rank(shape, rank),
        "mat2": shapes.with_rank((*shape[-1:], columns), rank),
        "alpha": declare.as_real(alpha),
        "beta": declare.as_real(beta),
        "in_place": in_place,
    }


def _is_bias(self: TensorSpec, mat1: TensorSpec, mat2: TensorSpec, out: TensorSpec, soc: str) -> bool:
    if self.shape not in (out.shape[1:], (1, out.shape[1])):
        return False
    if soc in cube.FLOAT16_ONLY:
        return self.dtype == mat1.dtype == mat2.dtype == dtypes.FLOAT16 and mat1.shape[1] < _SPLIT_K * max(out.shape)
    widens = is_16_bit_pair(mat1.dtype, mat2.dtype) and out.dtype == dtypes.FLOAT32
    return (mat1.dtype, self.dtype) != (dtypes.BFLOAT16, dtypes.FLOAT16) and not (widens and soc in socs.A2_A3)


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
    if alpha == beta == 1 and _is_bias(self, mat1, mat2, out, soc):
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
    rules=[declare.rank_in("self", (1, 2), _WRONG_RANK), self_broadcasts, out_shape, out_is_self],
    skips_empty=True,
    factors=_factors,
    notes=(
        "Unlike in torch, dtypes may differ, and `self` cannot have rank 0. The scalars are taken as float32, and one "
        "within 2^-23 of 0 or 1 as that.",
        "With both scalars at 1, a `self` of shape (N,) or (1, N) is the product's bias, and the sum is rounded once. "
        "Otherwise the product and beta * self are each written in their dtype, and those two roundings are allowed.",
        "Beside a 16-bit product, both stay in float32 if `out` is float32 or `cube_math_type` is 4. On ascend910b and "
        "ascend910_93, the product alone also does with 0 and 3, unless beta is 0. The document for ascend950 excepts "
        "a broadcast `self` from 4; the code does not.",
        "beta = 0 ignores `self`, and alpha = 0 the matrices, NaN included. But aclnn_addmm.cpp multiplies `self` by "
        "that 0, as the documented formula does, if alpha or K is 0 too, or with `cube_math_type` 4 in 16 bits on "
        "ascend910b and ascend910_93. Where `self` is not finite, NaN then passes too. An element of which one term "
        "overflows its dtype is undefined, as no source says whether that step saturates.",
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
