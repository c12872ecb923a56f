"""UpsampleLinear1dBackward: distribute each element of `grad_output` over its two neighbours."""

from typing import Any

from opgold import declare
from opgold.declare import Arguments, BoundedArray, Ints, Tensor, TensorSpec, socs

from . import _images, _linear, _upsampling

_MOST_GROWTH, _LEAST_ON_OLD_KERNEL = 500, 1_000_000


@declare.rule(
    f"the axis grows by at most {_MOST_GROWTH}, unless scales is negative or output_size is a million or more",
    declare.unchecked_if_empty("grad_output"),
    needs=["grad_output_shape"],
    socs=socs.A2_A3,
)
def growth(output_size: Ints, input_size: Ints, scales: float) -> bool:
    is_given = abs(scales) > 0  # NaN counts as absent
    is_small = (scales if is_given else output_size[0] / input_size[2]) <= _MOST_GROWTH
    return is_small or output_size[0] >= _LEAST_ON_OLD_KERNEL


def _escapes_the_check(grad_input: TensorSpec, grad_output: TensorSpec, soc: str) -> bool:
    return soc != socs.ASCEND950 and _upsampling.only_in_the_image(grad_input, grad_output)


def _write(grad_input: TensorSpec, align_corners: bool, scales: float) -> Arguments:
    image = TensorSpec(grad_input.dtype, grad_input.shape)
    return {"original_image": image, "align_corners": align_corners, "scale": max(scales, 0.0)}


@_upsampling.backward(
    1,
    declare.on_socs(declare.FLOATS, without=[socs.ASCEND310B, socs.ASCEND310P]),
    linear=True,
    aclnn=declare.aclnn(
        f"""aclnnUpsampleLinear1dBackward(aclTensor *gradOut, {_upsampling.SIZES}, bool alignCorners, double scales,
            aclTensor *out)""",
        _upsampling.GRAD_OUT,
    ),
    graph=_upsampling.kernel(
        "ResizeLinearGrad", {"grads": "grad_output", "original_image": None}, _write, constants=()
    ),
    rules=[growth],
    wrong_shape=declare.unchecked_if("before ascend950, except in the batch and the channels", _escapes_the_check),
    notes=[_linear.ATOMIC_NOTE.format(grows="grows by more than a quarter")],
    dtype_status=_images.unchecked_bfloat16("grad_output", socs.ASCEND910),
)
def upsample_linear1d_backward(grad_output: Tensor, grad_input: TensorSpec, **given: Any) -> BoundedArray:
    return _linear.gradient(grad_output, grad_input, given, atomic_from=0.79)  # 0.8, less the rounding of a ratio
