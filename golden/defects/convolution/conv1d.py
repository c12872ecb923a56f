from opgold.declare import Ints, TensorSpec, socs
from opgold.golden.defects.declaration import Evidence, defect

_LONGEST_PLAIN_STRIDE = 63


@defect(
    "aclnnConvolution computes long frames in 1d as a matrix product. That path ignores the bias, and treats the "
    "batch as one signal.",
    fails_as="mismatch",
    socs=(socs.ASCEND310P, *socs.FROM_A2),
    since="8.5.0",
    evidence=Evidence("ops-nn", "conv/convolution_forward/op_host/op_api/aclnn_convolution.cpp", "Conv1dImpl::Impl"),
    examples={
        "conv1d": """
            x: {dtype: float16, shape: [1, 1, 64]}
            weight: {dtype: float16, shape: [1, 1, 64]}
            bias: {dtype: float16, values: [8]}
            stride: [64]
        """
    },
)
def conv1d_frames_as_product(
    x: TensorSpec, weight: TensorSpec, bias: TensorSpec | None, stride: Ints, padding: Ints, dilation: Ints
) -> bool:
    """
    x has one channel, there is no pad and no dilation, and the stride is above 63 and equals the kernel's length. In
    addition, there is a bias, or the batch has several signals whose length is not a multiple of the stride.
    """
    batch, channels, length = x.shape
    are_frames = weight.shape[2] == stride[0] > _LONGEST_PLAIN_STRIDE and not any(padding) and dilation[0] == 1
    return are_frames and channels == 1 and (bias is not None or (batch > 1 and length % stride[0] > 0))


@defect(
    "In 1d, aclnnConvolution requires the format NCL of only one of weight and y, because its helper All calls Any.",
    fails_as="wrongly_accepted",
    breaks=["format"],
    socs=socs.SOCS,
    since="8.5.0",
    fixed_in="9.1.0",
    evidence=Evidence("ops-nn", "conv/convolution_forward/op_host/op_api/aclnn_convolution.cpp", "All", compiled=True),
    examples=dict.fromkeys(
        ("conv1d", "conv_transpose"),
        """
            x: {dtype: float16, shape: [1, 1, 1], format: NCL}
            weight: {dtype: float16, shape: [1, 1, 1], format: NC1HWC0}
            y: {format: NCL}
            expect: reject
        """,
    ),
)
def conv1d_accepts_blocked_weight(x: TensorSpec, weight: TensorSpec, y: TensorSpec) -> bool:
    """x and y are NCL, and weight is NC1HWC0."""
    return (x.format, weight.format, y.format) == ("NCL", "NC1HWC0", "NCL")
