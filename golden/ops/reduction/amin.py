"""Amin: the smallest element along the axes in `dim`."""

from . import _extremes

OPERATOR = _extremes.along_axes("min", ["aclnnAmin(aclTensor *self, aclIntArray *dim, bool keepDim, aclTensor *out)"])
