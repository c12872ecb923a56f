"""UpsampleNearest3d: give each volume the lengths `output_size`, by repeating or dropping voxels."""

from typing import Any

from opgold import declare
from opgold.declare import Arguments, Array, Ints, Tensor, TensorSpec, dtypes, socs

from . import _images, _nearest, _scales, _upsampling

_DTYPES = declare.on_socs(_images.REALS, without=[socs.ASCEND310B], on_950=[dtypes.UINT8])


def _write(output_size: Ints, **given: Any) -> Arguments:
    """The node takes one of the two."""
    scales = _scales.for_node(3, given)
    return {"scales": scales} if all(scales) else {"output_size": output_size}


@_upsampling.forward(
    3,
    _DTYPES | {socs.ASCEND310P: (dtypes.FLOAT16, dtypes.FLOAT32)},
    linear=False,
    aclnn="""aclnnUpsampleNearest3d(aclTensor *self, aclIntArray *outputSize, double scalesD, double scalesH,
        double scalesW, aclTensor *out)""",
    graph=_upsampling.kernel("UpsampleNearest3d", {"x": "self"}, _write, not_sent=_upsampling.CHANNELS_ARE_LAST),
    reads_scales=socs.FROM_A2,
    dtype_status=_images.unchecked_bfloat16("self", socs.ASCEND910),
)
def upsample_nearest3d(self: Tensor, out: TensorSpec, actual_out: Tensor | None, **given: Any) -> Array:
    return _nearest.sampled(self, out, actual_out, given)
