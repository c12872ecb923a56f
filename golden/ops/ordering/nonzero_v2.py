"""NonzeroV2: the index of each element that is not zero, one index in each column, in row-major order."""

from dataclasses import replace

import numpy as np

from opgold import declare
from opgold.declare import Array, Tensor, dtypes, socs, torch

from . import _nonzeros as family


@family.operator(
    aclnn="aclnnNonzeroV2(aclTensor *self, aclTensor *out)",
    graph=declare.Kernel(
        "non_zero", {"x": "self"}, write=lambda: {"transpose": True}, node=replace(family.NODE, in_tables=False)
    ),
    inputs={"self": declare.tensor(dtypes=declare.on_socs(family.SUPPORTED, without=[socs.ASCEND310B]))},
    outputs={
        "out": declare.tensor(
            lambda self: (self.rank, self.size), dtypes.INT64, wrong_shape=declare.UNCHECKED, shape_from_data=True
        )
    },
    notes=(
        "`out` has space for every element, and the call reports its actual shape, [rank, count]. A wrong count fails.",
        "NaN and subnormals count as not zero, and -0 counts as zero, as in torch. At rank 0 nothing runs, so `out` "
        "stays [0, 1].",
        "The document warns of an `out` above 2 GiB. The code has no such limit, and only the huge tier exceeds that "
        "size.",
    ),
)
def nonzero_v2(self: Tensor) -> Array:
    return np.array(np.nonzero(self.wide()), np.int64) if self.shape else np.zeros((0, 1), np.int64)


@nonzero_v2.in_torch
def _in_torch(self: "torch.Tensor") -> "torch.Tensor":
    mask = self.bool()
    return (mask if self.dim() else mask | True).nonzero().t().contiguous()
