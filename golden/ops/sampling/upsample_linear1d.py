"""UpsampleLinear1d: give the last axis the length `output_size`, by interpolating between two neighbours."""

from typing import Any

from opgold import declare
from opgold.declare import Arguments, BoundedArray, Ints, Tensor, TensorSpec, socs

from . import _images, _linear, _upsampling


@declare.rule(
    "a scale that is not negative gives output_size, when its product with the length is rounded down",
    needs=["image_not_empty", "output_size_positive"],
    socs=(socs.ASCEND910, *socs.A2_A3),
)
def scales_fit(self: TensorSpec, output_size: Ints, scales: float) -> bool:
    return not scales >= 0 or output_size[0] <= self.shape[2] * scales < output_size[0] + 1


def _write(output_size: Ints, align_corners: bool, scales: float) -> Arguments:
    return {"size": _upsampling.size_input(output_size), "align_corners": align_corners, "scale": max(scales, 0.0)}


@_upsampling.forward(
    1,
    declare.on_socs(declare.FLOATS, without=[socs.ASCEND310B, socs.ASCEND310P]),
    linear=True,
    aclnn="""aclnnUpsampleLinear1d(aclTensor *self, aclIntArray *outputSize, bool alignCorners, double scales,
        aclTensor *out)""",
    graph=_upsampling.kernel("ResizeLinear", {"x": "self", "size": None}, _write),
    rules=[scales_fit],
    no_scale=-1.0,
    reads_scales=socs.FROM_A2,
    dtype_status=_images.unchecked_bfloat16("self", socs.ASCEND910),
)
def upsample_linear1d(self: Tensor, out: TensorSpec, **given: Any) -> BoundedArray:
    return _linear.sampled(self, out, given)
