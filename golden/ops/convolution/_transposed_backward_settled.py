"""Where the sources of aclnnConvolutionBackward agree on the outcome."""

from typing import Any

from opgold.golden.numerics import cube
from opgold.golden.ops.convolution._convolution import lower_precision_on_plain_data
from opgold.golden.ops.convolution._transposed import MOST_IN_8_BITS, within_8_bit_fields
from opgold.golden.ops.convolution._transposed_backward import GRADIENTS, Mask
from opgold.golden.spec.fields import Ints
from opgold.golden.spec.socs import ASCEND950
from opgold.golden.tensor.dtypes import BFLOAT16, FLOAT8_E4M3FN, FLOAT32, HIFLOAT8
from opgold.golden.tensor.tensors import TensorSpec


def within_documented_ranges(
    weight: TensorSpec, stride: Ints, padding: Ints, dilation: Ints, transposed: bool, groups: int, soc: str
) -> bool:
    if soc != ASCEND950:
        return groups <= 65535 and within_8_bit_fields(weight, stride, padding, dilation)
    return groups <= 65535 and not (transposed and max(weight.shape[2:][-2:], default=0) > MOST_IN_8_BITS)


def eight_bits_where_checked(output_mask: Mask, transposed: bool, soc: str, **given: Any) -> bool:
    """The checks of 8-bit floats depend on which outputs are null, and miss calls that are documented as wrong."""
    tensors = [each for name in ("x", "weight", "grad_output", *GRADIENTS) if (each := given[name])]
    if soc != ASCEND950 or not any(each.dtype in (HIFLOAT8, FLOAT8_E4M3FN) for each in tensors):
        return True
    as_checked = bool(given["grad_weight"]) == (any(output_mask[1:2]) or not transposed)
    return as_checked and any(output_mask[:1]) and all(each.size for each in tensors)


def empty_calls_are_simple(x: TensorSpec, weight: TensorSpec, padding: Ints, grad_bias: TensorSpec | None) -> bool:
    """Their check reads four pads as two, and their zeros are not cast."""
    is_simple = len(padding) != 4 and (grad_bias is None or grad_bias.dtype == weight.dtype == x.dtype)
    return is_simple or bool(x.size and weight.size)


def narrowing_is_agreed(
    x: TensorSpec, weight: TensorSpec, grad_output: TensorSpec, cube_math_type: int, soc: str
) -> bool:
    orders = ((x, weight, grad_output), (grad_output, weight, x))
    return cube_math_type == cube.USE_FP32_ADD or all(
        lower_precision_on_plain_data(*each, cube_math_type, soc) for each in orders
    )


def bfloat16_groups_stay_bfloat16(x: TensorSpec, grad_weight: TensorSpec, groups: int, soc: str) -> bool:
    """Before ascend950, their float32 grad_weight goes through float16."""
    return soc == ASCEND950 or groups == 1 or (x.dtype, grad_weight.dtype) != (BFLOAT16, FLOAT32)


def has_an_output(**given: Any) -> bool:
    return any(given[name] for name in GRADIENTS) or any(given["output_mask"] or [True])


WELL_DEFINED = (
    *(within_documented_ranges, eight_bits_where_checked, empty_calls_are_simple),
    *(narrowing_is_agreed, bfloat16_groups_stay_bfloat16, has_an_output),
)
