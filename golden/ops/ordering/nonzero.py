"""Nonzero: the index of each element that is not zero, one index in each row, in row-major order."""

import numpy as np

from opgold import declare
from opgold.declare import Arguments, Shape, Tensor, TensorSpec, dtypes, torch

from . import _nonzeros as family

DTYPES = declare.with_bfloat16((*dtypes.REALS, dtypes.BOOL), on_950=dtypes.WIDE_UNSIGNED)


def _largest_shape(self: TensorSpec) -> Shape:
    return self.size, self.rank


def _read_kernel(x: TensorSpec, transpose: bool = False, dtype: int | None = None) -> Arguments:
    """The row's own shape of the output is a guess at the count."""
    if transpose or dtype not in (None, 9):
        raise declare.NotCoveredError("it gives int64 indices, one a row")
    return {"out": {}}


@family.operator(
    aclnn="aclnnNonzero(aclTensor *self, aclTensor *out)",
    graph=declare.Kernel("non_zero", {"x": "self"}, _read_kernel, node=family.NODE),
    inputs={"self": declare.tensor(dtypes=DTYPES)},
    outputs={"out": declare.tensor(_largest_shape, dtypes.INT64, wrong_shape=declare.UNCHECKED, shape_from_data=True)},
    notes=(
        "`out` has space for every element, and the call reports its actual shape, [count, rank]. A wrong count fails.",
        "NaN and subnormals count as not zero, and -0 counts as zero, as in torch.",
        "At rank 0 nothing runs, so `out` stays [1, 0] even for a zero; torch gives [0, 0].",
    ),
)
def nonzero(self: Tensor) -> declare.Array:
    if not self.shape:
        return np.zeros((1, 0), np.int64)
    return np.stack(np.unravel_index(np.flatnonzero(self.wide()), self.shape), axis=-1).astype(np.int64)


@nonzero.in_torch
def _in_torch(self: "torch.Tensor") -> "torch.Tensor":
    mask = self.bool()
    return (mask if self.dim() else mask | True).nonzero().contiguous()
