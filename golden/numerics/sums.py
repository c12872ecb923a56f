"""`accumulate`, the released way to bound a sum. It is `fold` with the operands in NumPy arrays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from opgold.golden.numerics.bounded.bounds import Bounds
from opgold.golden.numerics.bounded.layouts import Factors, Folded, Layout
from opgold.golden.numerics.bounded.summation import Method, summed
from opgold.golden.numerics.results import BoundedResult, arithmetic_of
from opgold.golden.tensor.dtypes import FLOAT32
from opgold.golden.tensor.number_types import Array, Float, Ieee


def accumulate(
    fold: Callable[..., Array],
    operands: Sequence[Array],
    *,
    independent: bool = False,
    value: Array | None = None,
    count: Array | None = None,
    term_error: float = 0,
    extra_error: Array | float = 0,
    via: Float | None = None,
    accumulator: Ieee = FLOAT32,
) -> BoundedResult:
    """
    `fold` adds up terms, each an element of an operand or a product of such elements.

    `value` replaces `fold(*operands)`, and `count` the fold of ones, to which it need only broadcast.
    `term_error` is the relative error that each term may have before it is added, and `extra_error` any further
    absolute one. `independent` says that the terms are random. It is read only if the fold mixes products and
    elements, since all other terms are measured.
    """
    arrays, arithmetic = [np.asarray(each, np.float64) for each in operands], arithmetic_of(accumulator)
    ones = [np.ones_like(each) for each in arrays]
    layout: Layout = Folded(fold, None if value is None else lambda *_: value, count)
    if len(arrays) > 1 and any(np.any(fold(*ones[:at], 0 * ones[at], *ones[at + 1 :])) for at in range(len(arrays))):
        ends = np.cumsum([each.size for each in arrays])[:-1]

        def of_all(flat: Array) -> Array:
            return fold(*(part.reshape(each.shape) for part, each in zip(np.split(flat, ends), ones, strict=True)))

        layout = _Mixed(of_all, None if value is None else lambda *_: value, count, independent=independent)
        arrays = [np.concatenate([each.ravel() for each in arrays])]
    method = Method(accumulator, term_error=term_error, may_be_exact=not isinstance(layout, _Mixed))
    found = summed(layout, [Bounds(each, arithmetic=arithmetic) for each in arrays], method=method)
    if np.any(extra_error):
        found = replace(found.widened(np.where(np.isfinite(extra_error), extra_error, 0)), traits=type(found.traits)())
    return replace(replace(found, pending=None).result(accumulator), via=via)


@dataclass(frozen=True, eq=False)
class _Mixed(Folded):
    independent: bool = False

    def reach(self, factors: Factors, most: Array) -> Array:
        return np.zeros(()) if self.independent else most

    def drift(self, factors: Factors, ulp: Array, count: Array, one_way: Array) -> Array:
        return np.where(self.independent & (count <= 2**16), 0, count * ulp)
