"""SoftmaxBackward: `output * (grad_output - sum(grad_output * output))`, with the sum along one axis."""

from opgold import declare
from opgold.declare import Arguments, BoundedArray, DType, Range, Shape, Tensor, TensorSpec, torch

from . import _softmax_backward, _tensors


@_softmax_backward.operator(
    "aclnnSoftmaxBackward",
    _tensors.kernel_along_dim("softmax_grad", {"softmax": "output", "grad_softmax": "grad_output"}, "grad_x"),
    "With g for `grad_output`, y for `output` and s = sum g y, both CANN's g y - y s and torch's y (g - s) pass, even "
    "where only one of the formulas gives NaN. The result is undefined where s could overflow float32.",
)
def softmax_backward(grad_output: Tensor, output: Tensor, out: TensorSpec, dim: int = -1) -> BoundedArray:
    gradient, share = _tensors.rows_along(grad_output, dim), _tensors.rows_along(output, dim)
    products = gradient * share
    total = products.sum(1, keepdims=True)
    result = declare.either(products - share * total, share * (gradient - total))
    return result.reshape(out.shape).cast(grad_output.dtype)


@softmax_backward.in_torch
def _in_torch(
    grad_output: "torch.Tensor", output: "torch.Tensor", dim: int, out: TensorSpec, dtypes: Arguments, soc: str
) -> "torch.Tensor":
    result = torch.ops.aten._softmax_backward_data(grad_output.float(), output.float(), dim, torch.float32)
    return _tensors.torch_result(result, dtypes["grad_output"], out, soc)


@softmax_backward.factors
def _factors(dtype: DType, shape: Shape, output_range: Range = (0, 1)) -> Arguments:
    """
    `range` is the range of grad_output. The rows of output need not add up to 1. Larger values make an error in the sum
    easier to detect.
    """
    return {"output": declare.random_tensor(dtype, shape, output_range, declare.FLOATS)}


HISTORY = _softmax_backward.HISTORY
