"""Exponential: fill a tensor with random numbers from the exponential distribution of the rate `lambd`."""

import numpy as np

from opgold import declare
from opgold.declare import FLOATS, TILING, Distribution, ErrorStatus, RandomResult, TensorSpec, socs, torch

from . import _generators

DTYPES = dict.fromkeys(socs.FROM_A2, FLOATS)
_REACH = 37  # times the mean


def _lambd_status(lambd: float, soc: str) -> ErrorStatus:
    """561002; before ascend950, only 0 is rejected."""
    return TILING if soc == socs.ASCEND950 or abs(lambd) <= 2.0**-150 else declare.UNCHECKED


@declare.rule("lambd is positive", _lambd_status)
def lambd_positive(lambd: float) -> bool:
    return not lambd <= 2.0**-150  # as a float


@declare.rule("count is the number of elements", TILING)
def count_is_size(self: TensorSpec, count: int) -> bool:
    return count == self.size


@declare.rule("offset is a multiple of 4", TILING, socs=[socs.ASCEND950])
def offset_aligned(offset: int) -> bool:
    return offset % 4 == 0


def values_fit(self: TensorSpec, lambd: float) -> bool:
    """aclnnSimThreadExponential.md does not say what happens to a value beyond the dtype."""
    return lambd <= 0 or (_generators.can_hold(self.dtype, _REACH / lambd) and lambd < 2.0**100)


@declare.operator(
    aclnn=declare.aclnn(
        "aclnnSimThreadExponential(aclTensor *selfRef, int64_t count, double lambd, int64_t seed, int64_t offset)",
        generated=True,
    ),
    graph=declare.Node("self", type="SimThreadExponential"),
    inputs={"self": _generators.overwritten(DTYPES)},
    outputs={"out": declare.like("self", seeded_by=_generators.SEEDS, wide_seed=lambda: True)},
    attributes=[declare.Attribute("count", declare.Int, derive=lambda self: self.size)],
    rules=[declare.rank_at_most(["self"], 8, declare.UNCHECKED), lambd_positive, count_is_size, offset_aligned],
    well_defined=[values_fit],
    working_bytes=_generators.WORKING_BYTES,
    notes=(
        "An element below 0, or beyond 36.7 times the mean, is out of range.",
        _generators.POISON_NOTE,
        "aclnnSimThreadExponential.md promises 161002 for a rank above 8 and for a `lambd` that is not positive. "
        "The function is generated, and only tiling checks `lambd`.",
    ),
)
def exponential(lambd: float = 1, seed: int = 0, offset: int = 0) -> RandomResult:
    return RandomResult(
        Distribution(
            lambda chances: -np.log1p(-chances) / lambd,
            error=lambda values: 2.0**-21 * (np.abs(values) + 1 / lambd),  # of a logarithm in float32
            low=0,
        )
    )


@exponential.in_torch
def _in_torch(self: "torch.Tensor", lambd: float, seed: int, offset: int) -> "torch.Tensor":
    return _generators.blank(self).exponential_(lambd, generator=_generators.source_for(self, seed, offset))


HISTORY = [declare.added_function("9.1.0", socs=socs.ASCEND950)]
