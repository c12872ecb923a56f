"""AdaptiveAvgPool2dBackward: distribute each element of `grad_output` over its window in the shape of `self`."""

from opgold import declare
from opgold.declare import Arguments, BoundedArray, Ints, Tensor, TensorSpec, socs

from . import _adaptive


@declare.rule("the last two axes of self and grad_output are not empty", declare.UNCHECKED, needs=["grad_output_shape"])
def images_not_empty(grad_output: TensorSpec, self: TensorSpec) -> bool:
    return all((*self.shape[-2:], *grad_output.shape[-2:]))


def _only_in_the_image(grad_input: TensorSpec, self: TensorSpec) -> bool:
    return grad_input.rank == self.rank and grad_input.shape[:-2] == self.shape[:-2]


def _read_row(input_grad: TensorSpec, orig_input_shape: Ints = (), dynamic_shape: object | None = None) -> Arguments:
    if input_grad.format == "NHWC":
        raise declare.NotCoveredError("its function has no NHWC")
    return {"self": TensorSpec(input_grad.dtype, tuple(orig_input_shape), format=input_grad.format)}


@_adaptive.backward(
    2,
    declare.on_socs(declare.FLOATS, without=[socs.ASCEND310B]),
    aclnn="aclnnAdaptiveAvgPool2dBackward(aclTensor *gradOutput, aclTensor *self, aclTensor *out)",
    graph=declare.Kernel(
        "adaptive_avg_pool2d_grad",
        {"input_grad": "grad_output"},
        _read_row,
        lambda self: {"orig_input_shape": self.shape},
        node=declare.Node("output_grad", declare.on_950(*declare.FLOATS)),
    ),
    wrong_shape=declare.unchecked_if("in the last two axes", _only_in_the_image),
    rules=[
        images_not_empty,
        declare.same_dtype("grad_input", "self", declare.UNCHECKED),
        declare.same_format(["grad_output", "self"]),
        declare.same_format(["self", "grad_input"], declare.UNCHECKED).but(name="grad_input_format"),
    ],
    notes=[_adaptive.CUBE_NOTE.format(socs="ascend310p and ascend910")],
)
def adaptive_avg_pool2d_backward(grad_output: Tensor, grad_input: TensorSpec, soc: str) -> BoundedArray:
    return _adaptive.shared_out(grad_output, grad_input, 2, on_cube=soc in socs.BEFORE_A2)
