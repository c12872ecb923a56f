"""Min: the smallest element of a whole tensor."""

from . import _extremes

OPERATOR = _extremes.of_all("min", "aclnnMin")
