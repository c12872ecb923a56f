from collections.abc import Collection, Mapping
from typing import Any

from opgold.declare import TensorSpec, can_cast, dtypes, socs
from opgold.golden.defects.declaration import Evidence, defect
from opgold.golden.tensor.number_types import DType, Minifloat

_OF_SELF_AND_OTHER = ("ge", "gt", "remainder", "equal")
# For each operator, the rules that its function checks only through the common dtype.
_RULES = {
    **dict.fromkeys(_OF_SELF_AND_OTHER, ("dtype", "other_dtype")),
    "gelu_backward": ("dtype", "self_dtype"),
    "clamp_tensor": ("min_dtype", "max_dtype"),
}


def _example(usual: str, small: str) -> str:
    return f"{usual}: {{dtype: float32, shape: [2]}}\n{small}: {{dtype: float8_e5m2, shape: [2]}}\nexpect: reject"


def _passes_as_out(dtype: DType, op: str, api: str) -> bool:
    """When the common dtype is float32."""
    if op in ("ge", "gt", "equal"):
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
    evidence=Evidence("opbase", "include/nnopbase/opdev/data_type_utils.h", "kPromoteTypesLookup", compiled=True),
    examples={
        **dict.fromkeys(_OF_SELF_AND_OTHER, _example("self", "other")),
        "gelu_backward": _example("grad_output", "self"),
        "clamp_tensor": _example("self", "min"),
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
