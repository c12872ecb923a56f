"""All: whether no element along the axes in `dim` is zero."""

from opgold import declare
from opgold.declare import dtypes

from . import _axes, _logical

OPERATOR = _logical.truth(
    "all", "aclnnAll", [dtypes.BOOL, *dtypes.FLOATS], [*_axes.DIM_RULES, declare.no_private_format(["self"])]
)
