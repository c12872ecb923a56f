"""ChannelShuffle: cut the channels into `groups`, and take one channel from each group in turn."""

import numpy as np

from opgold import declare
from opgold.declare import Arguments, Array, DType, Shape, Tensor, TensorSpec, dtypes, socs, torch

from ._movement import has_bfloat16

DTYPES = dict.fromkeys((socs.ASCEND910, *socs.FROM_A2), (*dtypes.BASIC, *dtypes.WIDE, dtypes.BFLOAT16))


@declare.rule("groups is positive, and divides the length of axis 1", needs=["min_rank"])
def groups_divide(self: TensorSpec, groups: int) -> bool:
    return groups > 0 and self.shape[1] % groups == 0


@declare.operator(
    aclnn=declare.aclnn("aclnnChannelShuffle(aclTensor *self, int64_t groups, aclTensor *out)", limits=(has_bfloat16,)),
    inputs={"self": declare.tensor(dtypes=DTYPES, copied=True)},
    outputs={"out": declare.like("self")},
    rules=[declare.rank_at_least(["self"], 3), declare.rank_at_most(["self"], 7), groups_divide],
    skips_empty=True,
    defaults={"groups": 2},
    quantities=[declare.size_of("image_size", "self", 2)],
    notes=("The operator has no kernel of its own. The API reshapes self, and calls the kernel of permute.",),
)
def channel_shuffle(self: Tensor, groups: int) -> Array:
    member, group = np.divmod(np.arange(self.shape[1]), groups)
    return self.data[:, group * (self.shape[1] // groups) + member]


@channel_shuffle.in_torch
def _in_torch(self: "torch.Tensor", groups: int) -> "torch.Tensor":
    return torch.unflatten(self, 1, (groups, -1)).transpose(1, 2).flatten(1, 2)


@channel_shuffle.factors
def _factors(dtype: DType, shape: Shape, groups: int) -> Arguments:
    """`shape` has the channels of one group."""
    return {
        "self": TensorSpec(dtype, tuple(each * max(groups, 1) if at == 1 else each for at, each in enumerate(shape)))
    }
