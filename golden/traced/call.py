"""One call of an ATen operation, as a rule sees it."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

import numpy as np
import torch
from torch.utils._pytree import tree_flatten

from opgold.golden.numerics.bounded.array import BoundedArray, bounds_of
from opgold.golden.numerics.bounded.bounds import Bounds
from opgold.golden.tensor.dtypes import FLOAT32
from opgold.golden.tensor.number_types import Array, Float, Ieee, float_of
from opgold.golden.traced.shadows import Shadows, UnboundedError
from opgold.golden.traced.tensors import dtype_of, is_inexact, values_of

Rule = Callable[..., Any]  # takes arguments by their names in ATen, and `call`; gives a result for each output

# Stands for float32 with four times its rounding, as a kernel may group the same sums and products in another way.
_REGROUPED = Ieee("regrouped float32", 30, FLOAT32.storage, FLOAT32.fraction_bits - 2)


@dataclass(frozen=True)
class Precision:
    """What a kernel may compute in. It follows from the inputs, since a reference is often wider than its kernel."""

    arithmetic: Ieee
    narrow: Float | None  # the 16-bit dtype of the inputs, which is what a matrix unit takes
    hf32: bool = False


@dataclass(frozen=True, eq=False)
class Call:
    operation: Any
    arguments: Mapping[str, Any]  # as they were before the call, with the defaults
    results: list[torch.Tensor]  # torch's own
    shadows: Shadows
    precision: Precision
    # Integer outputs of an earlier trace, each beside what the kernel gave for it.
    answers: tuple[tuple[Array, Array], ...] = ()

    @property
    def name(self) -> str:
        return name_of(self.operation)

    @property
    def result(self) -> torch.Tensor:
        return self.results[0]

    @property
    def narrow_result(self) -> Ieee | None:
        """Its dtype, if that is a float of 16 bits."""
        dtype = dtype_of(self.result.dtype)
        return dtype if isinstance(dtype, Ieee) and dtype.bits == 16 else None

    @cached_property
    def tensors(self) -> list[torch.Tensor]:
        return tensors_in(self.arguments)

    @cached_property
    def _shadowed(self) -> dict[int, Bounds | None]:
        return {id(tensor): self.shadows.read(tensor) for tensor in self.tensors}

    def shadow_of(self, tensor: torch.Tensor) -> Bounds | None:
        return self._shadowed[id(tensor)]

    @property
    def is_certain(self) -> bool:
        return not any(self._shadowed.values())

    def bounded(self, given: Any) -> BoundedArray:
        if not isinstance(given, torch.Tensor):
            return BoundedArray(bounds_of(given))
        if found := self.shadow_of(given):
            return BoundedArray(found)
        # A kernel that computes in float32 has to round integers and float64.
        is_held = is_inexact(given.dtype) and torch.finfo(given.dtype).bits <= self.precision.arithmetic.bits
        return BoundedArray(Bounds(values_of(given), arithmetic=self.precision.arithmetic if is_held else None))

    def operand(self, x: BoundedArray) -> Bounds:
        """With one value, and all of its error."""
        return x.bounds.as_operand(self.precision.arithmetic).merged

    def in_steps(self, x: BoundedArray) -> BoundedArray:
        """Of a step within an operation, which torch may round to 16 bits."""
        return x.cast(self.narrow_result) if self.narrow_result else x

    def promoted(self, given: Any, kind: torch.dtype) -> BoundedArray:
        """Beside a 16-bit tensor, torch may round a number or another dtype to 16 bits first."""
        found = self.bounded(given)
        if not (kind.is_floating_point and kind.itemsize == 2) or getattr(given, "dtype", None) == kind:
            return found
        if isinstance(given, torch.Tensor) and self.shadow_of(given):
            return found.cast(dtype_of(kind))
        held = float_of(dtype_of(kind)).nearest(found.value)
        found = BoundedArray(found.bounds.as_operand(self.precision.arithmetic))
        found = found.widened(np.where(np.isfinite(held), np.abs(held - found.value), 0))
        return found.allowing(np.where(np.isfinite(held), found.value, held))

    def apply(self, rule: Rule) -> Any:
        """Tensors come as bounded arrays, but for a parameter that is annotated as a torch tensor."""
        given: dict[str, Any] = {}
        for name, is_raw in _parameters(rule).items():
            if name == "call":
                given[name] = self
            elif name in self.arguments:
                value = self.arguments[name]
                given[name] = self.bounded(value) if isinstance(value, torch.Tensor) and not is_raw else value
        return rule(**given)

    def again(self, /, **changed: Any) -> Any:
        """What torch gives with other arguments. An operation in place writes into the `self` that is given."""
        given = {**self.arguments, **changed}
        schema = self.operation._schema.arguments
        positional = [given[each.name] for each in schema if not each.kwarg_only]
        named = {each.name: given[each.name] for each in schema if each.kwarg_only and each.name in given}
        if outs := [each.name for each in schema if each.name not in given]:
            raise self.unbounded(f"with {outs[0]}=")
        return self.operation(*positional, **named)

    def stored(self, found: BoundedArray, tensor: torch.Tensor) -> Bounds:
        """With the rounding to the dtype of the tensor that holds it."""
        bounds, dtype = found.bounds, dtype_of(tensor.dtype)
        if not bounds.arithmetic:
            bounds = bounds.as_operand(self.precision.arithmetic)
        if not bounds.pending or bounds.is_cast:
            return bounds
        if isinstance(dtype, Float) and dtype.bits < 32:
            return bounds.cast(dtype)
        return replace(bounds, pending=_REGROUPED) if bounds.pending == FLOAT32 else bounds

    def unbounded(self, how: str = "") -> UnboundedError:
        return UnboundedError(f"{self.operation}{how and ' '}{how} has no error bound")


@cache
def name_of(operation: Any) -> str:
    """Without the overload, and without the mark of working in place. Only ATen's have no prefix."""
    space, _, name = operation._schema.name.partition("::")
    name = name if name.endswith("__") else name.removesuffix("_")
    return name if space == "aten" else f"{space}.{name}"


def tensors_in(tree: Any) -> list[torch.Tensor]:
    if isinstance(tree, torch.Tensor):
        return [tree]
    return [leaf for leaf in tree_flatten(tree)[0] if isinstance(leaf, torch.Tensor)]


@cache
def _parameters(rule: Rule) -> dict[str, bool]:
    return {name: each.annotation is torch.Tensor for name, each in inspect.signature(rule).parameters.items()}
