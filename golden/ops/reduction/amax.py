"""Amax: the largest element along the axes in `dim`."""

from opgold import declare

from . import _extremes


def _read_call(dims: declare.Ints | None = None, noopWithEmptyDims: bool = False) -> declare.Arguments:
    if noopWithEmptyDims and not dims:
        raise declare.NotCoveredError("without axes, noopWithEmptyDims makes it a copy")
    return {}


_V2 = declare.aclnn(
    "aclnnMaxV2(aclTensor *self, aclIntArray *dims, bool keepDims, bool noopWithEmptyDims, aclTensor *out)",
    {"dims": "dim", "keepDims": "keepdim", "noopWithEmptyDims": lambda dim: bool(dim)},  # it counts only without axes
    given={"v2": True},
    read=_read_call,
)
_AMAX = declare.aclnn("aclnnAmax(aclTensor *self, aclIntArray *dim, bool keepDim, aclTensor *out)", given={"v2": False})
_NOTE = "`v2` chooses aclnnMaxV2. Its copy of a tensor without axes is not modelled."

OPERATOR = _extremes.along_axes("max", [_AMAX, _V2], [declare.Attribute("v2", declare.Flag, default=False)], [_NOTE])
