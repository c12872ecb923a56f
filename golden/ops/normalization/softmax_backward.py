"""SoftmaxBackward: `output` times what `grad_output` exceeds the sum of their products by, along one axis."""

from typing import TYPE_CHECKING

import numpy as np

from opgold.golden.numerics.sums import BoundedResult, within
from opgold.golden.ops.normalization import _normalising as family
from opgold.golden.ops.normalization._normalising_axes import only_dim, rows_along
from opgold.golden.spec.fields import DTypeName, Int, Ints, Range, Rank, Shape
from opgold.golden.spec.input_specs import random_tensor
from opgold.golden.spec.operator import Api, Arguments, Attribute, Input, Kernel, Operator, Output
from opgold.golden.spec.rules import INVALID, UNCHECKED, ErrorStatus, rule
from opgold.golden.spec.signature import CType, Parameter
from opgold.golden.spec.socs import ASCEND310B, ASCEND950, with_bfloat16
from opgold.golden.tensor.dtypes import FLOAT16, FLOAT32, FLOAT64
from opgold.golden.tensor.shapes import around, has_axis, with_rank_around
from opgold.golden.tensor.tensors import Tensor, TensorSpec
from opgold.system.errors import NotCoveredError

if TYPE_CHECKING:
    import torch

DTYPES = {soc: dtypes for soc, dtypes in with_bfloat16((FLOAT16, FLOAT32)).items() if soc != ASCEND310B}


def _unless_empty(grad_output: TensorSpec | None, output: TensorSpec | None, soc: str) -> ErrorStatus:
    """161002; before ascend950, unchecked where an input is empty."""
    is_empty = any(each and each.size == 0 for each in (grad_output, output))
    return UNCHECKED if is_empty and soc != ASCEND950 else INVALID


@rule("output has the dtype of grad_output", _unless_empty)
def output_dtype(grad_output: TensorSpec, output: TensorSpec) -> bool:
    return output.dtype == grad_output.dtype


@rule("output has the shape of grad_output", _unless_empty)
def output_shape(grad_output: TensorSpec, output: TensorSpec) -> bool:
    return output.shape == grad_output.shape


@rule("grad_output has rank 8 or less", _unless_empty)
def max_rank(grad_output: TensorSpec) -> bool:
    return grad_output.rank <= 8


@rule("dim is in [-rank, rank - 1], or in [-1, 0] at rank 0", _unless_empty)
def dim_range(grad_output: TensorSpec, dim: int) -> bool:
    return has_axis(max(grad_output.rank, 1), dim)


@rule("out is float64, or of a dtype that the SoC supports", UNCHECKED)
def out_dtype(out: TensorSpec, soc: str) -> bool:
    return out.dtype in (*DTYPES[soc], FLOAT64)


def infer(grad_output: TensorSpec, soc: str) -> TensorSpec:
    return TensorSpec(grad_output.dtype if grad_output.dtype in DTYPES[soc] else FLOAT32, grad_output.shape)


def reference(grad_output: Tensor, output: Tensor, dim: int, out: TensorSpec) -> BoundedResult:
    if out.size == 0:
        return within(np.zeros(out.shape))
    gradient, share = rows_along(grad_output, dim), rows_along(output, dim)
    products = gradient * share
    total = family.row_sum(products, 1, mixed_at_random=grad_output.independent and output.independent)
    reach = np.abs(family.finite(gradient)) + np.abs(family.finite(total.value)) + total.error
    size = np.abs(family.finite(share)) * reach
    error = np.abs(share) * total.error + 2 * family.ROUNDOFF * size + np.where(size > 0, family.SMALLEST, 0)
    value = products - share * total.value
    forms_differ = np.isnan(value) != np.isnan(share * (gradient - total.value))
    undefined = total.undefined | forms_differ | (np.maximum(reach, size) > family.LARGEST)
    return family.Bounded(value, error, undefined).result(out, grad_output.dtype)


def in_torch(
    grad_output: "torch.Tensor", output: "torch.Tensor", dim: int, out: TensorSpec, dtypes: Arguments, soc: str
) -> "torch.Tensor":
    import torch

    result = torch.ops.aten._softmax_backward_data(grad_output.float(), output.float(), dim, torch.float32)
    return family.torch_result(result, dtypes["grad_output"], out, soc)


def build(
    dtype: DTypeName,
    shape: Shape,
    rank: Rank | None = None,
    dim: Int = -1,
    out_dtype: DTypeName | None = None,
    range: Range | None = None,
    output_range: Range = (0, 1),
) -> Arguments:
    """`range` is that of grad_output. The rows of output need not add up to 1; larger ones show more of the sum."""
    shape, dim = with_rank_around(shape, dim, rank)
    return {
        "grad_output": random_tensor(dtype, shape, range, DTYPES[ASCEND950]),
        "output": random_tensor(dtype, shape, output_range, DTYPES[ASCEND950]),
        "dim": dim,
        "out": {"dtype": out_dtype} if out_dtype else {},
    }


def outer_size(grad_output: TensorSpec, dim: int) -> int:
    return around(grad_output.shape, dim)[0]


def row_length(grad_output: TensorSpec, dim: int) -> int:
    return around(grad_output.shape, dim)[1]


def inner_size(grad_output: TensorSpec, dim: int) -> int:
    return around(grad_output.shape, dim)[2]


def _read(axes: Ints = (-1,)) -> Arguments:
    return {"dim": only_dim(axes)}


def _write(grad_output: TensorSpec, dim: int, out: TensorSpec) -> Arguments:
    if grad_output.dtype != out.dtype or out.size == 0:
        raise NotCoveredError(f"the API does not get {out} from softmax_grad as it is")
    return {"axes": [dim]}


API = Api(
    "aclnnSoftmaxBackward",
    (
        Parameter("gradOutput", CType.TENSOR, "grad_output"),
        Parameter("output", CType.TENSOR, "output"),
        Parameter("dim", CType.INT64, "dim"),
        Parameter("out", CType.TENSOR, "out"),
    ),
)

OPERATOR = Operator(
    name="softmax_backward",
    inputs=(Input("grad_output"), Input("output")),
    attributes=(Attribute("dim", Int, default=-1),),
    outputs=(Output("out", infer, "sum", wrong_shape=_unless_empty, free_dtype=True, checks_dtype=False),),
    dtypes=DTYPES,
    rules=(output_dtype, output_shape, max_rank, dim_range, out_dtype),
    apis=(API,),
    reference=reference,
    in_torch=in_torch,
    build=build,
    quantities=(outer_size, row_length, inner_size),
    kernels=(Kernel("softmax_grad", {"softmax": "output", "grad_softmax": "grad_output"}, _read, _write),),
    summary=__doc__,
    notes=(
        "With g for `grad_output`, y for `output` and s = sum g y, the result may err by "
        "|y| (E + u M + 2 u (|g| + |s|)). That holds for CANN's g y - y s, and for torch's y (g - s).",
        family.SUM_NOTE,
        "The result is undefined where only one form gives NaN, as for some infinite y, and where one could overflow "
        "float32.",
        "float16 and bfloat16 are held to float32 arithmetic. Only the kernels of ascend950 are published, so that is "
        "assumed of the other SoCs.",
        "The result is rounded to the dtype of the inputs before it takes that of `out`. The API would cast it to an "
        "integer or a complex dtype too; that is not covered.",
        "Before ascend950, with an empty input, the API checks only for nulls. Expect no refusal of its dtype then.",
    ),
)
