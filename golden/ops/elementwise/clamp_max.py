"""ClampMax: limit each element to at most the scalar `max`."""

from ._extremes import clamping

OPERATOR = clamping("clamp_max", "aclnnClampMax", ["max"], in_place=True)
