"""The arithmetic of a matrix product on the cube unit, for the products of floats."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from opgold import declare
from opgold.declare import BoundedArray, BoundedResult, DType, Float, Tensor, TensorSpec, cube, dtypes, torch

FLOAT32_RESULT = -1  # a cube_math_type that only the code has: as KEEP_DTYPE, with the product left in float32

OF_MATH_TYPE = (
    "With `cube_math_type` 1 and 3, float32 products are computed in HF32, each with an error within 2^-10. Type 2 "
    "rounds the operands and the product to float16, unless both operands are bfloat16. Type -1 exists only in the "
    "code, and keeps the product in float32.",
    "ascend310p and ascend910 multiply in float16 only. For a `cube_math_type` that they do not support, the code "
    "still uses that value as an index into a table, so those calls are not made.",
)
NOTES = (
    "Products are added in float32. Mixed operands are widened to float32, though the documents reject some mixtures.",
    *OF_MATH_TYPE,
    "`out` may have any supported dtype. If both operands have the same 16-bit dtype, the product reaches a float32 "
    "`out` without rounding. If a product passes through another 16-bit dtype as an intermediate step, one ULP of "
    "that dtype is allowed too.",
    "A product that overflows a 16-bit dtype may be infinite or the largest value.",
    "A weight in FRACTAL_NZ is covered only by the operators whose names end in `_weight_nz`.",
)


@dataclass(frozen=True)
class Plan:
    math: cube.CubeMath
    result: Float  # what the kernel writes


def is_16_bit_pair(left: DType, right: DType) -> bool:
    return left == right != dtypes.FLOAT32


def math_of(left: DType, right: DType, cube_math_type: int, soc: str, hf32: bool | None) -> cube.CubeMath:
    """Unlike a convolution, a product keeps two bfloat16 operands whatever `cube_math_type` says."""
    return cube.cube_math(left, right, cube.KEEP_DTYPE if is_16_bit_pair(left, right) else cube_math_type, soc, hf32)


def plan_of(left: DType, right: DType, out: TensorSpec, cube_math_type: int, soc: str, hf32: bool | None) -> Plan:
    if not out.rank:  # two vectors go to the Dot kernel, which has no modes
        dtype = declare.float_of(cube.promoted(left, right))
        return Plan(cube.CubeMath(dtype, bool(hf32) and dtype == dtypes.FLOAT32), dtype)
    math = math_of(left, right, cube_math_type, soc, hf32)
    widens = out.dtype == dtypes.FLOAT32 and (is_16_bit_pair(left, right) or soc in cube.FLOAT16_ONLY)
    return Plan(math, dtypes.FLOAT32 if widens or cube_math_type == FLOAT32_RESULT else math.dtype)


def product(left: Tensor, right: Tensor, math: cube.CubeMath, bias: Tensor | None = None) -> BoundedArray:
    rows, columns = (declare.rounded_input(each, math.dtype) for each in (left, right))
    return declare.matmul(rows, columns, bias, hf32=math.hf32)


def delivered(sums: BoundedArray, written_in: Float, out: TensorSpec) -> BoundedResult:
    """The last kernel writes one dtype, and a cast gives that of `out`."""
    return (sums if written_in == dtypes.FLOAT32 else sums.cast(written_in)).result(out.dtype).saturating(out.dtype)


def torch_product(
    left: "torch.Tensor", right: "torch.Tensor", plan: Plan, soc: str, bias: "torch.Tensor | None" = None
) -> "torch.Tensor":
    """In float32, at the precision of the plan's result."""
    left, right = (cube.torch_operand(each, plan.math, soc) for each in (left, right))
    return cube.torch_rounded(left @ right if bias is None else bias.float().addmm(left, right), plan.result)


def reference(
    self: Tensor, mat2: Tensor, out: TensorSpec, soc: str, hf32: bool | None, cube_math_type: int = cube.KEEP_DTYPE
) -> BoundedResult:
    """Of matmul and bmm."""
    if not (self.data.size and mat2.data.size):
        return BoundedResult(np.zeros(out.shape), np.zeros(out.shape))
    plan = plan_of(self.dtype, mat2.dtype, out, cube_math_type, soc, hf32)
    return delivered(product(self, mat2, plan.math), plan.result, out)


def in_torch(
    self: "torch.Tensor",
    mat2: "torch.Tensor",
    cube_math_type: int,
    out: TensorSpec,
    dtypes: Mapping[str, DType],
    soc: str,
    hf32: bool | None,
) -> "torch.Tensor":
    plan = plan_of(dtypes["self"], dtypes["mat2"], out, cube_math_type, soc, hf32)
    return torch_product(self, mat2, plan, soc)
