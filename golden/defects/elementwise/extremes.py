from collections.abc import Mapping

from opgold.declare import Integer, Number, Tensor, TensorSpec, dtypes, socs
from opgold.golden.defects.declaration import Evidence, defect

_NARROW_OUT = "self: {{dtype: int32, values: [{}]}}\nother: {{dtype: int32, values: [5]}}\nout: {{dtype: int8}}"


@defect(
    "aclnnMaximum and aclnnMinimum cast integers to a narrower out before they compare them.",
    fails_as="mismatch",
    socs=[socs.ASCEND950],
    since="9.1.0",
    evidence=Evidence("ops-math", "math/maximum/op_api/aclnn_maximum.cpp", "GetComputeType", compiled=True),
    examples={"maximum": _NARROW_OUT.format(-200), "minimum": _NARROW_OUT.format(200)},
)
def extremes_compared_in_out(self: TensorSpec, other: TensorSpec, out: TensorSpec, data: Mapping[str, Tensor]) -> bool:
    """Both inputs have the same integer dtype, and have an element that the integer dtype of out cannot represent."""
    if not (out.size and isinstance(self.dtype, Integer) and isinstance(out.dtype, Integer)):
        return False
    if self.dtype != other.dtype or out.dtype in (self.dtype, dtypes.BOOL):
        return False
    (low, high), arrays = out.dtype.bounds, (data[name].data for name in ("self", "other"))
    return any(int(each.min()) < low or int(each.max()) > high for each in arrays)


@defect(
    "If the lower limit is an integer, aclnnHardtanh casts the upper limit to int64, which overflows on x86_64.",
    fails_as="wrongly_rejected",
    statuses=[161002],
    socs=socs.SOCS,
    since="8.5.0",
    evidence=Evidence(
        "ops-math", "conversion/clip_by_value_v2/op_api/aclnn_hardtanh.cpp", "CheckMinMaxValue", compiled=True
    ),
    examples={"hardtanh": "self: {dtype: float32, values: [1]}\nmin_val: 0\nmax_val: inf"},
)
def hardtanh_limits_in_int64(min_val: Number, max_val: Number) -> bool:
    """min_val is an integer, and max_val a float that int64 cannot represent."""
    return isinstance(min_val, int) and isinstance(max_val, float) and not abs(max_val) < 2**63
