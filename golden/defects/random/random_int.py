from opgold.declare import TensorSpec, socs
from opgold.golden.defects.declaration import Evidence, defect
from opgold.golden.ops.random._integers import conversion_is_right

_CALL = "self: {dtype: int32, shape: [1000]}\nlow: -1\nhigh: 1"
_SEEDS = "seed_tensor: {dtype: int64, values: [1]}\noffset_tensor: {dtype: int64, values: [0]}"


@defect(
    "aclnnInplaceRandom converts a uniform float32 to the dtype of self, instead of rounding it down.",
    fails_as="mismatch",
    socs=socs.SOCS,
    since="8.5.0",
    evidence=Evidence(
        "ops-math",
        "random/dsa_random_uniform/op_host/op_api/aclnn_random.cpp",
        "PostProcessInplaceRandom",
        compiled=True,
    ),
    examples={"random_int": _CALL, "random_int_tensor": f"{_CALL}\n{_SEEDS}"},
)
def random_int_converts_a_float(self: TensorSpec, low: int, high: int, whole_range: bool, soc: str) -> bool:
    """
    low is negative, or high is beyond the range in which self or float32 represents every integer, or self is bool. On
    ascend950, every self of float16, bfloat16 or float32 has the defect too.
    """
    return bool(self.size) and not conversion_is_right(self, low, high, whole_range, soc)
