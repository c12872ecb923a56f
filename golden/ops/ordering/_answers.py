"""The right answers of an operator that puts the elements of each row in order, and keeps the first of them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from opgold.declare import Array, Ieee, Tensor


@dataclass(frozen=True)
class Order:
    count: int  # elements kept of each row
    descending: bool
    in_order: bool = True  # if not, only the choice of elements is fixed
    stable: bool = False


def first_answer(rows: Tensor, order: Order) -> Array:
    """Indices: NaN is the greatest, and of equal elements the earlier comes first."""
    return _leaders(next(rankings(rows, order.descending)), order.count)


def nearest_indices(rows: Tensor, order: Order, actual: Array, unranked: Array) -> Array:
    """`actual` if it is right, and otherwise mended. In the `unranked` rows, any distinct indices are right."""
    answers = []
    for keys in rankings(rows, order.descending):
        keys[unranked] = 0
        if order.stable:
            answer = _leaders(keys, order.count)
            answer[unranked] = _mended(keys[unranked], actual[unranked], in_order=True)
        else:
            answer = _mended(keys, actual, in_order=order.in_order)
        if np.array_equal(answer, actual):
            return answer
        answers.append(answer)
    return min(answers, key=lambda answer: int(np.count_nonzero(answer != actual)))


def rankings(rows: Tensor, descending: bool) -> Iterator[Array]:
    """Unsigned keys that rise along a right answer: with all NaNs tied above inf, then with NaNs by their bits."""
    bits = rows.data.view(f"u{rows.data.itemsize}")
    zero = bits.dtype.type(0)
    sign, flip = ~(~zero >> bits.dtype.type(1)), ~zero if descending else zero
    if not isinstance(rows.dtype, Ieee):
        yield bits ^ (sign if rows.data.dtype.kind == "i" else zero) ^ flip
        return
    magnitudes = bits & ~sign
    keys = np.where(bits < sign, sign + magnitudes, sign - magnitudes)  # the two zeros meet
    nans = magnitudes > rows.dtype.round(np.array([np.inf])).view(bits.dtype)
    yield np.where(nans, ~zero, keys) ^ flip
    if nans.any():
        yield keys ^ flip


def _leaders(keys: Array, count: int) -> Array:
    if keys.itemsize != 4 or keys.shape[1] > 2**32:
        return np.argsort(keys, axis=1, kind="stable")[:, :count]
    # NumPy's stable sort of this width is many times slower than its plain sort of keys with their indices.
    packed = keys.astype(np.uint64) << np.uint64(32) | np.arange(keys.shape[1], dtype=np.uint64)
    packed.sort(axis=1)
    return packed[:, :count].astype(np.uint32).astype(np.int64)


def _mended(keys: Array, actual: Array, *, in_order: bool) -> Array:
    """Keep each index that can stand in its place, and fill the other places with the best elements left."""
    count = actual.shape[1]
    wanted = np.sort(keys, axis=1, kind="stable" if keys.itemsize < 4 else None)[:, :count]
    kept = (actual >= 0) & (actual < keys.shape[1])
    indices = np.where(kept, actual, 0).astype(np.int64)
    found = np.take_along_axis(keys, indices, 1)
    kept &= found == wanted if in_order else found <= wanted[:, -1:]

    # Of the places that name one element, only one can own it.
    row, place = np.nonzero(kept)
    owner = np.full(keys.shape, -1, np.min_scalar_type(-count - 1))
    owner[row, indices[kept]] = place
    kept[row, place] = owner[row, indices[kept]] == place
    if not in_order:  # elements that tie for the last place must leave space for all that are better
        is_tied = kept & (found == wanted[:, -1:])
        kept &= ~is_tied | (is_tied.cumsum(1) <= (wanted == wanted[:, -1:]).sum(1, keepdims=True))
    if kept.all():
        return indices

    unused = np.ones(keys.shape, np.bool_)
    unused[np.nonzero(kept)[0], indices[kept]] = False
    members = np.lexsort((unused, keys), axis=1)[:, :count]
    indices[~kept] = members[np.take_along_axis(unused, members, 1)]
    return indices
