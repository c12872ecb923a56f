from opgold.declare import Ints, TensorSpec, dtypes, socs
from opgold.golden.defects.declaration import PHASE_1, Evidence, defect

_FOLDER = "conv/convolution_backward/op_api"
_CHECKER = f"{_FOLDER}/convolution_backward_checker.cpp"
_TAKEN_ON_950 = (*dtypes.FLOATS, dtypes.HIFLOAT8, dtypes.FLOAT8_E4M3FN)


@defect(
    "The messages with which aclnnConvolutionBackward refuses a mixture of dtypes print numbers as strings.",
    fails_as="crash",
    step=PHASE_1,
    breaks=[
        *("hifloat8_unmixed", "hifloat8_transposed"),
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
) -> bool:
    """
    Each dtype is supported, but 8-bit floats are mixed with others or not transposed, or grad_input or grad_weight has
    another dtype than its tensor.
    """
    given = {each.dtype for each in (x, weight, grad_output, grad_input, grad_weight, grad_bias) if each}
    differs = any(of and of.dtype != tensor.dtype for of, tensor in ((grad_input, x), (grad_weight, weight)))
    return given.issubset(_TAKEN_ON_950) and (differs or any(each.bits == 8 for each in given))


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
    evidence=Evidence("ops-nn", _CHECKER, "CheckShapeEmpty"),
    examples={
        "convolution_backward": """
            x: {dtype: float16, shape: [0, 1, 1, 1]}
            weight: {dtype: float16, shape: [1, 1, 1, 1]}
            padding: [1, 0, 0, 0]
        """
    },
)
def convolution_backward_four_pads_if_empty(x: TensorSpec, weight: TensorSpec, padding: Ints) -> bool:
    """x or weight is empty, and twice the first two of four pads are not the totals of the two axes."""
    if (x.size and weight.size) or len(padding) != 4:
        return False
    top, bottom, left, right = padding
    return (2 * top, 2 * bottom) != (top + bottom, left + right)


@defect(
    "With groups, aclnnConvolutionBackward takes a float32 gradWeight through float16, which bfloat16 data overflows.",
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
