"""Clamp: limit each element, first to at least the scalar `min` and then to at most the scalar `max`."""

from ._extremes import clamping, has_limit

OPERATOR = clamping("clamp", "aclnnClamp", ["min", "max"], rules=[has_limit])
