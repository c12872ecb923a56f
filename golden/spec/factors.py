"""The factors of `base` and `vary` that follow from a declaration, and the call that they make."""

import inspect
from collections.abc import Callable, Collection, Sequence
from typing import Any

from opgold.golden.spec import by_name
from opgold.golden.spec.by_name import parameter
from opgold.golden.spec.fields import Count, DTypeName, Flag, Range, Rank, Real, Shape
from opgold.golden.spec.input_specs import random_tensor
from opgold.golden.spec.operands import Operand, Operands
from opgold.golden.spec.operator import Arguments, Attribute
from opgold.golden.spec.symbolic_shapes import Bindings, Term
from opgold.golden.tensor.shapes import ADDED_AXIS, named_axes, with_rank, with_rank_around
from opgold.golden.tensor.tensors import TensorSpec

_OF_THE_FIRST_INPUT = ("dtype", "shape", "rank", "range")
_FREE_LENGTH = 4
_EMPTY = inspect.Parameter.empty


class Factors:
    """`own` is the operator's function with further factors. It gives the arguments that are not the usual ones."""

    def __init__(
        self, operands: Operands, attributes: Sequence[Attribute], own: Callable[..., Arguments] | None, axis: str
    ) -> None:
        self._operands, self._own, self._axis = operands, own, axis
        self._attributes = [each for each in attributes if each.name not in _OF_THE_FIRST_INPUT]
        self._attributes_named = [each.name for each in self._attributes]
        self._reals = [each.name for each in self._attributes if each.type == Real]
        self._main = operands.inputs[operands.main]
        self._supported = self._main.choices
        self._others = {name: each for name, each in operands.inputs.items() if name != operands.main}
        terms = operands.patterns[operands.main].terms if operands.main in operands.patterns else ()
        bound = {*(term.name for term in terms), *operands.attributes, ""}
        self._free = {
            term.name: term for each in operands.patterns.values() for term in each.terms if term.name not in bound
        }
        # Nothing in the first shape tells where one run of axes ends and the next begins.
        runs = [term.name for term in terms if term.is_run and term.name not in operands.attributes]
        self._counted = [] if operands.axis else runs[1:]

    def build(self, defaults: Arguments, left_out: Collection[str], late: Collection[str]) -> Callable[..., Arguments]:
        """The order of the factors decides what the nightly tier generates. Those of `late` follow the own ones."""
        usual = [parameter("dtype", DTypeName), parameter("shape", Shape), parameter("rank", Rank | None, None)]
        usual += [
            parameter(
                each.name,
                each.type | None if each.optional else each.type,
                _EMPTY if each.is_required else each.default,
            )
            for each in self._attributes
            if not each.derive
        ]
        usual += self._of_other_tensors()
        has_data = not (self._main.options.get("copied") or self._main.options.get("fill"))
        usual += [parameter("range", Range | None, None)] if has_data else []
        if unknown := set(left_out) - {each.name for each in usual}:
            raise ValueError(f"no_factors has {unknown.pop()!r}, which is not a usual factor of this operator")
        usual = [each for each in usual if each.name not in left_out]
        known = {each.name for each in usual}
        own = by_name.parameters_of(self._own) if self._own else []
        own = [each for each in own if each.name not in known or each.default is not _EMPTY]
        if untyped := [each.name for each in own if each.annotation is Any]:
            raise ValueError(f"the factor {untyped[0]} needs an annotation, such as Int, Count or Flag")
        named = {each.name for each in own}
        usual, late = [each for each in usual if each.name not in named], (*late, "range")
        found = [*(each for each in usual if each.name not in late), *own, *(e for e in usual if e.name in late)]
        if unknown := set(defaults) - known - named:
            raise ValueError(
                f"defaults has {unknown.pop()!r}, which is none of {', '.join(each.name for each in found)}"
            )
        found = [each.replace(default=defaults.get(each.name, each.default)) for each in found]
        return by_name.function_of("build", found, self._arguments, doc=self._own.__doc__ if self._own else None)

    def _of_other_tensors(self) -> list[inspect.Parameter]:
        """An operator with a function of its own names those that it wants."""
        outputs = [name for name, each in self._operands.outputs.items() if each.options.get("free_dtype")]
        found = [parameter(f"{name}_dtype", DTypeName | None, None) for name in outputs]
        if self._own:
            return found
        found += [parameter(name, Rank, 1) for name in self._counted]
        found += [_length_factor(term) for term in self._free.values()]
        for name, each in self._others.items():
            found += [parameter(name, Flag, False)] if each.options.get("optional") else []
            found += [parameter(f"{name}_dtype", DTypeName | None, None)] if len(each.choices) > 1 else []
        return found

    def _arguments(self, factors: dict[str, Any]) -> Arguments:
        operands, axis = self._operands, self._axis
        if len(axes := named_axes(factors.get(axis))) == 1:
            factors["shape"], moved = with_rank_around(factors["shape"], axes[0], factors["rank"])
            factors[axis] = moved if isinstance(factors[axis], int) else (moved,)
        else:
            factors["shape"] = with_rank(factors["shape"], factors["rank"])
        given = {name: factors[name] for name in self._attributes_named if name in factors}
        for name in self._reals:
            if given.get(name) is not None:
                given[name] = float(given[name].real)
        for name in operands.outputs:
            if dtype := factors.get(f"{name}_dtype"):
                given[name] = {"dtype": dtype}
        if self._own:
            given |= by_name.call(self._own, factors)
        if operands.main not in given:
            main = random_tensor(factors["dtype"], factors["shape"], factors.get("range"), self._supported)
            given[operands.main] = _as_declared(self._main, main)
        for name, each in self._others.items():
            is_wanted = factors.get(name) is True if each.options.get("optional") else not each.options.get("derive")
            if is_wanted and name not in given:
                given[name] = _as_declared(each, self._other(name, each, factors, given))
        return given

    def _other(self, name: str, operand: Operand, factors: Arguments, given: Arguments) -> TensorSpec:
        def spec(other: str) -> TensorSpec:
            found: TensorSpec | tuple[TensorSpec, ...] = given.get(other) or given[self._operands.main]
            return found[0] if isinstance(found, tuple) else found

        dtype = factors.get(f"{name}_dtype") or next(iter(operand.choices), spec(operand.dtype_of).dtype)
        pattern = self._operands.patterns.get(name)
        bindings = self._bindings(factors, given) if pattern else {}
        fits = pattern and pattern.names <= bindings.keys()
        return TensorSpec(dtype, pattern.shape(bindings) if pattern and fits else spec(operand.shape_of).shape)

    def _bindings(self, factors: Arguments, given: Arguments) -> Bindings:
        operands, shape = self._operands, factors["shape"]
        bindings = dict(operands.bindings([operands.main] if operands.main in operands.patterns else [], given))
        if self._counted:
            end = len(shape)
            for term in reversed(operands.patterns[operands.main].terms):
                is_counted = term.name in self._counted
                count = factors.get(term.name, 1) if is_counted else end if term.is_run else 1
                bindings[term.name] = ((ADDED_AXIS,) * count + shape[:end])[end:]  # too many make a negative case
                end = max(end - count, 0)
        for name, term in self._free.items():
            lengths = factors.get(name, _free_lengths(term))
            bindings[name] = lengths if term.is_run else (lengths,)
        return bindings


def _length_factor(term: Term) -> inspect.Parameter:
    return parameter(term.name, Shape if term.is_run else Count, _free_lengths(term))


def _free_lengths(term: Term) -> Any:
    return (_FREE_LENGTH,) if term.is_run else _FREE_LENGTH


def _as_declared(operand: Operand, spec: TensorSpec) -> TensorSpec | tuple[TensorSpec, ...]:
    return (spec, spec) if operand.listed else spec
