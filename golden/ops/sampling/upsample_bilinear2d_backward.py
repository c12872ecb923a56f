"""UpsampleBilinear2dBackward: distribute each pixel of `grad_output` over its four neighbours."""

from typing import Any

from opgold import declare
from opgold.declare import Arguments, BoundedArray, Ints, Tensor, TensorSpec, dtypes, socs

from . import _linear, _scales, _upsampling

_PARAMETERS = (
    f"aclTensor *gradOut, {_upsampling.SIZES}, bool alignCorners, double scalesH, double scalesW, aclTensor *out"
)
_DTYPES = declare.on_socs(declare.FLOATS, without=[socs.ASCEND310B])


@declare.rule("bfloat16 goes to the V2 function", socs=socs.A2_A3)
def bfloat16_in_v2(grad_output: TensorSpec, v2: bool) -> bool:
    return v2 or grad_output.dtype != dtypes.BFLOAT16


def _may_narrow(grad_output: TensorSpec, grad_input: TensorSpec, v2: bool, soc: str) -> bool:
    is_narrowed = grad_output.dtype == dtypes.FLOAT32 and grad_input.dtype in declare.FLOATS
    return is_narrowed and soc == socs.ASCEND950 and not v2


def dtype_is_checked(grad_output: TensorSpec, input_size: Ints, v2: bool, soc: str) -> bool:
    """
    Another dtype where no length changes. aclnn_upsample_bilinear_2d_backward.cpp and its V2 then skip that check,
    although their documents name no exception.
    """
    is_usual = grad_output.dtype in _DTYPES[soc] and (
        v2 or soc == socs.ASCEND950 or grad_output.dtype != dtypes.BFLOAT16
    )
    return is_usual or grad_output.shape != input_size


def _escapes_the_check(grad_input: TensorSpec, grad_output: TensorSpec, v2: bool) -> bool:
    return v2 and _upsampling.only_in_the_image(grad_input, grad_output)


def _write(grad_input: TensorSpec, align_corners: bool, **given: Any) -> Arguments:
    image = TensorSpec(grad_input.dtype, grad_input.shape, format=grad_input.format)
    modes = {"align_corners": align_corners, "half_pixel_centers": not align_corners}
    return {"original_image": image, **modes, "scales": _scales.for_node(2, given)}


@_upsampling.backward(
    2,
    _DTYPES,
    linear=True,
    aclnn=[
        declare.aclnn(f"aclnnUpsampleBilinear2dBackwardV2({_PARAMETERS})", _upsampling.GRAD_OUT, given={"v2": True}),
        declare.aclnn(f"aclnnUpsampleBilinear2dBackward({_PARAMETERS})", _upsampling.GRAD_OUT, given={"v2": False}),
    ],
    graph=_upsampling.kernel(
        "ResizeBilinearV2Grad", {"grads": "grad_output", "original_image": None}, _write, constants=()
    ),
    attributes=[declare.Attribute("v2", declare.Flag, default=True)],
    rules=[
        bfloat16_in_v2,
        declare.same_dtype(
            "grad_input",
            "grad_output",
            declare.unchecked_if("for float32 to 16 bits by the first function on ascend950", _may_narrow),
        ),
    ],
    wrong_shape=declare.unchecked_if("by the V2 function, except in the batch and the channels", _escapes_the_check),
    statuses={"format": declare.INVALID},
    well_defined=[dtype_is_checked],
    notes=[
        "`input_size` has the order of the tensor's axes. `v2: false` chooses aclnnUpsampleBilinear2dBackward, whose "
        "narrowing of a float32 gradient on ascend950 is not modelled.",
        _linear.ATOMIC_NOTE.format(grows="grows"),
    ],
)
def upsample_bilinear2d_backward(grad_output: Tensor, grad_input: TensorSpec, **given: Any) -> BoundedArray:
    return _linear.gradient(grad_output, grad_input, given, atomic_from=1)
