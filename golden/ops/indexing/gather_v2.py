"""GatherV2: the slices of `self` along `dim` that `index` names. The axes of index take the place of that axis."""

import numpy as np

from opgold import declare
from opgold.declare import Arguments, Array, Shape, Tensor, TensorSpec, dtypes, socs, torch

from ._by_slice import INDEX
from ._indices import RESHAPED, indexed, length_of_axis, torch_index

DTYPES = declare.on_socs(
    (*dtypes.BASIC, *dtypes.WIDE, dtypes.BFLOAT16), on_950=[dtypes.UINT16], without=[socs.ASCEND310B]
)
_ON_CORE = declare.on_950(*(each for each in DTYPES[socs.ASCEND950] if each != dtypes.COMPLEX128))


@declare.rule("each element of index is in [-length, length - 1] of its axis", declare.UNCHECKED, needs=["dim_range"])
def index_range(self: TensorSpec, index: TensorSpec, dim: int) -> bool:
    return declare.indices.is_in_range(index, length_of_axis(self, dim), negatives=True)


@declare.rule(
    "out has rank 8 or less; with a self of rank 0, index has one element", declare.UNCHECKED, needs=["max_rank"]
)
def out_fits(self: TensorSpec, index: TensorSpec) -> bool:
    return self.rank + index.rank <= 9 if self.rank else index.size == 1


def _shape(self: TensorSpec, index: TensorSpec, dim: int) -> Shape:
    at = dim % max(self.rank, 1)
    return self.shape and (*self.shape[:at], *(index.shape or [1]), *self.shape[at + 1 :])


@declare.operator(
    aclnn="aclnnGatherV2(aclTensor *self, int64_t dim, aclTensor *index, aclTensor *out)",
    graph=declare.NameMap(
        "gather_v2",
        {"x": "self", "indices": "index", "axis": "dim"},
        ignored={"negative_index_support": True},
        not_exported=RESHAPED,
        node=declare.Node("y", _ON_CORE, in_tables=False),
    ),
    inputs={"self": indexed(DTYPES, copied=True), "index": INDEX},
    outputs={"out": declare.tensor(_shape, like="self", needs=["dim_range"])},
    rules=[declare.rank_at_most(["self", "index"]), out_fits, index_range],
    defaults={"dim": 0},
    notes=(
        "Unlike index_select, the operator accepts an index of any rank, and negative indices count from the end. An "
        "index of rank 0 counts as an index of shape [1].",
        "The first phase does not reject an index out of range, so such a case never reaches a device.",
        "Upstream's golden.py calls TensorFlow, which rejects a negative index.",
    ),
)
def gather_v2(self: Tensor, index: Tensor, dim: int, out: TensorSpec) -> Array:
    return np.take(np.atleast_1d(self.data), index.data.reshape(-1), dim).reshape(out.shape)


@gather_v2.in_torch
def _in_torch(self: "torch.Tensor", index: "torch.Tensor", dim: int, out: TensorSpec) -> "torch.Tensor":
    return self.index_select(dim, torch_index(index.flatten(), self, dim)).reshape(out.shape)


@gather_v2.factors
def _factors(
    shape: Shape,
    dim: int,
    index_shape: Shape = (2, 3),
    index: declare.indices.Pattern = "mixed_signs",
    index_dtype: declare.DTypeName = dtypes.INT64,
) -> Arguments:
    return {"index": declare.indices.tensor(index_dtype, index_shape, declare.shapes.around(shape, dim)[1], index)}
