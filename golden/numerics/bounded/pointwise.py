"""What each function of single elements does to the errors of its operands, and what it adds of its own."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from opgold.golden.numerics.bounded.bounds import NO_ERROR, Bounds, Noise, SumTraits, operands_of, union
from opgold.golden.numerics.results import least_subnormal, unit_roundoff
from opgold.golden.tensor.number_types import Array, Ieee

Slope = Callable[[], Array | float]  # the steepest within the operand's error; asked for only if it has one


class Local(NamedTuple):
    value: Array
    slopes: Sequence[Slope]
    roundoffs: Array | float | None = 0  # relative, before the last rounding; None if nothing is rounded at all
    may_flush: bool = False  # a result below the normal numbers may be 0
    unspecified: Array | bool = False
    may_be_zero: Array | None = None


Rule = Callable[..., Local]


def apply(rule: Rule, *given: Bounds) -> Bounds:
    arithmetic, operands = operands_of(*given)
    found = _applied(rule, operands, arithmetic)
    sides = [[each] if each.alternative is None else [each, replace(each, value=each.alternative)] for each in operands]
    for choice in list(itertools.product(*sides))[1:]:
        other = _applied(rule, choice, arithmetic)
        found = replace(found, error=np.fmax(found.error, other.error), flags=union([found.flags, other.flags]))
        found = found.allowing(other.value)
    return found


def _applied(rule: Rule, operands: Sequence[Bounds], arithmetic: Ieee) -> Bounds:
    local = rule(*operands)
    value = np.asarray(local.value)
    flags = union([each.flags for each in operands])
    found = Bounds(value, NO_ERROR, arithmetic, None if local.roundoffs is None else arithmetic)
    found = replace(found, traits=SumTraits(hf32=True)) if any(each.traits.hf32 for each in operands) else found
    error, noises, size = NO_ERROR, [], None
    for operand, steepest in zip(operands, local.slopes, strict=True):
        if operand.has_error:
            slope = steepest()
            error = _plus(error, _times(slope, operand.error))
            if operand.noise:
                noises.append(Noise(_times(slope, operand.noise.size), operand.noise.source))
    if local.roundoffs is not None and np.any(local.roundoffs):
        size = found.size
        own = (size + error) * (local.roundoffs * unit_roundoff(arithmetic))
        error = _plus(error, own + (size > 0) * (local.roundoffs > 0) * least_subnormal(arithmetic))

    unspecified = local.unspecified
    if error is not NO_ERROR and not error.max(initial=0) < np.inf:
        unspecified = unspecified | (np.isfinite(value) & ~np.isfinite(error))
        error = np.where(np.isfinite(error), error, 0)
        noises = [Noise(np.fmin(noise.size, error), noise.source) for noise in noises]
    if value.dtype.kind == "c":  # formulas differ over infinities, and a part can overflow on the way
        for each in (found, *operands):
            unspecified = unspecified | ~(each.size < arithmetic.bounds[1])
    found = replace(found, error=error, flags=None if flags is None else np.broadcast_to(flags, value.shape))
    for noise in noises:
        found = found.with_noise(noise)
    found = found.flagged(unspecified)
    if local.may_be_zero is not None:
        found = found.allowing(np.where(local.may_be_zero, 0, value))
    return flushed(found) if local.may_flush else found


def flushed(bounds: Bounds) -> Bounds:
    """A result below the normal numbers of the arithmetic may be 0."""
    assert bounds.arithmetic
    is_small = bounds.size - bounds.error < bounds.arithmetic.smallest_normal
    if bounds.is_complex:
        return bounds.widened(np.where(bounds.size < bounds.arithmetic.smallest_normal, bounds.size * (1 + 2**-12), 0))
    return bounds.allowing(np.where(is_small, 0, bounds.value)) if is_small.any() else bounds


def _plus(error: Array, more: Array) -> Array:
    return np.asarray(more if error is NO_ERROR else error + more)


def _times(slope: Array | float, error: Array) -> Array:
    if isinstance(slope, float) and slope == 1:
        return error
    product = np.asarray(slope * error)
    return np.where(error > 0, product, 0) if np.isnan(product.max(initial=0)) else product


def _one() -> float:
    return 1.0


def _least(x: Bounds) -> Array:
    return np.asarray(np.maximum(x.size - x.error, 0)) if x.has_error else x.size


def _has_no_sign(x: Bounds) -> Array:
    return np.asarray((x.error >= x.size) & (x.error > 0))


def add(a: Bounds, b: Bounds) -> Local:
    return Local(a.value + b.value, (_one, _one))


def subtract(a: Bounds, b: Bounds) -> Local:
    return Local(a.value - b.value, (_one, _one))


def multiply(a: Bounds, b: Bounds) -> Local:
    value = a.value * b.value
    unspecified: Array | bool = False
    if (a.has_error or b.has_error) and not np.isfinite(value).all():
        unspecified = (np.isinf(a.value) & _has_no_sign(b)) | (np.isinf(b.value) & _has_no_sign(a))
    parts = math.sqrt(2) if a.is_complex and b.is_complex else 1
    slopes = (lambda: parts * (b.size + b.error), lambda: parts * a.size)
    return Local(value, slopes, 0 if parts == 1 else 2, unspecified=unspecified)


def divide(a: Bounds, b: Bounds) -> Local:
    """Also as a product with the reciprocal, which only that of a power of two does without an error."""
    value = a.value / b.value
    slopes = (lambda: 1 / _least(b), lambda: np.abs(value) / _least(b))
    unspecified: Array | bool = (b.has_error and _has_no_sign(b)) | (a.has_error and _has_no_sign(a) & (b.value == 0))
    if b.is_complex:  # the plain formula multiplies by the conjugate
        assert b.arithmetic
        least, most, square, product = b.arithmetic.smallest_normal, b.arithmetic.bounds[1], b.size**2, a.size * b.size
        unspecified |= (square < least) | (square > most) | ((product < least) & (a.size > 0)) | (product > most)
        return Local(value, slopes, 6, True, unspecified)
    roundoffs = 2 if b.has_error else 2.0 * (np.frexp(b.size)[0] != 0.5)
    return Local(value, slopes, roundoffs, True, unspecified)


def negative(x: Bounds) -> Local:
    return Local(-x.value, [_one], None)


def absolute(x: Bounds) -> Local:
    return Local(x.size, [lambda: math.sqrt(2)], 3) if x.is_complex else Local(x.size, [_one], None)


def maximum(a: Bounds, b: Bounds) -> Local:
    slopes = (lambda: a.value + a.error >= b.value - b.error, lambda: b.value + b.error >= a.value - a.error)
    return Local(np.maximum(a.value, b.value), slopes, None)


def minimum(a: Bounds, b: Bounds) -> Local:
    slopes = (lambda: a.value - a.error <= b.value + b.error, lambda: b.value - b.error <= a.value + a.error)
    return Local(np.minimum(a.value, b.value), slopes, None)


def sqrt(x: Bounds) -> Local:
    """A subnormal operand may be taken for 0."""
    assert x.arithmetic
    value, is_subnormal = np.sqrt(x.value), x.size < x.arithmetic.smallest_normal
    # Where the error reaches 0, the root is still within the root of the error.
    slopes = [lambda: np.fmin(1 / (np.abs(value) + np.sqrt(_least(x))), 1 / np.sqrt(x.error))]
    return Local(value, slopes, 1, may_be_zero=is_subnormal)


def exp(x: Bounds) -> Local:
    """Also as exp2(x * log2(e)), where the constant and the product are rounded."""
    value = np.exp(x.value)
    roundoffs = (5 if x.is_complex else 2) + 1.5 * np.fmin(x.size, 1000)
    return Local(value, [lambda: np.where(value == 0, 0, np.abs(value) * np.exp(x.error))], roundoffs, True)


def expm1(x: Bounds) -> Local:
    return Local(np.expm1(x.value), [lambda: np.exp(x.value + x.error)], 4 + 1.5 * np.clip(x.value, 0, 1000), True)


def log(x: Bounds) -> Local:
    return Local(np.log(x.value), [lambda: 1 / _least(x)], 4, unspecified=x.has_error and _has_no_sign(x))


def log1p(x: Bounds) -> Local:
    return Local(np.log1p(x.value), [lambda: 1 / np.maximum(1 + x.value - x.error, 0)], 4, True)


def tanh(x: Bounds) -> Local:
    return Local(np.tanh(x.value), [lambda: np.cosh(_least(x)) ** -2], 4, True)


def arctan(x: Bounds) -> Local:
    return Local(np.arctan(x.value), [lambda: 1 / (1 + np.square(_least(x)))], 4, True)


def _erf_slope(x: Bounds) -> Slope:
    return lambda: 2 / math.sqrt(math.pi) * np.exp(-np.square(_least(x)))


def erf(x: Bounds) -> Local:
    return Local(np.vectorize(math.erf, otypes=[np.float64])(x.value), [_erf_slope(x)], 4, True)


def erfc(x: Bounds) -> Local:
    return Local(np.vectorize(math.erfc, otypes=[np.float64])(x.value), [_erf_slope(x)], 8, True)


def _wave(function: Callable[[Array], Array]) -> Rule:
    def rule(x: Bounds) -> Local:
        """The reduction of the angle may round it once."""
        value = function(x.value)
        return Local(value, [_one], 4 + np.where(value == 0, 0, x.size / np.abs(value)), True)

    return rule


sin, cos = _wave(np.sin), _wave(np.cos)


def power(base: Bounds, exponent: Bounds) -> Local:
    """Also as exp(exponent * log(base))."""
    # Times 1 quiets a signalling NaN, to which some libraries deny x ** 0 = 1 and 1 ** x = 1.
    value = np.power(base.value * 1, exponent.value * 1)
    if value.dtype.kind != "c" and exponent.value.size == 1 and exponent.value.item() == 0.5:
        value = np.sqrt(base.value).reshape(value.shape)  # as only some versions of NumPy do; it differs at -0 and -Inf
    size = np.abs(value)

    def by_base() -> Array:
        ends = (np.power(end, exponent.value.real - 1) for end in (_least(base), base.size + base.error))
        return np.asarray(exponent.size * np.fmax(*ends))

    def by_exponent() -> Array:
        logarithm = np.abs(np.log(base.value if base.is_complex else base.size))
        return np.where(size > 0, size * logarithm * np.exp(logarithm * exponent.error), 0)

    if value.dtype.kind != "c":
        return Local(value, (by_base, by_exponent), np.where(size > 0, 4 + 3 * np.abs(np.log(size)), 0), True)
    assert base.arithmetic
    roundoffs = 4 * (2 + exponent.size * (1 + np.abs(np.log(base.value))))
    has_lost_angle = ~(roundoffs * unit_roundoff(base.arithmetic) < 0.1)
    return Local(value, (by_base, by_exponent), roundoffs, True, has_lost_angle)


def either(first: Bounds, *others: Bounds) -> Bounds:
    """The value of the first formula, with a bound that holds for a kernel that uses any of them."""
    for other in others:
        gap = np.abs(other.value - first.value)
        is_near = np.isfinite(gap)
        error = np.fmax(first.error, np.where(is_near, other.error + gap, 0))
        first = replace(first, error=error, flags=union([first.flags, other.flags]))
        first = first.allowing(np.where(is_near, first.value, other.value))
        if other.alternative is not None:
            first = first.allowing(np.where(other.alternative == other.value, first.value, other.alternative))
    return first
