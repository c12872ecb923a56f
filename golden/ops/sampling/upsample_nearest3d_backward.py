"""UpsampleNearest3dBackward: add each voxel of `grad_output` to the voxel that it was copied from."""

from typing import Any

from opgold import declare
from opgold.declare import Arguments, BoundedArray, Ints, Tensor, TensorSpec, socs

from . import _images, _nearest, _scales, _upsampling


def _write(input_size: Ints, output_size: Ints, **given: Any) -> Arguments:
    """The node takes the scales or the output's size."""
    scales = _scales.for_node(3, given)
    return {"input_size": input_size} | ({"scales": scales} if all(scales) else {"output_size": output_size})


@_upsampling.backward(
    3,
    declare.on_socs(_images.REALS, without=[socs.ASCEND310B, socs.ASCEND310P]),
    linear=False,
    aclnn=declare.aclnn(
        f"""aclnnUpsampleNearest3dBackward(aclTensor *gradOut, {_upsampling.SIZES}, double scalesD, double scalesH,
            double scalesW, aclTensor *gradInput)""",
        _upsampling.GRAD_OUT,
    ),
    graph=_upsampling.kernel(
        "UpsampleNearest3dGrad", {"grad_output": "grad_output"}, _write, not_sent=_upsampling.CHANNELS_ARE_LAST
    ),
    reads_scales=socs.FROM_A2,
    notes=["The code reads `input_size` with the channels first, also for NDHWC. Its document says otherwise."],
    dtype_status=_images.unchecked_bfloat16("grad_output", socs.ASCEND910),
)
def upsample_nearest3d_backward(
    grad_output: Tensor, grad_input: TensorSpec, actual_grad_input: Tensor | None, **given: Any
) -> BoundedArray:
    return _nearest.gradient(grad_output, grad_input, actual_grad_input, given)
