"""Ask the reference about a call: whether it takes it, what it gives, and by which steps."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import torch

from opgold.cases.generate.resizing import viewed_like
from opgold.cases.grown.example import Example, drawn, on_the_cpu, specs_in
from opgold.golden.tensor.tensors import TensorSpec
from opgold.golden.traced.call import name_of, tensors_in
from opgold.golden.traced.goldens import returned_tensors
from opgold.golden.traced.modes import EagerMode, called, uncompiled, widening
from opgold.golden.traced.tensors import from_torch, torch_dtype_of

Arguments = Mapping[str, TensorSpec | int]
_LARGE = 2**19  # elements


class Step(NamedTuple):
    """An ATen operation."""

    name: str
    operands: list[torch.Size]
    result: torch.Size
    is_view: bool


@dataclass(frozen=True, eq=False)
class Probe:
    example: Example
    reference: Callable[..., Any]
    accepts: Callable[..., object] | None

    def laid_out(self, arguments: Arguments) -> dict[str, TensorSpec | int]:
        """A kernel may count on the layout of its example, as on a transposed weight."""
        found = dict(arguments)
        for name, old in self.example.specs.items():
            if isinstance(spec := found[name], TensorSpec) and old.is_view and not spec.is_view and spec.size:
                found[name] = replace(viewed_like(old, replace(spec, fill=None)), fill=spec.fill)
        return found

    def outputs(self, arguments: Arguments) -> list[torch.Tensor] | None:
        """None if the call is refused."""
        given = self._given(arguments)
        return None if given is None else self._outputs(given)

    def takes(self, arguments: Arguments) -> bool:
        """A large call is tried by its shapes alone, if the reference can do without data."""
        if sum(spec.size for spec in specs_in(arguments).values()) > _LARGE and self._needs_no_data:
            return self._takes_shapes(arguments)
        return self.outputs(arguments) is not None

    @cached_property
    def _needs_no_data(self) -> bool:
        return self._takes_shapes({**self.example.specs, **self.example.integers})

    def _takes_shapes(self, arguments: Arguments) -> bool:
        specs = specs_in(arguments := self.laid_out(arguments))
        with torch.device("meta"):
            shapes = {
                name: torch.empty_strided(spec.shape, spec.layout.strides, dtype=torch_dtype_of(spec.dtype))
                for name, spec in specs.items()
            }
            return self._is_accepted(given := {**arguments, **shapes}) and self._outputs(given) is not None

    def steps(self, arguments: Arguments) -> list[Step]:
        """None at all if the call is refused."""
        if (given := self._given(arguments)) is None:
            return []
        with _Steps() as mode:
            outputs = self._outputs(given)
        return [] if outputs is None else mode.steps

    def agree(self, one: Arguments, other: Arguments) -> bool | None:
        """None if a call is refused."""
        first, second = self.outputs(one), self.outputs(other)
        if first is None or second is None:
            return None
        pairs = zip(map(from_torch, first), map(from_torch, second), strict=False)
        return len(first) == len(second) and all(ours.has_bits_of(theirs) for ours, theirs in pairs)

    def _given(self, arguments: Arguments) -> dict[str, Any] | None:
        specs = specs_in(arguments := self.laid_out(arguments))
        given = {**arguments, **on_the_cpu(specs, drawn(specs, 0))}
        return given if self._is_accepted(given) else None

    def _is_accepted(self, given: Mapping[str, Any]) -> bool:
        try:
            return not self.accepts or bool(self.example.call(self.accepts, given))
        except Exception:  # it may count on what the reference would refuse
            return False

    def _outputs(self, given: Mapping[str, Any]) -> list[torch.Tensor] | None:
        try:
            with uncompiled(), widening():
                returned = self.example.call(self.reference, given)
        except Exception:  # the reference has its own
            return None
        return list(returned_tensors(returned)) or [given[name] for name in self.example.tensors]


class _Steps(EagerMode):  # type: ignore[no-untyped-call]
    def __init__(self) -> None:
        super().__init__()
        self.steps: list[Step] = []

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = called(func, args, kwargs or {})
        if made := tensors_in(result):
            self.steps.append(
                Step(name_of(func), [each.shape for each in tensors_in(args)], made[0].shape, func.is_view)
            )
        return result
