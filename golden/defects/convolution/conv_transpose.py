from opgold.declare import Ints, TensorSpec, cube, dtypes, socs
from opgold.golden.defects.calls import is_contiguous
from opgold.golden.defects.declaration import PHASE_1, Evidence, defect

_FILE = "conv/convolution_forward/op_host/op_api/aclnn_convolution.cpp"
_LONG_ROW, _MOST_SWAPPED_CHANNELS = 4096, 768
_FRACTAL, _BLOCK_BYTES, _L1_BYTES, _USABLE_L1_BYTES = 16, 32, 524288, 524032


@defect(
    "aclnnConvolution turns a long row of a transposed call into a column, and does not check that this succeeded.",
    fails_as="crash",
    step=PHASE_1,
    socs=(socs.ASCEND310P, *socs.A2_A3),
    since="8.5.0",
    evidence=Evidence("ops-nn", _FILE, "ConvTransposed2dImpl::PreProcess", compiled=True),
    examples={
        "conv_transpose": """
            x: {dtype: float16, shape: [1, 1, 1, 4097]}
            weight: {dtype: float16, shape: [1, 1, 1, 1]}
            padding: [0, 0, 0, 0]
        """
    },
)
def conv_transpose_row_as_column(
    x: TensorSpec, weight: TensorSpec, y: TensorSpec, stride: Ints, padding: Ints, dilation: Ints, output_padding: Ints
) -> bool:
    """
    In 2d, x is one row of one image with at most 768 channels, the kernel is one row, and y is wider than 4096. On the
    height, stride and dilation are 1, and the first pad and output_padding are 0. There are four pads, or x or weight
    is not contiguous.
    """
    if x.rank != 4 or not y.size or y.shape[3] <= _LONG_ROW or x.shape[1] > _MOST_SWAPPED_CHANNELS:
        return False
    is_one_row = x.shape[0] == x.shape[2] == weight.shape[2] == stride[0] == dilation[0] == 1
    is_swapped = is_one_row and padding[0] == output_padding[0] == 0
    return is_swapped and (len(padding) == 4 or not (is_contiguous(x) and is_contiguous(weight)))


@defect(
    "For a wide image, aclnnConvolution gives a transposed 2d call the 3d formats that only a plain convolution can "
    "use.",
    fails_as="wrongly_rejected",
    statuses=[561103],
    socs=socs.A2_A3,
    since="8.5.0",
    evidence=Evidence("ops-nn", _FILE, "GetConvOpInfo, which calls CanSwitchSplitW", compiled=True),
    examples={
        "conv_transpose": """
            x: {dtype: float16, shape: [1, 1, 2, 8193]}
            weight: {dtype: float16, shape: [1, 1, 1, 1]}
            padding: [0, 0, 0, 0]
        """
    },
)
def conv_transpose_wide_image(
    x: TensorSpec,
    weight: TensorSpec,
    bias: TensorSpec | None,
    y: TensorSpec,
    stride: Ints,
    padding: Ints,
    dilation: Ints,
    groups: int,
) -> bool:
    """
    In 2d with one group, a plain convolution would read rows of x for two outputs, and those rows have more than 16,384
    pixels. The stride of the height is below twice the kernel's height. The first two pads are equal, and so are the
    next two. With only two pads, the code reads two more values beyond the end of the list, so the call fails only
    sometimes.
    """
    if x.rank != 4 or not y.size or groups != 1 or padding[0] != padding[1] or padding[2:3] != padding[3:]:
        return False
    (height, width), kernel = x.shape[2:], weight.shape[2:]
    is_pointwise = kernel == stride == (1, 1) and padding == (0, 0, 0, 0)
    if stride[0] >= 2 * kernel[0] or max(stride) > 63 or (height == kernel[0] == 1 and not padding[0]):
        return False
    if is_pointwise and cube.promoted(x.dtype, weight.dtype) == dtypes.BFLOAT16:
        return False
    kernel_height, kernel_width = ((length - 1) * step + 1 for length, step in zip(kernel, dilation, strict=True))
    rows = min((_FRACTAL // y.shape[3] + 1) * stride[0] + kernel_height, height)
    least_tile = min(kernel_height, height) * min((_FRACTAL - 1) * stride[1] + kernel_width, width)
    of_bias = _FRACTAL * 4 if bias else 0
    return rows * width * _BLOCK_BYTES + of_bias > _L1_BYTES and least_tile * _BLOCK_BYTES <= _USABLE_L1_BYTES
