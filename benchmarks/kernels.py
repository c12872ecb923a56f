"""Ways to add up columns of float32 terms, right and wrong. Each returns the results in the dtype's storage."""

from collections.abc import Callable

import numpy as np

from opgold.golden.tensor.dtypes import BFLOAT16, FLOAT32
from opgold.golden.tensor.number_types import Array, Float

Kernel = Callable[[Array, Float], Array]


def sequential(terms: Array, dtype: Float) -> Array:
    return dtype.round(_in_order(terms).astype(np.float64))


def pairwise(terms: Array, dtype: Float) -> Array:
    while len(terms) > 1:
        terms = terms[0::2] + terms[1::2]
    return dtype.round(terms[0].astype(np.float64))


def blocked(terms: Array, dtype: Float) -> Array:
    return dtype.round(_in_blocks(terms, len(terms)))


def drop(terms: Array, dtype: Float) -> Array:
    """The last term is left out."""
    return dtype.round(_in_blocks(terms[:-1], len(terms)))


def narrow(terms: Array, dtype: Float) -> Array:
    """The accumulator is bfloat16 for bfloat16, and otherwise float16."""
    accumulator = np.zeros(terms.shape[1], np.float32)
    for row in terms:
        accumulator += row
        if dtype == BFLOAT16:
            bits = accumulator.view(np.uint32)
            bits[:] = (bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF0000
        else:
            accumulator[:] = accumulator.astype(np.float16)
    return dtype.round(accumulator.astype(np.float64))


def garbage(terms: Array, dtype: Float) -> Array:
    """Two outputs take the values of two others, which is harder to see than random bits."""
    results = blocked(terms, dtype)
    results[:2] = results[-2:]
    return results


def truncate(terms: Array, dtype: Float) -> Array:
    """In blocks. The final cast goes towards zero. float32 has none, so there every addition does."""
    if dtype == FLOAT32:
        return dtype.round(_in_blocks(terms, len(terms), _towards_zero))
    total = _in_blocks(terms, len(terms))
    step = dtype.ulp(np.abs(total))
    return dtype.round(np.trunc(total / step) * step)


def _towards_zero(terms: Array) -> Array:
    total = np.zeros(terms.shape[1])
    for row in terms:
        total += row
        total.view(np.int64)[:] &= -(2**29)  # the bits that float32 lacks
    return total


def _in_order(terms: Array) -> Array:
    total = np.zeros(terms.shape[1], np.float32)
    for row in terms:
        total += row
    return total


def _in_blocks(terms: Array, length: int, add: Callable[[Array], Array] = _in_order) -> Array:
    block = 4 if length <= 16 else 32 if length <= 1024 else 128
    partial_sums = [add(terms[start : start + block]) for start in range(0, len(terms), block)]
    return add(np.array(partial_sums)).astype(np.float64)


CORRECT: tuple[Kernel, ...] = (sequential, pairwise, blocked)
WRONG: tuple[Kernel, ...] = (drop, narrow, garbage, truncate)
