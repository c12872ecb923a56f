"""The errors of a float32 kernel that divides a row by a statistic of it. Axis 1 of every array is the row."""

import math
from dataclasses import dataclass, replace

import numpy as np

from opgold import declare
from opgold.declare import Array, BoundedResult, DType, Ieee, TensorSpec, dtypes, sums

FLOAT32 = dtypes.FLOAT32
ROUNDOFF = sums.unit_roundoff(FLOAT32)
LARGEST = FLOAT32.bounds[1]
SMALLEST = float(FLOAT32.ulp(np.zeros(())))
SUM_NOTE = (
    "With u = 2^-24, a sum of K terms may err by E = min(K u S, 3 sqrt(K) u M + D), in any order. S and M are as for "
    "other sums. D is the drift of a sequential sum: what the terms gain or lose in all when each is rounded to the "
    "ULP of M, to half of it, and to a quarter. It is small unless terms repeat, or vanish beside the sum."
)
FLOAT32_NOTE = (
    "float16 and bfloat16 are held to float32 arithmetic. Only the kernels of ascend950 are published, so that is "
    "assumed of the other SoCs."
)

_ROOT_ROUNDINGS = 3  # a root and a quotient, or an approximation that is refined to 1.5 ULP


@dataclass(frozen=True, eq=False)
class Bounded:
    """A value, and how far from it a correct kernel may be."""

    value: Array
    error: Array
    undefined: Array  # it broadcasts to the value

    def result(self, out: TensorSpec, held_in: DType) -> BoundedResult:
        """The kernel writes it in `held_in`, and the API casts that."""
        value, error, undefined = (
            np.broadcast_to(each, self.value.shape).reshape(out.shape)
            for each in (self.value, self.error, self.undefined)
        )
        via = None if held_in == out.dtype else declare.float_of(held_in)
        return sums.within(value, error, via=via).flagged(undefined, sums.UNDEFINED)

    def undefined_where(self, where: Array) -> "Bounded":
        return replace(self, undefined=self.undefined | where)


def along_rows(terms: Array) -> Array:
    return np.asarray(terms.sum(1, keepdims=True))


def finite(values: Array) -> Array:
    """0 in place of NaN and Inf."""
    is_finite = np.isfinite(values)
    return values if is_finite.all() else np.where(is_finite, values, 0)


def row_sum(
    terms: Array, roundings: int, *, mixed_at_random: bool = False, averaged: bool = False, arithmetic: Ieee = FLOAT32
) -> Bounded:
    """
    Of terms that have each been rounded so many times. Their signs may be `mixed_at_random`.

    `accumulate` takes the worst case for a long row or a narrow range. Here that would reach every element of the
    row, and so hide most faults at a large mean. So the drift that it guards against is measured on the terms.
    A kernel may divide each term of an `averaged` sum by their count first.
    """
    count, roundoff, addends = terms.shape[1], sums.unit_roundoff(arithmetic), finite(terms)
    reach = absolute = along_rows(np.abs(addends))
    if mixed_at_random:
        reach = np.minimum(absolute, np.abs(along_rows(addends)) + 2 * np.sqrt(along_rows(np.square(addends))))
    error = count * roundoff * absolute
    divisors = (1, count) if averaged else (1,)
    if arithmetic == FLOAT32 and count > sums.SCALES_ALLOWED**2:
        drift = np.max([_drift(addends, each * FLOAT32.ulp(reach / each)) for each in divisors], axis=0)
        error = np.fmin(error, sums.SCALES_ALLOWED * math.sqrt(count) * roundoff * reach + drift)
    underflow = np.where(absolute > 0, count * divisors[-1] * arithmetic.ulp(np.zeros(())), 0)
    error = error + roundings * roundoff * reach + underflow
    return Bounded(along_rows(terms), error, absolute + error > arithmetic.bounds[1])


def _drift(terms: Array, ulp: Array) -> Array:
    """A partial sum is a multiple of its ULP, so to add a term is to round it to that ULP, whatever came before."""
    drift = np.zeros(ulp.shape)
    for step in (ulp, ulp / 2, ulp / 4):  # three quarters of the terms, or more, meet one of these
        steps = terms / step
        steps -= np.rint(steps)
        drift += np.abs(along_rows(steps)) * step
    return drift


def row_mean(terms: Array, roundings: int, *, mixed_at_random: bool = False) -> Bounded:
    count = terms.shape[1]
    total = row_sum(terms, roundings + 1, mixed_at_random=mixed_at_random, averaged=True)
    mean = total.value / count
    return Bounded(mean, total.error / count + 2 * ROUNDOFF * np.abs(finite(mean)), total.undefined)


def inverse_root(squares: Bounded, epsilon: float, excess: Array | float = 0) -> Bounded:
    """1 / sqrt(squares + epsilon). Beyond its error, the mean of squares may be too high by `excess`."""
    epsilon = float(FLOAT32.nearest(np.array(epsilon)))  # a kernel gets it as a float
    radicand = squares.value + epsilon
    error = squares.error + np.where(squares.error > 0, ROUNDOFF * np.abs(finite(radicand)), 0)
    low, high = radicand - error, radicand + error + excess
    root = 1 / np.sqrt(radicand)
    off = np.maximum(1 / np.sqrt(low) - root, root - 1 / np.sqrt(high))
    near_zero = (low < sums.smallest_normal(FLOAT32)) & (high >= 0) & ((high > low) | (radicand > 0))
    return Bounded(root, off + _ROOT_ROUNDINGS * ROUNDOFF * (root + off), squares.undefined | near_zero)


def product(left: Array, left_error: Array | float, right: Bounded, held_in: Ieee = FLOAT32) -> Bounded:
    value = left * right.value
    error = left_error * (right.value + right.error) + np.abs(left) * right.error
    return Bounded(value, error + _rounding(np.abs(value) + error, held_in), right.undefined)


def weighted(normalised: Bounded, weight: Array) -> Bounded:
    value, error = normalised.value * weight, normalised.error * np.abs(weight)
    no_sign = np.isinf(weight) & (normalised.error >= np.abs(normalised.value)) & (normalised.error > 0)
    return Bounded(value, error + _rounding(np.abs(value) + error, FLOAT32), normalised.undefined | no_sign)


def _rounding(size: Array, dtype: Ieee) -> Array:
    return np.where(size > 0, sums.unit_roundoff(dtype) * size + dtype.ulp(np.zeros(())), 0)
