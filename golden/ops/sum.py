"""ReduceSum: cast to `dtype`, and add up along the axes in `dim`."""

from typing import TYPE_CHECKING

from opgold.golden.dtypes import BFLOAT16, BOOL, FLOAT16, FLOAT32, INT32, INT64, UINT8
from opgold.golden.fields import Ints
from opgold.golden.number_types import DType
from opgold.golden.operator import Api, Attribute, Input, Operator, Output
from opgold.golden.ops import _reduction as family
from opgold.golden.ops._rules import rank_at_most
from opgold.golden.signature import CType, Parameter
from opgold.golden.sums import Partly, Sum
from opgold.golden.tensor import Tensor, TensorSpec

if TYPE_CHECKING:
    import torch

DTYPES = family.table((*family.NUMBERS, BOOL))


def reference(self: Tensor, dim: Ints, dtype: DType, out: TensorSpec) -> Sum | Partly:
    return family.total(self, dtype, family.summing(self.shape, dim, out.shape))


def counterpart(self: "torch.Tensor", dim: Ints, dtype: DType, out: TensorSpec) -> "torch.Tensor":
    terms = family.torch_terms(self, dtype)
    return terms.sum(dim, dtype=terms.dtype).reshape(out.shape)


def few_terms_in_uint8(self: TensorSpec, dim: Ints, dtype: DType) -> bool:
    """More than 255 would overflow on any data but zeros, and leave nothing to judge."""
    return dtype != UINT8 or family.count_of(self.shape, dim) <= 255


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
    counterpart=counterpart,
    build=family.build,
    quantities=family.QUANTITIES,
    settled=(family.keeps_imaginary_part, few_terms_in_uint8),
    kernels=(family.reducing_kernel("reduce_sum", (FLOAT16, BFLOAT16, FLOAT32, INT32, INT64)),),
    summary=__doc__,
    notes=(
        "An empty `dim` stands for every axis. `dtype` defaults to that of `self`; torch widens integers to int64.",
        *family.SUM_NOTES,
        "In bool, the sum is a logical or. int32 and int64 wrap. A sum beyond a narrower integer is undefined.",
        "A sum of no elements is 0, but a complex one is refused, unlike in torch.",
    ),
)
