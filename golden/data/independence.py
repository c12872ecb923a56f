"""Whether given data is as good as random, which is what `fills.is_independent` says of a fill."""

import math

import numpy as np

from opgold.golden.numerics.bounded import patterns
from opgold.golden.tensor.number_types import Array, DType
from opgold.system import mapped

_SAMPLE, _RUN = 2**11, 2**13  # elements
_AT_ONCE = 128  # of a mapped file, each element brings many pages with it
_DEVIATIONS = 4.5  # by which the correlation of random data may miss 0


def looks_independent(dtype: DType, data: Array) -> bool:
    """Many values from a wide range, with no period, and with no axis along which they are alike. It takes a sample."""

    def values(places: Array) -> Array:
        parts = [np.empty(0, dtype.storage)]
        for start in range(0, places.size, _AT_ONCE):
            parts.append(data.flat[places[start : start + _AT_ONCE]].astype(dtype.storage))
            mapped.release(data)
        with np.errstate(invalid="ignore"):
            return np.real(dtype.widen(np.concatenate(parts))).astype(np.float64)

    places = np.unique(patterns.sample_places(data.size, min(_SAMPLE, 4 * data.size)))
    some, run = values(places), values(np.arange(min(_RUN, data.size)))
    if not (data.size and np.isfinite(some).all() and np.isfinite(run).all() and patterns.looks_random([run])):
        return False
    middle = np.sort(some)[some.size // 2]
    if not patterns.has_mixed_signs([np.where(run > middle, 1.0, -1.0)]):
        return False
    for axis, length in enumerate(data.shape):
        step = math.prod(data.shape[axis + 1 :])
        position = places // step % length
        for lag in {1, length // 3} - {0, length}:
            if _are_correlated(some, values(places + ((position + lag) % length - position) * step), middle):
                return False
    return True


def _are_correlated(one: Array, other: Array, middle: float) -> bool:
    """By which side of the median they lie on, so that outliers have no weight."""
    first, second = ((each > middle) - np.mean(each > middle) for each in (one, other))
    spread = math.sqrt(float(first @ first) * float(second @ second) / first.size)
    return bool(abs(first @ second) >= _DEVIATIONS * spread)
