"""Kthvalue: the k-th smallest element along one axis, with its index."""

from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import MaskedResult, Tensor, TensorSpec, dtypes, shapes, socs, torch

from . import _ranks, _sorting

DTYPES = declare.on_socs(_ranks.SUPPORTED, on_950=dtypes.WIDE_UNSIGNED, without=[socs.ASCEND310B])


@declare.rule("k is from 1 to the length of the axis, which is 1 at rank 0", needs=["dim_range"])
def k_range(self: TensorSpec, k: int, dim: int) -> bool:
    return 1 <= k <= shapes.count_of(self.shape, dim)


@_ranks.operator_along(
    DTYPES,
    aclnn="aclnnKthvalue(aclTensor *self, int64_t k, int64_t dim, bool keepdim, aclTensor *valuesOut, "
    "aclTensor *indicesOut)",
    rules=[
        declare.rank_at_most(["self"]),
        k_range,
        *(declare.loose_shape(name, declare.unchecked_if_empty("self")) for name in ("values_out", "indices_out")),
    ],
    notes=(
        _ranks.TIES_NOTE,
        "A NaN sorts above inf, or by its bits, as in [sort](sort.md).",
        _ranks.NAN_NOTE,
        "The kernel KthValue has no proto, and so cannot be in a graph.",
    ),
)
def kthvalue(self: Tensor, soc: str, k: int = 1, dim: int = -1, **call: Any) -> tuple[MaskedResult, ...]:
    return _ranks.along(self, dim, lambda is_nan: np.full(len(is_nan), k - 1), soc, call, by_bits=True)


@kthvalue.in_torch
def _in_torch(self: "torch.Tensor", k: int, dim: int, **call: Any) -> _sorting.TorchAnswer:
    return _sorting.torch_answer(self, dim, _ranks.torch_keys(self).kthvalue(k, dim, True).indices, **call)
