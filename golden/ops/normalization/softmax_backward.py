"""SoftmaxBackward: `output` times what `grad_output` exceeds the sum of their products by, along one axis."""

from opgold import declare
from opgold.declare import Arguments, BoundedArray, DType, Range, Shape, Tensor, TensorSpec, dtypes, socs, torch

from . import _tensors

DTYPES = declare.on_socs((dtypes.FLOAT16, dtypes.FLOAT32, dtypes.BFLOAT16), without=[socs.ASCEND310B])
_UNLESS_EMPTY = declare.unchecked_if(
    "before ascend950 if an input is empty",
    lambda grad_output, output, soc: soc != socs.ASCEND950 and any(x and not x.size for x in (grad_output, output)),
)
_OUT_DTYPES = {soc: (*supported, dtypes.FLOAT64) for soc, supported in DTYPES.items()}


@declare.operator(
    aclnn="aclnnSoftmaxBackward(aclTensor *gradOutput, aclTensor *output, int64_t dim, aclTensor *out)",
    graph=_tensors.kernel_along_dim("softmax_grad", {"softmax": "output", "grad_softmax": "grad_output"}, "grad_x"),
    inputs={
        "grad_output": declare.tensor(_tensors.ALONG_DIM, DTYPES, scalar_ok=True, wrong_shape=_UNLESS_EMPTY),
        "output": declare.like("grad_output", wrong_shape=_UNLESS_EMPTY, wrong_dtype=_UNLESS_EMPTY),
    },
    outputs={"out": declare.like("grad_output", or_float32=True, free_dtype=True, wrong_shape=_UNLESS_EMPTY)},
    rules=[
        declare.rank_at_most(["grad_output"], 8, _UNLESS_EMPTY),
        declare.dtype_supported("out", _OUT_DTYPES, declare.UNCHECKED),
    ],
    accuracy="sum",
    skips_empty=True,
    quantities=declare.around_axis("grad_output", "dim", "row_length"),
    notes=(
        "With g for `grad_output`, y for `output` and s = sum g y, both CANN's g y - y s and torch's y (g - s) pass, "
        "also where only one gives NaN. The result is undefined where s could overflow float32.",
        _tensors.FLOAT32_NOTE,
        "The result is rounded to the dtype of the inputs before it takes that of `out`, which may be float64 on any "
        "SoC. The API would cast it to an integer or a complex dtype too; that is not covered.",
        "Before ascend950, with an empty input, the API checks only for nulls. Expect no error for its dtype then.",
    ),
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
    """`range` is that of grad_output. The rows of output need not add up to 1; larger ones show more of the sum."""
    return {"output": declare.random_tensor(dtype, shape, output_range, DTYPES[socs.ASCEND950])}
