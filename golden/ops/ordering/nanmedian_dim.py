"""Median along one axis, of the elements that are not NaN: the lower of the two middle ones, with its index."""

from typing import Any

from opgold import declare
from opgold.declare import MaskedResult, Tensor, socs, torch

from . import _ranks, _sorting

_WRONG_SHAPE = declare.unchecked_if("if self is empty or has rank 0", lambda self: not (self.size and self.rank))


@_ranks.operator_along(
    declare.on_socs(_ranks.SUPPORTED, without=[socs.ASCEND310B, socs.ASCEND310P]),
    _WRONG_SHAPE,
    aclnn="aclnnNanMedianDim(aclTensor *self, int64_t dim, bool keepDim, aclTensor *valuesOut, aclTensor *indicesOut)",
    rules=[declare.rank_at_most(["self"]), _ranks.bfloat16_is_sorted("dim"), _ranks.axis_not_empty(declare.INVALID)],
    notes=(_ranks.TIES_NOTE, "If a row has only NaN, any of its elements may be the result.", _ranks.NAN_NOTE),
)
def nanmedian_dim(self: Tensor, soc: str, dim: int = -1, **call: Any) -> tuple[MaskedResult, ...]:
    return _ranks.along(self, dim, _ranks.middle_of_numbers, soc, call)


@nanmedian_dim.in_torch
def _in_torch(self: "torch.Tensor", dim: int, **call: Any) -> _sorting.TorchAnswer:
    return _sorting.torch_answer(self, dim, _ranks.torch_keys(self).nanmedian(dim, True).indices, **call)
