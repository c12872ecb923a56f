import math
from collections.abc import Collection, Mapping
from typing import Any

from opgold.declare import TensorSpec, socs
from opgold.golden.defects.calls import MISPLACED, is_contiguous
from opgold.golden.defects.declaration import PHASE_1, Evidence, defect
from opgold.golden.ops.random._gen_mask import is_constant

_GEN_MASK = "random/dsa_gen_bit_mask/op_host/op_api"
_SEEDS = "seed_tensor: {dtype: int64, values: [1]}\noffset_tensor: {dtype: int64, values: [0]}"
_INPUT = "input: {dtype: float32, shape: [128]}"


def _gen_mask_examples(call: str) -> dict[str, str]:
    call += "\nsize: [128]"
    return {"dropout_gen_mask": call, "dropout_gen_mask_v2": call, "dropout_gen_mask_v2_tensor": f"{call}\n{_SEEDS}"}


def _is_not_at_start(mask: TensorSpec) -> bool:
    """Whether its elements are not the first of its storage, in order."""
    return bool(mask.size) and (bool(mask.offset) or not is_contiguous(mask))


@defect(
    "aclnnDropoutV3 lets its kernel write directly to maskOut, as if maskOut were contiguous.",
    fails_as=MISPLACED,
    tensors=["mask"],
    socs=[socs.ASCEND950],
    since="8.5.0",
    evidence=Evidence(
        "ops-math", "random/drop_out_v3/op_api/aclnn_dropout_v3.cpp", "aclnnDropoutV3GetWorkspaceSize", compiled=True
    ),
    examples={"dropout": f"{_INPUT}\np: 0.5\nmask: {{strides: [2]}}"},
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
    evidence=Evidence("ops-math", f"{_GEN_MASK}/aclnn_dropout_gen_mask.cpp", "ComputeMask", compiled=True),
    examples={"dropout_gen_mask": "mask: {dtype: uint8, shape: [16], strides: [2]}\nsize: [128]\nprob: 0.5"},
)
def dropout_gen_mask_ignores_view(mask: TensorSpec, prob: float) -> bool:
    """mask has an offset or is not contiguous, and prob is neither 0 nor 1."""
    return not is_constant(prob) and _is_not_at_start(mask)


@defect(
    "aclnnDropout writes to the start of the storage of maskOut, whatever its strides and its offset.",
    fails_as=MISPLACED,
    tensors=["mask", "out"],
    socs=[socs.ASCEND910B],
    since="8.5.0",
    evidence=Evidence("ops-math", f"{_GEN_MASK}/aclnn_dropout.cpp", "ComputeMask", compiled=True),
    examples={"dropout_v1": f"{_INPUT}\np: 0.5\nmask: {{strides: [2]}}"},
)
def dropout_v1_ignores_mask_view(mask: TensorSpec, p: float, train: bool) -> bool:
    """mask has an offset or is not contiguous, train is true, and p is neither 0 nor 1."""
    return train and p not in (0, 1) and _is_not_at_start(mask)


@defect(
    "For a probability of 0 or 1, aclnnDropoutV3 and the aclnnDropoutGenMask functions ignore the view of the mask.",
    fails_as=MISPLACED,
    tensors=lambda op: ["mask"] if op == "dropout" else ["mask", "out"],
    socs=socs.SOCS,
    since="8.5.0",
    evidence=Evidence("ops-math", f"{_GEN_MASK}/dropout_common.h", "FillScalar", compiled=True),
    examples={
        "dropout": f"{_INPUT}\np: 1\nmask: {{strides: [2]}}",
        **_gen_mask_examples("mask: {dtype: uint8, shape: [16], strides: [2]}\nprob: 1"),
    },
)
def constant_mask_ignores_view(op: str, mask: TensorSpec, arguments: Mapping[str, Any]) -> bool:
    """mask has an offset or is not contiguous, and the probability is 0 or 1."""
    is_filled = arguments["p"] in (0, 1) if op == "dropout" else is_constant(arguments["prob"])
    return is_filled and _is_not_at_start(mask)


@defect(
    "The dropout functions accept a probability of NaN, because NaN is neither below 0 nor above 1.",
    fails_as="wrongly_accepted",
    breaks=["p_range", "prob_range"],
    socs=socs.SOCS,
    since="8.5.0",
    evidence=Evidence("ops-math", f"{_GEN_MASK}/aclnn_dropout_gen_mask.cpp", "CheckProbability", compiled=True),
    examples={
        **dict.fromkeys(("dropout", "dropout_v1"), f"{_INPUT}\np: nan\nexpect: reject"),
        "dropout_do_mask": """
            self: {dtype: float32, shape: [128]}
            mask: {dtype: uint8, shape: [16]}
            prob: nan
            expect: reject
        """,
        **_gen_mask_examples("mask: {dtype: uint8, shape: [16]}\nprob: nan\nexpect: reject"),
    },
)
def dropout_accepts_nan(broken: Collection[str], arguments: Mapping[str, Any]) -> bool:
    """The probability is NaN, and nothing else is wrong with the call."""
    return len(broken) == 1 and math.isnan(arguments["p" if "p" in arguments else "prob"])


@defect(
    "aclnnDropoutDoMask asks whether self and mask are empty before it checks for null pointers.",
    fails_as=["crash", "wrongly_accepted"],
    step=PHASE_1,
    breaks=["not_null"],
    socs=socs.SOCS,
    since="9.0.0-beta.1",
    fixed_in="9.2.0-beta.2",
    evidence=Evidence(
        "ops-math",
        "random/drop_out_do_mask/op_api/aclnn_dropout_do_mask.cpp",
        "aclnnDropoutDoMaskGetWorkspaceSize",
        compiled=True,
    ),
    examples={"dropout_do_mask": "self: {dtype: float32, shape: [128]}\nmask: null\nprob: 0.5\nexpect: reject"},
)
def dropout_do_mask_checks_nulls_late(self: TensorSpec | None, mask: TensorSpec | None) -> bool:
    """self or mask is null or empty."""
    return not (self and mask and self.size and mask.size)
