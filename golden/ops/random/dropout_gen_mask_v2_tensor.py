"""DropoutGenMaskV2, with the seed and a part of the offset in tensors, which a captured graph needs."""

from opgold import declare
from opgold.declare import UNCHECKED, Arguments, Array, DType, Ints, RandomResult, TensorSpec, dtypes, socs, torch

from . import _gen_mask, _generators


def _offset_factor(offset: declare.Int = 0) -> Arguments:
    return {"offset": offset}


@_gen_mask.operator(
    aclnn=declare.aclnn(
        "aclnnDropoutGenMaskV2Tensor(aclIntArray *shape, double prob, aclTensor *seedTensor, aclTensor *offsetTensor, "
        "int64_t offset, aclDataType probDataType, aclTensor *out)",
        _gen_mask.NAMES,
        changed=["out"],
    ),
    inputs={
        **_gen_mask.mask_input(dict.fromkeys(socs.FROM_A2, (dtypes.UINT8,))),
        **_generators.seed_inputs((dtypes.INT64,), UNCHECKED, optional=True),
    },
    outputs={"out": declare.like("mask", **_generators.SEEDED_BY_TENSORS)},
    rules=[
        *_gen_mask.RULES,
        _gen_mask.prob_data_type_range,
        _generators.seeds_given,
        *_generators.one_number_each(UNCHECKED),
        _gen_mask.mask_rank,
    ],
    build=declare.by_name.merged(
        _gen_mask.mask_factors, _offset_factor, _generators.seed_factors, _gen_mask.dtype_factor
    ),
    notes=_gen_mask.V2_NOTES,
)
def dropout_gen_mask_v2_tensor(
    out: TensorSpec, size: Ints, soc: str, prob: float = 0.5, offset: int = 0, prob_data_type: DType = dtypes.FLOAT32
) -> RandomResult | Array:
    return _gen_mask.v2_result(out, size, prob, prob_data_type, soc)


@dropout_gen_mask_v2_tensor.in_torch
def _in_torch(
    mask: "torch.Tensor",
    out: TensorSpec,
    prob: float,
    seed_tensor: "torch.Tensor",
    offset_tensor: "torch.Tensor",
    offset: int,
) -> "torch.Tensor":
    return _gen_mask.in_torch(mask, out, prob, int(seed_tensor.item()), int(offset_tensor.item()) + offset)
