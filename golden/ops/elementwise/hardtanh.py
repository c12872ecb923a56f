"""Hardtanh: limit each element, first to at least the scalar `min_val` and then to at most the scalar `max_val`."""

from opgold import declare
from opgold.declare import Number

from ._extremes import CLAMPED, clamped, clip_kernel
from ._scalars import scalar


@declare.rule("neither limit is bool or complex")
def promotion(min_val: Number, max_val: Number) -> bool:
    return {type(min_val), type(max_val)} <= {int, float}


def _is_ordered_once_cut(min_val: float, max_val: float) -> bool:
    return isinstance(min_val, int) and (max_val < -(2**63) or int(max_val) >= min_val)


@declare.rule(
    "min_val is not above max_val",
    declare.unchecked_if(
        "if min_val is an integer, and max_val is not below it after a cast to int64", _is_ordered_once_cut
    ),
    needs=[promotion],
)
def limits_ordered(min_val: float, max_val: float) -> bool:
    return not min_val > max_val


def limits_are_comparable(min_val: Number, max_val: Number) -> bool:
    """An integer min_val with a max_val that int64 cannot represent. aclnn_hardtanh.cpp compares them in int64."""
    return not isinstance(min_val, int) or abs(max_val) < 2**63


OPERATOR = declare.unary(
    "hardtanh",
    api=declare.aclnn(
        "aclnnHardtanh(aclTensor *self, aclScalar *clipValueMin, aclScalar *clipValueMax, aclTensor *out)",
        {"clipValueMin": "min_val", "clipValueMax": "max_val"},
    ),
    in_place=True,
    attributes=[scalar("min_val", -1), scalar("max_val", 1)],
    scalars=["min_val", "max_val"],
    promotion=lambda self: self.dtype,
    dtypes=CLAMPED,
    casts_out=False,
    exact=True,
    reference=lambda self, min_val, max_val: clamped(self, min_val, max_val),
    integer=lambda self, min_val, max_val: clamped(self, min_val, max_val),
    in_torch=lambda self, min_val, max_val: self.clamp(min_val, max_val),
    rules=[promotion, limits_ordered],
    ranges={"self": (-8, 8)},
    in_chunks=True,
    kernels=[clip_kernel("min_val", "max_val")],
    well_defined=(limits_are_comparable,),
    notes=(
        "Unlike in clamp, the limits are cast to the dtype of self, so their fraction is truncated for an integer "
        "self. A NaN gives NaN.",
    ),
)
