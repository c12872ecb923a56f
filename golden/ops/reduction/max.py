"""Max: the largest element of a whole tensor."""

from . import _extremes

OPERATOR = _extremes.of_all("max", "aclnnMax")
