"""Which keys a query attends to. A mask is true where a key is hidden, and `sparse_mode` says how to read it."""

from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from opgold.declare import Array, Tensor, TensorSpec, fills, torch

DEFAULT, WHOLE, CAUSAL, CAUSAL_FROM_THE_END, BAND = MODES = range(5)
COMPRESSED = (CAUSAL, CAUSAL_FROM_THE_END, BAND)  # their mask is always the same triangle
TRIANGLE = (2048, 2048)
UNLIMITED = 2**31 - 1
NOTE = (
    "A mask is true where a key is hidden. With a `sparse_mode` of 2, 3 or 4, the mask must be the 2048 by 2048 "
    "triangular mask. With 0, it must hide the keys outside `pre_tokens` and `next_tokens`. A case that gives no data "
    "for the mask gets such a mask. A row is unjudged if the mask differs from this rule there, or hides the whole "
    "row."
)


class Window(NamedTuple):
    """Query i attends to the keys from i - before to i + after. `from_the_end` lines up the last query and key."""

    before: int = UNLIMITED
    after: int = UNLIMITED
    from_the_end: bool = False

    @classmethod
    def of(cls, sparse_mode: int, pre_tokens: int, next_tokens: int) -> "Window":
        if sparse_mode in (DEFAULT, BAND):
            return cls(min(pre_tokens, UNLIMITED), min(next_tokens, UNLIMITED), sparse_mode == BAND)
        return cls() if sparse_mode == WHOLE else cls(after=0, from_the_end=sparse_mode == CAUSAL_FROM_THE_END)

    def outside(self, rows: int, columns: int, surplus: Array | int = 0) -> Array:
        """`surplus` is how many more keys than queries a sequence has."""
        ahead = np.arange(columns) - np.arange(rows)[:, None] - (surplus if self.from_the_end else 0)
        return np.asarray((ahead < -self.before) | (ahead > self.after))


@dataclass(frozen=True)
class _Mask:
    """The recipe of a mask that agrees with its window. Without one, it hides a quarter of the keys."""

    shape: tuple[int, ...]
    window: Window

    def __call__(self) -> Array:
        if self.window != Window():
            return np.broadcast_to(_outside(self.window, *self.shape[-2:]), self.shape)
        hidden = np.random.SFC64(0).random_raw(self.shape) < 2**62
        hidden[..., :1] &= np.arange(self.shape[-2])[:, None] > 7  # short rows keep a key
        return hidden


def _outside(window: Window, rows: int, columns: int) -> Array:
    return _triangle() if (window, (rows, columns)) == (Window(after=0), TRIANGLE) else window.outside(rows, columns)


@cache
def _triangle() -> Array:
    return ~np.tri(*TRIANGLE, dtype=np.bool_)


def fill(atten_mask: TensorSpec, sparse_mode: int, pre_tokens: int, next_tokens: int) -> fills.Computed | None:
    window = Window(after=0) if sparse_mode in COMPRESSED else Window.of(sparse_mode, pre_tokens, next_tokens)
    is_mask = atten_mask.rank > 1 and atten_mask.size and atten_mask.dtype.bits == 8
    return fills.Computed(_Mask(atten_mask.shape, window)) if is_mask else None


def mask_agrees(atten_mask: TensorSpec | None, sparse_mode: int, pre_tokens: int, next_tokens: int) -> bool:
    """
    A mask that disagrees with its mode. sparse_mode参数说明.md makes the caller responsible for that, and no code
    checks it.
    """
    if atten_mask is None:
        return True
    is_shared = atten_mask.is_view and atten_mask.layout.may_overlap
    return not is_shared and atten_mask.fill == fill(atten_mask, sparse_mode, pre_tokens, next_tokens)


class Masking(NamedTuple):
    mask: Tensor | None
    sparse_mode: int
    pre_tokens: int
    next_tokens: int

    def hidden(self, rows: int, columns: int, surplus: Array) -> tuple[Array, Array]:
        """The hidden keys, and those of which the mask and the mode disagree. Both broadcast to the scores."""
        if self.mask is None:
            return np.zeros((), np.bool_), np.zeros((), np.bool_)
        window, given = Window.of(self.sparse_mode, self.pre_tokens, self.next_tokens), self.mask.data != 0
        outside = window.outside(rows, columns, surplus.reshape(-1, 1, 1, 1))
        if self.sparse_mode in COMPRESSED:
            return outside, np.array(not np.array_equal(given.reshape(TRIANGLE), _triangle()))
        given = _by_batch(given)[..., :rows, :columns]
        return given, outside & ~given


def _by_batch(mask: Any) -> Any:
    return mask[:, None] if mask.ndim == 3 else mask


def torch_visible(
    mask: "torch.Tensor", sparse_mode: int, pre_tokens: int, next_tokens: int, rows: int, columns: int
) -> "torch.Tensor":
    """For sequences of just these lengths."""
    if sparse_mode not in COMPRESSED:
        return torch.logical_not(_by_batch(mask)[..., :rows, :columns])
    everything = torch.ones(rows, columns, dtype=torch.bool, device=mask.device)
    if sparse_mode == BAND:
        before, after = (min(each, rows + columns) for each in (pre_tokens, next_tokens))
        return everything.tril(columns - rows + after).triu(columns - rows - before)
    return everything.tril(0 if sparse_mode == CAUSAL else columns - rows)
