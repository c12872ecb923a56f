"""ReduceSum: cast to `dtype`, and add up along the axes in `dim`."""

from typing import TYPE_CHECKING

from opgold.golden.numerics.sums import BoundedResult, MaskedResult
from opgold.golden.ops.reduction import _reduction as family
from opgold.golden.spec.constraints import rank_at_most
from opgold.golden.spec.fields import Ints
from opgold.golden.spec.operator import Api, Attribute, Input, Operator, Output
from opgold.golden.spec.signature import CType, Parameter
from opgold.golden.spec.socs import with_bfloat16
from opgold.golden.tensor.dtypes import BFLOAT16, BOOL, FLOAT16, FLOAT32, INT32, INT64, UINT8
from opgold.golden.tensor.number_types import DType
from opgold.golden.tensor.shapes import count_of
from opgold.golden.tensor.tensors import Tensor, TensorSpec

if TYPE_CHECKING:
    import torch

DTYPES = with_bfloat16((*family.NUMBERS, BOOL))


def reference(self: Tensor, dim: Ints, dtype: DType, out: TensorSpec) -> BoundedResult | MaskedResult:
    return family.total(self, dtype, family.summing(self.shape, dim, out.shape))


def in_torch(self: "torch.Tensor", dim: Ints, dtype: DType, out: TensorSpec) -> "torch.Tensor":
    terms = family.torch_terms(self, dtype)
    return terms.sum(dim, dtype=terms.dtype).reshape(out.shape)


def few_terms_in_uint8(self: TensorSpec, dim: Ints, dtype: DType) -> bool:
    """More than 255 would overflow on any data but zeros, and leave nothing to judge."""
    return dtype != UINT8 or count_of(self.shape, dim) <= 255


API = Api(
    "aclnnReduceSum",
    (
        Parameter("self", CType.TENSOR, "self"),
        Parameter("dims", CType.INT_ARRAY, "dim"),
        Parameter("keepDims", CType.BOOL, "keepdim"),
        Parameter("dtype", CType.DTYPE, "dtype"),
        Parameter("out", CType.TENSOR, "out"),
    ),
)

OPERATOR = Operator(
    name="sum",
    inputs=(Input("self"),),
    attributes=(Attribute("dim", Ints, default=(), pointer=True), family.KEEPDIM, family.target_attribute(DTYPES)),
    outputs=(Output("out", family.infer, "sum", needs=(family.dim_range,), checks_shape=False),),
    dtypes=DTYPES,
    rules=(
        family.supported_target(DTYPES),
        rank_at_most(["self"]),
        family.dim_range,
        family.dim_distinct,
        family.empty_not_complex,
        family.loose_shape(),
    ),
    apis=(API,),
    reference=reference,
    in_torch=in_torch,
    build=family.build,
    quantities=family.QUANTITIES,
    well_defined=(family.keeps_imaginary_part, few_terms_in_uint8),
    kernels=(family.reducing_kernel("reduce_sum", (FLOAT16, BFLOAT16, FLOAT32, INT32, INT64)),),
    summary=__doc__,
    notes=(
        "An empty `dim` stands for every axis. `dtype` defaults to that of `self`; torch widens integers to int64.",
        *family.SUM_NOTES,
        "In bool, the sum is a logical or. int32 and int64 wrap. A sum beyond a narrower integer is undefined.",
        "A sum of no elements is 0, but a complex one is refused, unlike in torch.",
    ),
)
