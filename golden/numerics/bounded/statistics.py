"""Means, variances and softmax, whose usual kernels are not their plain formulas."""

import math
from dataclasses import replace

import numpy as np

from opgold.golden.numerics.bounded import pointwise
from opgold.golden.numerics.bounded.bounds import Bounds, operands_of
from opgold.golden.numerics.bounded.layouts import AlongAxes
from opgold.golden.numerics.bounded.summation import Method, summed
from opgold.golden.numerics.results import unit_roundoff


def mean(x: Bounds, axes: tuple[int, ...], *, welford: bool = True) -> Bounds:
    """A running mean is rounded at every step, even where the sum would be exact."""
    count = math.prod(x.value.shape[axis] for axis in axes)
    return summed(AlongAxes(axes), [x], divisor=count, method=Method(may_be_exact=not welford or count == 1))


def variance(given: Bounds, axes: tuple[int, ...], correction: float = 0, centre: Bounds | None = None) -> Bounds:
    """`centre` is the mean, as a kernel may hold it."""
    if given.is_complex:
        raise TypeError("the variance of complex numbers has no bound yet")
    arithmetic, (x,) = operands_of(given)
    centre = (centre or mean(x, axes)).as_operand(arithmetic).merged
    count, roundoff = math.prod(x.value.shape[axis] for axis in axes), unit_roundoff(arithmetic)
    # To the first order, the error of the mean cancels.
    centred = x.merged.value - centre.value
    squares = np.square(centred)
    error = 2 * np.abs(centred) * x.merged.error + np.square(x.merged.error) if x.has_error else np.zeros(())
    terms = Bounds(squares, np.where(np.isfinite(error), error, 0), arithmetic, flags=x.merged.flags)
    divisor = max(count - correction, 0)
    found = summed(AlongAxes(axes), [terms], divisor=divisor)
    spread = np.where(np.isfinite(found.value), found.value * divisor, 0)
    # Welford: a running mean that is off by d moves each square by 2 d |x - mean|, and d wanders as sqrt(count).
    norm = np.sqrt(spread + count * np.square(centre.value))
    welford = 2 * roundoff * norm * np.sqrt(count * spread)
    # Two passes: a mean that is off by d adds d^2 to each square, whose two factors and product are rounded.
    two_passes = count * np.square(centre.error) + 3 * roundoff * spread
    found = found.widened(np.where(np.isfinite(found.value), (welford + two_passes) / divisor, 0))
    # An overflow within can end as an infinity or as NaN.
    overflows = (found.flags is not None and found.flags != 0) | (centre.flags is not None and centre.flags != 0)
    overflows = overflows | (spread + count * np.square(centre.error) > arithmetic.bounds[1] / 2)
    found = replace(found, flags=None, traits=type(found.traits)())
    return found.flagged(overflows & (np.isfinite(found.value) | (x.flags is not None)))


def softmax(given: Bounds, axes: tuple[int, ...]) -> Bounds:
    arithmetic, (x,) = operands_of(given)
    shift = Bounds(x.value.max(axes, keepdims=True, initial=-np.inf), arithmetic=arithmetic)
    powers = pointwise.apply(pointwise.exp, pointwise.apply(pointwise.subtract, x, shift))
    return pointwise.apply(pointwise.divide, powers, summed(AlongAxes(axes), [powers]))
