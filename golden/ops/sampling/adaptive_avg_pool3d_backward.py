"""AdaptiveAvgPool3dBackward: distribute each element of `grad_output` over its window in the shape of `self`."""

from opgold import declare
from opgold.declare import BoundedArray, Tensor, TensorSpec, dtypes, socs

from . import _adaptive, _images


@declare.rule(
    "there is one window in float64, and before A2",
    declare.unchecked_if("on ascend310p, which has no kernel", lambda soc: soc == socs.ASCEND310P),
    needs=["grad_output_shape", "not_empty"],
)
def one_window(grad_output: TensorSpec, soc: str) -> bool:
    has_kernel = soc in socs.FROM_A2 and grad_output.dtype != dtypes.FLOAT64
    return has_kernel or _adaptive.is_one_window(grad_output.shape, 3)


def _only_in_the_batch(grad_input: TensorSpec, self: TensorSpec, soc: str) -> bool:
    return soc == socs.ASCEND950 and grad_input.shape[1:] == self.shape[1:]


def _read_row(
    grad_input: TensorSpec, data_format: str = "NDHWC", dynamic_shape: object | None = None
) -> declare.Arguments:
    """Rows label the result ND, where the API needs the format of self."""
    return {**_adaptive.read_3d(data_format), "grad_input": {"dtype": grad_input.dtype, "shape": grad_input.shape}}


_TABLE = declare.on_socs(_images.REALS, without=[socs.ASCEND310B])


@_adaptive.backward(
    3,
    _TABLE,
    aclnn="aclnnAdaptiveAvgPool3dBackward(aclTensor *gradOutput, aclTensor *self, aclTensor *out)",
    graph=declare.Kernel(
        "adaptive_avg_pool3d_grad",
        {"y_grad": "grad_output", "x": "self"},
        _read_row,
        lambda: {"data_format": "NCDHW"},
        node=declare.Node("x_grad", declare.on_950(*declare.FLOATS)),
    ),
    wrong_shape=declare.unchecked_if("in the first axis on ascend950", _only_in_the_batch),
    rules=[
        _adaptive.axes_not_empty("self", "grad_output"),
        one_window,
        declare.same_format(["grad_output", "self", "grad_input"]),
    ],
)
def adaptive_avg_pool3d_backward(grad_output: Tensor, grad_input: TensorSpec) -> BoundedArray:
    return _adaptive.shared_out(grad_output, grad_input, 3)


@declare.rule("the first axis of self is not empty")
def first_axis_not_empty(self: TensorSpec) -> bool:
    return 0 not in self.shape[:1]


HISTORY = [declare.dropped_check("9.1.0", first_axis_not_empty, socs=socs.ASCEND950)]
