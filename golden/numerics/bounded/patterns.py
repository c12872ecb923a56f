"""Measures of data that tell whether the roundings of a sum cancel or add up."""

import math
from collections.abc import Sequence

import numpy as np

from opgold.golden.tensor.number_types import Array

_SAMPLE = 2**13  # elements
_GOLDEN_RATIO = (math.sqrt(5) - 1) / 2
_FEWEST_DISTINCT = 24
_NARROW_RANGE = 1 / 8  # terms that differ by less than this share of their size round alike


def sample(values: Array, count: int, turn: int = 0) -> Array:
    return np.asarray(values.flat[sample_places(values.size, count, turn)])


def sample_places(size: int, count: int, turn: int = 0) -> Array:
    """Evenly, and with no period. Another turn gives an unrelated one."""
    step = (_GOLDEN_RATIO, math.sqrt(2), math.sqrt(3))[turn % 3]
    return (np.arange(1, count + 1) * step % 1 * size).astype(np.intp)


def rounding_losses(terms: Array, ulp: Array | float) -> Array:
    """A partial sum is a multiple of its ULP, so to add a term is to round it to that ULP, whatever came before."""
    losses = np.asarray(terms / ulp)
    losses -= np.rint(losses)
    losses *= ulp
    return losses


def grain(values: Array, finest: float) -> float:
    """The largest power of two of which all are multiples, or 0 if that is below `finest`."""
    flat = values.reshape(-1)
    for step in dict.fromkeys(max(flat.size // count, 1) for count in (16, 2048, flat.size or 1)):
        part = flat[::step]  # a few elements show it for most data
        fractions, exponents = np.frexp(part[part != 0])
        digits = np.ldexp(fractions, 53).astype(np.int64)
        found = float(np.ldexp((digits & -digits).astype(np.float64), exponents - 53).min(initial=np.inf))
        if found < finest:
            return 0
    return found


def has_mixed_signs(factors: Sequence[Array]) -> bool:
    """Whether the signs of their products follow no pattern: they are not sorted, periodic, or the same in blocks."""
    is_plain = True
    for factor in factors:
        flat = factor.reshape(-1)
        parts = [flat] if flat.size <= 2 * _SAMPLE else [flat[:_SAMPLE], flat[:: flat.size // _SAMPLE | 1]]
        signs = [np.sign(part) for part in parts]
        is_white = all(map(_is_white, signs))
        if is_white and signs[-1].sum() ** 2 < 16 * np.count_nonzero(signs[-1]) and signs[-1].size >= 64:
            return True  # its signs scramble those of the others
        is_plain = is_plain and is_white
    return is_plain


def _is_white(signs: Array) -> bool:
    """By Fisher's test for a peak in the spectrum, which random signs fail once in a million."""
    centred = signs - signs.mean()
    if not (energy := float(np.square(centred).sum())):
        return True
    peak = np.abs(np.fft.rfft(centred, 1 << (signs.size - 1).bit_length())).max() ** 2
    return bool(peak < energy * min(math.log(signs.size) + 14, signs.size / 3))


def like_a_neighbour(values: Array, tolerance: float) -> Array:
    """Where an element has nearly the size of the one before it, along any axis."""
    sizes, found = np.abs(values).astype(np.float32), np.zeros(values.shape, np.bool_)
    margins = sizes * np.float32(tolerance)
    for axis in range(values.ndim):
        later, earlier = ((slice(None),) * axis + (part,) for part in (slice(1, None), slice(-1)))
        found[later] |= np.abs(sizes[later] - sizes[earlier]) < margins[later]
    return found


def looks_random(factors: Sequence[Array]) -> bool:
    """Whether some factor has many values from a wide range, in no order."""

    def is_varied(factor: Array) -> bool:
        some = np.sort(np.abs(sample(factor, 64)))
        is_wide = some[48] - some[16] > _NARROW_RANGE / 2 * some[48]
        start = factor.reshape(-1)[:256]
        turns = np.count_nonzero(np.diff(np.diff(start) > 0))
        return bool(is_wide and np.count_nonzero(np.diff(some)) >= _FEWEST_DISTINCT and 3 * turns > start.size)

    return any(factor.size and is_varied(factor) for factor in factors)


def is_in_runs(values: Array) -> bool:
    """Whether nearly all that are not zero equal the next, as in a tensor that is expanded along its last axis."""
    start = values.reshape(-1)[:4096]
    return bool(np.count_nonzero((start[1:] == start[:-1]) & (start[1:] != 0)) > 0.9 * np.count_nonzero(start))


def repeats(values: Array, axes: tuple[int, ...]) -> Array:
    """For each element, how many along those axes have its value."""
    moved = np.moveaxis(values, axes, range(-len(axes), 0))
    rows = moved.reshape(-1, math.prod(values.shape[axis] for axis in axes))
    order = rows.argsort(axis=1)
    ranked = np.take_along_axis(rows, order, 1)
    starts = np.ones(rows.shape, np.bool_)
    starts[:, 1:] = ranked[:, 1:] != ranked[:, :-1]
    runs = np.cumsum(starts) - 1
    counts = np.empty(rows.shape)
    np.put_along_axis(counts, order, np.bincount(runs)[runs].reshape(rows.shape), 1)
    return np.moveaxis(counts.reshape(moved.shape), range(-len(axes), 0), axes)
