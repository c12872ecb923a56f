from opgold.declare import Ints, TensorSpec, socs
from opgold.golden.defects.declaration import Evidence, defect

_OF_BILINEAR = "image/upsample_bilinear2d_grad/op_host/op_api"
_LEAST_HEIGHT, _LEAST_WIDTH, _MOST_CHANNELS_PER_PIXEL = 8, 16, 6


@defect(
    "For a small NHWC image with a scale, aclnnUpsampleNearest2dBackward reads inputSize as if it were NCHW.",
    fails_as=["wrongly_rejected", "mismatch"],
    statuses=[561103],
    socs=socs.A2_A3,
    since="9.0.0",
    evidence=Evidence(
        "ops-cv",
        "image/upsample_nearest2d_grad/op_host/op_api/aclnn_upsample_nearest_2d_backward.cpp",
        "GoUpsampleNearestGradTranspose",
        compiled=True,
    ),
    examples={
        "upsample_nearest2d_backward": """
            grad_output: {dtype: float32, shape: [1, 2, 2, 1], format: NHWC}
            output_size: [2, 2]
            input_size: [1, 1, 1, 1]
            scales_h: 2
            scales_w: 2
        """
    },
)
def upsample_nearest2d_backward_channels_last(
    grad_output: TensorSpec, input_size: Ints, scales_h: float, scales_w: float
) -> bool:
    """
    grad_output is NHWC and not empty, and a scale is positive. One of the two images has a height below 8, a width
    below 16 or more than 6 channels for each pixel; or the scales do not give the lengths of grad_output. The call is
    rejected, or its result is wrong if the height does not change.
    """
    if grad_output.format != "NHWC" or not grad_output.size or not (scales_h > 0 or scales_w > 0):
        return False
    are_large = all(
        height >= _LEAST_HEIGHT and width >= _LEAST_WIDTH and channels <= _MOST_CHANNELS_PER_PIXEL * height * width
        for _, height, width, channels in (grad_output.shape, input_size)
    )
    axes = zip(input_size[1:3], grad_output.shape[1:3], (scales_h, scales_w), strict=True)
    return not (are_large and all(new <= old * scale < new + 1 for old, new, scale in axes))


@defect(
    "aclnnUpsampleLinear1dBackward checks the dtype only if the length does not change.",
    fails_as=["wrongly_accepted", "wrong_status"],
    statuses=[561103],
    breaks=["dtype"],
    socs=(socs.ASCEND910, *socs.A2_A3),
    since="8.5.0",
    evidence=Evidence(
        "ops-cv", f"{_OF_BILINEAR}/aclnn_upsample_linear_1d_backward.cpp", "CheckDtypeValid", compiled=True
    ),
    examples={
        "upsample_linear1d_backward": """
            grad_output: {dtype: int32, shape: [1, 1, 2]}
            output_size: [2]
            input_size: [1, 1, 1]
            expect: reject
        """
    },
)
def upsample_linear1d_backward_skips_dtype(grad_output: TensorSpec, input_size: Ints) -> bool:
    """input_size is not the shape of grad_output."""
    return grad_output.shape != input_size


@defect(
    "Before A2, aclnnUpsampleBilinear2dBackwardV2 has no branch for an image that keeps its size, and writes nothing.",
    fails_as="unwritten",
    socs=(socs.ASCEND310P, socs.ASCEND910),
    since="9.0.0",
    evidence=Evidence(
        "ops-cv",
        f"{_OF_BILINEAR}/aclnn_upsample_bilinear_2d_backward_v2.cpp",
        "aclnnUpsampleBilinear2dBackwardV2GetWorkspaceSize",
        compiled=True,
    ),
    examples={
        "upsample_bilinear2d_backward": """
            grad_output: {dtype: float32, shape: [1, 1, 1, 1]}
            output_size: [1, 1]
            input_size: [1, 1, 1, 1]
        """
    },
)
def upsample_bilinear2d_backward_same_size(grad_output: TensorSpec, input_size: Ints, v2: bool) -> bool:
    """The function is V2, and input_size is the shape of grad_output, which is not empty."""
    return v2 and grad_output.shape == input_size and bool(grad_output.size)
