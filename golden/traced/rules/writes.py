"""Writes and sums at indices. Of several different writes to one element, a kernel may make any the last."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from opgold.golden.numerics.bounded import functions
from opgold.golden.numerics.bounded.array import BoundedArray
from opgold.golden.numerics.bounded.layouts import Scattered
from opgold.golden.numerics.bounded.summation import Method, summed
from opgold.golden.traced.call import Call, Rule, tensors_in
from opgold.golden.traced.rules.ordering import monotone
from opgold.golden.traced.rules.reductions import scalable
from opgold.golden.traced.shadows import in_doubt
from opgold.golden.traced.tensors import values_of

_MEAN, _MAX = 1, 2  # modes of embedding_bag


def _written(call: Call, pick: Callable[[torch.Tensor], torch.Tensor], terms: BoundedArray, how: str) -> BoundedArray:
    """`pick` reads from a tensor like `self` what the operation would write."""
    base, kind = call.bounded(call.arguments["self"]), call.result.dtype
    places = pick(torch.arange(base.size).reshape(base.shape)).numpy()
    if terms.size == places.size:
        terms = terms.reshape(places.shape)
    terms, targets = terms.moved(lambda each: np.broadcast_to(each, places.shape).ravel()), places.ravel()
    counts = np.bincount(targets, minlength=base.size).reshape(base.shape)
    if not call.arguments.get("include_self", True):
        base = functions.where(counts > 0, 0, base)
    if not targets.size:
        return base
    if how == "put":
        last = np.zeros(base.size, np.intp)
        last[targets] = np.arange(targets.size)
        found = functions.where(counts > 0, terms.moved(lambda each: each[last].reshape(base.shape)), base)
        differs = (terms.value != terms.value[last[targets]]) | (terms.error > terms.error[last[targets]])
        return found.unspecified((counts > 1) & (np.bincount(targets, differs, base.size).reshape(base.shape) > 0))
    if how not in ("add", "sum", "mean"):
        raise call.unbounded(f"with reduce={how!r}")
    layout, narrow = Scattered(targets, base.shape), call.narrow_result
    divisor = np.maximum(counts + call.arguments.get("include_self", True), 1) if how == "mean" else 1
    if not kind.is_floating_point:
        return BoundedArray(summed(layout, [terms.bounds], base.bounds, divisor))
    return scalable(
        lambda exact: summed(layout, [terms.bounds], base.bounds, divisor, Method(narrow, may_be_exact=exact))
    )


def _is_in_doubt(call: Call, indices: object) -> bool:
    return any(map(call.shadow_of, tensors_in(indices)))


def _is_exact_sum(call: Call, how: str) -> bool:
    return call.is_certain and how != "put" and not call.result.is_floating_point()


def _terms(call: Call, *names: str) -> BoundedArray:
    given = next(call.arguments[name] for name in names if name in call.arguments)
    found, alpha = call.promoted(given, call.result.dtype), call.arguments.get("alpha", 1)
    return found if alpha == 1 else call.in_steps(found * call.promoted(alpha, call.result.dtype))


def _scatter(call: Call, dim: int, index: torch.Tensor, reduce: str = "put") -> BoundedArray | None:
    how = "add" if call.name == "scatter_add" else reduce
    if _is_exact_sum(call, how) or (call.is_certain and how in ("amax", "amin")):
        return None
    if how in ("amax", "amin") and not _is_in_doubt(call, index):
        return monotone(call, ("self", "src"))
    terms = _terms(call, "src", "value")
    terms = terms[tuple(map(slice, index.shape))] if terms.ndim else terms
    found = _written(call, lambda places: places.gather(dim, index), terms, how)
    if not (doubt := call.shadow_of(index)):
        return found
    lines, lost = in_doubt(doubt).any(dim, keepdims=True), np.zeros(found.shape, np.bool_)
    lost[tuple(slice(None if axis == dim % lost.ndim else length) for axis, length in enumerate(lines.shape))] = lines
    return found.unspecified(lost)


def _by_slice(call: Call, dim: int, index: torch.Tensor) -> BoundedArray | None:
    how = "add" if call.name == "index_add" else "put"
    if _is_exact_sum(call, how):
        return None
    terms = _terms(call, "source", "value")
    found = _written(
        call,
        lambda places: places.index_select(dim, index % max(places.size(dim) if places.dim() else 1, 1)),
        terms,
        how,
    )
    return found.unspecified(_is_in_doubt(call, index))


def _index_put(call: Call, indices: list[torch.Tensor | None], accumulate: bool) -> BoundedArray | None:
    how = "add" if accumulate else "put"
    if _is_exact_sum(call, how):
        return None
    terms, mask = _terms(call, "values"), indices[0]
    if len(indices) == 1 == terms.size and mask is not None and mask.dtype == torch.bool and not accumulate:
        chosen = call.bounded(mask).reshape(*mask.shape, *[1] * (call.result.dim() - mask.dim()))
        return functions.where(chosen, terms.reshape(()), call.bounded(call.arguments["self"]))
    found = _written(call, lambda places: torch.ops.aten.index(places, indices), terms, how)
    return found.unspecified(_is_in_doubt(call, indices))


def _bincount(call: Call, weights: BoundedArray | None) -> BoundedArray | None:
    index = call.arguments["self"]
    if call.shadow_of(index):
        raise call.unbounded("of positions that a rounding could change")
    if weights is None:
        return None
    return functions.add_at(tuple(call.result.shape), values_of(index).astype(np.intp), weights)


def _bags(
    call: Call, weight: BoundedArray, mode: int, per_sample_weights: BoundedArray | None, padding_idx: int
) -> Any:
    indices, offsets = (call.arguments[name] for name in ("indices", "offsets"))
    if _is_in_doubt(call, (indices, offsets)) or (mode == _MAX and not call.is_certain):
        raise call.unbounded("of computed values")
    if mode == _MAX:
        return None
    (count, width), rows = call.result.shape, indices.numpy()
    bags = np.searchsorted(offsets.numpy(), np.arange(rows.size), "right") - 1
    used = np.flatnonzero((rows != padding_idx) & (bags < count))
    terms = weight[rows[used]]
    terms = terms if per_sample_weights is None else terms * per_sample_weights[used, None]
    layout = Scattered((bags[used, None] * width + np.arange(width)).ravel(), (count, width))
    divisor = np.maximum(np.bincount(bags[used], minlength=count), 1)[:, None] if mode == _MEAN else 1
    sums = summed(layout, [terms.ravel().bounds], None, divisor, Method(may_be_exact=False))
    return [BoundedArray(sums), None, None, None]


_WRITES: dict[tuple[str, ...], Rule] = {
    ("bincount",): _bincount,
    ("scatter", "scatter_add", "scatter_reduce"): _scatter,
    ("index_add", "index_copy", "index_fill"): _by_slice,
    ("index_put", "_index_put_impl", "_unsafe_index_put"): _index_put,
    ("_embedding_bag", "_embedding_bag_forward_only"): _bags,
}
RULES = {name: rule for names, rule in _WRITES.items() for name in names}
