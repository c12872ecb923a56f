"""Random, with the seed and a part of the offset in tensors, which a captured graph needs."""

from opgold import declare
from opgold.declare import ErrorStatus, RandomResult, Tensor, TensorSpec, dtypes, socs, torch

from . import _generators, _integers


def _wrong_seed(self: TensorSpec | None, whole_range: bool, soc: str) -> ErrorStatus:
    """561103, or 161002 with whole_range; not checked on Atlas A2 and A3, or if self is empty."""
    if soc in socs.A2_A3 or not (self and self.size):
        return declare.UNCHECKED
    return declare.INVALID if whole_range else declare.INNER_ERROR


@declare.operator(
    aclnn=list(_integers.functions("Tensor", "aclTensor *seedTensor, aclTensor *offsetTensor")),
    inputs={
        "self": _generators.overwritten({soc: _integers.DTYPES[soc] for soc in socs.FROM_A2}),
        **_generators.seed_inputs((dtypes.INT64,), _wrong_seed, optional=True),
    },
    outputs={"out": declare.like("self", **_generators.SEEDED_BY_TENSORS)},
    rules=[*_integers.RULES, _generators.seeds_given, *_generators.one_number_each(declare.UNCHECKED)],
    dtype_status=_integers.DTYPE_STATUS,
    factors=_generators.seed_factors,
    well_defined=[_integers.conversion_is_right, _integers.offset_is_aligned],
    working_bytes=_generators.WORKING_BYTES,
    notes=_integers.NOTES,
)
def random_int_tensor(
    self: Tensor, low: int = 0, high: int = 2, whole_range: bool = False, offset: int = 0
) -> RandomResult:
    return _integers.result(self, low, high, whole_range)


@random_int_tensor.in_torch
def _in_torch(
    self: "torch.Tensor",
    low: int,
    high: int,
    whole_range: bool,
    seed_tensor: "torch.Tensor",
    offset_tensor: "torch.Tensor",
    offset: int,
) -> "torch.Tensor":
    return _integers.in_torch(self, low, high, whole_range, int(seed_tensor.item()), int(offset_tensor.item()) + offset)


HISTORY = [
    declare.added_check("9.2.0-beta.2", "dtype", when=_integers.is_complex),
    declare.changed_status("9.2.0-beta.2", "not_null", declare.INNER_ERROR),
    declare.added_check("9.1.0", "seed_tensor_dtype", "offset_tensor_dtype"),
    declare.added_function("9.1.0", "aclnnInplaceRandomWithoutFromToTensor"),
]
