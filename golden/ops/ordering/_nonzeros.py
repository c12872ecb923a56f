"""What the two forms of Nonzero share."""

from functools import partial
from typing import Literal

import numpy as np

from opgold import declare
from opgold.declare import Arguments, DType, Rule, Shape, TensorSpec, dtypes, fills

SUPPORTED = (*dtypes.REALS, dtypes.BOOL, dtypes.BFLOAT16, *dtypes.WIDE_UNSIGNED)
NODE = declare.Node("y", declare.on_950(*dtypes.BASIC, dtypes.BFLOAT16, dtypes.UINT16, dtypes.UINT32), least_rank=1)
_RULES = (
    declare.rank_at_most(["self"]),
    Rule("lengths_fit", "each length of self fits int32", lambda self: max(self.shape, default=0) < 2**31),
    Rule("out_contiguous", "out is not a view", lambda out: not out.is_view, declare.UNCHECKED),
)
Mask = Literal["half", "sparse", "dense", "empty", "full", "first", "last"]


def _masked(dtype: DType, shape: Shape, mask: Mask) -> TensorSpec:
    if dtype not in SUPPORTED:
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
    """
    In `sparse`, one element in 64 is not zero, and in `dense` one element in 64 is zero. `first` and `last` have only
    one element that is not zero.
    """
    return {"self": _masked(dtype, shape, mask)}


def no_planted_subnormal(self: TensorSpec) -> bool:
    """A subnormal float32 or bfloat16: aclnnNonzero.md does not say whether it counts as zero."""
    if self.dtype not in (dtypes.FLOAT32, dtypes.BFLOAT16):
        return True
    given = [element for _, element in self.marks]
    given += [self.fill.elements] if isinstance(self.fill, fills.Values) else []
    sizes = np.abs(self.dtype.widen(np.frombuffer(b"".join(given), self.dtype.storage)))
    return not np.any((sizes > 0) & (sizes < np.finfo(np.float32).smallest_normal))


operator = partial(
    declare.operator,
    rules=_RULES,
    accuracy="exact",
    factors=_factors,
    no_factors=["range"],
    quantities=[declare.size_of("element_count", "self")],
    well_defined=[no_planted_subnormal],
)
