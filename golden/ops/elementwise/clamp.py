"""Clamp: each element, raised to the scalar `min` and then lowered to the scalar `max`."""

from opgold import declare
from opgold.declare import Number

from ._extremes import clamping


@declare.rule("min or max is given", declare.NULL_POINTER)
def has_limit(min: Number | None, max: Number | None) -> bool:
    return min is not None or max is not None


OPERATOR = clamping("clamp", "aclnnClamp", ["min", "max"], rules=[has_limit])
