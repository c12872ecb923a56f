"""Expand: a copy of `self` that is broadcast to the shape `size`."""

import numpy as np

from opgold import declare
from opgold.declare import Arguments, Array, DType, Ints, Shape, Tensor, TensorSpec, dtypes, socs, torch

from . import _masks as masks

_DTYPES = (*dtypes.FLOATS, dtypes.BOOL, dtypes.INT8, dtypes.UINT8, dtypes.INT32, dtypes.INT64)


@declare.rule("self broadcasts to size", needs=["size_range"])
def broadcast(self: TensorSpec, size: Ints) -> bool:
    return declare.shapes.broadcast_shape(self.shape, size) == size


@declare.operator(
    aclnn="aclnnExpand(aclTensor *self, aclIntArray *size, aclTensor *out)",
    graph=declare.NameMap("expand", {"x": "self", "shape": "size"}, node=declare.Node("y", declare.on_950(*_DTYPES))),
    inputs={"self": declare.tensor(dtypes=declare.on_socs(_DTYPES, without=[socs.ASCEND310B]), copied=True)},
    outputs={"out": declare.tensor("*size", like="self", needs=["size_range"])},
    rules=[declare.at_least("size", 0, declare.UNCHECKED), broadcast, declare.rank_at_most(["self", "out"])],
    no_factors=["size"],
    quantities=[declare.size_of("element_count", "out")],
    notes=(
        "Unlike in torch, no item of `size` is -1. aclnn_expand.cpp has a branch for -1, but then rejects the call "
        "anyway. No case expects a result or a status for it.",
    ),
)
def expand(self: Tensor, size: Ints) -> Array:
    return np.broadcast_to(self.data, size).copy()


@expand.in_torch
def _in_torch(self: "torch.Tensor", size: Ints) -> "torch.Tensor":
    return self.expand(size).contiguous()


@expand.factors
def _factors(dtype: DType, shape: Shape, self_extent: masks.Extent = "odd_axes") -> Arguments:
    """`shape` is the shape of out, and `self_extent` says which of its axes self has."""
    return {"self": TensorSpec(dtype, masks.thinned(shape, self_extent)), "size": shape}
