"""The geometry of a convolution, and what the nightly tier needs to know of one."""

import math

from opgold.golden.dtypes import BFLOAT16, FLOAT32, HIFLOAT8
from opgold.golden.fields import Ints
from opgold.golden.fills import Uniform
from opgold.golden.ops import _cube
from opgold.golden.socs import ASCEND310P
from opgold.golden.tensor import TensorSpec


def four_pads(padding: Ints) -> Ints:
    """Top, bottom, left, right."""
    return padding if len(padding) == 4 else (padding[0], padding[0], padding[1], padding[1])


def output_image(x: TensorSpec, weight: TensorSpec, stride: Ints, padding: Ints, dilation: Ints) -> list[int]:
    pads = four_pads(padding)
    padded = (x.shape[2] + pads[0] + pads[1], x.shape[3] + pads[2] + pads[3])
    return [(padded[i] - dilation[i] * (weight.shape[2 + i] - 1) - 1) // stride[i] + 1 for i in range(2)]


def dilated_kernel_height(weight: TensorSpec, dilation: Ints) -> int:
    return dilation[0] * (weight.shape[2] - 1) + 1


def dilated_kernel_width(weight: TensorSpec, dilation: Ints) -> int:
    return dilation[1] * (weight.shape[3] - 1) + 1


def kernel_taps(weight: TensorSpec) -> int:
    return math.prod(weight.shape[2:])


def terms_per_sum(weight: TensorSpec) -> int:
    return math.prod(weight.shape[1:])


def output_pixels(y: TensorSpec) -> int:
    return math.prod(y.shape[2:])


def weight_padding(weight: TensorSpec) -> int:
    """The zeros that fill the input channels up to whole 32-byte blocks."""
    return kernel_taps(weight) * (-weight.shape[1] % (256 // weight.dtype.bits))


def work(x: TensorSpec, weight: TensorSpec, padding: Ints, y: TensorSpec) -> int:
    top, bottom, left, right = four_pads(padding)
    padded = math.prod(x.shape[:2]) * (x.shape[2] + top + bottom) * (x.shape[3] + left + right)
    patches = math.prod(x.shape[:2]) * kernel_taps(weight) * output_pixels(y)
    products = y.size * terms_per_sum(weight)
    # The reference takes one step for each row of the kernel.
    return padded + weight.size + y.size * (1 + weight.shape[2] // 8) + patches // 2 + products // 64


def within_documented_ranges(x: TensorSpec, weight: TensorSpec, groups: int) -> bool:
    return (
        max(weight.shape[2:], default=0) <= 511 and groups <= 65535 and max(x.shape + weight.shape, default=0) <= 10**6
    )


def kernel_fits_an_empty_image_too(x: TensorSpec, y: TensorSpec) -> bool:
    return x.size > 0 or output_pixels(y) > 0


def hifloat8_throughout(x: TensorSpec, weight: TensorSpec, bias: TensorSpec | None, y: TensorSpec) -> bool:
    """Or it is mixed with the other operand, which is refused. Its bias is float32."""
    if x.dtype != weight.dtype and HIFLOAT8 in (x.dtype, weight.dtype):
        return x.shape[2:] != weight.shape[2:]  # the shortcut to a matrix product skips that check
    return (y.dtype == HIFLOAT8) == (x.dtype == HIFLOAT8) and not (
        y.dtype == HIFLOAT8 and bias and bias.dtype != FLOAT32
    )


def lower_precision_on_plain_data(
    x: TensorSpec, weight: TensorSpec, bias: TensorSpec | None, cube_math_type: int, soc: str
) -> bool:
    """Sources disagree on bfloat16 as float16, and on what a narrowing does at the edges of the range."""
    if cube_math_type == _cube.USE_FP32_ADD or (
        cube_math_type == _cube.USE_FP16 and BFLOAT16 in (x.dtype, weight.dtype)
    ):
        return False
    narrowed = FLOAT32 in (x.dtype, weight.dtype) and (cube_math_type != _cube.KEEP_DTYPE or soc == ASCEND310P)
    return not narrowed or all(_is_plain(each) for each in (x, weight, bias) if each)


def _is_plain(tensor: TensorSpec) -> bool:
    return isinstance(tensor.fill, Uniform) and not tensor.marks and max(-tensor.fill.low, tensor.fill.high) <= 100


QUANTITIES = (dilated_kernel_height, dilated_kernel_width, kernel_taps, terms_per_sum, output_pixels, weight_padding)
SETTLED = (within_documented_ranges, kernel_fits_an_empty_image_too, hifloat8_throughout, lower_precision_on_plain_data)
