"""Put the traits of an operator's cases into classes, such as "an odd x.shape[-1]", and number the classes."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from opgold.golden.spec.case import Case
from opgold.golden.spec.traits import traits_of

_T = TypeVar("_T")
NO_CLASS = 0
MOST_CLASSES = 2048  # of one operator; further ones share numbers
_MOST_FLAGS = 32  # of one case; a list of a thousand tensors has some for each
_MAGNITUDES = np.array([1, 2, 3, 9, 33, 129, 513, 2049, 8193, 2**15 + 1, 2**17, 2**20, 2**22, 2**24, 2**31, 2**32])
_ALIGNMENTS = np.array([2, 16, 128])
_LEAST_ALIGNED = 9


class Profile(NamedTuple):
    """A case's traits in little memory."""

    flags: tuple[str, ...]
    names: tuple[str, ...]
    values: NDArray[np.float64]


NO_PROFILE = Profile((), (), np.zeros(0))


def profile_of(case: Case) -> Profile:
    traits = traits_of(case)
    flags = _shared((f"expect {case.expect}", *map(sys.intern, sorted(traits.flags))))
    return Profile(flags, _shared(tuple(traits.numbers)), np.array(list(traits.numbers.values()), np.float64))


def classes_of(profiles: Sequence[Profile]) -> NDArray[np.int16]:
    """A row for each case, filled up with NO_CLASS. What all cases have is left out, and so is a trait's double."""
    columns, count = [], 1
    for codes in {each.tobytes(): each for each in _number_codes(profiles)}.values():
        distinct, column = np.unique(codes, return_inverse=True)
        if len(distinct) > 1:
            columns.append(np.where(codes == 0, NO_CLASS, _folded(column + count)).astype(np.int16))
            count += len(distinct)
    kinds = {flags: number for number, flags in enumerate(dict.fromkeys(each.flags for each in profiles))}
    in_kinds = Counter(flag for flags in kinds for flag in flags)
    numbers: dict[str, int] = {}
    of_kind = np.zeros((len(kinds), _MOST_FLAGS), np.int16)
    for row, flags in zip(of_kind, kinds, strict=True):
        telling = sorted((flag for flag in flags if in_kinds[flag] < len(kinds)), key=lambda flag: -in_kinds[flag])
        own = [numbers.setdefault(flag, count + len(numbers)) for flag in telling[:_MOST_FLAGS]]
        row[: len(own)] = _folded(np.array(own, np.intp))
    return np.column_stack([*columns, of_kind[[kinds[each.flags] for each in profiles]]]).astype(np.int16)


def _number_codes(profiles: Sequence[Profile]) -> Iterator[NDArray[np.int8]]:
    """For each number, its magnitude and its alignment in each case; 0 where it has none."""
    rows: dict[tuple[str, ...], list[int]] = {}
    for row, profile in enumerate(profiles):
        rows.setdefault(profile.names, []).append(row)
    column_of = {name: at for at, name in enumerate(dict.fromkeys(name for names in rows for name in names))}
    table = np.full((len(column_of), len(profiles)), np.nan)
    for names, members in rows.items():
        table[np.ix_([column_of[name] for name in names], members)] = np.array(
            [profiles[at].values for at in members]
        ).T
    for values in table:
        size = np.nan_to_num(np.abs(values))
        magnitude = np.searchsorted(_MAGNITUDES, size, side="right") + 1
        yield np.where(np.isnan(values), 0, np.where(values < 0, -np.minimum(magnitude, 5), magnitude)).astype(np.int8)
        alignment = 1 + (size[:, None] % _ALIGNMENTS == 0).sum(axis=1)
        yield np.where(size >= _LEAST_ALIGNED, alignment, 0).astype(np.int8)


def _folded(numbers: NDArray[np.intp]) -> NDArray[np.intp]:
    return (numbers - 1) % (MOST_CLASSES - 1) + 1


@lru_cache(4096)
def _shared(value: _T) -> _T:
    return value
