"""Extremes and sorting. Where elements tie, or lie within their errors, a kernel may order them in any way."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from opgold.golden.numerics.bounded.array import BoundedArray
from opgold.golden.numerics.bounded.bounds import Bounds
from opgold.golden.tensor.number_types import Array
from opgold.golden.traced.call import Call, Rule, tensors_in
from opgold.golden.traced.rules.reductions import Dim, axes_of
from opgold.golden.traced.tensors import values_of


def monotone(call: Call, names: Sequence[str] = ("self",)) -> BoundedArray:
    """The first result of an operation that selects, and that never falls as an operand rises."""
    operands = {name: call.operand(call.bounded(call.arguments[name])) for name in names}

    def at(side: int) -> Array:
        given = {}
        for name, x in operands.items():
            end = x.value + side * x.error
            given[name] = torch.tensor(
                end if x.flags is None or not side else np.where(x.flags != 0, side * np.inf, end)
            )
        return tensors_in(call.again(**given))[0].numpy()

    value, low, high = at(0), at(-1), at(1)
    error = np.where(low == high, 0, np.maximum(high - value, value - low))
    return BoundedArray(
        Bounds(value, arithmetic=call.precision.arithmetic).widened(np.where(np.isnan(value), 0, error))
    )


def _selected(call: Call) -> Any:
    return None if call.is_certain else [monotone(call), call.unbounded("for the indices of computed values")]


def _place(call: Call, self: BoundedArray, dim: int | None = None) -> BoundedArray | None:
    if call.is_certain:
        return None
    x, dim = (self, dim) if self.ndim else (self.ravel(), 0)
    return x.argmax(dim, keepdims=True) if "max" in call.name else x.argmin(dim, keepdims=True)


def _extreme(call: Call, self: BoundedArray, dim: Dim = None) -> Any:
    if call.is_certain:
        return None
    values = (self.max if "max" in call.name else self.min)(axes_of(self, dim), keepdims=True)
    return [values, call.apply(_place)] if len(call.results) > 1 else values


def _ranked(call: Call, dim: int, *, descending: bool, is_stable: bool = False, is_sorted: bool = True) -> Any:
    if not call.result.dim():
        return _selected(call)
    x = call.operand(call.bounded(call.arguments["self"])).moved(lambda each: np.moveaxis(each, dim, -1))
    keys = np.nan_to_num(x.value, nan=np.inf, posinf=np.finfo(np.float64).max) * (-1 if descending else 1)
    low, high, count = keys - x.error, keys + x.error, call.result.shape[dim]
    own = np.moveaxis(call.results[1].numpy(), dim, -1)
    order = keys.argsort(-1, kind="stable")
    is_open = _has_rivals(np.take_along_axis(low, order, -1), np.take_along_axis(high, order, -1), is_stable)[
        ..., :count
    ]
    chosen = order[..., :count]
    if not is_sorted:  # torch's own order stands for any
        chosen, is_open = own, np.broadcast_to(is_open[..., -1:], own.shape)
    is_lost = np.asarray(x.flags is not None and x.flags.any(-1, keepdims=True))
    if (answer := _answer(call, own, dim)) is not None:
        may_differ = is_open.any(-1, keepdims=True) | (not is_sorted)
        chosen = np.where(may_differ & _is_ranking(answer, low, high, is_sorted), answer, chosen)
        own[...], is_open = chosen, np.zeros_like(is_open)  # the rest of the reference goes on from the kernel's choice

    def back(each: Array) -> Array:
        return np.moveaxis(np.broadcast_to(each, chosen.shape), -1, dim)

    places = Bounds(back(chosen).astype(np.float64), arithmetic=x.arithmetic).flagged(back(is_open | is_lost))
    if is_sorted:
        return [None if call.is_certain else monotone(call), BoundedArray(places)]
    values = replace(x.moved(lambda each: back(np.take_along_axis(each, chosen, -1))), noise=None)
    call.result.copy_(torch.tensor(values.value))
    return [
        BoundedArray(values.widened(back(is_open) * 2 * x.error.max()).flagged(back(is_lost))),
        BoundedArray(places),
    ]


def _has_rivals(low: Array, high: Array, is_stable: bool) -> Array:
    """Of elements in rising order: whether another could take the place."""
    before = np.maximum.accumulate(high, -1)[..., :-1]
    after = np.minimum.accumulate(low[..., ::-1], -1)[..., -2::-1]
    meets = np.greater if is_stable else np.greater_equal
    found = np.zeros(low.shape, np.bool_)
    if low.shape[-1] > 1:
        found[..., 1:] |= meets(before, after)
        found[..., :-1] |= meets(before, after)
    return found


def _answer(call: Call, own: Array, dim: int) -> Array | None:
    """What the kernel gave for these indices, if they are an output."""
    indices = values_of(call.results[1]).ravel()
    for theirs in (actual for earlier, actual in call.answers if np.array_equal(earlier.ravel(), indices)):
        return np.moveaxis(theirs.astype(np.int64).reshape(call.result.shape), dim, -1)
    return None


def _is_ranking(answer: Array, low: Array, high: Array, is_sorted: bool) -> Array:
    """For each line, whether these could be the places of its least elements."""
    places = answer.clip(0, low.shape[-1] - 1)
    is_taken = np.zeros(low.shape, np.bool_)
    np.put_along_axis(is_taken, places, True, -1)
    limit = np.where(is_taken, np.inf, high).min(-1, keepdims=True)
    if is_sorted:
        limit = np.minimum(limit, np.minimum.accumulate(np.take_along_axis(high, places, -1)[..., ::-1], -1)[..., ::-1])
    fits = (places == answer) & (np.take_along_axis(low, places, -1) <= limit)
    return np.asarray(fits.all(-1, keepdims=True) & (is_taken.sum(-1, keepdims=True) == answer.shape[-1]))


def _if_certain(call: Call) -> None:
    if not call.is_certain:
        raise call.unbounded("of computed values")


RULES: dict[str, Rule] = {
    **dict.fromkeys(("amax", "amin", "max", "min"), _extreme),
    **dict.fromkeys(("argmax", "argmin"), _place),
    **dict.fromkeys(("cummax", "cummin", "median", "kthvalue"), _selected),
    **dict.fromkeys(("max_pool2d_with_indices", "max_pool3d_with_indices"), _selected),
    **dict.fromkeys(("adaptive_max_pool2d", "adaptive_max_pool3d"), _selected),
    **dict.fromkeys(("_unique2", "unique_dim", "unique_consecutive", "mode", "histc"), _if_certain),
    "aminmax": lambda self, dim=None: [each(axes_of(self, dim), keepdims=True) for each in (self.min, self.max)],
    "sort": lambda call, dim, descending, stable=False: _ranked(call, dim, descending=descending, is_stable=stable),
    "topk": lambda call, dim, largest, sorted: _ranked(call, dim, descending=largest, is_sorted=sorted),
}
