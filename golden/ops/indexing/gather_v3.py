"""GatherV3: GatherV2 with `batch_dims`, the number of leading axes on which each part of `self` has its own indices."""

import math

import numpy as np

from opgold import declare
from opgold.declare import INVALID, Arguments, Array, Shape, Tensor, TensorSpec, dtypes, shapes, socs, torch

from ._by_slice import INDEX
from ._indices import RESHAPED, indexed, length_of_axis

DTYPES = dict.fromkeys(socs.FROM_A2, (*dtypes.BASIC, *dtypes.WIDE, dtypes.BFLOAT16))
_ON_CORE = declare.on_950(*(each for each in DTYPES[socs.ASCEND950] if each != dtypes.COMPLEX128))
_BEFORE_950 = declare.unchecked_if("on ascend950", lambda soc: soc == socs.ASCEND950)
_WRONG_BATCH = declare.unchecked_if(
    "on ascend950 if it counts from the end, or index has rank 0",
    lambda index, batch_dims, soc: soc == socs.ASCEND950 and (-index.rank <= batch_dims < 0 or not index.rank),
)


@declare.rule("batch_dims is from 0 to dim, and at most the rank of index", _WRONG_BATCH, needs=["dim_range"])
def batch_dims_range(self: TensorSpec, index: TensorSpec, dim: int, batch_dims: int) -> bool:
    return 0 <= batch_dims <= min(dim % max(self.rank, 1), index.rank)


@declare.rule("self and index agree on the first batch_dims axes", needs=[batch_dims_range], socs=[socs.ASCEND950])
def same_batch(self: TensorSpec, index: TensorSpec, batch_dims: int) -> bool:
    return self.shape[:batch_dims] == index.shape[:batch_dims]


@declare.rule("dim is 0", INVALID, needs=["dim_range"], socs=socs.A2_A3)
def first_axis(dim: int) -> bool:
    return dim == 0


@declare.rule("each element of index is in [0, length - 1] of its axis", declare.UNCHECKED, needs=["dim_range"])
def index_range(self: TensorSpec, index: TensorSpec, dim: int) -> bool:
    return declare.indices.is_in_range(index, length_of_axis(self, dim), negatives=False)


@declare.rule(
    "out has rank 8 or less; with a self of rank 0, index has one element",
    declare.UNCHECKED,
    needs=["max_rank", batch_dims_range],
)
def out_fits(self: TensorSpec, index: TensorSpec, batch_dims: int) -> bool:
    return self.rank + index.rank - batch_dims <= 9 if self.rank else index.size == 1


def _shape(self: TensorSpec, index: TensorSpec, dim: int, batch_dims: int) -> Shape:
    at = dim % max(self.rank, 1)
    return self.shape and (*self.shape[:at], *index.shape[batch_dims:], *self.shape[at + 1 :])


@declare.operator(
    aclnn="aclnnGatherV3(aclTensor *self, int64_t dim, aclTensor *index, int64_t batchDims, int64_t mode, "
    "aclTensor *out)",
    graph=declare.NameMap(
        "gather_v2",
        {"x": "self", "indices": "index", "axis": "dim"},
        {"batch_dims": "batch_dims"},
        ignored={"negative_index_support": False},
        not_exported=RESHAPED,
        node=declare.Node("y", _ON_CORE, in_tables=False),
    ),
    inputs={"self": indexed(DTYPES, copied=True), "index": INDEX},
    outputs={"out": declare.tensor(_shape, like="self", needs=[batch_dims_range])},
    rules=[
        *(declare.rank_at_most(["self", "index"]), declare.one_of("mode", [1], _BEFORE_950), first_axis),
        *(batch_dims_range, same_batch, out_fits, index_range),
    ],
    notes=(
        "No index is negative, and an index of rank 0 adds no axis. The first phase does not reject an index out of "
        "range.",
        "`mode` only chooses a kernel, and 1 is the only value that the document supports. Atlas A2 and A3 use their "
        "kernel for clustered indices if self has at least 100 KiB and there are at least 1,536 indices.",
    ),
)
def gather_v3(self: Tensor, index: Tensor, out: TensorSpec, dim: int = 0, batch_dims: int = 0, mode: int = 1) -> Array:
    if not out.size:
        return np.zeros(out.shape, self.dtype.storage)
    batches = math.prod(self.shape[:batch_dims])
    data = self.data.reshape(batches, -1, *shapes.around(self.shape, dim)[1:])
    return np.take_along_axis(data, index.data.reshape(batches, 1, -1, 1), 2).reshape(out.shape)


@gather_v3.in_torch
def _in_torch(
    self: "torch.Tensor", index: "torch.Tensor", dim: int, batch_dims: int, out: TensorSpec
) -> "torch.Tensor":
    if not out.size:
        return self.new_zeros(out.shape)
    # With the batch and the axis as one, the indices of each batch move on by the length of that axis.
    (_, length, inner), batches = shapes.around(tuple(self.shape), dim), self.shape[:batch_dims].numel()
    rows = self.reshape(batches, -1, length, inner).transpose(1, 2).flatten(0, 1)
    places = index.reshape(batches, -1) + length * torch.arange(batches, device=index.device)[:, None]
    return rows.index_select(0, places.flatten()).view(*places.shape, -1, inner).transpose(1, 2).reshape(out.shape)


@gather_v3.factors
def _factors(
    shape: Shape,
    dim: int,
    batch_dims: int,
    index_shape: Shape = (2, 3),
    index: declare.indices.Pattern = "random",
    index_dtype: declare.DTypeName = dtypes.INT64,
) -> Arguments:
    """`index_shape` is the shape of the indices of one batch."""
    whole = (*shape[: max(batch_dims, 0)], *index_shape)
    return {"index": declare.indices.tensor(index_dtype, whole, shapes.around(shape, dim)[1], index)}


HISTORY = [declare.rewritten_checks("9.0.0", socs=socs.ASCEND950)]
