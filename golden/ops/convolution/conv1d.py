"""Conv1D: cross-correlation of NCL tensors with zero padding, through aclnnConvolution."""

from opgold import declare
from opgold.declare import cube

from ._forward import convolution
from ._geometry import dilated_kernel_width
from ._rules import DTYPES_BEYOND_2D, within_the_ranges_of_ascend310p

OPERATOR = convolution(
    1,
    dtypes=DTYPES_BEYOND_2D,
    quantities=(dilated_kernel_width,),
    well_defined=(within_the_ranges_of_ascend310p,),
    notes=(
        "Two pads are left and right.",
        "The API runs the 2d kernel on an image of one row, so there is no TTK kernel row for this operator.",
        "With one input channel, no pad, no dilation, and a stride above 63 that equals the kernel's length, the API "
        "computes a matrix product instead. The source passes no bias to that product, and splits the whole batch "
        "into frames as if it were one signal. The golden keeps the documented formula, so a device may fail "
        "`frames.bias-true` and `frames.shape-with_remainder`.",
    ),
)


HISTORY = [declare.added_check("9.1.0", "cube_math_type_range", when=cube.is_high_precision)]
