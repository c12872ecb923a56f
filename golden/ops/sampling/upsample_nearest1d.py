"""UpsampleNearest1d: give the last axis the length `output_size`, by repeating or dropping elements."""

from typing import Any

from opgold import declare
from opgold.declare import Arguments, Array, Ints, Tensor, TensorSpec, dtypes, socs

from . import _images, _nearest, _upsampling

_PARAMETERS = "aclTensor *self, aclIntArray *outputSize"


def _write(output_size: Ints, scales: float) -> Arguments:
    return {"size": _upsampling.size_input((1, *output_size)), "scales": (1.0, max(scales, 0.0))}


def _escapes_the_check(out: TensorSpec, output_size: Ints, scales: float) -> bool:
    return not scales or out.rank != 3 or out.shape[2:] == output_size


@_upsampling.forward(
    1,
    declare.on_socs((*_images.REALS, dtypes.UINT8), without=[socs.ASCEND310B]),
    linear=False,
    aclnn=[
        declare.aclnn(f"aclnnUpsampleNearest1d({_PARAMETERS}, aclTensor *out)", given={"scales": 0.0}),
        declare.aclnn(f"aclnnUpsampleNearest1dV2({_PARAMETERS}, float scaleL, aclTensor *out)", {"scaleL": "scales"}),
    ],
    graph=_upsampling.kernel(
        "ResizeNearestNeighborV2", {"x": "self", "size": None}, _write, reshaped=_upsampling.as_image
    ),
    formats=["NCL"],
    wrong_shape=declare.unchecked_if("except in the last axis by the V2 function", _escapes_the_check),
    statuses={
        "format": declare.INVALID,
        "same_format": declare.INVALID,
        "output_size_count": declare.unchecked_if("for too many", lambda output_size: len(output_size) > 1),
        "output_size_positive": declare.unchecked_if("below 0", lambda output_size: output_size[0] < 0),
    },
    reads_scales=socs.FROM_A2,
    notes=["A scale other than 0 chooses aclnnUpsampleNearest1dV2."],
)
def upsample_nearest1d(self: Tensor, out: TensorSpec, actual_out: Tensor | None, **given: Any) -> Array:
    return _nearest.sampled(self, out, actual_out, given)
