"""Any: whether some element along the axes in `dim` is not zero."""

from opgold import declare
from opgold.declare import dtypes

from . import _axes, _logical

_IN_RANGE, _DISTINCT = _axes.DIM_RULES

OPERATOR = _logical.truth(
    "any",
    "aclnnAny",
    [dtypes.BOOL, dtypes.FLOAT32],
    [
        _IN_RANGE,
        _DISTINCT.but(status=declare.UNCHECKED),
        declare.loose_shape("out", declare.unchecked_if_empty("self")),
    ],
)
