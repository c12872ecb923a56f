import math
from collections.abc import Collection, Mapping
from typing import Any

from opgold.declare import Number, TensorSpec, can_cast, dtypes, socs
from opgold.golden.defects.declaration import Evidence, defect
from opgold.golden.tensor.number_types import DType, Minifloat

_TABLE = Evidence("opbase", "include/nnopbase/opdev/data_type_utils.h", "kPromoteTypesLookup", compiled=True)
_OF_SELF_AND_OTHER = ("ge", "gt", "remainder", "equal")
# For each operator, the rules that its function checks only through the common dtype.
_RULES = {
    **dict.fromkeys(_OF_SELF_AND_OTHER, ("dtype", "other_dtype")),
    "gelu_backward": ("dtype", "self_dtype"),
    "clamp_tensor": ("min_dtype", "max_dtype"),
    "eq": ("dtype", "other_dtype"),
    "cat": ("promotion",),
}


def _example(usual: str, small: str) -> str:
    return f"{usual}: {{dtype: float32, shape: [2]}}\n{small}: {{dtype: float8_e5m2, shape: [2]}}\nexpect: reject"


def _passes_as_out(dtype: DType, op: str, api: str) -> bool:
    """When the common dtype is float32."""
    if op in ("ge", "gt", "eq", "equal"):
        return not isinstance(dtype, Minifloat)
    if op == "gelu_backward":
        return dtype == dtypes.FLOAT32 or not api.endswith("V2")
    return can_cast(dtypes.FLOAT32, dtype)


@defect(
    "PromoteType has no entries for 8-bit and 4-bit floats, so it returns float32 and the dtype check passes.",
    fails_as=["wrongly_accepted", "wrong_status"],
    statuses=[561103],  # where Cast does not take that dtype
    breaks=sorted({rule for rules in _RULES.values() for rule in rules}),
    socs=socs.SOCS,
    since="8.5.0",
    evidence=_TABLE,
    examples={
        **dict.fromkeys(_OF_SELF_AND_OTHER, _example("self", "other")),
        "gelu_backward": _example("grad_output", "self"),
        "clamp_tensor": _example("self", "min"),
        "cat": """
            socs: [ascend950]
            tensors: [{dtype: float32, shape: [2]}, {dtype: float8_e5m2, shape: [2]}]
            expect: reject
        """,
    },
)
def promotion_of_small_floats(
    op: str, api: str, broken: Collection[str], arguments: Mapping[str, Any], outputs: Mapping[str, TensorSpec]
) -> bool:
    """One input is an 8-bit or 4-bit float, another has a different dtype, and the call would be valid in float32."""
    found = {each.dtype for name, each in arguments.items() if isinstance(each, TensorSpec) and name not in outputs}
    is_mixed = len(found) > 1 and any(isinstance(each, Minifloat) for each in found)
    has_no_other_fault = set(broken) <= set(_RULES[op])
    return is_mixed and has_no_other_fault and all(_passes_as_out(each.dtype, op, api) for each in outputs.values())


@defect(
    "Before ascend950, PromoteType also makes aclnnEqTensor and aclnnGeScalar accept 8-bit and 4-bit floats.",
    fails_as=["wrongly_accepted", "wrong_status"],
    statuses=[561103],
    breaks=["dtype", "other_dtype"],
    socs=(*socs.BEFORE_A2, *socs.A2_A3),
    since="8.5.0",
    evidence=_TABLE,
    examples={
        "eq": _example("self", "other"),
        "ge_scalar": "self: {dtype: float8_e5m2, shape: [2]}\nother: 1\nexpect: reject",
    },
)
def promotion_of_small_floats_before_950(
    op: str, api: str, broken: Collection[str], self: TensorSpec, other: TensorSpec | Number, out: TensorSpec
) -> bool:
    """
    One input is an 8-bit or 4-bit float, and the call would be valid in float32. The other input is a tensor of a
    different dtype, or a scalar that is not a finite float.
    """
    if isinstance(other, TensorSpec):
        return promotion_of_small_floats.trigger(op, api, broken, {"self": self, "other": other}, {"out": out})
    keeps_dtype = isinstance(other, float) and math.isfinite(other)
    is_small = isinstance(self.dtype, Minifloat) and not isinstance(out.dtype, Minifloat)
    return is_small and len(broken) == 1 and not keeps_dtype
