"""An example call, taken apart into named tensors and plain values."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import torch

from opgold.golden.data.random_inputs import generate_tensor
from opgold.golden.tensor.fills import Values
from opgold.golden.tensor.tensors import Tensor, TensorSpec
from opgold.golden.traced.tensors import from_torch, to_torch

Leaves = Mapping[str, Any]


@dataclass(frozen=True)
class _Leaf:
    name: str


@dataclass(frozen=True, eq=False)
class Example:
    """A member of a list or a dict is named after it, as in `weights_0`."""

    leaves: Leaves
    _positional: tuple[Any, ...]
    _named: Mapping[str, Any]

    @classmethod
    def of(cls, function: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any]) -> "Example":
        leaves: dict[str, Any] = {}

        def taken(name: str, value: Any) -> _Leaf:
            while name in leaves or name == "soc":
                name += "_"
            leaves[name] = value
            return _Leaf(name)

        names = _parameter_names(function, len(args))
        positional = tuple(_mapped(taken, name, each) for name, each in zip(names, args, strict=True))
        named = {name: _mapped(taken, name, each) for name, each in kwargs.items()}
        return cls(leaves, positional, named)

    def arguments(self, changed: Leaves) -> tuple[tuple[Any, ...], dict[str, Any]]:
        leaves = {**self.leaves, **changed}
        return _mapped(lambda _, leaf: leaves[leaf.name], "", (self._positional, self._named))  # type: ignore[no-any-return]

    def call(self, function: Callable[..., Any], changed: Leaves) -> Any:
        for name in self._with_gradient:
            changed[name].requires_grad_()
        args, kwargs = self.arguments(changed)
        return function(*args, **kwargs)

    @cached_property
    def tensors(self) -> dict[str, Tensor]:
        return {name: from_torch(each) for name, each in self.leaves.items() if isinstance(each, torch.Tensor)}

    @cached_property
    def specs(self) -> dict[str, TensorSpec]:
        """With their values, and with their strides where those are not the usual ones."""
        found = {}
        for name, tensor in self.tensors.items():
            given, spec = self.leaves[name], replace(tensor.spec, fill=Values(tensor.data.tobytes()))
            found[name] = spec if given.is_contiguous() else replace(spec, strides=tuple(given.stride()))
        return found

    @cached_property
    def integers(self) -> dict[str, int]:
        return {name: each for name, each in self.leaves.items() if type(each) is int}

    @cached_property
    def signature(self) -> str:
        """All but its lengths, its integers and its data."""
        shown = {name: (spec.dtype, spec.rank, spec.is_view) for name, spec in self.specs.items()}
        return repr({**self.leaves, **dict.fromkeys(self.integers), **shown})

    @cached_property
    def devices(self) -> dict[str, torch.device]:
        return {name: self.leaves[name].device for name in self.tensors}

    @cached_property
    def _with_gradient(self) -> list[str]:
        return [name for name in self.tensors if self.leaves[name].requires_grad]

    def in_dtype(self, kind: torch.dtype) -> "Example":
        """The tensors that have the dtype of the first float get this one."""
        floats = {name: each for name in self.tensors if (each := self.leaves[name]).is_floating_point()}
        old = next((each.dtype for each in floats.values()), None)
        changed = {
            name: each.detach().to(kind).requires_grad_(each.requires_grad)
            for name, each in floats.items()
            if each.dtype == old
        }
        return replace(self, leaves={**self.leaves, **changed})


def specs_in(arguments: Mapping[str, object]) -> dict[str, TensorSpec]:
    return {name: each for name, each in arguments.items() if isinstance(each, TensorSpec)}


def drawn(specs: Mapping[str, TensorSpec], seed: int) -> dict[str, Tensor]:
    return {name: generate_tensor(spec, seed, "", name) for name, spec in specs.items()}


def on_the_cpu(specs: Mapping[str, TensorSpec], tensors: Mapping[str, Tensor]) -> dict[str, torch.Tensor]:
    """Fresh ones, with their strides."""
    found = {name: to_torch(tensor) for name, tensor in tensors.items()}
    for name, spec in specs.items():
        if spec.is_view and spec.size:
            storage = found[name].new_zeros(spec.layout.storage_size)
            spec.layout.view_of(storage.view(torch.uint8).numpy().view(spec.dtype.storage))[...] = tensors[name].data
            found[name] = storage.as_strided(spec.shape, spec.layout.strides, spec.offset)
    return found


def _mapped(change: Callable[[str, Any], Any], name: str, tree: Any) -> Any:
    if type(tree) is dict:
        return {key: _mapped(change, f"{name}_{key}", each) for key, each in tree.items()}
    if not isinstance(tree, list | tuple):
        return change(name, tree)
    items = [_mapped(change, f"{name}_{at}", each) for at, each in enumerate(tree)]
    return type(tree)(*items) if hasattr(tree, "_fields") else items if isinstance(tree, list) else tuple(items)


def _parameter_names(function: Callable[..., Any], count: int) -> list[str]:
    names: list[str] = []
    with suppress(TypeError, ValueError):  # one of torch's own has no signature
        parameters = inspect.signature(getattr(function, "forward", function)).parameters.values()
        names = [each.name for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD]
    return [*names, *(f"arg{at}" for at in range(len(names), count))][:count]
