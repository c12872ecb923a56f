"""Flip: reverse the order of the elements along each axis of `dims`."""

import numpy as np

from opgold import declare
from opgold.declare import Array, Ints, Tensor, dtypes, socs, torch

from ._movement import STANDARD

DTYPES = {**dict.fromkeys(socs.A2_A3, (*dtypes.BASIC, *dtypes.WIDE, dtypes.BFLOAT16)), socs.ASCEND950: STANDARD}
_NODE = declare.Node(
    "y", declare.on_950(*dtypes.BASIC, dtypes.BFLOAT16, dtypes.UINT16, dtypes.FLOAT64, dtypes.COMPLEX64), least_rank=1
)


def _names_an_axis(dims: Ints) -> bool:
    """An empty dims, which aclnnFlip.md does not mention. torch then copies."""
    return bool(dims)


@declare.operator(
    aclnn="aclnnFlip(aclTensor *self, aclIntArray *dims, aclTensor *out)",
    graph=declare.NameMap("reverse_v2", {"x": "self", "axis": "dims"}, node=_NODE),
    inputs={"self": declare.tensor(dtypes=DTYPES, copied=True)},
    outputs={"out": declare.like("self")},
    rules=[
        declare.rank_at_most(["self"]),
        declare.axis_in_range("dims", "self", scalar_ok=True),
        declare.axes_distinct("dims", "self"),
    ],
    defaults={"dims": (-1,)},
    axis="dims",
    quantities=declare.around_reduced("self", "dims"),
    well_defined=[_names_an_axis],
)
def flip(self: Tensor, dims: Ints) -> Array:
    return np.flip(self.data, dims).copy() if self.shape and dims else self.data


@flip.in_torch
def _in_torch(self: "torch.Tensor", dims: Ints) -> "torch.Tensor":
    return self.flip(dims)
