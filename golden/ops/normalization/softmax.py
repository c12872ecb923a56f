"""Softmax: along one axis, e to the power of each element, over the sum of those powers."""

import numpy as np

from opgold import declare
from opgold.declare import Arguments, BoundedResult, Tensor, TensorSpec, dtypes, sums, torch

from . import _bounds, _tensors

DTYPES = declare.with_bfloat16((dtypes.FLOAT16, dtypes.FLOAT32, dtypes.FLOAT64))
_EXP_ROUNDINGS = 4  # what the operator exp is allowed, with its budget
_UNLESS_EMPTY = declare.unchecked_if_empty("self")


@declare.operator(
    aclnn="aclnnSoftmax(aclTensor *self, int64_t dim, aclTensor *out)",
    # aclnnSoftmax rounds to float16 before it widens, and half_to_float does not.
    graph=_tensors.kernel_along_dim("softmax_v2", {"x": "self"}, fixed={"half_to_float": False}),
    inputs={"self": declare.tensor(_tensors.ALONG_DIM, DTYPES, scalar_ok=True, wrong_shape=_UNLESS_EMPTY)},
    outputs={"out": declare.like("self", or_float32=True, free_dtype=True, wrong_shape=_UNLESS_EMPTY)},
    rules=[declare.rank_at_most(["self"], 8, _UNLESS_EMPTY), declare.dtype_supported("out", DTYPES, _UNLESS_EMPTY)],
    accuracy="sum",
    skips_empty=True,
    defaults={"range": (-4, 4)},
    quantities=declare.around_reduced("self", "dim"),
    notes=(
        "The error allowed is relative, however small the probability. With z = x - max, t = exp(z) and T = sum t, a "
        "power may err by a = (|z| + 4) u, their sum by b = (E + sum a t) / T, and the result by "
        "(a + b + 2 u) / (1 - b).",
        _bounds.SUM_NOTE,
        "float64 has its own u, and E = K u S. Where b reaches 1/2, as it can in rows of many millions, the result is "
        "undefined. One below the normal numbers of float32, or float64, may become 0.",
        _bounds.FLOAT32_NOTE,
        "-Inf gives exactly 0. A row with NaN or +Inf, or of -Inf alone, is NaN throughout.",
        "The result is rounded to the dtype of `self` before it takes that of `out`; torch's `dtype` casts the input. "
        "So rows of TTK with `half_to_float` are not covered.",
        "With an empty `self`, the API checks only for nulls. Expect no error status for its dtype then.",
    ),
)
def softmax(self: Tensor, out: TensorSpec, dim: int = -1) -> BoundedResult:
    rows, arithmetic = _tensors.rows_along(self, dim), sums.arithmetic_of(self.dtype)
    roundoff = sums.unit_roundoff(arithmetic)
    shifted = rows - rows.max(1, keepdims=True)
    powers = np.exp(shifted)
    # The difference is rounded, and its absolute error is a relative one of the power.
    of_power = (_EXP_ROUNDINGS - _bounds.finite(shifted)) * roundoff
    total = _bounds.row_sum(powers, 0, arithmetic=arithmetic)
    of_total = (total.error + _bounds.along_rows(powers * of_power)) / total.value

    value = powers / total.value
    error = value * (of_power + of_total + 2 * roundoff) / (1 - of_total)
    may_flush = (value > 0) & (value - error < sums.smallest_normal(arithmetic))
    error = np.where(may_flush, error + sums.DOWN_TO_ZERO * value, error)
    # From here on, the error would admit a row of zeros.
    return _bounds.Bounded(value, error, of_total >= 1 / 2).result(out, self.dtype)


@softmax.in_torch
def _in_torch(self: "torch.Tensor", dim: int, out: TensorSpec, dtypes: Arguments, soc: str) -> "torch.Tensor":
    wide = self if self.dtype == torch.float64 else self.float()
    return _tensors.torch_result(wide.softmax(dim), dtypes["self"], out, soc)
