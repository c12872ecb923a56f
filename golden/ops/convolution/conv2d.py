"""Conv2D: cross-correlation of NCHW tensors with zero padding, through aclnnConvolution."""

from ._forward import convolution
from ._geometry import dilated_kernel_height, dilated_kernel_width
from ._kernels import kernel_of
from ._rules import DTYPES

OPERATOR = convolution(
    2,
    dtypes=DTYPES,
    quantities=(dilated_kernel_height, dilated_kernel_width),
    graph=(kernel_of(2, "offset_w"),),
    notes=("Four pads are top, bottom, left and right.",),
)
