"""ScatterAdd: add each element of `src` to the element of `self` that `index` names on its line along `dim`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from opgold.golden.numerics.sums import BoundedResult
from opgold.golden.ops.indexing import _scatter_elements as family
from opgold.golden.ops.indexing._by_element import INDEX, RANGE_NOTE, inner_size, outer_size
from opgold.golden.ops.indexing._indices import Pattern
from opgold.golden.ops.indexing._scattering import added
from opgold.golden.spec.fields import Count, DTypeName, Int, Range, Rank, Shape
from opgold.golden.spec.operator import Api, Arguments, Attribute, Input, Operator
from opgold.golden.spec.signature import CType, Parameter
from opgold.golden.tensor.dtypes import INT64
from opgold.golden.tensor.number_types import Array, DType
from opgold.golden.tensor.tensors import Tensor

if TYPE_CHECKING:
    import torch


def reference(self: Tensor, index: Tensor, src: Tensor, dim: int, soc: str) -> BoundedResult | Array:
    targets, terms = family.writes(self, index, src, dim)
    accumulator = family.narrow_accumulator(self.dtype, (self.shape, index.shape, src.shape), dim, soc)
    return added(self, targets, terms.wide(), independent=terms.independent, accumulator=accumulator)


def in_torch(
    self: "torch.Tensor", index: "torch.Tensor", src: "torch.Tensor", dim: int, dtypes: Mapping[str, DType], soc: str
) -> "torch.Tensor":
    return family.torch_reduced(self, index, src, dim, "sum", dtypes["self"], soc)


def build(
    dtype: DTypeName,
    shape: Shape,
    rank: Rank | None = None,
    dim: Int = 0,
    count: Count = 4,
    index: Pattern = "random",
    index_dtype: DTypeName = INT64,
    room: family.Room = "none",
    range: Range | None = None,
) -> Arguments:
    """`count` is the length of index along `dim`. `room` says which tensors are one longer than index on each axis."""
    return family.arguments(dtype, shape, rank, dim, count, index, index_dtype, room, range)


API = Api(
    "aclnnScatterAdd",
    (
        Parameter("self", CType.TENSOR, "self"),
        Parameter("dim", CType.INT64, "dim"),
        Parameter("index", CType.TENSOR, "index"),
        Parameter("src", CType.TENSOR, "src"),
        Parameter("out", CType.TENSOR, "out"),
    ),
)

OPERATOR = Operator(
    name="scatter_add",
    inputs=(Input("self"), INDEX, Input("src")),
    attributes=(Attribute("dim", Int),),
    outputs=(family.OUT,),
    dtypes=family.DTYPES,
    rules=family.RULES,
    apis=(API,),
    reference=reference,
    in_torch=in_torch,
    build=build,
    quantities=(outer_size, inner_size),
    summary=__doc__,
    notes=(
        *family.SUM_NOTES,
        RANGE_NOTE,
        "Its kernel is scatter_elements, whose rows go to `scatter`. CANN's kernel scatter_add adds whole slices.",
    ),
)
