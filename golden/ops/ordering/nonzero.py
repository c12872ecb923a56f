"""Nonzero: the index of each element that is not zero, one a row, in row-major order."""

from typing import Literal

import numpy as np

from opgold import declare
from opgold.declare import Arguments, DType, Rule, Shape, Tensor, TensorSpec, dtypes, fills, socs, torch

DTYPES = declare.with_bfloat16((*dtypes.REALS, dtypes.BOOL), on_950=dtypes.WIDE_UNSIGNED)
_NODE = declare.Node("y", declare.on_950(*dtypes.BASIC, dtypes.BFLOAT16, dtypes.UINT16, dtypes.UINT32), least_rank=1)
Mask = Literal["half", "sparse", "dense", "empty", "full", "first", "last"]


def _masked(dtype: DType, shape: Shape, mask: Mask) -> TensorSpec:
    if dtype not in DTYPES[socs.ASCEND950]:
        return TensorSpec(dtype, shape)
    zeros: list[float] = [0]
    others: list[float] = [1]
    # These become zero in a narrower type, or in an integer, or fail a test for "above zero".
    if isinstance(dtype, declare.Ieee):
        zeros, others = [0, -0.0], [0.25, -3, dtype.smallest_normal]
    elif isinstance(dtype, declare.Integer) and dtype != dtypes.BOOL:
        others = [1, 2 ** (dtype.bits - 2), dtype.bounds[0] or dtype.bounds[1]]
    if mask in ("first", "last"):
        one = fills.values(dtype, [1]).elements
        marks = ((0 if mask == "first" else -1, one),) if 0 not in shape else ()
        return TensorSpec(dtype, shape, fills.values(dtype, [0]), marks=marks)
    if mask in ("sparse", "dense"):
        usual, rare = (0, others) if mask == "sparse" else (1, zeros)
        return TensorSpec(dtype, shape, fills.uniform(dtype, usual, usual, rare))
    chosen = {"empty": zeros, "full": others}.get(mask) or [*zeros * len(others), *others * len(zeros)]
    return TensorSpec(dtype, shape, fills.among(dtype, chosen))


def _factors(dtype: DType, shape: Shape, mask: Mask = "half") -> Arguments:
    """In `sparse`, one element in 64 is not zero, and in `dense` one in 64 is. `first` and `last` have only one."""
    return {"self": _masked(dtype, shape, mask)}


def _largest_shape(self: TensorSpec) -> Shape:
    return self.size, self.rank


def no_planted_subnormal(self: TensorSpec) -> bool:
    """A subnormal float32 or bfloat16: aclnnNonzero.md does not say whether it counts as zero."""
    if self.dtype not in (dtypes.FLOAT32, dtypes.BFLOAT16):
        return True
    given = [element for _, element in self.marks]
    given += [self.fill.elements] if isinstance(self.fill, fills.Values) else []
    sizes = np.abs(self.dtype.widen(np.frombuffer(b"".join(given), self.dtype.storage)))
    return not np.any((sizes > 0) & (sizes < np.finfo(np.float32).smallest_normal))


def _read_kernel(x: TensorSpec, transpose: bool = False, dtype: int | None = None) -> Arguments:
    """The row's own shape of the output is a guess at the count."""
    if transpose or dtype not in (None, 9):
        raise declare.NotCoveredError("it gives int64 indices, one a row")
    return {"out": {}}


@declare.operator(
    aclnn="aclnnNonzero(aclTensor *self, aclTensor *out)",
    graph=declare.Kernel("non_zero", {"x": "self"}, _read_kernel, node=_NODE),
    inputs={"self": declare.tensor(dtypes=DTYPES)},
    outputs={"out": declare.tensor(_largest_shape, dtypes.INT64, wrong_shape=declare.UNCHECKED, shape_from_data=True)},
    rules=[
        declare.rank_at_most(["self"]),
        Rule("lengths_fit", "each length of self fits int32", lambda self: max(self.shape, default=0) < 2**31),
        Rule("out_contiguous", "out is no view", lambda out: not out.is_view, declare.UNCHECKED),
    ],
    accuracy="exact",
    factors=_factors,
    no_factors=["range"],
    quantities=[declare.size_of("element_count", "self")],
    well_defined=[no_planted_subnormal],
    notes=(
        "`out` has space for every element, and the call reports its real shape, [count, rank]. A wrong count fails.",
        "NaN and subnormals are not zero, and -0 is, as in torch.",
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
