"""UpsampleNearest1dBackward: add each element of `grad_output` to the element that it was copied from."""

from typing import Any

from opgold import declare
from opgold.declare import Arguments, BoundedArray, Ints, Tensor, TensorSpec, socs

from . import _images, _nearest, _upsampling


def _write(input_size: Ints, scales: float) -> Arguments:
    return {"size": _upsampling.size_input((1, *input_size[2:])), "scales": (1.0, max(scales, 0.0))}


@_upsampling.backward(
    1,
    declare.on_socs(_images.REALS, without=[socs.ASCEND310B]),
    linear=False,
    aclnn=declare.aclnn(
        f"aclnnUpsampleNearest1dBackward(aclTensor *gradOut, {_upsampling.SIZES}, double scales, aclTensor *out)",
        _upsampling.GRAD_OUT,
    ),
    graph=_upsampling.kernel(
        "ResizeNearestNeighborV2Grad",
        {"grads": "grad_output", "size": None},
        _write,
        reshaped=_upsampling.as_image,
        not_sent={"an ND tensor does not say where its channels are": lambda grad_output: grad_output.format == "ND"},
    ),
    wrong_shape=declare.unchecked_if("except in the batch and the channels", _upsampling.only_in_the_image),
    reads_scales=socs.FROM_A2,
    notes=[_nearest.PRODUCTS_NOTE],
    dtype_status=_images.unchecked_bfloat16("grad_output", socs.ASCEND310P, socs.ASCEND910),
)
def upsample_nearest1d_backward(
    grad_output: Tensor, grad_input: TensorSpec, actual_grad_input: Tensor | None, **given: Any
) -> BoundedArray:
    return _nearest.gradient(grad_output, grad_input, actual_grad_input, given)
