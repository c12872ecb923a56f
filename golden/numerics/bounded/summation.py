"""The error of a sum in any usual order, from its own terms. docs/bounds.md has the formulas."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from opgold.golden.numerics.bounded import patterns
from opgold.golden.numerics.bounded.bounds import NO_ERROR, Bounds, Noise, SumTraits, operands_of, union
from opgold.golden.numerics.bounded.layouts import Layout
from opgold.golden.numerics.results import (
    MAY_FALL_TO_INF,
    MAY_RISE_TO_INF,
    UNDEFINED,
    least_subnormal,
    shortened,
    unit_roundoff,
)
from opgold.golden.tensor.number_types import Array, Ieee

HF32_TERM_ERROR = 2.0**-10  # per product; covers both rounding to 10 bits and truncating to 11
_HF32_BITS = 11
_DEVIATIONS = 3  # times a root of squares, whose terms are limits and so lie well above one deviation themselves
_SHORT = 16  # terms; up to here, the worst case is no larger than what chance is allowed
MOST_SUMS = 0.97  # so few others cannot make the whole lean
_LONGEST_UNBIASED = 65536  # longer sums of one sign lean, by too little for the drift to show it


@dataclass(frozen=True)
class Method:
    """How a kernel adds, where it is known to differ from the usual."""

    accumulator: Ieee | None = None
    hf32: bool = False  # products keep 10 bits of each factor
    term_error: float = 0  # relative, by which a term may be off before it is added
    may_be_exact: bool = True
    stores: tuple[Ieee, int] | None = None  # a partial sum is rounded to this dtype up to so many times


_USUAL = Method()
_ONE_WAY = (MAY_RISE_TO_INF, MAY_FALL_TO_INF)


def summed(
    layout: Layout,
    factors: Sequence[Bounds],
    start: Bounds | None = None,
    divisor: Array | float = 1,
    method: Method = _USUAL,
) -> Bounds:
    """Sums of the products of the factors, each from its `start`. A kernel may divide the sum or each term."""
    given = [*factors, start] if start else factors
    if any(each.is_complex for each in given):
        if len(factors) > 1:
            raise TypeError(
                "a sum of products of complex numbers has no bound yet; write it in real and imaginary parts"
            )
        parts = [
            summed(layout, [_part(factors[0], part)], start and _part(start, part), divisor, method)
            for part in (np.real, np.imag)
        ]
        return from_parts(*parts)
    arithmetic, operands = operands_of(*given)
    terms = _Terms(layout, operands[: len(factors)], operands[-1] if start else None)
    return _Sum(terms, np.abs(divisor), method, method.accumulator or arithmetic).bounds(arithmetic, divisor)


def _part(whole: Bounds, part: Callable[[Array], Array]) -> Bounds:
    whole = whole.merged
    return replace(whole, value=np.asarray(part(whole.value)), noise=None)


def from_parts(real: Bounds, imaginary: Bounds) -> Bounds:
    """Where a part could overflow, any value passes."""
    real, imaginary = real.merged, imaginary.merged
    value = np.stack([real.value, imaginary.value], axis=-1).view(np.complex128)[..., 0]
    traits = SumTraits(exact=real.traits.exact and imaginary.traits.exact)
    found = Bounds(value, np.maximum(real.error, imaginary.error), real.arithmetic, real.pending, traits=traits)
    flags = union([real.flags, imaginary.flags])
    return found if flags is None else found.flagged(flags != 0)


def _finite(values: Array) -> Array:
    is_finite = np.isfinite(values)
    return values if is_finite.all() else np.where(is_finite, values, 0)


@dataclass(frozen=True)
class _Terms:
    """What a layout makes of its operands. NaN and Inf count in the value alone."""

    layout: Layout
    factors: Sequence[Bounds]
    start: Bounds | None

    @cached_property
    def finite(self) -> list[Array]:
        return [_finite(each.value) for each in self.factors]

    @cached_property
    def sizes(self) -> list[Array]:
        return [np.abs(each) for each in self.finite]

    @cached_property
    def first(self) -> Array:
        return _finite(self.start.value) if self.start else NO_ERROR

    @cached_property
    def _value_without_start(self) -> Array:
        return self.layout.value(*(each.value for each in self.factors))

    @cached_property
    def value(self) -> Array:
        return np.asarray(self._value_without_start + (self.start.value if self.start else 0.0))  # with one zero

    @cached_property
    def total(self) -> Array:
        """Without the start, like `absolute`."""
        is_finite = all(ours is each.value for ours, each in zip(self.finite, self.factors, strict=True))
        return self._value_without_start if is_finite else self.layout.fold(*self.finite)

    @cached_property
    def has_one_sign(self) -> bool:
        return all(each.min(initial=0) == 0 or each.max(initial=0) == 0 for each in self.finite)

    @cached_property
    def absolute(self) -> Array:
        return np.abs(self.total) if self.has_one_sign else self.layout.fold(*self.sizes)

    @cached_property
    def count(self) -> Array:
        return np.asarray(self.layout.count(self.finite) + (1 if self.start else 0))

    @cached_property
    def most(self) -> Array:
        """No partial sum is larger, in any order."""
        return np.asarray(self.absolute / 2 + np.abs(self.total) / 2)

    @cached_property
    def _usual(self) -> Array:
        """What chance, or a pattern in their order, makes of the terms. Few terms can do anything."""
        if self.has_one_sign or self.count.max(initial=0) <= _SHORT:
            return self.absolute
        by_chance = np.abs(self.total) + 2 * np.sqrt(self.layout.fold(*map(np.square, self.finite)))
        return np.asarray(np.fmax(by_chance, self.layout.reach(self.finite, self.most)))

    @cached_property
    def reach(self) -> Array:
        """How large a partial sum gets in a usual order."""
        return np.asarray(np.fmin(self.most, self._usual) + np.abs(self.first))

    @cached_property
    def spread(self) -> Array:
        """What a relative error of each term is relative to in the sum. Those of either sign can add up."""
        return np.asarray(np.where(self._usual < self.most, self._usual, self.absolute))

    def along(self, factor: int, amounts: Array, others: Sequence[Array]) -> Array:
        """The fold with these amounts in place of one factor."""
        amounts = np.broadcast_to(amounts, self.finite[factor].shape)
        return self.layout.fold(*(amounts if at == factor else each for at, each in enumerate(others)))

    def inherited(self) -> Array:
        """What the errors of the operands add up to."""
        error = self.start.merged.error if self.start else NO_ERROR
        sizes = list(self.sizes)
        for at, factor in enumerate(each.merged for each in self.factors):
            if not factor.has_error:
                continue
            error = error + self.along(at, factor.error, sizes)
            if factor.noise and (repeats := self._repeats(at, factor.noise)) is not None:
                # Equal values were rounded alike, so their errors do not cancel.
                squares = self.along(at, np.square(factor.noise.size) * repeats, [np.square(each) for each in sizes])
                error = error - np.fmax(self.along(at, factor.noise.size, sizes) - _DEVIATIONS * np.sqrt(squares), 0)
            sizes[at] = sizes[at] + factor.error
        return np.asarray(error)

    def _repeats(self, factor: int, noise: Noise) -> Array | None:
        if self.count.max(initial=0) <= _SHORT:
            return None
        return self.layout.repeats(np.broadcast_to(noise.source, self.finite[factor].shape), factor)

    def unspecified(self) -> Array | bool:
        """Also where a term that is not finite comes from a factor without a known sign."""
        found: Array | bool = (
            self.start is not None and self.start.merged.flags is not None and self.start.merged.flags != 0
        )
        for at, factor in enumerate(each.merged for each in self.factors):
            if factor.flags is not None:
                found = found | (
                    self.along(at, 1.0 * (factor.flags != 0), [np.ones_like(each) for each in self.sizes]) > 0
                )
            if factor.has_error and len(self.factors) > 1 and not np.isfinite(self.value).all():
                infinite = [1.0 * np.isinf(each.value) for each in self.factors]
                found = found | (
                    self.along(at, 1.0 * ((factor.error > 0) & (factor.error >= factor.size)), infinite) > 0
                )
        return found


@dataclass(frozen=True)
class _Sum:
    terms: _Terms
    divisor: Array
    method: Method
    accumulator: Ieee

    def bounds(self, arithmetic: Ieee, divisor: Array | float) -> Bounds:
        terms, is_divided = self.terms, bool(np.any(divisor != 1))
        value = np.asarray(terms.value / divisor + 0.0) if is_divided else terms.value
        if not value.size or not all(each.value.size for each in terms.factors):
            return Bounds(value, NO_ERROR, arithmetic, traits=SumTraits(exact=True, hf32=self.method.hf32))
        inherited, is_exact = terms.inherited(), self._is_exact()
        own, unbiased = (NO_ERROR, False) if is_exact.all() else self._own_error()
        own = np.where(is_exact, 0, own) if is_exact.any() else own
        error = np.asarray(own + inherited) if inherited.any() else own
        # One rounding of each term, as of a product, leans no more than those of the sum.
        unbiased = unbiased and not (inherited > 2 * unit_roundoff(arithmetic) * terms.absolute).any()
        flags = self._overflow(error)
        if flags is not None and np.any(divisor < 0):
            flags = np.where((divisor < 0) & np.isin(flags, _ONE_WAY), flags ^ np.uint8(sum(_ONE_WAY)), flags)
        found = Bounds(
            value,
            np.asarray(_finite(error) / self.divisor) if is_divided else _finite(error),
            arithmetic,
            self.accumulator,
            flags=flags,
            noise=Noise(np.asarray(_finite(own) / self.divisor), value) if len(terms.factors) > 1 else None,
            traits=SumTraits(bool(is_exact.any()), unbiased, self.method.hf32),
        )
        if not np.isfinite(error).all():  # float64 terms overflow in the reference too; of both signs, they have no sum
            found = found.flagged(~np.isfinite(error) & (self._has_both_signs() | np.isfinite(value)))
        return found.flagged(terms.unspecified())

    def _has_both_signs(self) -> Array:
        layout, signs = self.terms.layout, [np.sign(each) for each in self.terms.finite]
        return np.asarray(np.abs(layout.fold(*signs)) < layout.fold(*map(np.abs, signs)))

    def _is_exact(self) -> Array:
        """Where no order rounds a partial sum, but perhaps the last."""
        terms, holder = self.terms, self.method.stores[0] if self.method.stores else self.accumulator
        is_rounded = any(each.has_error or each.alternative is not None for each in terms.factors)
        if is_rounded or self.method.term_error or not self.method.may_be_exact:
            return np.zeros((), np.bool_)
        is_halved = np.frexp(self.divisor)[0] == 0.5
        is_single = (terms.count <= 2) & (self.divisor == 1) & (len(terms.factors) == 1)
        most, steps = terms.most + np.abs(terms.first), 2.0 ** (holder.fraction_bits + 1)
        if is_single.all() or not is_halved.any():
            return np.asarray(is_single)
        longer = np.where(is_single, 0, most) if is_single.any() else most
        # Only if all are: a lucky sum among others says little.
        needed = max(float(longer.max()) / steps, least_subnormal(holder) * float(np.max(self.divisor)))
        sizes = [float(each.max()) for each in terms.sizes]
        grains = []
        for factor, size in zip(terms.finite, sizes, strict=True):
            finest = needed / (math.prod(sizes) / size) if all(sizes) else 0
            grains.append(patterns.grain(factor, max(finest, size * 2.0**-_HF32_BITS * self.method.hf32)))
            if not grains[-1]:
                return np.asarray(is_single | (most == 0))
        grain = min(math.prod(grains), patterns.grain(terms.first, needed))
        return np.asarray(is_single | (most == 0) | (is_halved & (grain >= needed) & (most <= holder.bounds[1])))

    def _own_error(self) -> tuple[Array, bool]:
        """With whether it leans neither way."""
        terms, method, roundoff = self.terms, self.method, unit_roundoff(self.accumulator)
        count, reach, is_divided = terms.count, terms.reach, bool(np.any(self.divisor != 1))
        longest, root, is_random = float(count.max()), np.sqrt(count), patterns.looks_random(terms.finite)
        roundoffs, is_steady = np.maximum(_DEVIATIONS * root, count - 1), True
        if longest > _SHORT:
            drift = self._drift(deeper=not is_random) / np.where(reach > 0, roundoff * reach, 1)
            is_steady = bool((drift <= _DEVIATIONS * root).mean() >= MOST_SUMS)
            roundoffs = np.fmin(roundoffs, np.maximum(_DEVIATIONS * root, (_DEVIATIONS - 1) * root + drift))
        share, of_terms = roundoffs * roundoff, HF32_TERM_ERROR * method.hf32 + method.term_error
        if method.stores:
            dtype, times = method.stores
            share = share + unit_roundoff(dtype) * np.minimum(count - 1, times) ** (0.5 if is_random else 1)
        if is_divided:  # the divisor as a float, its reciprocal, and the product
            share = share + 3 * roundoff * (self.divisor != 1)
        underflow = (reach > 0) * (count * self.divisor * least_subnormal(self.accumulator) / 2)
        is_plain = not (method.hf32 or method.term_error or method.stores or is_divided) and self.accumulator.bits >= 32
        error = share * reach + underflow + (of_terms * terms.spread if of_terms else 0)
        return np.asarray(error), is_plain and is_steady and is_random and longest <= _LONGEST_UNBIASED

    def _drift(self, *, deeper: bool) -> Array:
        """Few distinct terms can all lose at one ULP alone, even at one that only an early part of the sum meets."""
        terms = self.terms
        reach = shortened(_finite(terms.reach))  # or the last bits of BLAS could choose the ULP
        one_way = np.divide(terms.total, terms.absolute, np.zeros(terms.total.shape), where=terms.absolute > 0)
        ulps = [self.accumulator.ulp(reach)]
        if (np.frexp(self.divisor)[0] != 0.5).any():
            ulps.append(self.accumulator.ulp(reach / self.divisor) * self.divisor)

        def at(ulp: Array) -> Array:
            return terms.layout.drift(terms.finite, ulp, terms.count, one_way)

        return np.asarray(np.max([at(each) + (at(each / 8) / 4 if deeper else 0) for each in ulps], axis=0))

    def _overflow(self, error: Array) -> Array | None:
        """Which ways partial sums could overflow."""
        terms, largest = self.terms, self.accumulator.bounds[1]
        if self.method.stores:  # of runs of terms, and so no larger than the reach
            overflows = (terms.reach > (largest := self.method.stores[0].bounds[1])) & (np.abs(terms.value) <= largest)
            return np.asarray(overflows * np.uint8(UNDEFINED)) if overflows.any() else None
        if terms.absolute.max() + np.abs(terms.first).max() + error.max() < largest / 2:
            return None
        absolute, total = terms.absolute + np.abs(terms.first), terms.total + terms.first
        headroom = largest - _finite(error)
        rises, falls = ((part > 0) & (part > headroom) for part in (absolute / 2 + total / 2, absolute / 2 - total / 2))
        if (hides := absolute * np.finfo(float).eps > largest / 4).any():  # one part may be lost beside the other
            either = hides & self._has_both_signs()
            rises, falls = rises | either, falls | either
        flags = np.asarray(rises * MAY_RISE_TO_INF + falls * MAY_FALL_TO_INF, np.uint8)
        return flags if flags.any() else None
