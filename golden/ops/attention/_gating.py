"""The choice of the best experts in each row, where scores that tie within their errors may come in either order."""

from typing import NamedTuple

import numpy as np

from opgold.declare import Array, BoundedArray, MaskedResult, Tensor, dtypes

NOTE = (
    "If the scores of experts are equal within their errors, the experts may come in either order. `y` is checked "
    "against the experts that the kernel chose. If a row has a NaN score, its experts and its `y` are unjudged."
)


class Scores(NamedTuple):
    """What a correct kernel may hold of each."""

    value: Array
    least: Array
    most: Array

    @classmethod
    def of(cls, scores: BoundedArray) -> "Scores":
        error = np.where(np.isinf(scores.value), 0, scores.error + dtypes.FLOAT32.smallest_normal)
        return cls(scores.value, scores.value - error, scores.value + error)

    def among(self, is_candidate: Array) -> "Scores":
        return Scores(*(np.where(is_candidate, each, -np.inf) for each in self))

    def best(self, count: int) -> Array:
        return np.argsort(-self.value, axis=1, kind="stable")[:, :count]

    def may_give(self, chosen: Array) -> Array:
        """By row: whether these distinct ones could be the best, in this order."""
        left = self.least.copy()
        np.put_along_axis(left, chosen, -np.inf, 1)
        rivals = np.column_stack([np.take_along_axis(self.least, chosen, 1)[:, 1:], left.max(1)])
        rivals = np.maximum.accumulate(rivals[:, ::-1], 1)[:, ::-1]
        return np.asarray((np.take_along_axis(self.most, chosen, 1) >= rivals).all(1))


def proposed(actual: Tensor | None, best: Array, experts: int) -> Array:
    """The kernel's experts in the rows where they are distinct and exist, and the best ones elsewhere."""
    if actual is None:
        return best
    chosen = actual.data.reshape(best.shape).astype(np.int64)
    is_sound = ((chosen >= 0) & (chosen < experts)).all(1) & (np.diff(np.sort(chosen, 1), axis=1) != 0).all(1)
    return np.where(is_sound[:, None], chosen, best)


def as_output(chosen: Array, is_open: Array | np.bool_, shape: tuple[int, ...]) -> MaskedResult:
    return MaskedResult(chosen.astype(np.int32).reshape(shape), np.broadcast_to(is_open, chosen.shape).reshape(shape))
