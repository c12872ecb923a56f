"""Roll: move the elements along each axis of `dims`. Elements that pass the end return at the start."""

import numpy as np

from opgold import declare
from opgold.declare import Array, Ints, Tensor, TensorSpec, dtypes, socs, torch

_EVERYWHERE = (
    dtypes.FLOAT16,
    dtypes.FLOAT32,
    dtypes.BOOL,
    dtypes.INT8,
    dtypes.UINT8,
    dtypes.INT32,
    dtypes.UINT32,
    dtypes.INT64,
)
DTYPES = {
    **dict.fromkeys((socs.ASCEND310P, socs.ASCEND910), _EVERYWHERE),
    **dict.fromkeys(socs.A2_A3, (*_EVERYWHERE, dtypes.BFLOAT16, dtypes.INT16)),
    socs.ASCEND950: (*_EVERYWHERE, dtypes.BFLOAT16, dtypes.INT16, dtypes.COMPLEX64),
}
_ON_CORE = declare.on_950(*(each for each in DTYPES[socs.ASCEND950] if each not in (dtypes.BOOL, dtypes.INT16)))


@declare.rule("shifts has one item for each of dims, or one if dims is empty")
def shifts_count(shifts: Ints, dims: Ints) -> bool:
    return len(shifts) == max(len(dims), 1)


@declare.rule("self is not int16; the API accepts int16, but ascend950 has no kernel for it", socs=[socs.ASCEND950])
def has_kernel(self: TensorSpec) -> bool:
    return self.dtype != dtypes.INT16


@declare.operator(
    aclnn=declare.aclnn(
        "aclnnRoll(aclTensor *x, aclIntArray *shifts, aclIntArray *dims, aclTensor *out)",
        {"x": "self"},
        limits=(has_kernel,),
    ),
    graph=declare.NameMap("roll", {"x": "self"}, required=["shifts"], node=declare.Node("y", _ON_CORE, least_rank=1)),
    inputs={"self": declare.tensor(dtypes=DTYPES, copied=True)},
    outputs={"out": declare.like("self")},
    rules=[
        shifts_count,
        declare.rank_at_most(["self"]),
        declare.axis_in_range("dims", "self", declare.unchecked_if_empty("self")),
    ],
    defaults={"shifts": (2,)},
    axis="dims",
    quantities=declare.around_reduced("self", "dims"),
    notes=(
        "Without dims, the operator rolls the elements in row-major order. An axis may occur twice, and a shift may "
        "have any size.",
        "Upstream's golden.py raises an error for bfloat16.",
    ),
)
def roll(self: Tensor, shifts: Ints, dims: Ints = ()) -> Array:
    rolled = self.data if dims else self.data.reshape(-1)
    for shift, axis in zip(shifts, dims or (0,), strict=True):
        length = max(rolled.shape[axis], 1)
        rolled = np.take(rolled, (np.arange(rolled.shape[axis]) - shift % length) % length, axis)
    return rolled.reshape(self.shape)


@roll.in_torch
def _in_torch(self: "torch.Tensor", shifts: Ints, dims: Ints) -> "torch.Tensor":
    lengths = [self.shape[axis] for axis in dims] or [self.numel()]
    return self.roll([shift % max(length, 1) for shift, length in zip(shifts, lengths, strict=True)], dims)


HISTORY = [
    declare.added_dtypes("9.2.0-beta.2", "self", dtypes.COMPLEX64),
    declare.added_dtypes("9.1.0", "self", dtypes.INT16),
]
