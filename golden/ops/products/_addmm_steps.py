"""The kernels that aclnnAddmm strings together, and the dtype that each rounds to."""

from dataclasses import dataclass, replace

import numpy as np

from opgold import declare
from opgold.declare import Array, BoundedResult, Float, Tensor, TensorSpec, cube, dtypes, socs

from ._arithmetic import Plan, is_16_bit_pair, plan_of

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
    number = float(dtypes.FLOAT32.nearest(np.array(number)))
    return next((each for each in (0.0, 1.0) if abs(number - each) <= _EPSILON), number)


def _is_bias(self: TensorSpec, mat1: TensorSpec, mat2: TensorSpec, out: TensorSpec, soc: str) -> bool:
    if self.shape not in (out.shape[1:], (1, out.shape[1])):
        return False
    if soc in cube.FLOAT16_ONLY:
        return self.dtype == mat1.dtype == mat2.dtype == dtypes.FLOAT16 and mat1.shape[1] < _SPLIT_K * max(out.shape)
    widens = is_16_bit_pair(mat1.dtype, mat2.dtype) and out.dtype == dtypes.FLOAT32
    return (mat1.dtype, self.dtype) != (dtypes.BFLOAT16, dtypes.FLOAT16) and not (widens and soc in socs.A2_A3)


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


def _overflows(value: Array, error: Array | float, dtype: Float) -> Array:
    return np.asarray(np.isfinite(value) & (np.abs(value) + error > dtype.bounds[1]))


def _in_float32(term: Array) -> Array:
    """The error of multiplying to get a term, and its share in that of adding it."""
    return np.asarray(2 * declare.sums.unit_roundoff(dtypes.FLOAT32) * np.abs(term) + (term != 0) * _LEAST_FLOAT32)


def added(self: Tensor, sums: BoundedResult | None, steps: Steps, shape: tuple[int, ...]) -> BoundedResult:
    """Where a term overflows on its way, the total depends on whether that step saturates."""
    value, error, undefined = np.zeros(shape), np.zeros(shape), np.zeros(shape, np.bool_)
    if sums and steps.plan:
        slack, written = declare.sums.SCALES_ALLOWED * sums.scale, steps.plan.result
        reach = np.abs(sums.value) + slack
        value += steps.alpha * sums.value
        error += abs(steps.alpha) * (slack + np.where(reach > 0, written.ulp(reach) / 2, 0)) + _in_float32(value)
        undefined |= _overflows(sums.value, slack, written) | _overflows(value, error, dtypes.FLOAT32)
        undefined |= False if sums.overflow is None else sums.overflow != 0
    if steps.scaled:
        term = steps.beta * self.wide()
        value += term
        error += _in_float32(term) if sums or steps.beta != 1 else 0
        if sums:  # alone, the term is the total, and is rounded as that
            error += np.abs(steps.scaled.nearest(term) - term)
            undefined |= _overflows(term, 0, steps.scaled)
    total = replace(declare.within(value, error), hf32=bool(sums and sums.hf32))
    return total.flagged(undefined, declare.sums.UNDEFINED)
