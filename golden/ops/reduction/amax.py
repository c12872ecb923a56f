"""Amax: the largest element along the axes in `dim`."""

from opgold import declare

from . import _extremes

_V2 = declare.aclnn(
    "aclnnMaxV2(aclTensor *self, aclIntArray *dims, bool keepDims, bool noopWithEmptyDims, aclTensor *out)",
    {"dims": "dim", "keepDims": "keepdim", "noopWithEmptyDims": lambda dim: bool(dim)},  # it counts only without axes
    given={"v2": True},
)
_AMAX = declare.aclnn("aclnnAmax(aclTensor *self, aclIntArray *dim, bool keepDim, aclTensor *out)", given={"v2": False})

OPERATOR = _extremes.along_axes("max", [_AMAX, _V2], [declare.Attribute("v2", declare.Flag, default=False)])
