"""ClampMax: each element, lowered to the scalar `max`."""

from ._extremes import clamping

OPERATOR = clamping("clamp_max", "aclnnClampMax", ["max"], in_place=True)
