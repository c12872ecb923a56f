"""Normal, with the seed and a part of the offset in tensors, which a captured graph needs."""

from opgold import declare
from opgold.declare import INVALID, RandomResult, Tensor, dtypes, socs, torch

from . import _generators, _normal


@declare.operator(
    aclnn="aclnnInplaceNormalTensor(aclTensor *selfRef, float mean, float std, aclTensor *seedTensor, "
    "aclTensor *offsetTensor, int64_t offset)",
    inputs={
        "self": _generators.overwritten({soc: _normal.DTYPES[soc] for soc in socs.FROM_A2}),
        **_generators.seed_inputs((dtypes.INT64,), INVALID),
    },
    outputs={"out": declare.like("self", **_generators.SEEDED_BY_TENSORS)},
    rules=[declare.rank_at_most(["self"]), _normal.std_not_negative, *_generators.one_number_each(INVALID)],
    factors=_generators.seed_factors,
    well_defined=[_normal.values_fit, _normal.dtype_is_documented, _normal.offset_is_aligned],
    working_bytes=_generators.WORKING_BYTES,
    notes=_normal.NOTES,
)
def normal_tensor(self: Tensor, mean: float = 0, std: float = 1, offset: int = 0) -> RandomResult:
    return _normal.result(self, mean, std)


@normal_tensor.in_torch
def _in_torch(
    self: "torch.Tensor",
    mean: float,
    std: float,
    seed_tensor: "torch.Tensor",
    offset_tensor: "torch.Tensor",
    offset: int,
) -> "torch.Tensor":
    return _normal.in_torch(self, mean, std, int(seed_tensor.item()), int(offset_tensor.item()) + offset)


HISTORY = [
    declare.changed_status("9.2.0-beta.2", "std_not_negative", declare.NULL_POINTER),
    declare.added_check(
        "9.2.0-beta.2", "seed_tensor_dtype", "offset_tensor_dtype", "seed_tensor_shape", "offset_tensor_shape"
    ),
]
