"""UpsampleNearest2d: give each image the lengths `output_size`, by repeating or dropping pixels."""

from typing import Any

from opgold import declare
from opgold.declare import Arguments, Array, Ints, Tensor, TensorSpec, dtypes, socs

from . import _images, _nearest, _scales, _upsampling

_PARAMETERS = "aclTensor *self, aclIntArray *outputSize"
_IN_V1 = declare.unchecked_if("by the V2 function", lambda scales_h, scales_w: scales_h or scales_w)


def _write(output_size: Ints, **given: Any) -> Arguments:
    return {"size": _upsampling.size_input(output_size), "scales": _scales.for_node(2, given)}


def no_empty_tensor_in_v2(self: TensorSpec, out: TensorSpec, scales_h: float, scales_w: float) -> bool:
    """An empty tensor with scales. aclnn_upsample_nearest_2d_v2.cpp then returns before any check."""
    return bool(self.size and out.size) or not (scales_h or scales_w)


@_upsampling.forward(
    2,
    declare.on_socs((*_images.REALS, dtypes.UINT8), without=[socs.ASCEND310B]),
    linear=False,
    aclnn=[
        declare.aclnn(
            f"aclnnUpsampleNearest2d({_PARAMETERS}, aclTensor *out)", given={"scales_h": 0.0, "scales_w": 0.0}
        ),
        f"aclnnUpsampleNearest2dV2({_PARAMETERS}, float scalesH, float scalesW, aclTensor *out)",
    ],
    graph=_upsampling.kernel("ResizeNearestNeighborV2", {"x": "self", "size": None}, _write),
    wrong_shape=declare.unchecked_if("for another rank", lambda out: out.rank != 4),
    statuses={"format": declare.INVALID, "same_format": _IN_V1},
    reads_scales=socs.FROM_A2,
    well_defined=[no_empty_tensor_in_v2],
    notes=["A scale other than 0 chooses aclnnUpsampleNearest2dV2."],
)
def upsample_nearest2d(self: Tensor, out: TensorSpec, actual_out: Tensor | None, **given: Any) -> Array:
    return _nearest.sampled(self, out, actual_out, given)
