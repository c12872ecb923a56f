"""Conv3D: cross-correlation of NCDHW tensors with zero padding, through aclnnConvolution."""

import math

from opgold import declare
from opgold.declare import BLOCK, INNER_TILING, Ints, TensorSpec, cube, rule, socs

from ._forward import convolution
from ._geometry import dilated_kernel_height, dilated_kernel_width
from ._layouts import IN_3D, with_channels_last
from ._rules import DTYPES_BEYOND_2D, within_the_ranges_of_ascend310p

_INPUT_PIXELS = declare.size_of("input_pixels", "x", 2)
_FRACTAL = 16
_BUFFER_BYTES = 500 * 1024  # L1, less some space for the bias


def _lets_format_through(x: TensorSpec | None, weight: TensorSpec | None, y: TensorSpec | None, soc: str) -> bool:
    formats = [each.format for each in (x, y, weight) if each]
    return soc != socs.ASCEND950 and set(formats) <= {"NCDHW", "NDHWC"} and len(set(formats[:2])) == 1


@rule(
    "on H and W, a stride is 63 or less, and a pad or a dilation is 255 or less; on D, each is 1000000 or less",
    INNER_TILING,
)
def steps_within_limits(stride: Ints, padding: Ints, dilation: Ints) -> bool:
    in_plane = max(stride[1:]) <= 63 and max(*padding[1:], *dilation[1:]) <= 255
    return in_plane and max(stride[0], padding[0], dilation[0]) <= 10**6


@rule(
    "the kernel's H and W are 511 or less, and H * W times the number of elements in 32 bytes is 65535 or less",
    INNER_TILING,
)
def kernel_within_limits(x: TensorSpec, weight: TensorSpec, cube_math_type: int, soc: str) -> bool:
    bits = cube.cube_math(x.dtype, weight.dtype, cube_math_type, soc, None).dtype.bits
    return max(weight.shape[3:]) <= 511 and math.prod(weight.shape[3:]) * (8 * BLOCK // bits) <= 65535


def smallest_tile_fits_on_chip(
    x: TensorSpec, weight: TensorSpec, y: TensorSpec, stride: Ints, dilation: Ints, groups: int, soc: str
) -> bool:
    """
    Calls that conv3d_base_tiling.cpp cannot tile: 16 outputs read more than 512 KiB, or y is longer than 1000000 on an
    axis.
    """
    if not y.size or {x.rank, weight.rank, y.rank, len(stride) + 2, len(dilation) + 2} != {5}:  # tiling is not reached
        return True
    rows = min(x.shape[3], (_FRACTAL // y.shape[4] + 1) * stride[1] + dilated_kernel_height(weight, dilation))
    columns = min(x.shape[4], (_FRACTAL - 1) * stride[2] + dilated_kernel_width(weight, dilation))
    if soc != socs.ASCEND950 and (groups > 1 or max(weight.shape[2:]) == 1):  # these load whole rows
        columns = x.shape[4]
    blocks = rows * columns + _FRACTAL * math.prod(weight.shape[3:])
    return blocks * BLOCK <= _BUFFER_BYTES and max(y.shape) <= 10**6


def dilated_kernel_depth(weight: TensorSpec, dilation: Ints) -> int:
    return dilation[-3] * (weight.shape[-3] - 1) + 1


_PLAIN = convolution(
    3,
    dtypes=DTYPES_BEYOND_2D,
    quantities=(dilated_kernel_depth, dilated_kernel_height, dilated_kernel_width, _INPUT_PIXELS),
    wrong_format=declare.unchecked_if("for NDHWC before ascend950, if x and y agree", _lets_format_through),
    limits=(steps_within_limits, kernel_within_limits),
    well_defined=(within_the_ranges_of_ascend310p, smallest_tile_fits_on_chip),
    notes=(
        "The API pads both ends of an axis equally. A kernel row with other pads is not covered.",
        "Tiling has limits on the kernel and its steps, but the API does not return the status of tiling. A call "
        "beyond those limits has a golden, and is skipped on a device.",
        "The document has no NDHWC. Before ascend950 the code does not reject NDHWC, so such a call is skipped on a "
        "device.",
        "The document lists only float16 for ascend310p. The code also accepts float32, and computes it as float16. "
        "The contract follows the code.",
    ),
)
OPERATOR = with_channels_last(_PLAIN, IN_3D)


HISTORY = [declare.added_check("9.1.0", "cube_math_type_range", when=cube.is_high_precision)]
