"""LogSumExp: the logarithm of the sum of the exponentials along the axes in `dim`."""

from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import DType, Ints, Shape, Tensor, TensorSpec, dtypes, fills, shapes, socs, torch

from . import _axes, _plain

_DTYPES = _plain.from_310p([each for each in _plain.COMPARABLE if each != dtypes.FLOAT64])
_RESULTS = _plain.from_310p(declare.FLOATS)
_LARGEST_UNSHIFTED = 8


def _result(self: TensorSpec, dim: Ints, keepdim: bool, soc: str) -> TensorSpec:
    dtype = self.dtype if self.dtype in _RESULTS[soc] else dtypes.FLOAT32
    return TensorSpec(dtype, shapes.reduced(self.shape, dim, keepdim))


def _may_be_large(self: TensorSpec) -> bool:
    fill = self.fill
    is_small = isinstance(fill, fills.Uniform) and not fill.include and max(-fill.low, fill.high) <= _LARGEST_UNSHIFTED
    return bool(self.marks) or not is_small


@_plain.operator(
    _DTYPES,
    declare.tensor(_result, needs=["dim_range"]),
    aclnn="aclnnLogSumExp(aclTensor *self, aclIntArray *dim, bool keepDim, aclTensor *out)",
    graph=_plain.kernel(
        "reduce_log_sum_exp",
        declare.FLOATS,
        not_sent={"it is the API that subtracts the largest element": _may_be_large},
    ),
    rules=[
        declare.dtype_supported("out", _RESULTS),
        declare.rank_at_most(["self"]),
        *_axes.DIM_RULES,
        declare.no_private_format(["self"], declare.unchecked_if_empty("self"), [socs.ASCEND950]),
    ],
    accuracy="sum",
    notes=(
        f"{_plain.EVERY_AXIS} If there are no elements, the result is -Inf.",
        "The result is computed in float32, also for integers, after the largest element is subtracted. `out` may be "
        "any float of the SoC, and is float32 for integers by default.",
    ),
)
def logsumexp(self: Tensor, dim: Ints, out: TensorSpec) -> declare.BoundedArray:
    if not self.data.size:
        return declare.bounded(np.full(out.shape, -np.inf))
    x, axes = declare.rounded_input(self, dtypes.FLOAT32), shapes.axes_of(self.shape, dim)
    shift = declare.bounded(np.nan_to_num(x.value.max(axes, keepdims=True), posinf=0, neginf=0))
    logarithm: Any = np.log(declare.exp(x - shift).sum(axes, keepdims=True))
    # A kernel may leave a small shift out, and its exponentials then err by more.
    unshifted = 6 * declare.results.unit_roundoff(dtypes.FLOAT32) * np.minimum(np.abs(shift.value), _LARGEST_UNSHIFTED)
    total: declare.BoundedArray = shift + logarithm
    return total.widened(unshifted).reshape(out.shape)


@logsumexp.in_torch
def _in_torch(self: "torch.Tensor", dim: Ints, out: TensorSpec) -> "torch.Tensor":
    return self.float().logsumexp(shapes.axes_of(tuple(self.shape), dim) or [0]).reshape(out.shape)


@logsumexp.factors
def _factors(
    dtype: DType, shape: Shape, range: declare.Range | None, out_dtype: declare.DTypeName | None = None
) -> declare.Arguments:
    """Without a `range`, integers are small enough that many of them affect the result."""
    bounds = range or ((0, 5) if isinstance(dtype, declare.Integer) and dtype != dtypes.BOOL else None)
    self = declare.random_tensor(dtype, shape, bounds, _DTYPES[socs.ASCEND950])
    return {"self": self, "out": {"dtype": out_dtype} if out_dtype else {}}


HISTORY = [declare.added_check("9.2.0-beta.2", "format")]
