"""Index tensors for operators that gather or scatter.

Declare an index with a `fill`, and not as `read_by_contract`. The rules then judge it by its fill, so loading a case
generates nothing, and a random index can be a broadcast view, for which the APIs have paths of their own.
"""

import math
from functools import lru_cache
from typing import Literal

import numpy as np

from opgold.golden.data.random_inputs import generate_tensor
from opgold.golden.data.recorded import file_of
from opgold.golden.tensor import dtypes, fills, shapes
from opgold.golden.tensor.number_types import DType, Integer
from opgold.golden.tensor.shapes import Shape
from opgold.golden.tensor.tensors import TensorSpec, check_readable

DTYPES = (dtypes.INT32, dtypes.INT64)

Pattern = Literal[
    "random",  # with duplicates as they come, and both ends planted
    "few",  # only the first, the middle and the last position, so that nearly all are duplicates
    "distinct",  # scrambled; no duplicate in a line, unless it is longer than the axis
    "ascending",  # likewise, but in order and spread over the axis; a longer line has runs of duplicates
    "descending",
    "same",  # all in the middle
    "first",
    "last",
    "negative",  # all counted from the end
    "mixed_signs",  # so that two spellings of one position meet
    "beyond",  # the last element equals the length
    "below",  # the last element is -length - 1
]


def tensor(dtype: DType, shape: Shape, length: int, pattern: Pattern = "random", axis: int | None = None) -> TensorSpec:
    """
    Positions on an axis of `length`. A line runs along `axis` of the index tensor; without one, the whole is a line.

    Any dtype but an index type makes a negative case, and gets no pattern.
    """
    if dtype not in DTYPES or 0 in shape:
        return TensorSpec(dtype, shape, default_fill(dtype, length))
    length = _reach(dtype, length)
    if pattern in ("distinct", "ascending", "descending"):
        lines = (1, math.prod(shape), 1) if axis is None else shapes.around(shape, axis)
        return TensorSpec(dtype, shape, _ordered(dtype, lines, length, pattern))
    stray = {"beyond": length, "below": -length - 1}.get(pattern)
    marks = () if stray is None else ((-1, fills.values(dtype, [stray]).elements),)
    return TensorSpec(dtype, shape, _random(dtype, length, pattern), marks=marks)


def default_fill(dtype: DType, length: int) -> fills.Fill:
    """What an index gets if its case names no data."""
    return _random(dtype, _reach(dtype, length), "random") if dtype in DTYPES else fills.AnyBits()


def _reach(dtype: DType, length: int) -> int:
    """An empty axis has no position; index 0 then breaks the rule on the range."""
    assert isinstance(dtype, Integer)
    return min(max(length, 1), dtype.bounds[1])


@lru_cache(maxsize=1024)
def _random(dtype: DType, length: int, pattern: Pattern) -> fills.Fill:
    last, middle = length - 1, length // 2
    match pattern:
        case "few":
            return fills.among(dtype, [0, middle, last])
        case "same" | "first" | "last":
            return fills.values(dtype, [{"same": middle, "first": 0, "last": last}[pattern]])
        case "negative":
            return fills.uniform(dtype, -length, -1, include=[-1, -length])
        case "mixed_signs":
            return fills.uniform(dtype, -length, last, include=[-1, last, -length, 0])
    return fills.uniform(dtype, 0, last, include=[last, 0])


@lru_cache(maxsize=4)
def _ordered(dtype: DType, lines: tuple[int, int, int], length: int, pattern: Pattern) -> fills.Values:
    outer, count, inner = lines
    check_readable(outer * count * inner)
    length = min(length, 2**38)  # keeps the products below within int64
    # Neighbouring lines differ, or a kernel that read the wrong line of indices would pass.
    line, place = np.arange(outer * inner).reshape(outer, 1, inner), np.arange(count).reshape(count, 1)
    step = next(each for each in range(length * 5 // 8 + 1, 2 * length + 1) if math.gcd(each, length) == 1)
    shift = (line * step + line // length) % length
    if pattern == "distinct":
        positions = (length - 1 + shift + place * step) % length
    else:
        positions = (place * length + shift) // count
        positions = positions if pattern == "ascending" else length - 1 - positions
    return fills.Values(positions.astype(dtype.storage).tobytes())


def extremes(index: TensorSpec) -> tuple[int, int]:
    """The least and the greatest value that the fill of an integer tensor with elements can give."""
    dtype, fill = index.dtype, index.fill
    assert isinstance(dtype, Integer)
    ends: list[float] = []
    given = [element for _, element in index.marks]
    if isinstance(fill, fills.Values):
        given.append(fill.elements)
    elif isinstance(fill, fills.Among):
        given += fill.elements
    elif isinstance(fill, fills.Uniform):
        ends, given = [fill.low, fill.high], [*given, fill.include]
    elif isinstance(fill, fills.Normal):
        ends = [round(fill.mean + side * 6 * fill.deviation) for side in (-1, 1)]
    elif isinstance(fill, fills.Computed):
        file = None if index.marks else file_of(index)
        ends, given = (list(file.extremes), []) if file else ([], [generate_tensor(index, 0, "", "").data.tobytes()])
    else:
        ends = list(dtype.bounds) if fill else [0]  # a descriptor without data breaks no rule
    for elements in (np.frombuffer(each, dtype.storage) for each in given if each):
        ends += [int(elements.min()), int(elements.max())]
    return int(min(ends)), int(max(ends))


def is_in_range(index: TensorSpec, length: int, *, negatives: bool = False) -> bool:
    if index.size == 0 or index.dtype not in DTYPES:
        return True
    least, greatest = extremes(index)
    return least >= (-length if negatives else 0) and greatest < length
