"""Median along one axis: the lower of the two middle elements, with its index. Any NaN gives NaN."""

from typing import Any

from opgold import declare
from opgold.declare import MaskedResult, Tensor, TensorSpec, dtypes, socs, torch

from . import _ranks, _sorting


@declare.rule("bfloat16 has at least one axis", declare.INNER_ERROR, needs=["dim_range"], socs=socs.A2_A3)
def bfloat16_rank(self: TensorSpec) -> bool:
    return self.dtype != dtypes.BFLOAT16 or self.rank > 0


@_ranks.operator_along(
    declare.on_socs(_ranks.SUPPORTED, without=[socs.ASCEND310B]),
    aclnn="aclnnMedianDim(aclTensor *self, int64_t dim, bool keepDim, aclTensor *valuesOut, aclTensor *indicesOut)",
    rules=[
        declare.rank_at_most(["self"]),
        _ranks.bfloat16_is_sorted("dim"),
        _ranks.axis_not_empty(declare.UNCHECKED),
        bfloat16_rank,
    ],
    notes=(
        _ranks.TIES_NOTE,
        "The document does not mention NaN. On Atlas A2 and A3 the API returns the NaN, as torch does. On ascend950 "
        "the API only sorts the NaN, so a row with a NaN is undefined there.",
        _ranks.NAN_NOTE,
    ),
)
def median_dim(self: Tensor, soc: str, dim: int = -1, **call: Any) -> tuple[MaskedResult, ...]:
    return _ranks.along(self, dim, _ranks.middle, soc, call, knows_nan=soc != socs.ASCEND950)


@median_dim.in_torch
def _in_torch(self: "torch.Tensor", dim: int, **call: Any) -> _sorting.TorchAnswer:
    return _sorting.torch_answer(self, dim, _ranks.torch_keys(self).median(dim, True).indices, **call)
