"""Scaled dot-product attention on BNSD: with bounds in NumPy, and as a tiled kernel computes it in torch."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from opgold import declare
from opgold.declare import Array, BoundedArray, DType, torch

from ._masks import Masking

_SCORES_AT_ONCE = 2**20
_TILE = 128  # keys
BOUND_NOTE = (
    "Scores and sums are float32. The error bound allows an online softmax in tiles, whose probabilities are rounded "
    "to the dtype of `query` before the second product. Such a kernel divides last, so a column of `value` is "
    "unjudged if the sum of its magnitudes overflows float32."
)
SPECIAL_VALUES_NOTE = (
    "A NaN or an infinity in `query` makes its row unjudged. In `key` it makes its head unjudged, and in `value` its "
    "column of that head. The reason is that the tiles that a kernel skips decide whether the value spreads. A value "
    "beyond the end of a sequence must have no effect."
)


class Shift(NamedTuple):
    values: Array  # they broadcast to the scores
    is_scaled: bool


class Attended(NamedTuple):
    out: BoundedArray
    largest: BoundedArray  # of the scaled scores of each row
    total: BoundedArray  # of e to the power of each score less the largest
    log_total: BoundedArray  # of e to the power of each score


def of_sequences(
    query: Array,
    key: Array,
    value: Array,
    rows: Array,
    columns: Array,
    dtype: DType,
    scale: float,
    masking: Masking,
    shift: Shift | None = None,
) -> Attended:
    """With so many queries and keys in each batch, or in all. What lies beyond the queries is left to the caller."""
    key, value = _cut_to(key, columns), _cut_to(value, columns)
    hidden = ~within(columns, key.shape[2])[:, None, None]
    if columns.any():
        masked, disputed = masking.hidden(query.shape[2], key.shape[2], columns - rows)
        hidden = hidden | masked | (disputed & ~hidden).any(3, keepdims=True)
    return _attend(query, key, value, dtype, scale, hidden, shift if columns.any() else None)


def _attend(
    query: Array, key: Array, value: Array, dtype: DType, scale: float, hidden: Array, shift: Shift | None = None
) -> Attended:
    """`hidden` broadcasts to the scores. A row without a key is unspecified. No tensor is empty."""
    batch, heads, rows, _ = query.shape
    group, scores = heads // key.shape[1], (batch, heads, rows, key.shape[2])
    hidden = np.broadcast_to(hidden, scores)
    is_open = hidden.all(3, keepdims=True) | ~np.isfinite(query).all(3, keepdims=True)
    is_open |= ~np.isfinite(key).all((2, 3), keepdims=True).repeat(group, 1)
    is_open |= not math.isfinite(scale)  # as with such a query or key, no score is a number
    if shift is not None:
        is_open |= ~np.isfinite(shift.values).all(3, keepdims=True)
        shift = shift._replace(values=np.broadcast_to(_finite(shift.values), scores))
    keys, values = declare.bounded(_finite(key).swapaxes(2, 3)), declare.bounded(_finite(value))

    def of_rows(chosen: slice) -> list[BoundedArray]:
        def grouped(array: Array) -> Array:
            """The heads that share their keys become more rows."""
            return array[:, :, chosen].reshape(batch, heads // group, -1, array.shape[3])

        products = declare.bounded(_finite(grouped(query))) @ keys
        if shift is None:
            scaled = products * scale
        else:
            added = declare.bounded(grouped(shift.values))
            scaled = (products + added) * scale if shift.is_scaled else products * scale + added
        found = _weighted(scaled, grouped(hidden) & ~grouped(is_open), values, dtype)
        return [each.reshape(batch, heads, -1, each.shape[3]) for each in found]

    step = max(_SCORES_AT_ONCE * rows // math.prod(scores), 1)
    parts = zip(*(of_rows(slice(start, start + step)) for start in range(0, rows, step)), strict=True)
    out, *others = (_joined(each, 2).unspecified(is_open) for each in parts)
    # An online softmax adds up the values with weights of up to 1, and divides last.
    may_overflow = ~(np.abs(value).sum(2, keepdims=True) < declare.dtypes.FLOAT32.bounds[1])
    return Attended(out.unspecified(may_overflow.repeat(group, 1)), *others)


def _joined(parts: Sequence[BoundedArray], axis: int) -> BoundedArray:
    return parts[0] if len(parts) == 1 else declare.bounded(np.concatenate(parts, axis))


def _finite(values: Array) -> Array:
    return np.where(np.isfinite(values), values, 0)


def _weighted(scores: BoundedArray, hidden: Array, values: BoundedArray, dtype: DType) -> Attended:
    scores = declare.where(hidden, -np.inf, scores) if hidden.any() else scores
    largest = scores.max(3, keepdims=True)
    powers = declare.exp(scores - declare.bounded(largest.value))  # the error of the largest cancels in the weights
    total = powers.sum(3, keepdims=True)
    out = (powers / total).cast(dtype) @ values
    own_total = total * declare.exp(declare.bounded(largest.value) - largest)
    return Attended(out, largest, own_total, declare.bounded(largest.value) + np.log(total))


def unpacked(tokens: Array, lengths: Array) -> Array:
    """From one batch with all sequences end to end, to one batch for each. Beyond a sequence lies anything."""
    tokens = np.pad(tokens, ((0, 0), (0, 0), (0, 1), (0, 0)))
    places = (lengths.cumsum() - lengths)[:, None] + np.arange(lengths.max())
    return np.asarray(np.take(tokens[0], places, 1, mode="clip").swapaxes(0, 1))


def packed(sequences: BoundedArray, lengths: Array) -> BoundedArray:
    return sequences.moved(lambda each: each.swapaxes(1, 2)[within(lengths, each.shape[2])].swapaxes(0, 1)[None])


def within(lengths: Array, longest: int) -> Array:
    return np.asarray(np.arange(longest) < lengths[:, None])


def _cut_to(sequences: Array, lengths: Array) -> Array:
    """With zeros beyond each, and at least one place."""
    longest = max(int(lengths.max()), 1)
    sequences = np.pad(sequences[:, :, :longest], ((0, 0), (0, 0), (0, max(longest - sequences.shape[2], 0)), (0, 0)))
    return np.where(within(lengths, longest)[:, None, :, None], sequences, 0)


def zero_where(is_zero: Array, found: BoundedArray) -> BoundedArray:
    """Also where it was unspecified."""
    if not is_zero.any():
        return found
    places = np.where(is_zero, found.value.size, np.arange(found.value.size).reshape(found.shape))
    return _joined([found.reshape(-1), declare.bounded(np.zeros(1))], 0)[places]


def in_tiles(
    query: "torch.Tensor",
    key: "torch.Tensor",
    value: "torch.Tensor",
    scale: float,
    visible: "torch.Tensor | None",
    shift: "torch.Tensor | None" = None,
    *,
    scales_shift: bool = True,
) -> tuple["torch.Tensor", "torch.Tensor", "torch.Tensor"]:
    """The output, the largest score and the total. All are 0 where there is no key."""
    rows, group = query.float(), query.shape[1] // key.shape[1]
    out = rows.new_zeros(*query.shape[:3], value.shape[3])
    total = rows.new_zeros(*query.shape[:3], 1)
    if not key.shape[2]:
        return out, total, total
    hidden_score = torch.finfo(torch.float32).min
    largest = torch.full_like(total, hidden_score)
    for start in range(0, key.shape[2], _TILE):
        tile = slice(start, start + _TILE)
        keys, values = (each[:, :, tile].float().repeat_interleave(group, 1) for each in (key, value))
        added = 0 if shift is None else shift[..., tile]
        scores = (rows @ keys.mT + added) * scale if scales_shift else rows @ keys.mT * scale + added
        scores = scores if visible is None else scores.masked_fill(~visible[..., tile], hidden_score)
        earlier, largest = largest, torch.maximum(largest, scores.amax(3, keepdim=True))
        weights, decay = (scores - largest).exp(), (earlier - largest).exp()
        total = total * decay + weights.sum(3, keepdim=True)
        out = out * decay + weights.to(query.dtype).float() @ values
    return out / total, largest, total
