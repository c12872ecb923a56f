"""The geometry of a convolution in 1d to 3d, and what the nightly tier needs to know of one."""

import math

from opgold.golden.numerics import cube
from opgold.golden.spec.fields import Ints
from opgold.golden.spec.socs import ASCEND310P
from opgold.golden.tensor.dtypes import BFLOAT16, FLOAT32, HIFLOAT8
from opgold.golden.tensor.tensors import NCHW, TensorSpec

FORMATS = {1: "NCL", 2: NCHW, 3: "NCDHW"}  # by `dims`, the number of axes of the image


def pad_pairs(padding: Ints, dims: int) -> list[tuple[int, int]]:
    """For each axis of the image, the pads before and after it."""
    if len(padding) == 2 * dims:
        return list(zip(padding[::2], padding[1::2], strict=True))
    return [(padding[axis], padding[axis]) for axis in range(dims)]


def padded_image(x: TensorSpec, padding: Ints, dims: int) -> list[int]:
    return [x.shape[2 + axis] + sum(pads) for axis, pads in enumerate(pad_pairs(padding, dims))]


def output_image(
    x: TensorSpec, weight: TensorSpec, stride: Ints, padding: Ints, dilation: Ints, dims: int
) -> list[int]:
    padded = padded_image(x, padding, dims)
    return [(padded[i] - dilation[i] * (weight.shape[2 + i] - 1) - 1) // stride[i] + 1 for i in range(dims)]


def dilated_kernel_depth(weight: TensorSpec, dilation: Ints) -> int:
    return dilation[-3] * (weight.shape[-3] - 1) + 1


def dilated_kernel_height(weight: TensorSpec, dilation: Ints) -> int:
    return dilation[-2] * (weight.shape[-2] - 1) + 1


def dilated_kernel_width(weight: TensorSpec, dilation: Ints) -> int:
    return dilation[-1] * (weight.shape[-1] - 1) + 1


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
    padded = math.prod(x.shape[:2]) * math.prod(padded_image(x, padding, x.rank - 2))
    patches = math.prod(x.shape[:2]) * kernel_taps(weight) * output_pixels(y)
    products = y.size * terms_per_sum(weight)
    steps = weight.shape[2] if weight.rank > 3 else 1  # of the reference
    return padded + weight.size + y.size * (1 + steps // 8) + patches // 2 + products // 64


def within_documented_ranges(x: TensorSpec, weight: TensorSpec, groups: int) -> bool:
    return (
        max(weight.shape[2:], default=0) <= 511 and groups <= 65535 and max(x.shape + weight.shape, default=0) <= 10**6
    )


def within_the_ranges_of_ascend310p(x: TensorSpec, weight: TensorSpec, soc: str) -> bool:
    height_and_width = x.shape[2:][-2:]
    return soc != ASCEND310P or (max(height_and_width, default=0) <= 4096 and max(weight.shape[2:], default=0) <= 255)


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
    if cube_math_type == cube.USE_FP32_ADD or (cube_math_type == cube.USE_FP16 and BFLOAT16 in (x.dtype, weight.dtype)):
        return False
    narrowed = FLOAT32 in (x.dtype, weight.dtype) and (cube_math_type != cube.KEEP_DTYPE or soc == ASCEND310P)
    return not narrowed or all(cube.is_plain(each) for each in (x, weight, bias) if each)


QUANTITIES = (kernel_taps, terms_per_sum, output_pixels, weight_padding)
WELL_DEFINED = (
    within_documented_ranges,
    kernel_fits_an_empty_image_too,
    hifloat8_throughout,
    lower_precision_on_plain_data,
)
