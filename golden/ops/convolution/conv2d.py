"""Conv2D: cross-correlation of NCHW tensors with zero padding, through aclnnConvolution."""

from ._forward import convolution
from ._geometry import dilated_kernel_height, dilated_kernel_width
from ._rules import DTYPES

OPERATOR = convolution(
    2,
    dtypes=DTYPES,
    quantities=(dilated_kernel_height, dilated_kernel_width),
    notes=("Four pads are top, bottom, left and right.",),
)
