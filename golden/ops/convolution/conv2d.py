"""Conv2D: cross-correlation of NCHW tensors with zero padding, through aclnnConvolution."""

from opgold.golden.ops.convolution._convolution import dilated_kernel_height, dilated_kernel_width
from opgold.golden.ops.convolution._convolution_contract import DTYPES
from opgold.golden.ops.convolution._convolution_forward import convolution
from opgold.golden.ops.convolution._convolution_kernel import kernel_of

OPERATOR = convolution(
    2,
    summary=__doc__,
    dtypes=DTYPES,
    quantities=(dilated_kernel_height, dilated_kernel_width),
    kernels=(kernel_of(2, "offset_w"),),
    notes=("Four pads are top, bottom, left and right.",),
)
