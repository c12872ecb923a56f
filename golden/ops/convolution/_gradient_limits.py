"""The calls of ConvolutionBackward on which the sources agree."""

from typing import Any

from opgold.declare import Ints, TensorSpec, cube, dtypes, socs

from . import _rules
from ._gradient_shapes import (
    GRADIENTS,
    OPERANDS,
    Mask,
)


def within_documented_ranges(
    weight: TensorSpec, stride: Ints, padding: Ints, dilation: Ints, transposed: bool, groups: int, soc: str
) -> bool:
    """Sizes beyond the limits in aclnnConvolutionBackward.md, which the code checks only in part."""
    if soc != socs.ASCEND950:
        return groups <= 65535 and _rules.within_8_bit_fields(weight, stride, padding, dilation)
    return groups <= 65535 and not (transposed and max(weight.shape[2:][-2:], default=0) > _rules.MOST_IN_8_BITS)


def eight_bits_where_checked(output_mask: Mask, transposed: bool, soc: str, **given: Any) -> bool:
    """
    8-bit floats with null outputs, on which convolution_backward_checker.cpp and aclnnConvolutionBackward.md differ.
    """
    tensors = [each for name in (*OPERANDS, *GRADIENTS) if (each := given[name])]
    if soc != socs.ASCEND950 or not any(each.dtype in (dtypes.HIFLOAT8, dtypes.FLOAT8_E4M3FN) for each in tensors):
        return True
    as_checked = bool(given["grad_weight"]) == (any(output_mask[1:2]) or not transposed)
    return as_checked and any(output_mask[:1]) and all(each.size for each in tensors)


def narrowing_is_agreed(
    x: TensorSpec, weight: TensorSpec, grad_output: TensorSpec, cube_math_type: int, soc: str
) -> bool:
    """
    bfloat16 that is computed as float16, on which cube_util.cpp and aclnnConvolutionBackward.md differ. Also a cast to
    a narrower dtype of data at the limits of the range, which neither file mentions.
    """
    orders = ((x, weight, grad_output), (grad_output, weight, x))
    return cube_math_type == cube.USE_FP32_ADD or all(
        _rules.lower_precision_on_plain_data(*each, cube_math_type, soc) for each in orders
    )


def bfloat16_groups_stay_bfloat16(x: TensorSpec, grad_weight: TensorSpec, groups: int, soc: str) -> bool:
    """
    More calls like `groups_into_float32`, which shows a known failure before ascend950: aclnn_convolution_backward.cpp
    converts the float32 grad_weight of bfloat16 groups to float16 internally.
    """
    return soc == socs.ASCEND950 or groups == 1 or (x.dtype, grad_weight.dtype) != (dtypes.BFLOAT16, dtypes.FLOAT32)


def has_an_output(**given: Any) -> bool:
    """A call that asks for no gradient, which aclnnConvolutionBackward.md does not mention."""
    return any(given[name] for name in GRADIENTS) or any(given["output_mask"] or [True])


WELL_DEFINED = (
    within_documented_ranges,
    eight_bits_where_checked,
    narrowing_is_agreed,
    bfloat16_groups_stay_bfloat16,
    has_an_output,
)
