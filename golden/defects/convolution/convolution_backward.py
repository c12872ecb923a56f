from opgold.declare import Ints, TensorSpec, cube, dtypes, socs
from opgold.golden.defects.declaration import PHASE_1, Evidence, defect

_FOLDER = "conv/convolution_backward/op_api"
_CHECKER = f"{_FOLDER}/convolution_backward_checker.cpp"
_TAKEN_ON_950 = (*dtypes.FLOATS, dtypes.HIFLOAT8)


def _misreads_pads(x: TensorSpec, weight: TensorSpec, padding: Ints, transposed: bool) -> bool:
    return len(padding) == 4 and not transposed and not (x.size and weight.size)


def _fits_with_two_pads(x: TensorSpec, weight: TensorSpec, padding: Ints, dilation: Ints) -> bool:
    axes = zip(x.shape[2:], weight.shape[2:], padding, dilation, strict=False)
    return all(length + 2 * pad > (kernel - 1) * step for length, kernel, pad, step in axes)


@defect(
    "When aclnnConvolutionBackward rejects a mixture of dtypes, its messages print numbers as strings.",
    fails_as="crash",
    step=PHASE_1,
    breaks=[
        *("dtype", "weight_dtype", "grad_output_dtype", "hifloat8_unmixed", "hifloat8_transposed"),
        *("grad_input_dtype", "grad_weight_dtype", "grad_bias_dtype"),
    ],
    socs=[socs.ASCEND950],
    since="9.1.0",
    evidence=Evidence("ops-nn", _CHECKER, "InterceptConvFor8bit and the checks of dtypes beside it", compiled=True),
    examples={
        "convolution_backward": """
            x: {dtype: hifloat8, shape: [1, 1, 1, 1]}
            weight: {dtype: hifloat8, shape: [1, 1, 1, 1]}
            expect: reject
        """
    },
)
def convolution_backward_dtype_message(
    x: TensorSpec,
    weight: TensorSpec,
    grad_output: TensorSpec,
    grad_input: TensorSpec | None,
    grad_weight: TensorSpec | None,
    grad_bias: TensorSpec | None,
    transposed: bool,
) -> bool:
    """
    Each dtype is in the function's list, which contains float8_e4m3fn unless the call is transposed. But 8-bit floats
    are mixed with other dtypes or are used in a call that is not transposed, or grad_input or grad_weight has another
    dtype than its tensor.
    """
    given = {each.dtype for each in (x, weight, grad_output, grad_input, grad_weight, grad_bias) if each}
    listed = _TAKEN_ON_950 if transposed else (*_TAKEN_ON_950, dtypes.FLOAT8_E4M3FN)
    input_differs = grad_input is not None and grad_input.dtype != x.dtype
    weight_differs = grad_weight is not None and grad_weight.dtype != weight.dtype and weight.dtype.bits > 8
    # A wrong grad_bias is refused with a sound message, after the other two gradients and before the 8-bit floats.
    reaches_8_bits = any(each.bits == 8 for each in given) and (not grad_bias or grad_bias.dtype == grad_output.dtype)
    return given.issubset(listed) and (input_differs or weight_differs or reaches_8_bits)


@defect(
    "In 3d, aclnnConvolutionBackward compares outputPadding with stride before it checks the length of stride.",
    fails_as="crash",
    step=PHASE_1,
    breaks=["stride_count"],
    socs=socs.FROM_A2,
    since="8.5.0",
    evidence=Evidence("ops-nn", _CHECKER, "CheckConvParams", compiled=True),
    examples={
        "convolution_backward": """
            x: {dtype: float16, shape: [1, 1, 1, 1, 1], format: NCDHW}
            weight: {dtype: float16, shape: [1, 1, 1, 1, 1], format: NCDHW}
            grad_output: {dtype: float16, shape: [1, 1, 1, 1, 1], format: NCDHW}
            transposed: true
            stride: []
            expect: reject
        """
    },
)
def convolution_backward_reads_empty_stride(
    x: TensorSpec, stride: Ints, output_padding: Ints, transposed: bool
) -> bool:
    """The convolution is transposed and 3d, stride is empty, and output_padding is not."""
    return transposed and x.rank == 5 and not stride and bool(output_padding)


@defect(
    "For empty tensors, aclnnConvolutionBackward checks the shapes as if four pads were two.",
    fails_as="wrongly_rejected",
    statuses=[161002],
    socs=socs.FROM_A2,
    since="8.5.0",
    evidence=Evidence("ops-nn", _CHECKER, "CheckShape", compiled=True),
    examples={
        "convolution_backward": """
            x: {dtype: float16, shape: [0, 1, 1, 1]}
            weight: {dtype: float16, shape: [1, 1, 1, 2]}
            padding: [0, 0, 1, 0]
        """
    },
)
def convolution_backward_four_pads_if_empty(
    x: TensorSpec, weight: TensorSpec, padding: Ints, dilation: Ints, transposed: bool
) -> bool:
    """
    A plain convolution has four pads and an empty x or weight. The kernel would not fit if the first pad were on both
    sides of the height, and the second on both sides of the width.
    """
    return _misreads_pads(x, weight, padding, transposed) and not _fits_with_two_pads(x, weight, padding, dilation)


@defect(
    "For empty tensors, aclnnConvolutionBackward treats four pads as two, and so does not detect a kernel that does "
    "not fit.",
    fails_as="wrongly_accepted",
    breaks=["kernel_fits"],
    socs=socs.FROM_A2,
    since="8.5.0",
    evidence=Evidence("ops-nn", _CHECKER, "CheckShape", compiled=True),
    examples={
        "convolution_backward": """
            x: {dtype: float16, shape: [0, 1, 1, 1]}
            weight: {dtype: float16, shape: [1, 1, 3, 1]}
            padding: [1, 0, 0, 0]
            expect: reject
        """
    },
)
def convolution_backward_four_pads_hide_kernel(
    x: TensorSpec, weight: TensorSpec, padding: Ints, dilation: Ints, transposed: bool
) -> bool:
    """
    A plain convolution has four pads and an empty x or weight. The kernel would fit if the first pad were on both sides
    of the height, and the second on both sides of the width.
    """
    return _misreads_pads(x, weight, padding, transposed) and _fits_with_two_pads(x, weight, padding, dilation)


@defect(
    "For empty tensors, aclnnConvolutionBackward creates its zeros in the dtype of weight, and does not cast them.",
    fails_as="wrongly_rejected",
    statuses=[561103],
    socs=socs.FROM_A2,
    since="8.5.0",
    evidence=Evidence("ops-nn", _CHECKER, "CalculateConvolutionBackwardWithEmpty", compiled=True),
    examples={
        "convolution_backward": """
            x: {dtype: float16, shape: [0, 1, 1, 1]}
            weight: {dtype: float16, shape: [1, 1, 1, 1]}
            grad_output: {dtype: float32, shape: [0, 1, 1, 1]}
        """
    },
)
def convolution_backward_zeros_not_cast(
    x: TensorSpec,
    weight: TensorSpec,
    grad_weight: TensorSpec | None,
    grad_bias: TensorSpec | None,
    output_mask: tuple[bool, ...],
) -> bool:
    """x or weight is empty, and a grad_weight or grad_bias that is requested has elements of another dtype."""
    asked = (each for each, is_asked in zip((grad_weight, grad_bias), output_mask[1:], strict=True) if is_asked)
    return not (x.size and weight.size) and any(each and each.size and each.dtype != weight.dtype for each in asked)


@defect(
    "With groups, aclnnConvolutionBackward converts a float32 gradWeight to float16 internally, where bfloat16 data "
    "can overflow.",
    fails_as="mismatch",
    tensors=["grad_weight"],
    socs=socs.A2_A3,
    since="8.5.0",
    evidence=Evidence("ops-nn", f"{_FOLDER}/aclnn_convolution_backward.cpp", "OutputPostProcess"),
    examples={
        "convolution_backward": """
            x: {dtype: bfloat16, shape: [1, 4, 1, 1], range: [500, 900]}
            weight: {dtype: bfloat16, shape: [4, 2, 1, 1]}
            grad_output: {dtype: bfloat16, shape: [1, 4, 1, 1], range: [500, 900]}
            grad_weight: {dtype: float32, shape: [4, 2, 1, 1], format: NCHW}
            groups: 2
        """
    },
)
def convolution_backward_groups_in_float16(x: TensorSpec, grad_weight: TensorSpec, groups: int) -> bool:
    """x is bfloat16, grad_weight is float32, and there are several groups."""
    return groups > 1 and bool(x.size) and (x.dtype, grad_weight.dtype) == (dtypes.BFLOAT16, dtypes.FLOAT32)


@defect(
    "In 1d, aclnnConvolutionBackward adds an axis for a dilation of 45 with groups, and then removes the wrong axis.",
    fails_as="wrongly_rejected",
    statuses=[561103],
    socs=[socs.ASCEND950],
    since="9.0.0",
    evidence=Evidence("ops-nn", f"{_FOLDER}/aclnn_convolution_backward.cpp", "PostConv1DBackwardTo2D", compiled=True),
    examples={
        "convolution_backward": """
            x: {dtype: float16, shape: [1, 2, 2], format: NCL}
            weight: {dtype: float16, shape: [2, 1, 1], format: NCL}
            dilation: [45]
            groups: 2
        """
    },
)
def convolution_backward_dilation_45(
    x: TensorSpec, weight: TensorSpec, dilation: Ints, groups: int, transposed: bool, output_mask: tuple[bool, ...]
) -> bool:
    """
    A plain 1d convolution of tensors that are not empty has several groups and a dilation of 45. grad_input or
    grad_weight is asked for, and is longer than 1.
    """
    if transposed or groups == 1 or dilation != (45,) or not (x.size and weight.size):
        return False
    return any(is_asked and each.shape[2] > 1 for each, is_asked in zip((x, weight), output_mask, strict=False))


@defect(
    "In 3d, aclnnConvolutionBackward chooses the format of gradInput for float32, but the kernel for float16.",
    fails_as="wrongly_rejected",
    statuses=[561103],
    socs=socs.A2_A3,
    since="8.5.0",
    evidence=Evidence("ops-nn", f"{_FOLDER}/aclnn_convolution_backward.cpp", "CalculateConv3DBackward", compiled=True),
    examples={
        "convolution_backward": """
            x: {dtype: float32, shape: [1, 1, 4, 1, 3], format: NCDHW}
            weight: {dtype: float32, shape: [1, 1, 2, 1, 2], format: NCDHW}
            stride: [3, 2, 2]
            cube_math_type: 2
        """
    },
)
def convolution_backward_narrowed_in_3d(
    x: TensorSpec, groups: int, transposed: bool, output_mask: tuple[bool, ...], cube_math_type: int
) -> bool:
    """
    A plain 3d convolution with one group has a float32 x that is not empty, and cube_math_type 2, and asks for
    grad_input. Such a call fails only if IsConv3DBackpropInputUseV2 is false in float16.
    """
    is_narrowed = x.dtype == dtypes.FLOAT32 and cube_math_type == cube.USE_FP16
    return x.rank == 5 and not transposed and groups == 1 and is_narrowed and bool(x.size and output_mask[0])
