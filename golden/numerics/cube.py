"""What `cubeMathType` makes of the operands of a matrix product."""

from dataclasses import dataclass

from opgold.golden.numerics.torch_tensors import torch
from opgold.golden.spec.socs import ASCEND310P, ASCEND910, ASCEND910B
from opgold.golden.tensor.dtypes import FLOAT16, FLOAT32, HIFLOAT8
from opgold.golden.tensor.fills import Uniform
from opgold.golden.tensor.number_types import DType, Float, float_of
from opgold.golden.tensor.tensors import TensorSpec

KEEP_DTYPE, ALLOW_FP32_DOWN_PRECISION, USE_FP16, USE_HF32, USE_FP32_ADD = CUBE_MATH_TYPES = range(5)
TO_FLOAT16 = (ALLOW_FP32_DOWN_PRECISION, USE_FP16)  # these let a call take float32 in float16
FLOAT16_ONLY = (ASCEND310P, ASCEND910)  # their cube units multiply nothing else


@dataclass(frozen=True)
class CubeMath:
    dtype: Float  # of the operands and the result
    hf32: bool


def is_high_precision(cube_math_type: int) -> bool:
    """A cube_math_type of 5, which was USE_HIGH_PREC_MODE."""
    return cube_math_type == len(CUBE_MATH_TYPES)


def promoted(left: DType, right: DType) -> DType:
    return left if left == right else FLOAT32


def cube_math(left: DType, right: DType, cube_math_type: int, soc: str, hf32: bool | None) -> CubeMath:
    """`hf32` is what the case declares, which outranks the attribute."""
    dtype = float_of(promoted(left, right))
    if dtype != HIFLOAT8 and (cube_math_type == USE_FP16 or soc in FLOAT16_ONLY):
        dtype = FLOAT16
    if hf32 is None:
        hf32 = cube_math_type in (ALLOW_FP32_DOWN_PRECISION, USE_HF32)
    return CubeMath(dtype, hf32 and dtype == FLOAT32)


def is_plain(tensor: TensorSpec) -> bool:
    """Its data keeps off the edges of the range, where sources disagree on what a narrowing does."""
    return isinstance(tensor.fill, Uniform) and not tensor.marks and max(-tensor.fill.low, tensor.fill.high) <= 100


def torch_operand(operand: "torch.Tensor", math: CubeMath, soc: str) -> "torch.Tensor":
    """In float32, with no more precision than the cube unit keeps."""
    operand = (operand.half() if math.dtype == FLOAT16 else operand).float()
    if not math.hf32:
        return operand
    dropped = 2 ** (12 if soc == ASCEND910B else 13)
    ties_away = ((operand.view(torch.int32) + dropped // 2) & -dropped).view(torch.float32)
    return torch.where(ties_away.isfinite() & operand.isfinite(), ties_away, operand)


def torch_result(total: "torch.Tensor", math: CubeMath) -> "torch.Tensor":
    return torch_rounded(total, math.dtype)


def torch_rounded(total: "torch.Tensor", dtype: Float) -> "torch.Tensor":
    """Still in float32, at the precision of that dtype."""
    if dtype == HIFLOAT8:  # torch has no such type
        return torch.from_numpy(HIFLOAT8.nearest(total.double().numpy())).float()
    return total.to(getattr(torch, dtype.name)).float()
