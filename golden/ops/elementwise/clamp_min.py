"""ClampMin: each element, raised to the scalar `min`."""

from ._extremes import clamping

OPERATOR = clamping("clamp_min", "aclnnClampMin", ["min"])
