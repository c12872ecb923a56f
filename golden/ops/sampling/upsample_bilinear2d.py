"""UpsampleBilinear2d: give each image the lengths `output_size`, by interpolating between four neighbours."""

from typing import Any

from opgold import declare
from opgold.declare import Arguments, BoundedArray, Ints, Tensor, TensorSpec, dtypes, socs

from . import _images, _linear, _scales, _upsampling


@declare.rule("output_size is not null")
def output_size_given(output_size: Ints | None) -> bool:
    return output_size is not None


@declare.rule("float64 is NHWC", needs=["format"])
def float64_channels_last(self: TensorSpec) -> bool:
    return self.dtype != dtypes.FLOAT64 or self.format == "NHWC"


def _write(self: TensorSpec, output_size: Ints, align_corners: bool, **given: Any) -> Arguments:
    modes = {"align_corners": align_corners, "half_pixel_centers": not align_corners}
    return {
        "size": _upsampling.size_input(output_size),
        **modes,
        "dtype": self.dtype,
        "scales": _scales.for_node(2, given),
    }


@_upsampling.forward(
    2,
    declare.on_socs(_images.REALS, without=[socs.ASCEND310B]),
    linear=True,
    aclnn="""aclnnUpsampleBilinear2d(aclTensor *self, aclIntArray *outputSize, bool alignCorners, double scalesH,
        double scalesW, aclTensor *out)""",
    graph=_upsampling.kernel("ResizeBilinearV2", {"x": "self", "size": None}, _write),
    output_size=declare.Attribute("output_size", Ints, pointer=True, optional=True),
    rules=[
        *(output_size_given, float64_channels_last),
        *(declare.at_least(name, 0, declare.unchecked_if_nan(name)) for name in _scales.NAMES[2]),
    ],
    statuses={
        "format": declare.INVALID,
        "same_format": declare.INVALID,
        "image_not_empty": declare.UNCHECKED,
        "output_size_positive": declare.UNCHECKED,
    },
    null_status=declare.INNER_ERROR,
    dtype_status=_images.unchecked_bfloat16("self", socs.ASCEND310P, socs.ASCEND910),
)
def upsample_bilinear2d(self: Tensor, out: TensorSpec, **given: Any) -> BoundedArray:
    return _linear.sampled(self, out, given)


HISTORY = [declare.added_check("9.0.0", "output_size_given", "output_size_count")]
