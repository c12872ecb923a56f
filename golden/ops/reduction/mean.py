"""Mean: cast to `dtype`, average along the axes in `dim`, and cast to the dtype of `out`."""

from dataclasses import replace

import numpy as np

from opgold import declare
from opgold.declare import Complex, DType, Integer, Ints, Tensor, TensorSpec, can_cast, dtypes, shapes, torch

from . import _axes, _totals

DTYPES = declare.with_bfloat16(_totals.NUMBERS)


@declare.rule("self can be cast to dtype", needs=["target_dtype"])
def self_castable(self: TensorSpec, dtype: DType) -> bool:
    return can_cast(self.dtype, dtype)


@declare.rule("the SoC supports the dtype of out, and dtype can be cast to it", needs=["target_dtype"])
def out_dtype(dtype: DType, out: TensorSpec, soc: str) -> bool:
    return out.dtype in DTYPES[soc] and can_cast(dtype, out.dtype)


def count_fits_an_integer(self: TensorSpec, dim: Ints, dtype: DType) -> bool:
    """An integer mean of more elements than its dtype counts, which aclnnMean.md does not define."""
    return not isinstance(dtype, Integer) or shapes.count_of(self.shape, dim) <= dtype.bounds[1]


def casts_are_agreed(self: TensorSpec, dtype: DType, out: TensorSpec) -> bool:
    """A cast from float to integer or from complex to float, which aclnnMean.md allows and aclnn_mean.cpp refuses."""
    casts = ((self.dtype, dtype), (dtype, out.dtype))
    return all(can_cast(old, new) or (isinstance(old, Complex) and isinstance(new, Integer)) for old, new in casts)


def _of_integers(self: Tensor, dtype: Integer, fold: _totals.Fold, count: int) -> declare.MaskedResult:
    terms, _ = _totals.integer_terms(self, dtype)
    totals = fold(terms)
    wrapped = np.abs(fold(terms.astype(np.float64)) - totals) > 2.0**63
    towards_zero = (totals - np.fmod(totals, max(count, 1))) // max(count, 1)
    undefined = wrapped | _totals.is_beyond(totals, dtype) | (not 0 < count <= dtype.bounds[1])
    return declare.MaskedResult(np.asarray(towards_zero), np.asarray(undefined))


@_axes.casting_operator(
    DTYPES,
    aclnn="aclnnMean(aclTensor *self, aclIntArray *dim, bool keepDim, aclDataType dtype, aclTensor *out)",
    graph=_axes.kernel("reduce_mean", dtypes.FLOATS),
    rules=[self_castable, out_dtype, declare.rank_at_most(["self", "out"])],
    well_defined=[count_fits_an_integer, casts_are_agreed],
    notes=(
        "An empty `dim` stands for every axis. `dtype` defaults to that of `self`.",
        *_totals.NOTES,
        "Two more roundings are allowed, since the kernel multiplies by a rounded 1/N.",
        "torch has no integer mean. Here it is taken to round towards zero, and is undefined where `dtype` cannot hold "
        "the sum or the count.",
        "The mean of no elements is NaN; in an integer `out` it is undefined, and in a complex one refused.",
        "A complex mean with a NaN or an infinity is undefined.",
    ),
)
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


@mean.in_torch
def _in_torch(self: "torch.Tensor", dim: Ints, dtype: DType, out: TensorSpec) -> "torch.Tensor":
    terms, count = _totals.torch_terms(self, dtype), shapes.count_of(tuple(self.shape), dim)
    if isinstance(dtype, Integer) and count:
        average = terms.sum(dim).div(count, rounding_mode="trunc")
    else:
        average = terms.mean(dim).to(declare.torch_dtype(dtype)) if count else terms.real.float().mean(dim)
    return average.to(declare.torch_dtype(out.dtype)).reshape(out.shape)
