"""Sums of terms that are first cast to the attribute `dtype`, and data for them."""

import math
from collections.abc import Callable

import numpy as np

from opgold import declare
from opgold.declare import Array, Complex, DType, Integer, Shape, Tensor, dtypes, shapes, torch

Fold = Callable[[Array], Array]
Total = declare.BoundedArray | declare.MaskedResult

NUMBERS = (*dtypes.REALS, dtypes.COMPLEX64, dtypes.COMPLEX128)
NOTES = (
    "Each element is cast to `dtype` before it is added. A float that an integer `dtype` cannot represent makes its "
    "results undefined.",
    "float16 and bfloat16 are checked against the error bound of a float32 accumulator, in any order. Only the "
    "kernels of ascend950 are published, so the same is assumed for the other SoCs.",
    "A cast to a 16-bit float may round once, or through float32.",
)


def summing(shape: Shape, dim: shapes.Dim, to: Shape) -> Fold:
    return lambda terms: np.asarray(np.sum(terms, shapes.axes_of(shape, dim)), order="C").reshape(to)


def keeps_imaginary_part(self: declare.TensorSpec, dtype: DType) -> bool:
    """A cast from a complex to a real dtype, which aclnnReduceSum.md and aclnnCumsum.md do not define."""
    return isinstance(dtype, Complex) or not isinstance(self.dtype, Complex)


def integer_terms(self: Tensor, dtype: Integer) -> tuple[Array, Array]:
    """Cast to the dtype and held as int64, and where that cast is undefined."""
    values = self.wide()
    if dtype == dtypes.BOOL:
        return np.asarray(values != 0, np.int64), np.zeros(self.shape, np.bool_)
    if isinstance(self.dtype, Integer):
        return dtype.wrapped(values).astype(np.int64), np.zeros(self.shape, np.bool_)
    whole = np.trunc(values.real)
    fits = (whole >= dtype.bounds[0]) & (whole < float(dtype.bounds[1] + 1))
    return np.where(fits, whole, 0).astype(np.int64), np.asarray(~fits)


def is_beyond(totals: Array, dtype: Integer) -> Array:
    return np.asarray((totals < dtype.bounds[0]) | (totals > dtype.bounds[1]))


def integer_total(self: Tensor, dtype: Integer, fold: Fold) -> declare.MaskedResult:
    terms, unfit = integer_terms(self, dtype)
    totals, undefined = fold(terms), fold(unfit) > 0
    if dtype != dtypes.BOOL and dtype.bits < 32:
        undefined = undefined | is_beyond(totals, dtype)
    return declare.MaskedResult(dtype.wrapped(totals), np.asarray(undefined))


def torch_terms(self: "torch.Tensor", dtype: DType) -> "torch.Tensor":
    """Cast to the dtype, and then to its accumulator."""
    drops_imaginary_part = self.is_complex() and not (isinstance(dtype, Complex) or dtype == dtypes.BOOL)
    terms = (self.real if drops_imaginary_part else self).to(declare.torch_dtype(dtype))
    return terms.float() if dtype in (dtypes.FLOAT16, dtypes.BFLOAT16) else terms


def addends(
    dtype: DType, shape: Shape, dim: shapes.Dim, to: DType | None, bounds: declare.Range | None
) -> declare.Arguments:
    """Random integers are as large as they can be without overflowing most sums."""
    target, count = to or dtype, max(shapes.count_of(shape, dim), 1)
    if bounds is None and isinstance(target, Integer) and dtypes.BOOL not in (dtype, target):
        low, high = dtype.bounds if isinstance(dtype, Integer) else (-1000, 1000)
        signed = low < 0 and target.bounds[0] < 0
        most = min(max(target.bounds[1] // (2 * math.isqrt(count) if signed else count), 1), high)
        bounds = (-most if signed else 0, most)
    self = declare.random_tensor(dtype, shape, bounds, (*NUMBERS, dtypes.BFLOAT16))
    return {"self": self, "dtype": to} if to else {"self": self}
