"""LogSoftmaxBackward: `grad_output - exp(output) * sum(grad_output)`, with the sum along one axis."""

from opgold import declare
from opgold.declare import Arguments, BoundedArray, DType, Range, Shape, Tensor, TensorSpec, torch

from . import _softmax_backward, _tensors


@_softmax_backward.operator(
    "aclnnLogSoftmaxBackward",
    _tensors.kernel_along_dim("log_softmax_grad", {"grad": "grad_output", "x": "output"}, "y", axes="axis"),
    "The result is undefined where the sum of `grad_output` could overflow float32.",
)
def log_softmax_backward(grad_output: Tensor, output: Tensor, out: TensorSpec, dim: int = -1) -> BoundedArray:
    gradient, share = _tensors.rows_along(grad_output, dim), declare.exp(_tensors.rows_along(output, dim))
    return (gradient - share * gradient.sum(1, keepdims=True)).reshape(out.shape).cast(grad_output.dtype)


@log_softmax_backward.in_torch
def _in_torch(
    grad_output: "torch.Tensor", output: "torch.Tensor", dim: int, out: TensorSpec, dtypes: Arguments, soc: str
) -> "torch.Tensor":
    result = torch.ops.aten._log_softmax_backward_data(grad_output.float(), output.float(), dim, torch.float32)
    return _tensors.torch_result(result, dtypes["grad_output"], out, soc)


@log_softmax_backward.factors
def _factors(dtype: DType, shape: Shape, output_range: Range = (-4, 0)) -> Arguments:
    """
    `range` is the range of grad_output. exp(output) need not add up to 1. Larger values make an error in the sum easier
    to detect.
    """
    return {"output": declare.random_tensor(dtype, shape, output_range, declare.FLOATS)}


HISTORY = _softmax_backward.HISTORY
