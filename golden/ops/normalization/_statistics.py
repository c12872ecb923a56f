"""The arithmetic of the norms that subtract a mean."""

import functools

import numpy as np

from opgold import declare
from opgold.declare import BoundedArray, torch

Axes = int | tuple[int, ...]
_ROUNDOFF, _LEAST, _LARGEST = 2.0**-24, 2.0**-149, 2.0**127  # of float32

GIVEN_NOTE = (
    "The mean and the inverse deviation are used as they are given, and need not be the statistics of the input. So a "
    "kernel that computes them again fails. An infinite gradient may be NaN too."
)
MULTIPLIED_OUT_NOTE = (
    "A kernel may expand a product with x - mean into two products, as torch does, and lose digits through "
    "cancellation. The gradient for the input is undefined where a product of its factors could overflow float32."
)
FOLDED_NOTE = (
    "A kernel may combine the statistics into one scale and one shift for each channel, as torch does. An element is "
    "undefined where that could overflow float32."
)


def or_nan(values: BoundedArray) -> BoundedArray:
    """For an infinity that meets one of the other sign in another order of the same arithmetic."""
    return values.allowing(np.where(np.isinf(values.value), np.nan, values.value))


def moments(x: BoundedArray, axes: Axes, *, one_pass: bool) -> tuple[BoundedArray, BoundedArray]:
    """With `one_pass`, the variance may also be the mean of squares less the squared mean."""
    mean = x.mean(axes, keepdims=True)
    variance = x.var(axes, keepdims=True, mean=mean)
    if one_pass:
        variance = declare.either(variance, (x * x).mean(axes, keepdims=True) - mean * mean)
    return or_nan(mean), variance  # Welford's method turns an infinite mean into NaN


def inverse_root(variance: BoundedArray, eps: float) -> BoundedArray:
    return 1 / declare.sqrt(variance + float(np.float32(eps)))


def affine(
    x: BoundedArray, mean: BoundedArray, rstd: BoundedArray, weight: BoundedArray | None, bias: BoundedArray | None
) -> BoundedArray:
    """Also as x * scale + (bias - mean * scale). The error of the scale is the same in both terms, so it cancels."""
    scale = rstd if weight is None else rstd * weight
    result = (x - mean) * scale
    result = result if bias is None else result + bias
    sizes = np.abs(x.value) + np.abs(mean.value)
    terms = sizes * np.abs(scale.value)
    rounding = 2 * _ROUNDOFF * (terms + (0 if bias is None else np.abs(bias.value))) + _LEAST * (3 + np.abs(rstd.value))
    largest = np.fmax(
        np.fmax(terms, np.abs(scale.value)),
        sizes * np.fmax(np.abs(rstd.value), 0 if weight is None else np.abs(weight.value)),
    )
    result = result.widened(np.where(np.isfinite(terms), rounding, 0))
    result = result.unspecified(np.isfinite(largest) & (largest > _LARGEST))
    return result if np.isfinite(scale.value).all() else or_nan(result)


def torch_dtype_for(x: "torch.Tensor") -> "torch.dtype":
    """Where a square overflows float32, torch's moments go wrong: a row of one such element has a variance of NaN."""
    return torch.float64 if (x.isfinite() & (x.float().abs() > 2.0**63)).any() else torch.float32


def without_moments(
    gradient: BoundedArray, normalized: BoundedArray, constant: BoundedArray, along_input: BoundedArray
) -> BoundedArray:
    """The gradient less its parts along a constant and along the normalized input, which a norm does not feel."""
    part = normalized * along_input
    return or_nan(declare.either(gradient - constant - part, gradient - (constant + part)))


def projections(
    gradient: BoundedArray, x: BoundedArray, mean: BoundedArray, rstd: BoundedArray, axes: Axes
) -> tuple[BoundedArray, BoundedArray, BoundedArray]:
    """The normalized x, and the sums of the gradient with it and alone. A kernel may multiply x - mean out."""
    normalized, total = (x - mean) * rstd, gradient.sum(axes, keepdims=True)
    multiplied_out = ((gradient * x).sum(axes, keepdims=True) - mean * total) * rstd
    along_input = or_nan(declare.either((gradient * normalized).sum(axes, keepdims=True), multiplied_out))
    terms = (np.abs(x.value) + np.abs(mean.value)) * np.abs(rstd.value)
    return normalized.widened(np.where(np.isfinite(terms), 4 * _ROUNDOFF * terms, 0)), along_input, total


def unless_overflowing(result: BoundedArray, *factors: BoundedArray | None) -> BoundedArray:
    """For a kernel that multiplies these in an order of its own."""
    sizes = [np.fmax(np.abs(each.value), 1) for each in factors if each is not None]
    product = functools.reduce(np.multiply, (np.where(np.isfinite(each), each, 1) for each in sizes))
    return result.unspecified(product > _LARGEST)
