"""Both implementations of a mean in the dtype `dtype`, which is then cast to that of `out`."""

from dataclasses import replace

import numpy as np

from opgold import declare
from opgold.declare import Complex, DType, Integer, Ints, Tensor, TensorSpec, shapes, torch

from . import _totals


def _of_integers(self: Tensor, dtype: Integer, fold: _totals.Fold, count: int) -> declare.MaskedResult:
    terms, _ = _totals.integer_terms(self, dtype)
    totals = fold(terms)
    wrapped = np.abs(fold(terms.astype(np.float64)) - totals) > 2.0**63
    towards_zero = (totals - np.fmod(totals, max(count, 1))) // max(count, 1)
    undefined = wrapped | _totals.is_beyond(totals, dtype) | (not 0 < count <= dtype.bounds[1])
    return declare.MaskedResult(np.asarray(towards_zero), np.asarray(undefined))


def mean(self: Tensor, dim: Ints, dtype: DType, out: TensorSpec) -> _totals.Total:
    fold, count = _totals.summing(self.shape, dim, out.shape), shapes.count_of(self.shape, dim)
    if count == 0 and not isinstance(out.dtype, Integer):
        return declare.bounded(np.full(out.shape, np.nan))
    if isinstance(dtype, Integer):
        whole = _of_integers(self, dtype, fold, count)
        if isinstance(out.dtype, Integer):
            return replace(whole, elements=out.dtype.wrapped(whole.elements))
        return declare.bounded(whole.elements, dtype=out.dtype).unspecified(whole.undefined)
    average = declare.rounded_input(self, dtype).mean(shapes.axes_of(self.shape, dim), welford=False).reshape(out.shape)
    if isinstance(dtype, Complex):  # a complex division spreads a NaN or an infinity to the other part
        average = average.unspecified(~np.isfinite(average.value))
    return average.cast(dtype)


def torch_mean(self: "torch.Tensor", dim: Ints, dtype: DType, out: TensorSpec) -> "torch.Tensor":
    terms, count = _totals.torch_terms(self, dtype), shapes.count_of(tuple(self.shape), dim)
    if isinstance(dtype, Integer) and count:
        average = terms.sum(dim).div(count, rounding_mode="trunc")
    else:
        average = terms.mean(dim).to(declare.torch_dtype(dtype)) if count else terms.real.float().mean(dim)
    return average.to(declare.torch_dtype(out.dtype)).reshape(out.shape)
