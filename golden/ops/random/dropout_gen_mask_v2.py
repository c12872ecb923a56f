"""DropoutGenMask, with the dtype in which the generator gets `prob`."""

from opgold import declare
from opgold.declare import Array, DType, Ints, RandomResult, TensorSpec, dtypes

from . import _gen_mask, _generators


@_gen_mask.operator(
    aclnn=declare.aclnn(
        "aclnnDropoutGenMaskV2(aclIntArray *shape, double prob, int64_t seed, int64_t offset, "
        "aclDataType probDataType, aclTensor *out)",
        _gen_mask.NAMES,
        changed=["out"],
    ),
    inputs=_gen_mask.mask_input(),
    outputs={"out": declare.like("mask", **_generators.SEEDED)},
    rules=[*_gen_mask.RULES, _gen_mask.prob_data_type_range, _gen_mask.mask_rank],
    build=declare.by_name.merged(_gen_mask.mask_factors, _gen_mask.seed_factors, _gen_mask.dtype_factor),
    in_torch=_gen_mask.in_torch,
    notes=_gen_mask.V2_NOTES,
)
def dropout_gen_mask_v2(
    out: TensorSpec,
    size: Ints,
    soc: str,
    prob: float = 0.5,
    seed: int = 0,
    offset: int = 0,
    prob_data_type: DType = dtypes.FLOAT32,
) -> RandomResult | Array:
    return _gen_mask.v2_result(out, size, prob, prob_data_type, soc)
