"""ClampMin: limit each element to at least the scalar `min`."""

from ._extremes import clamping

OPERATOR = clamping("clamp_min", "aclnnClampMin", ["min"])
