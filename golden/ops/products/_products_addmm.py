"""The kernels that aclnnAddmm strings together, and the dtype that each rounds to."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from opgold.golden.numerics import cube
from opgold.golden.numerics.sums import SCALES_ALLOWED, UNDEFINED, BoundedResult, unit_roundoff, within
from opgold.golden.ops.products import _products
from opgold.golden.ops.products._products import Plan, torch_rounded
from opgold.golden.spec.socs import A2_A3, ASCEND950
from opgold.golden.tensor.dtypes import BFLOAT16, FLOAT16, FLOAT32
from opgold.golden.tensor.number_types import Array, DType, Float
from opgold.golden.tensor.tensors import Tensor, TensorSpec

if TYPE_CHECKING:
    import torch

_EPSILON = 2.0**-23  # a scalar this near 0 or 1 counts as that
_LEAST_FLOAT32 = 2.0**-149
_SPLIT_K = 8  # from this many times M and N on, ascend310p and ascend910 split K, and then take no bias


@dataclass(frozen=True)
class Steps:
    alpha: float
    beta: float
    plan: Plan | None  # of the product; None where there is none
    scaled: Float | None  # the dtype of beta * self; None where self is ignored, or is the product's bias
    total: Float  # what the last kernel writes
    as_bias: bool = False
    multiplies_by_zero: bool = False  # beta is 0, but a kernel gets self


def _scalar(number: float) -> float:
    number = float(FLOAT32.nearest(np.array(number)))
    return next((each for each in (0.0, 1.0) if abs(number - each) <= _EPSILON), number)


def _is_bias(self: TensorSpec, mat1: TensorSpec, mat2: TensorSpec, out: TensorSpec, soc: str) -> bool:
    if self.shape not in (out.shape[1:], (1, out.shape[1])):
        return False
    if soc in cube.FLOAT16_ONLY:
        return self.dtype == mat1.dtype == mat2.dtype == FLOAT16 and mat1.shape[1] < _SPLIT_K * max(out.shape)
    widens = _products.is_16_bit_pair(mat1.dtype, mat2.dtype) and out.dtype == FLOAT32
    return (mat1.dtype, self.dtype) != (BFLOAT16, FLOAT16) and not (widens and soc in A2_A3)


def steps_of(
    self: TensorSpec,
    mat1: TensorSpec,
    mat2: TensorSpec,
    out: TensorSpec,
    scalars: tuple[float, float],
    cube_math_type: int,
    soc: str,
    hf32: bool | None,
) -> Steps:
    alpha, beta = map(_scalar, scalars)
    assert isinstance(self.dtype, Float)
    if alpha == 0 or mat1.size == 0:
        return Steps(0, beta, None, self.dtype, self.dtype, multiplies_by_zero=beta == 0)
    plan = _products.plan_of(mat1.dtype, mat2.dtype, out.dtype, cube_math_type, soc, hf32)
    if alpha == beta == 1 and _is_bias(self, mat1, mat2, out, soc):
        plan = plan if soc == ASCEND950 else replace(plan, result=plan.math.dtype)
        return Steps(1, 1, plan, None, plan.result, as_bias=True)

    is_pair = _products.is_16_bit_pair(mat1.dtype, mat2.dtype) and soc not in cube.FLOAT16_ONLY
    adds_wide = is_pair and cube_math_type == cube.USE_FP32_ADD
    is_gemm = adds_wide and soc in A2_A3 and self.dtype == mat1.dtype  # one kernel, in float32 until it writes
    if adds_wide:
        plan = replace(plan, result=FLOAT32)
    if beta == 0:
        return Steps(alpha, 0, plan, None, self.dtype if is_gemm else plan.result, multiplies_by_zero=is_gemm)
    if is_pair and soc in A2_A3 and cube_math_type in (cube.KEEP_DTYPE, cube.USE_HF32):
        plan = replace(plan, result=FLOAT32)
    scaled = FLOAT32 if adds_wide or (is_pair and out.dtype == FLOAT32) else self.dtype
    total = scaled if scaled == plan.result else FLOAT32
    return Steps(alpha, beta, plan, scaled, self.dtype if is_gemm and out.dtype != FLOAT32 else total)


def _overflows(value: Array, error: Array | float, dtype: Float) -> Array:
    return np.asarray(np.isfinite(value) & (np.abs(value) + error > dtype.bounds[1]))


def _in_float32(term: Array) -> Array:
    """The error of multiplying to get a term, and its share in that of adding it."""
    return np.asarray(2 * unit_roundoff(FLOAT32) * np.abs(term) + (term != 0) * _LEAST_FLOAT32)


def _added(self: Tensor, sums: BoundedResult | None, steps: Steps, shape: tuple[int, ...]) -> BoundedResult:
    """Where a term overflows on its way, the total depends on whether that step saturates."""
    value, error, undefined = np.zeros(shape), np.zeros(shape), np.zeros(shape, np.bool_)
    if sums and steps.plan:
        slack, written = SCALES_ALLOWED * sums.scale, steps.plan.result
        reach = np.abs(sums.value) + slack
        value += steps.alpha * sums.value
        error += abs(steps.alpha) * (slack + np.where(reach > 0, written.ulp(reach) / 2, 0)) + _in_float32(value)
        undefined |= _overflows(sums.value, slack, written) | _overflows(value, error, FLOAT32)
        undefined |= False if sums.overflow is None else sums.overflow != 0
    if steps.scaled:
        term = steps.beta * self.wide()
        value += term
        error += _in_float32(term) if sums or steps.beta != 1 else 0
        if sums:  # alone, the term is the total, and is rounded as that
            error += np.abs(steps.scaled.nearest(term) - term)
            undefined |= _overflows(term, 0, steps.scaled)
    return replace(within(value, error), hf32=bool(sums and sums.hf32)).flagged(undefined, UNDEFINED)


def reference(
    self: Tensor,
    mat1: Tensor,
    mat2: Tensor,
    alpha: float,
    beta: float,
    cube_math_type: int,
    out: TensorSpec,
    soc: str,
    hf32: bool | None,
) -> BoundedResult:
    if out.size == 0:
        return BoundedResult(np.zeros(out.shape), np.zeros(out.shape))
    steps = steps_of(self.spec, mat1.spec, mat2.spec, out, (alpha, beta), cube_math_type, soc, hf32)
    sums = _products.product(mat1, mat2, steps.plan.math, self if steps.as_bias else None) if steps.plan else None
    if sums is None or steps.scaled or steps.alpha != 1:
        sums = _added(self, sums, steps, out.shape)
    if steps.multiplies_by_zero:  # the code makes NaN of these, and torch ignores them
        sums = sums.flagged(np.broadcast_to(~np.isfinite(self.wide()), out.shape), UNDEFINED)
    return _products.delivered(sums, steps.total, out)


def in_torch(
    self: "torch.Tensor",
    mat1: "torch.Tensor",
    mat2: "torch.Tensor",
    alpha: float,
    beta: float,
    cube_math_type: int,
    out: TensorSpec,
    dtypes: Mapping[str, DType],
    soc: str,
    hf32: bool | None,
) -> "torch.Tensor":
    import torch

    given = {"self": self, "mat1": mat1, "mat2": mat2}
    addend, left, right = (TensorSpec(dtypes[name], tuple(each.shape)) for name, each in given.items())
    steps = steps_of(addend, left, right, out, (alpha, beta), cube_math_type, soc, hf32)
    total = torch.zeros(out.shape)
    if steps.scaled:
        total = total + torch_rounded(self.float() * steps.beta, steps.scaled)
    if steps.plan:
        product = _products.torch_product(mat1, mat2, steps.plan, soc, self if steps.as_bias else None)
        total = total + product * steps.alpha
    return torch_rounded(total, steps.total)
