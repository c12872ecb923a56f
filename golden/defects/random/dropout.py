from opgold.declare import TensorSpec, socs
from opgold.golden.defects.calls import MISPLACED, is_contiguous
from opgold.golden.defects.declaration import Evidence, defect


@defect(
    "aclnnDropoutV3 lets its kernel write to maskOut itself, as if that were contiguous.",
    fails_as=MISPLACED,
    tensors=["mask"],
    socs=[socs.ASCEND950],
    since="8.5.0",
    evidence=Evidence("ops-math", "random/drop_out_v3/op_api/aclnn_dropout_v3.cpp", "aclnnDropoutV3GetWorkspaceSize"),
    examples={"dropout": "input: {dtype: float32, shape: [128]}\np: 0.5\nmask: {strides: [2]}"},
)
def dropout_ignores_mask_strides(mask: TensorSpec, p: float) -> bool:
    """mask is not contiguous, and p is neither 0 nor 1."""
    return p not in (0, 1) and not is_contiguous(mask)


@defect(
    "aclnnDropoutGenMask writes to the start of the storage of out, whatever its strides and its offset.",
    fails_as=MISPLACED,
    tensors=["mask", "out"],
    socs=socs.A2_A3,
    since="8.5.0",
    evidence=Evidence("ops-math", "random/dsa_gen_bit_mask/op_host/op_api/aclnn_dropout_gen_mask.cpp", "ComputeMask"),
    examples={"dropout_gen_mask": "mask: {dtype: uint8, shape: [16], strides: [2]}\nsize: [128]\nprob: 0.5"},
)
def dropout_gen_mask_ignores_view(mask: TensorSpec, prob: float) -> bool:
    """mask has an offset or is not contiguous, and prob is neither 0 nor 1."""
    return prob not in (0, 1) and bool(mask.size) and (bool(mask.offset) or not is_contiguous(mask))
