"""Median of all elements that are not NaN: the lower of the two middle elements."""

import numpy as np

from opgold import declare
from opgold.declare import MaskedResult, Tensor, TensorSpec, socs, torch

from . import _ranks


def has_a_result(self: TensorSpec) -> bool:
    """An empty tensor of integers, for which aclnn_median.cpp converts NaN."""
    return self.size > 0 or not isinstance(self.dtype, declare.Integer)


@_ranks.operator_of_all(
    declare.on_socs(_ranks.SUPPORTED, without=[socs.ASCEND310B, socs.ASCEND310P]),
    "aclnnNanMedian(aclTensor *self, aclTensor *out)",
    well_defined=[has_a_result],
    notes=(
        "If there is no element other than NaN, the result is NaN, and undefined for an integer. -0 equals 0.",
        _ranks.NAN_NOTE,
    ),
)
def nanmedian(self: Tensor, out: TensorSpec, soc: str) -> MaskedResult:
    if self.data.size:
        return _ranks.of_all(self, _ranks.middle_of_numbers, soc, out)
    is_float = np.full(out.shape, isinstance(self.dtype, declare.Float))
    value = declare.scalars.in_dtype(np.nan if is_float.all() else 0, self.dtype).elements()[0]
    return MaskedResult(np.full(out.shape, value), ~is_float, is_float)


@nanmedian.in_torch
def _in_torch(self: "torch.Tensor", out: TensorSpec) -> "torch.Tensor":
    if not self.numel():
        return self.new_full(out.shape, torch.nan if self.is_floating_point() else 0)
    return _ranks.torch_keys(self).nanmedian().to(self.dtype).reshape(out.shape)
