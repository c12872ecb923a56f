"""UpsampleTrilinear3dBackward: distribute each voxel of `grad_output` over its eight neighbours."""

from typing import Any

from opgold import declare
from opgold.declare import Arguments, BoundedArray, Ints, Tensor, TensorSpec, socs

from . import _images, _linear, _scales, _upsampling

_DTYPES = declare.on_socs(_images.REALS)


def grows_on_the_cores(**given: Any) -> bool:
    """
    An axis that grows by more than 50. upsample_trilinear_3d_grad.cpp passes such a call to an unpublished kernel.
    """
    return _upsampling.grows_by_at_most(50, given)


def _wrong_shape(grad_input: TensorSpec, inferred_grad_input: TensorSpec) -> declare.ErrorStatus:
    """161002; for extra axes at the end also 561103, and no check if grad_input then has at most one element."""
    if grad_input.shape[:5] != inferred_grad_input.shape:
        return declare.INVALID
    return declare.UNCHECKED if grad_input.size <= 1 else declare.ErrorStatus((161002, 561103))


def _write(output_size: Ints, input_size: Ints, align_corners: bool, **given: Any) -> Arguments:
    """The kernel takes the reciprocals of the scales."""
    ratios = {name.replace("scales", "scale"): 1 / given[name] if given[name] > 0 else 0.0 for name in _scales.NAMES[3]}
    return {"output_size": output_size, "input_size": input_size, "align_corners": align_corners, **ratios}


@_upsampling.backward(
    3,
    {soc: _DTYPES[soc] for soc in (*socs.A2_A3, socs.ASCEND310P, socs.ASCEND910)},
    linear=True,
    aclnn=declare.aclnn(
        f"""aclnnUpsampleTrilinear3dBackward(aclTensor *gradOut, {_upsampling.SIZES}, bool alignCorners, double scalesD,
            double scalesH, double scalesW, aclTensor *gradInput)""",
        _upsampling.GRAD_OUT,
    ),
    graph=_upsampling.kernel(
        "UpsampleTrilinear3dBackward",
        {"grad_output": "grad_output"},
        _write,
        "grad_input",
        socs.A2_A3,
        not_sent=_upsampling.CHANNELS_ARE_LAST,
    ),
    wrong_shape=_wrong_shape,
    statuses={"format": declare.INVALID},
    reads_scales=socs.A2_A3,
    well_defined=[grows_on_the_cores],
    notes=[
        "`input_size` has the channels first, also for NDHWC.",
        "The graph node follows the kernel's definition, since upstream publishes no proto for it.",
    ],
    dtype_status=_images.unchecked_bfloat16("grad_output", socs.ASCEND310P, socs.ASCEND910),
)
def upsample_trilinear3d_backward(grad_output: Tensor, grad_input: TensorSpec, **given: Any) -> BoundedArray:
    return _linear.gradient(grad_output, grad_input, given)
