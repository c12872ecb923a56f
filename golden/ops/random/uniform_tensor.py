"""Uniform, with the seed and a part of the offset in tensors, which a captured graph needs."""

from opgold import declare
from opgold.declare import ErrorStatus, RandomResult, Status, Tensor, dtypes, socs, torch

from . import _generators, _uniform


def _checked(status: ErrorStatus) -> Status:
    words = "on Atlas A2 and A3, or if self is empty"
    return declare.unchecked_if(words, lambda self, soc: soc in socs.A2_A3 or not (self and self.size), status)


@declare.operator(
    aclnn=declare.aclnn(
        "aclnnInplaceUniformTensor(aclTensor *selfRef, double from, double to, aclTensor *seedTensor, "
        "aclTensor *offsetTensor, uint64_t offset)",
        {"from": "low", "to": "high"},
    ),
    inputs={
        "self": _generators.overwritten({soc: _uniform.DTYPES[soc] for soc in socs.FROM_A2}),
        **_generators.seed_inputs((dtypes.INT64, dtypes.UINT64), _checked(declare.INVALID), optional=True),
    },
    outputs={"out": declare.like("self", **_generators.SEEDED_BY_TENSORS)},
    rules=[
        declare.rank_at_most(["self"]),
        _uniform.ends_in_order,
        _generators.seeds_given.but(status=_checked(declare.NULL_POINTER)),
        *_generators.one_number_each(declare.UNCHECKED),
    ],
    factors=_generators.seed_factors,
    well_defined=[_uniform.ends_fit, _uniform.offset_is_aligned],
    working_bytes=_generators.WORKING_BYTES,
    notes=_uniform.NOTES,
)
def uniform_tensor(self: Tensor, low: float = 0, high: float = 1, offset: int = 0) -> RandomResult:
    return _uniform.result(self, low, high)


@uniform_tensor.in_torch
def _in_torch(
    self: "torch.Tensor",
    low: float,
    high: float,
    seed_tensor: "torch.Tensor",
    offset_tensor: "torch.Tensor",
    offset: int,
) -> "torch.Tensor":
    return _uniform.in_torch(self, low, high, int(seed_tensor.item()), int(offset_tensor.item()) + offset)


HISTORY = [declare.added_check("9.2.0-beta.2", "seeds_given", "seed_tensor_dtype", "offset_tensor_dtype")]
