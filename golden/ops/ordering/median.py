"""Median of all elements: the lower of the two middle elements. Any NaN gives NaN."""

import math

import numpy as np

from opgold import declare
from opgold.declare import DType, MaskedResult, Tensor, TensorSpec, dtypes, socs, torch

from . import _ranks


def _of_nothing(dtype: DType) -> float:
    is_wide = isinstance(dtype, declare.Integer) and dtype in (dtypes.INT32, dtypes.INT64)
    return -(2 ** (dtype.bits - 1)) if is_wide else 0 if isinstance(dtype, declare.Integer) else math.nan


@_ranks.operator_of_all(
    declare.on_socs(_ranks.SUPPORTED, without=[socs.ASCEND310B]),
    declare.aclnn("aclnnMedian(aclTensor *self, aclTensor *valuesOut)", {"valuesOut": "out"}),
    notes=(
        "An empty tensor gives NaN, the smallest int32 or int64, or 0 in a narrower integer.",
        "-0 equals 0.",
        _ranks.NAN_NOTE,
    ),
)
def median(self: Tensor, out: TensorSpec, soc: str) -> MaskedResult:
    if self.data.size:
        return _ranks.of_all(self, _ranks.middle, soc, out)
    value = np.full(out.shape, declare.scalars.in_dtype(_of_nothing(self.dtype), self.dtype).elements()[0])
    return MaskedResult(value, np.zeros(out.shape, np.bool_), np.isnan(self.dtype.widen(value)))


@median.in_torch
def _in_torch(self: "torch.Tensor", out: TensorSpec) -> "torch.Tensor":
    if not self.numel():
        return self.new_full(out.shape, _of_nothing(out.dtype))
    return _ranks.torch_keys(self).median().to(self.dtype).reshape(out.shape)
