"""Run a torch function as it is, and follow each ATen operation of it on bounded arrays."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
import torch
from torch._decomp import decomposition_table
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_map_only

from opgold.golden.numerics.bounded.array import BoundedArray
from opgold.golden.numerics.bounded.bounds import Bounds
from opgold.golden.tensor.number_types import Array
from opgold.golden.traced.call import Call, Precision, Rule, name_of, tensors_in
from opgold.golden.traced.modes import EagerMode, called_or_widened, composition_of, uncompiled
from opgold.golden.traced.rules import (
    complex_numbers,
    creation,
    elementwise,
    moves,
    ordering,
    products,
    reductions,
    writes,
)
from opgold.golden.traced.shadows import Shadows, UnboundedError, in_doubt, storage_of
from opgold.golden.traced.tensors import is_inexact

Shadow = Bounds | UnboundedError | None

_ARITHMETIC = {**elementwise.RULES, **reductions.RULES, **products.RULES}
_OF_ANY_DTYPE = {**moves.RULES, **writes.RULES, **ordering.RULES}  # even integers can tie, or meet in one place
_MOST_NUMBERS_READ = 64  # beyond that, the reference does its arithmetic in Python


class Tracer(EagerMode):  # type: ignore[no-untyped-call]
    """An operation without a bound is an error only once a result depends on it."""

    def __init__(self, precision: Precision, answers: Sequence[tuple[Array, Array]] = ()) -> None:
        super().__init__()
        self.shadows, self._precision, self._answers = Shadows(precision.arithmetic), precision, tuple(answers)
        self.written: set[object] = set()  # storages
        self.has_choices = False  # a kernel may order some elements in another way
        self.escape: UnboundedError | None = None  # of a value that has left torch, and so spoils every result
        self._decomposing: list[Any] = []
        self._numbers_read = 0

    @contextmanager
    def following(self) -> Iterator[None]:
        with uncompiled(), _Exports(self), self, np.errstate(all="ignore"):
            yield

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        with torch._C.DisableTorchFunction():
            if composition := composition_of(func):
                with self:
                    return composition(*args, **kwargs)
            if func.is_view or torch.Tag.inplace_view in func.tags:
                return func(*args, **kwargs)
            return self._followed(func, args, kwargs)

    def _followed(self, func: Any, args: Any, kwargs: Any) -> Any:
        schema = func._schema.arguments
        given = {each.name: each.default_value for each in schema if each.has_default_value()}
        given |= dict(zip((each.name for each in schema), args, strict=False)) | kwargs
        targets = tensors_in([given.get(name) for name in _written_by(func)])
        arguments = {name: value for name, value in given.items() if name not in _outs_of(func)}
        if targets:
            self.written.update(storages := set(map(storage_of, targets)))
            if name_of(func) in ("copy", *creation.RULES):
                arguments["self"] = None
            arguments = tree_map_only(torch.Tensor, lambda each: self._kept(each, storages), arguments)
        result = called_or_widened(func, args, kwargs)
        results = tensors_in(result) or targets
        call = Call(func, arguments, results, self.shadows, self._precision, self._answers)
        if not results:
            self.note_read(
                [] if call.name == "is_same_size" else call.tensors, str(func), is_test=isinstance(result, bool)
            )
        elif targets or not set(map(storage_of, results)) <= set(map(storage_of, call.tensors)):
            for tensor, shadow in zip(results, self._shadows_of(call), strict=False):
                self.shadows.write(tensor, shadow)
            for tensor in (each for each in targets if not any(each is other for other in results)):
                self.shadows.write(tensor, call.unbounded("for what it updates on the side"))
        return result

    def _kept(self, tensor: torch.Tensor, overwritten: set[Any]) -> torch.Tensor:
        if storage_of(tensor) not in overwritten:
            return tensor
        copy = tensor.clone()
        self.shadows.write(copy, self.shadow_of(tensor))
        return copy

    def shadow_of(self, tensor: torch.Tensor) -> Shadow:
        try:
            return self.shadows.read(tensor)
        except UnboundedError as error:
            return error

    def note_read(self, tensors: Sequence[torch.Tensor], how: str, *, is_test: bool = False) -> None:
        """Python gets numbers from them, which carry no bound."""
        for tensor in tensors:
            shadow = self.shadow_of(tensor)
            self._numbers_read += tensor.numel() * (is_inexact(tensor.dtype) and not is_test)
            if isinstance(shadow, UnboundedError):
                self.escape = self.escape or shadow
            elif (shadow and in_doubt(shadow).any()) or self._numbers_read > _MOST_NUMBERS_READ:
                how = "item()" if "_local_scalar_dense" in how else how
                text = f"{how} takes values out of torch, and what Python makes of them has no error bound"
                self.escape = self.escape or UnboundedError(text)

    def note_export(self, tensor: torch.Tensor, how: str) -> None:
        """It leaves torch by this method."""
        self.note_read([tensor], f"{how}()")
        if how != "tolist" and is_inexact(tensor.dtype):
            text = f"{how}() takes a tensor out of torch, and what is done to it there has no error bound"
            self.escape = self.escape or UnboundedError(text)

    def _shadows_of(self, call: Call) -> Sequence[Shadow]:
        if not any(each.numel() for each in call.results):
            return []
        try:
            if not (rule := _rule_for(call)):
                return self._decomposed(call)
            found = call.apply(rule)
        except UnboundedError as error:
            return [error] * len(call.results)
        except (ValueError, TypeError, LookupError, RuntimeError) as error:
            return [call.unbounded(f"with these arguments ({error})")] * len(call.results)
        self.has_choices |= call.name in ("sort", "topk")
        each_found = found if isinstance(found, list | tuple) else [found] * len(call.results)
        return [_fitted(call, each, tensor) for each, tensor in zip(each_found, call.results, strict=False)]

    def _decomposed(self, call: Call) -> list[Shadow]:
        """By torch's own formula for it. The result that the function goes on with is still that of the whole."""
        func = call.operation
        if call.is_certain and not any(is_inexact(each.dtype) for each in call.results) and not _is_random(func):
            return [None] * len(call.results)
        if func in self._decomposing or not (formula := _formula_of(func)):
            raise call.unbounded()
        schema = [each for each in func._schema.arguments if each.name in call.arguments]
        self._decomposing.append(func)
        try:
            with self:
                found = formula(
                    *(call.arguments[each.name] for each in schema if not each.kwarg_only),
                    **{each.name: call.arguments[each.name] for each in schema if each.kwarg_only},
                )
                if found is NotImplemented:
                    raise call.unbounded()
                pairs = zip(tensors_in(found), call.results, strict=True)
                typed = [
                    ours.to(theirs.dtype).reshape(theirs.shape) if theirs.numel() else theirs for ours, theirs in pairs
                ]
        finally:
            self._decomposing.pop()
        shadows = [self.shadow_of(each) for each in typed]
        # The error names what the function has called, not a part of its formula.
        return [call.unbounded() if isinstance(each, UnboundedError) else each for each in shadows]


class _Exports(TorchFunctionMode):
    """The ways out of torch that are no ATen operation."""

    def __init__(self, tracer: Tracer) -> None:
        super().__init__()
        self._tracer = tracer

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name = getattr(func, "__name__", "")
        if name in ("tolist", "numpy", "__array__", "__dlpack__", "data_ptr"):
            with torch._C._DisableTorchDispatch():
                self._tracer.note_export(args[0], name)
        if name == "lstm":  # oneDNN's has no formula
            with torch.backends.mkldnn.flags(enabled=False):
                return func(*args, **(kwargs or {}))
        return func(*args, **(kwargs or {}))


def _rule_for(call: Call) -> Rule | None:
    name = call.name
    if name in creation.RULES:
        return creation.RULES[name]
    if any(each.is_complex() for each in (*call.tensors, *call.results)):
        return complex_numbers.RULES.get(name)
    if name in _OF_ANY_DTYPE or any(each.is_floating_point() for each in (*call.tensors, *call.results)):
        return _OF_ANY_DTYPE.get(name) or _ARITHMETIC.get(name)
    if call.is_certain:
        return None
    is_pointwise = torch.Tag.pointwise in call.operation.tags or "shift" in name
    return (
        elementwise.of_integers
        if is_pointwise and name not in ("where", "masked_fill", "clone")
        else _ARITHMETIC.get(name)
    )


def _fitted(call: Call, found: BoundedArray | UnboundedError | None, tensor: torch.Tensor) -> Shadow:
    """A rule may keep the axes that it reduces, and need not broadcast."""
    if not isinstance(found, BoundedArray) or not tensor.numel():
        return None if isinstance(found, BoundedArray) else found
    shape = (*tensor.shape, *[2] * tensor.is_complex())
    if found.shape != shape:
        is_whole = found.size == np.prod(shape)
        found = found.moved(lambda each: each.reshape(shape) if is_whole else np.broadcast_to(each, shape))
    return call.stored(found, tensor)


def _is_random(func: Any) -> bool:
    return torch.Tag.nondeterministic_seeded in func.tags


@cache
def _formula_of(func: Any) -> Callable[..., Any] | None:
    """One in place, or with `out`, has that of the plain operation."""
    if _is_random(func):
        return None
    if not _written_by(func):
        return decomposition_table.get(func) or func.decompose
    names = [each.name for each in func._schema.arguments if each.name not in _outs_of(func)]
    packet = getattr(torch.ops.aten, name_of(func), None)
    if packet is None or (packet is func.overloadpacket and not _outs_of(func)):
        return None
    overloads = (getattr(packet, each) for each in packet.overloads())
    is_alike = any([each.name for each in other._schema.arguments] == names for other in overloads)
    return packet if is_alike else None


@cache
def _written_by(func: Any) -> list[str]:
    return [each.name for each in func._schema.arguments if each.alias_info and each.alias_info.is_write]


@cache
def _outs_of(func: Any) -> list[str]:
    return [each.name for each in func._schema.arguments if each.kwarg_only and each.name in _written_by(func)]
