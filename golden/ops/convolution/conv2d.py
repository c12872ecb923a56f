"""Conv2D: cross-correlation of NCHW tensors with zero padding, through aclnnConvolution."""

from opgold import declare
from opgold.declare import cube

from ._forward import convolution
from ._geometry import dilated_kernel_height, dilated_kernel_width
from ._layouts import IN_2D, with_channels_last
from ._rules import DTYPES

_PLAIN = convolution(
    2,
    dtypes=DTYPES,
    quantities=(dilated_kernel_height, dilated_kernel_width),
    notes=(
        "Four pads are top, bottom, left and right.",
        "ascend310p accepts a weight that aclnnTransConvolutionWeight has converted to FRACTAL_Z. Such a weight is "
        "not covered.",
    ),
)
OPERATOR = with_channels_last(_PLAIN, IN_2D)


HISTORY = [declare.added_check("9.1.0", "cube_math_type_range", when=cube.is_high_precision)]
