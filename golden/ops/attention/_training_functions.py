"""The aclnn functions of attention for training, and what each adds to the first."""

from typing import Any, Literal, get_args

from opgold import declare
from opgold.declare import UNCHECKED, Ints, TensorSpec, dtypes

from ._layouts import PACKED

Function = Literal["v1", "v2", "v3", "v4"]
ENDS = ("actual_seq_qlen", "actual_seq_kvlen")
SCALE_THEN_SHIFT, SHIFT_THEN_SCALE = 0, 1  # of pse_type
BY_TOKEN = "same_as_input"  # of softmax_out_layout
NOTE = (
    "`function` chooses the version of the aclnn function, and lists of lengths choose its VarLen form. V2 adds "
    "`pse_type`. V3 and V4 exist only for TND: V3 adds the two ropes, which make each head of `query` and `key` "
    "longer, and V4 adds `softmax_out_layout`."
)


def _prototype(function: Function, *, is_packed: bool) -> declare.Prototype:
    has_pse_type = function in ("v2", "v3")
    operands = ["query", "queryRope", "key", "keyRope"] if function == "v3" else ["query", "key"]
    operands += ["value", "realShiftOptional", "dropMaskOptional", "paddingMaskOptional", "attenMaskOptional"]
    lengths = {"actualSeqQLenOptional": ENDS[0], "actualSeqKvLenOptional": ENDS[1]} if is_packed else {}
    starts = ["qStartIdxOptional", "kvStartIdxOptional"] if has_pse_type else []
    parameters = [
        *(f"aclTensor *{name}" for name in operands),
        *(f"aclIntArray *{name}" for name in ("prefixOptional", *lengths, *starts)),
        "double scaleValue, double keepProb, int64_t preTokens, int64_t nextTokens, int64_t headNum",
        "char *inputLayout, int64_t innerPrecise, int64_t sparseMode",
        *(["int64_t pseType"] if has_pse_type else ["char *softmaxOutLayout"] if function == "v4" else []),
        *(f"aclTensor *{name}Out" for name in ("softmaxMax", "softmaxSum", "softmaxOut", "attentionOut")),
    ]
    null: dict[str, Any] = dict.fromkeys(
        ("dropMaskOptional", "paddingMaskOptional", "prefixOptional", "softmaxOutOut", *starts)
    )
    name = f"aclnnFlashAttention{'VarLen' * is_packed}Score{function.upper().removeprefix('V1')}"
    return declare.aclnn(
        f"{name}({', '.join(parameters)})",
        null | lengths | {"keepProb": lambda: 1.0},
        given={"function": function} | dict.fromkeys(() if is_packed else ENDS),
    )


PROTOTYPES = (
    *(_prototype(function, is_packed=False) for function in get_args(Function)[:2]),
    *(_prototype(function, is_packed=True) for function in get_args(Function)),
)


def is_aligned(head_size: int) -> bool:
    """Other heads are padded before the kernel sees them."""
    return head_size % (16 if head_size < 196 else 128) == 0


@declare.rule(
    "V3 and V4 have lists of lengths; V3 has both ropes, and no other version has a rope; pse_type is 1, or in V2 "
    "with real_shift also 0; softmax_out_layout is empty, or in V4 also same_as_input",
    UNCHECKED,
)
def function_takes_arguments(
    function: Function,
    real_shift: TensorSpec | None,
    query_rope: TensorSpec | None,
    key_rope: TensorSpec | None,
    actual_seq_qlen: Ints | None,
    pse_type: int,
    softmax_out_layout: str | None,
) -> bool:
    return (
        (function in ("v1", "v2") or actual_seq_qlen is not None)
        and bool(query_rope) == bool(key_rope) == (function == "v3")
        and (pse_type == SHIFT_THEN_SCALE or (pse_type == SCALE_THEN_SHIFT and function == "v2" and bool(real_shift)))
        and softmax_out_layout in ("", BY_TOKEN if function == "v4" else "")
    )


@declare.rule(
    "the ropes have the tokens and heads of query and key, and the same size, which is a multiple of 8; value has the "
    "heads of key, which need no padding; inner_precise is not 2",
    UNCHECKED,
    needs=[function_takes_arguments, "lengths"],
)
def rope_shapes(
    query: TensorSpec, key: TensorSpec, value: TensorSpec, query_rope: TensorSpec, key_rope: TensorSpec, **given: Any
) -> bool:
    size = (0, *query_rope.shape)[-1]
    if given["input_layout"] != PACKED or not size or size % 8 or given["inner_precise"] == 2:
        return False
    fits = (query_rope.shape, key_rope.shape) == ((*query.shape[:2], size), (*key.shape[:2], size))
    return fits and value.shape == key.shape and is_aligned(key.shape[2])


@declare.rule(
    "with the ropes, the dtype is bfloat16, a rope is no longer than a head, and there is a mask",
    # The function turns each of its findings into 161001.
    declare.unchecked_if_empty("query", otherwise=declare.ErrorStatus((161001, 161002))),
    needs=[rope_shapes, "dtype"],
)
def ropes_supported(
    query: TensorSpec, query_rope: TensorSpec, key_rope: TensorSpec, atten_mask: TensorSpec | None
) -> bool:
    is_bfloat16 = query.dtype == query_rope.dtype == key_rope.dtype == dtypes.BFLOAT16
    return is_bfloat16 and query_rope.shape[2] <= query.shape[2] and bool(atten_mask)


RULES = (function_takes_arguments, rope_shapes, ropes_supported)
