"""
Bounds for a function of NumPy arrays that computes in torch, as half of TTK's plugins do.

What NumPy does is not seen. So a bound counts only where the values show that it did no arithmetic: what enters torch
is an input or a plain constant, and what is returned has left torch as it is.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import torch

from opgold.golden.numerics.results import BoundedResult
from opgold.golden.tensor.number_types import Array, Complex
from opgold.golden.tensor.tensors import Tensor
from opgold.golden.traced.call import Precision, tensors_in
from opgold.golden.traced.goldens import expected_at, precision_of
from opgold.golden.traced.shadows import UnboundedError, storage_of
from opgold.golden.traced.tensors import from_torch, torch_dtype_of, values_of
from opgold.golden.traced.tracer import Tracer

_MOST_OPERATIONS = 1000  # beyond that, it loops over its elements
_MOST_CONSTANTS, _DIGITS_OF_A_CONSTANT = 4, 4


def bounds_of(function: Callable[[], Mapping[str, Tensor]], inputs: Sequence[Tensor]) -> dict[str, BoundedResult]:
    """Of those results that have one. Raises `UnboundedError`, or whatever the function raises."""
    inputs = [each for each in inputs if not isinstance(each.dtype, Complex)]
    kinds = [kind for each in inputs if (kind := torch_dtype_of(each.dtype))]
    tracer = _ArrayTracer(precision := precision_of(kinds, hf32=False), inputs)
    with tracer.following():
        results = function()
    if tracer.escape:
        raise tracer.escape
    found, unused = {}, dict(enumerate(tracer.exports))
    for name, result in results.items():
        if (kind := torch_dtype_of(result.dtype)) is None or kind.is_complex or not result.data.size:
            continue
        sources = [
            (at, tensor)
            for at, readings in enumerate(tracer.exports)
            for tensor in readings
            if tensor.numel() == result.data.size and _equal(tensor.to(kind), result)
        ]
        unused = {at: each for at, each in unused.items() if at not in dict(sources)}
        if sources:
            with tracer.following():
                final = sources[-1][1].to(kind).reshape(result.shape)
            if not isinstance(shadow := tracer.shadow_of(final), UnboundedError):
                with np.errstate(all="ignore"):
                    found[name] = expected_at(shadow, final, precision).unrounded
    if any(tracer.shadow_of(readings[0]) for readings in unused.values()):
        raise UnboundedError("a computed tensor leaves torch, and what NumPy makes of it has no error bound")
    return {name: each for name, each in found.items() if each}


def _equal(tensor: torch.Tensor, result: Tensor) -> bool:
    return np.array_equal(from_torch(tensor).wide().ravel(), result.wide().ravel(), equal_nan=True)


class _ArrayTracer(Tracer):  # type: ignore[no-untyped-call]
    def __init__(self, precision: Precision, inputs: Sequence[Tensor]) -> None:
        super().__init__(precision)
        self.exports: list[list[torch.Tensor]] = []  # copies, each in the dtypes that it may stand for
        self._inputs, self._operations = inputs, 0
        self._known: set[object] = set()  # storages

    def note_export(self, tensor: torch.Tensor, how: str) -> None:
        if how not in ("numpy", "__array__"):
            super().note_export(tensor, how)
        elif storage_of(tensor) in self._known:
            # NumPy has no bfloat16, so its bits leave as another dtype.
            readings = [tensor, *([tensor.view(torch.bfloat16)] if tensor.element_size() == 2 else [])]
            self.exports.append([self._kept(each.detach(), {storage_of(tensor)}) for each in readings])
            self._known.update(map(storage_of, self.exports[-1]))

    def _followed(self, func: Any, args: Any, kwargs: Any) -> Any:
        self._operations += 1
        if self._operations > _MOST_OPERATIONS:
            self.escape = UnboundedError("it has too many operations to follow")
            raise self.escape
        for tensor in tensors_in([args, kwargs]):
            if storage_of(tensor) not in self._known and tensor.is_floating_point():
                whole = tensor.detach().as_strided([tensor.untyped_storage().nbytes() // tensor.element_size()], [1], 0)
                if not self._is_given(values_of(whole)):
                    self.shadows.write(whole, UnboundedError("what NumPy has computed has no error bound"))
            self._known.add(storage_of(tensor))
        result = super()._followed(func, args, kwargs)
        self._known.update(map(storage_of, tensors_in(result)))
        return result

    def _is_given(self, values: Array) -> bool:
        """Whether they are those of an input, in any order, or numbers such as people type."""
        for own in (each.wide().ravel() for each in self._inputs if each.data.size == values.size):
            if np.array_equal(own, values, equal_nan=True) or np.array_equal(np.sort(own), np.sort(values), True):
                return True
        distinct = np.unique(values)
        return distinct.size <= _MOST_CONSTANTS and all(
            np.float32(f"{each:.{_DIGITS_OF_A_CONSTANT}g}") == np.float32(each) for each in distinct
        )
