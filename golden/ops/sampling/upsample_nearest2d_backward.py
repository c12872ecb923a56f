"""UpsampleNearest2dBackward: add each pixel of `grad_output` to the pixel that it was copied from."""

from typing import Any

from opgold import declare
from opgold.declare import Arguments, BoundedArray, Tensor, TensorSpec, socs

from . import _images, _nearest, _scales, _upsampling


def _write(grad_input: TensorSpec, **given: Any) -> Arguments:
    return {"size": _upsampling.size_input(_images.lengths_of(grad_input)), "scales": _scales.for_node(2, given)}


@_upsampling.backward(
    2,
    declare.on_socs(declare.FLOATS, without=[socs.ASCEND310B]),
    linear=False,
    aclnn=declare.aclnn(
        f"""aclnnUpsampleNearest2dBackward(aclTensor *gradOut, {_upsampling.SIZES}, double scalesH, double scalesW,
            aclTensor *gradInput)""",
        _upsampling.GRAD_OUT,
    ),
    graph=_upsampling.kernel("ResizeNearestNeighborV2Grad", {"grads": "grad_output", "size": None}, _write),
    wrong_shape=declare.unchecked_if("except in the batch and the channels", _upsampling.only_in_the_image),
    statuses={"format": declare.INVALID},
    reads_scales=socs.FROM_A2,
    notes=["`input_size` has the order of the tensor's axes.", _nearest.PRODUCTS_NOTE],
)
def upsample_nearest2d_backward(
    grad_output: Tensor, grad_input: TensorSpec, actual_grad_input: Tensor | None, **given: Any
) -> BoundedArray:
    return _nearest.gradient(grad_output, grad_input, actual_grad_input, given)
