"""A float64 matrix product with the same bits on every BLAS, CPU and thread count."""

import math

import numpy as np

from opgold.golden.tensor.number_types import Array

_FLOAT64_BITS = 53
_FEWEST_FOR_THINNING = 2**14  # elements


def reproducible_matmul(left: Array, right: Array) -> Array:
    """
    Cut both operands into fixed-point slices so short that BLAS multiplies and adds them without rounding.

    Its order of summation then has no effect, and the few partial results are added in a fixed order.
    The operands must come from float32 or narrower, so that no product leaves the range of float64.
    """
    largest = _largest(left), _largest(right)
    if not math.isfinite(sum(largest)):
        plain = left @ right
        finite = reproducible_matmul(*(np.where(np.isfinite(each), each, 0) for each in (left, right)))
        return np.where(np.isfinite(plain), finite, plain)
    bits = (_FLOAT64_BITS - left.shape[-1].bit_length()) // 2
    lefts, rights = _slices(left, largest[0], bits), _slices(right, largest[1], bits)
    total = np.asarray(lefts[0] @ rights[0])
    if min(left.ndim, right.ndim) < 2 or max(left.size, right.size) < _FEWEST_FOR_THINNING:
        for part, other in [(part, other) for part in lefts for other in rights][1:]:
            total += part @ other
        return total
    # Beyond the first, the slices of 16-bit operands are nearly all zeros.
    left_terms, right_terms = _terms_in_use(lefts, -1), _terms_in_use(rights, -2)
    pairs = [
        (part, other, ours & theirs)
        for part, ours in zip(lefts, left_terms, strict=True)
        for other, theirs in zip(rights, right_terms, strict=True)
    ]
    for part, other, terms in pairs[1:]:
        total += part @ other if terms.mean() > 0.5 else part.compress(terms, -1) @ other.compress(terms, -2)
    return total


def _largest(values: Array) -> float:
    return max(float(values.max(initial=0)), -float(values.min(initial=0)))


def _slices(values: Array, largest: float, bits: int) -> list[Array]:
    """Arrays that add up to `values`, each of whole multiples of one power of two, at most 2**bits of it."""
    slices: list[Array] = []
    while largest or not slices:
        shift = math.ldexp(1.5, math.frexp(largest)[1] - bits + _FLOAT64_BITS - 1)  # adding it rounds to that power
        head = values + shift
        head -= shift
        values = np.subtract(values, head, out=values if slices else None)
        slices.append(head)
        largest = _largest(values)
    return slices


def _terms_in_use(slices: list[Array], axis: int) -> list[Array]:
    first = slices[0]
    others = tuple(each for each in range(first.ndim) if each != axis % first.ndim)
    return [np.ones(first.shape[axis], np.bool_), *(np.asarray((each != 0).any(axis=others)) for each in slices[1:])]
