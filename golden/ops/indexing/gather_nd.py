"""GatherNd: the slices of `self` at the coordinates on the last axis of `indices`."""

import numpy as np

from opgold import declare
from opgold.declare import UNCHECKED, Array, Tensor, TensorSpec, dtypes, fills, socs, torch

from . import _by_coordinates as family

_EVERYWHERE = (*dtypes.FLOATS, dtypes.BOOL, dtypes.INT8, dtypes.UINT8, dtypes.INT32, dtypes.INT64)
DTYPES = {
    **dict.fromkeys(socs.A2_A3, _EVERYWHERE),
    socs.ASCEND950: (*_EVERYWHERE, dtypes.FLOAT64, dtypes.INT16, *dtypes.WIDE_UNSIGNED),
}


@declare.rule("the last axis of indices has a length from 1 to the rank of self", needs=["min_rank"])
def coordinate_count(self: TensorSpec, indices: TensorSpec) -> bool:
    return 1 <= indices.shape[-1] <= self.rank


@declare.rule("the named slices have rank 8 or less together", UNCHECKED, needs=[coordinate_count, "max_rank"])
def out_rank(self: TensorSpec, indices: TensorSpec) -> bool:
    return len(family.named_shape(self, indices)) <= 8


@declare.rule(
    "each coordinate is in [0, length - 1] of its axis; with negative_index_support, from -length on",
    UNCHECKED,
    needs=["indices_dtype", coordinate_count],
)
def indices_range(self: TensorSpec, indices: TensorSpec, negative_index_support: bool) -> bool:
    return family.are_in_range(self, indices, negatives=negative_index_support)


def _fill(self: TensorSpec, indices: TensorSpec) -> fills.Fill:
    return family.any_position(self, indices)


def slice_size(self: TensorSpec, indices: TensorSpec) -> int:
    return family.slice_size(self, indices)


@declare.operator(
    aclnn="aclnnGatherNd(aclTensor *self, aclTensor *indices, bool negativeIndexSupport, aclTensor *out)",
    graph=declare.NameMap(
        "gather_nd",
        {"x": "self", "indices": "indices"},
        node=declare.Node("y", {socs.ASCEND950: DTYPES[socs.ASCEND950]}, constants=()),
    ),
    inputs={
        "self": declare.tensor(dtypes=DTYPES, copied=True),
        "indices": declare.tensor(dtypes=declare.indices.DTYPES, read_by_contract=True, fill=_fill),
    },
    outputs={
        "out": declare.tensor(
            lambda self, indices: family.named_shape(self, indices), like="self", needs=[coordinate_count]
        )
    },
    rules=[
        declare.rank_at_least(["self", "indices"]),
        declare.rank_at_most(["self", "indices"]),
        coordinate_count,
        out_rank,
        indices_range,
    ],
    factors=family.index_factors,
    quantities=[family.QUANTITIES[0], slice_size],
    notes=(
        "The first phase does not reject a coordinate out of range, so such a case never reaches a device.",
        "Upstream's golden.py calls TensorFlow, which rejects a negative index.",
    ),
)
def gather_nd(self: Tensor, indices: Tensor, negative_index_support: bool = False) -> Array:
    points = indices.data.astype(np.int64) % np.maximum(self.shape[: indices.shape[-1]], 1)
    return np.asarray(self.data.reshape(-1)[family.targets(self, Tensor(dtypes.INT64, points))])


@gather_nd.in_torch
def _in_torch(self: "torch.Tensor", indices: "torch.Tensor") -> "torch.Tensor":
    return self[family.torch_key(indices)]
