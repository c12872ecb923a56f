"""Find a run of elements that occurs twice, as when two cores or tiles of a random kernel share a counter."""

from typing import NamedTuple

import numpy as np

from opgold.golden.tensor.number_types import Array

_ALL_STARTS_UP_TO = 2**18  # elements; beyond, runs start at multiples of the step
_STEP = 8
_ODD = np.uint64(0x9E3779B97F4A7C15)
_MOST_COMPARED = 16  # equal hashes of different runs are too rare for more


class Repeat(NamedTuple):
    first: int
    second: int
    length: int


def repeated_run(values: Array, least: int) -> Repeat | None:
    """Of at least so many elements, which may overlap. Each pass hashes runs up to twice as long as the last."""
    step = 1 if values.size <= _ALL_STARTS_UP_TO else _STEP
    words = values.view(f"u{values.itemsize}")
    starts = words.size // step
    hashes = _joined(np.zeros(starts, np.uint64), words[::step][:starts])
    for offset in range(1, step):
        hashes = _joined(hashes, words[offset::step][:starts])
    covered, wanted = 1, -(-least // step)
    while covered < wanted:
        shift = min(covered, wanted - covered)
        hashes, covered = _joined(hashes[:-shift], hashes[shift:]), covered + shift
    ordered, length = np.sort(hashes), wanted * step
    for twice in np.unique(ordered[1:][ordered[1:] == ordered[:-1]])[:_MOST_COMPARED]:
        first, second = (int(place) * step for place in np.flatnonzero(hashes == twice)[:2])
        if np.array_equal(words[first : first + length], words[second : second + length]):
            return _whole(words, first, second)
    return None


def _joined(left: Array, right: Array) -> Array:
    mixed = left * _ODD
    mixed ^= mixed >> np.uint64(29)
    mixed += right
    mixed ^= mixed >> np.uint64(32)
    mixed *= _ODD
    return np.asarray(mixed)


def _whole(words: Array, first: int, second: int) -> Repeat:
    distance = second - first
    differing = np.concatenate([[-1], np.flatnonzero(words[distance:] != words[:-distance]), [words.size - distance]])
    after = int(np.searchsorted(differing, first))
    start = int(differing[after - 1]) + 1
    return Repeat(start, start + distance, int(differing[after]) - start)
