"""Repeat: tile `self` along each axis, as often as `repeats` says. Further items of `repeats` add axes in front."""

import numpy as np

from opgold import declare
from opgold.declare import Array, Ints, Shape, Tensor, TensorSpec, dtypes, socs, torch

from ._movement import STANDARD, has_bfloat16

DTYPES = {
    socs.ASCEND910: tuple(each for each in STANDARD if each != dtypes.UINT16),
    **dict.fromkeys((socs.ASCEND310P, *socs.A2_A3), STANDARD),
    socs.ASCEND950: (*STANDARD, *dtypes.FLOAT8S),
}
_ON_CORE = declare.on_950(*(each for each in DTYPES[socs.ASCEND950] if each not in (dtypes.FLOAT64, dtypes.COMPLEX128)))
_WRONG_SHAPE = declare.unchecked_if(
    "if repeats has a 0 or no item, or a tensor is empty",
    lambda self, repeats, out: not (repeats and all(repeats) and self.size and out.size),
)


@declare.rule("repeats has an item for each axis of self, and no more than 8", needs=["max_rank"])
def repeats_count(self: TensorSpec, repeats: Ints) -> bool:
    return self.rank <= len(repeats) <= 8


def _shape(self: TensorSpec, repeats: Ints) -> Shape:
    lengths = (1,) * (len(repeats) - self.rank) + self.shape
    return tuple(length * count for length, count in zip(lengths, repeats, strict=True))


def _repeats_few_axes(repeats: Ints) -> bool:
    """More than three repeated axes after the first. aclnnRepeat.md rejects them, but aclnn_repeat.cpp does not."""
    return sum(count != 1 for count in repeats[1:]) <= 3


@declare.operator(
    aclnn=declare.aclnn("aclnnRepeat(aclTensor *self, aclIntArray *repeats, aclTensor *out)", limits=(has_bfloat16,)),
    graph=declare.NameMap(
        "tile",
        {"x": "self", "multiples": "repeats"},
        not_exported={
            "the API adds axes to self before the kernel sees it": lambda self, repeats: self.rank != len(repeats)
        },
        node=declare.Node("y", _ON_CORE),
    ),
    inputs={"self": declare.tensor(dtypes=DTYPES, copied=True)},
    outputs={"out": declare.tensor(_shape, like="self", needs=["repeats_not_negative"], wrong_shape=_WRONG_SHAPE)},
    rules=[declare.rank_at_most(["self"]), repeats_count, declare.none_negative("repeats")],
    quantities=[declare.size_of("element_count", "out")],
    well_defined=[_repeats_few_axes],
)
def repeat(self: Tensor, repeats: Ints, out: TensorSpec) -> Array:
    # np.tile would repeat the outer axes in full before it came to a count of 0.
    return np.tile(self.data, repeats) if out.size else np.zeros(out.shape, self.data.dtype)


@repeat.in_torch
def _in_torch(self: "torch.Tensor", repeats: Ints) -> "torch.Tensor":
    return self.repeat(repeats)


@repeat.factors
def _factors(shape: Shape, repeats: Ints = (2, 3)) -> declare.Arguments:
    """Leading axes that `repeats` does not cover are not repeated."""
    return {"repeats": (1,) * (len(shape) - len(repeats)) + repeats}
