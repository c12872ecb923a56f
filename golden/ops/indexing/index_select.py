"""IndexSelect: the slices of `self` along `dim` that a list of indices names, in its order."""

import numpy as np

from opgold import declare
from opgold.declare import Arguments, Array, Count, DTypeName, Flag, Shape, Tensor, TensorSpec, dtypes, socs, torch

from ._by_slice import INDEX
from ._indices import RESHAPED, index_range, indexed, torch_index

_DTYPES = (*dtypes.BASIC, *dtypes.WIDE_UNSIGNED, *dtypes.WIDE, dtypes.BFLOAT16)
_WRONG_SHAPE = declare.unchecked_if(
    "if self has an axis and self or index is empty", lambda self, index: self.rank and not (self.size and index.size)
)


@declare.rule("if self has rank 0, index has one element", declare.UNCHECKED, needs=["index_rank"])
def one_index_for_scalar(self: TensorSpec, index: TensorSpec) -> bool:
    return self.rank > 0 or index.size == 1


def _shape(self: TensorSpec, index: TensorSpec, dim: int) -> Shape:
    return self.shape and declare.shapes.with_length(self.shape, dim, index.size)


@declare.operator(
    aclnn="aclnnIndexSelect(aclTensor *self, int64_t dim, aclTensor *index, aclTensor *out)",
    graph=declare.NameMap(
        "gather_v2",
        {"x": "self", "indices": "index", "axis": "dim"},
        fixed={"batch_dims": 0},
        ignored={"negative_index_support": None},
        not_exported=RESHAPED,
        node=declare.Node("y", declare.on_950(*(each for each in _DTYPES if each != dtypes.COMPLEX128))),
    ),
    inputs={"self": indexed(declare.on_socs(_DTYPES, without=[socs.ASCEND310B]), copied=True), "index": INDEX},
    outputs={"out": declare.tensor(_shape, like="self", needs=["dim_range", "index_rank"], wrong_shape=_WRONG_SHAPE)},
    rules=[
        declare.no_private_format(["self", "index", "out"]),
        declare.rank_at_most(["self"]),
        declare.rank_in("index", (0, 1)),
        one_index_for_scalar,
        index_range("dim_range"),
    ],
    defaults={"dim": 0},
    notes=(
        "As in torch, no index is negative. Unlike torch, the API does not reject an index out of range, so such a "
        "case never reaches a device.",
    ),
)
def index_select(self: Tensor, index: Tensor, dim: int, out: TensorSpec) -> Array:
    return np.take(np.atleast_1d(self.data), index.data.reshape(-1), dim).reshape(out.shape)


@index_select.in_torch
def _in_torch(self: "torch.Tensor", index: "torch.Tensor", dim: int) -> "torch.Tensor":
    return self.index_select(dim, torch_index(index, self, dim))


@index_select.factors
def _factors(
    shape: Shape,
    dim: int,
    count: Count = 4,
    index: declare.indices.Pattern = "random",
    index_dtype: DTypeName = dtypes.INT64,
    scalar_index: Flag = False,
) -> Arguments:
    """`count` is the length of index; a self of rank 0 gets one index. `scalar_index` gives index rank 0."""
    lengths = () if scalar_index else (count if shape else 1,)
    return {"index": declare.indices.tensor(index_dtype, lengths, declare.shapes.around(shape, dim)[1], index)}
