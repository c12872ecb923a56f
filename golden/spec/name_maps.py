"""A kernel of CANN's, declared by the names that it has for the operator's arguments."""

import keyword
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from opgold.golden.spec import by_name, scalars
from opgold.golden.spec.fields import Ints, Number
from opgold.golden.spec.input_specs import constant
from opgold.golden.spec.node import Node
from opgold.golden.spec.operator import Arguments, Attribute, Kernel
from opgold.golden.tensor.dtypes import INT64
from opgold.golden.tensor.number_types import DType
from opgold.golden.tensor.tensors import TensorSpec
from opgold.system.errors import NotCoveredError, describe


@dataclass(frozen=True)
class NameMap:
    """
    The operator as CANN's graph defines it, which is what a kernel row of TTK describes.

    Where names do not suffice, a `Kernel` has functions that read and write a row.
    """

    name: str
    # In order, each with our argument. By default, our inputs. An attribute of ours is held as integers, or if it is
    # a scalar in the dtype of the main input.
    inputs: Mapping[str, str] | None = None
    # Each with ours. By default, those of ours that are not named elsewhere here.
    attributes: Mapping[str, str] | None = None
    # Of its attributes, where ours have other defaults. A list, where ours is one number, must have one item.
    defaults: Arguments = field(default_factory=dict)
    required: Collection[str] = ()  # its attributes that a row must give
    codes: Mapping[str, Sequence[str]] = field(default_factory=dict)  # its texts, where ours count from 0
    fixed: Arguments = field(default_factory=dict)  # attributes of its own, with the only value that we cover
    # Those that change no result, with what to export: a value, a function of our arguments, or None.
    ignored: Arguments = field(default_factory=dict)
    # Attributes of ours, with their value in any of its rows, or a function of the row's outputs.
    implies: Arguments = field(default_factory=dict)
    # By the reason, the calls that the aclnn function does not hand to it as they are. A reason may show {an_argument}.
    not_exported: Mapping[str, Callable[..., object]] = field(default_factory=dict)
    index_dtype: DType = INT64  # of the inputs that hold integers
    transposed_by: Mapping[str, str] = field(default_factory=dict)  # as in `Kernel`, like the next
    node: Node | None = field(default_factory=Node)

    def kernel(self, inputs: Sequence[str], attributes: Sequence[Attribute]) -> Kernel:
        ours = {each.name: each for each in attributes}
        sources = {name: name for name in inputs} if self.inputs is None else self.inputs
        constants = {theirs: name for theirs, name in sources.items() if name in ours}
        unnamed = {name: name for name in ours if name not in (*constants.values(), *self.implies)}
        plain = unnamed if self.attributes is None else self.attributes
        if unknown := {*sources.values(), *plain.values(), *self.implies} - {*inputs, *ours}:
            raise ValueError(
                f"the kernel {self.name} names {unknown.pop()!r}, which is neither an input nor an attribute"
            )

        def read(given: Arguments) -> Arguments:
            row = {theirs: given[as_parameter(theirs)] for theirs in parameters}
            for theirs, value in self.fixed.items():
                if row[theirs] != value:
                    raise NotCoveredError(f"it takes no {theirs} of {describe(row[theirs])}")
            named = constants | dict(plain)
            found = {name: self._ours(theirs, ours[name], row[theirs]) for theirs, name in named.items()}
            return {name: value for name, value in found.items() if value is not None} | _values(self.implies, row)

        def write(**given: Any) -> Arguments:
            for reason, differs in self.not_exported.items():
                if by_name.call(differs, given):
                    raise NotCoveredError(reason.format_map(given))
            main = given[inputs[0]]
            row = {theirs: self._constant(ours[name], given[name], main) for theirs, name in constants.items()}
            row |= {theirs: self._theirs(theirs, given[name]) for theirs, name in plain.items()}
            return row | {theirs: value for theirs, value in _values(self.ignored, given).items() if value is not None}

        optional = {**dict.fromkeys([*plain, *self.ignored]), **self.defaults, **self.fixed}
        parameters = {
            theirs: by_name.parameter(as_parameter(theirs), object | None, value) for theirs, value in optional.items()
        }
        needed = [theirs for theirs in (*constants, *self.required) if theirs not in self.defaults]
        needed += [name for each in self.implies.values() if callable(each) for name in by_name.names_taken(each)]
        parameters |= {name: by_name.parameter(as_parameter(name)) for name in needed}
        tensors = {theirs: None if theirs in constants else name for theirs, name in sources.items()}
        reader = by_name.function_of(self.name, parameters.values(), read)
        return Kernel(self.name, tensors, reader, write, self.transposed_by, self.node)

    def _ours(self, theirs: str, attribute: Attribute, value: Any) -> Any:
        if theirs in self.codes and value is not None:
            if value not in self.codes[theirs]:
                raise NotCoveredError(f"it takes no {theirs} of {describe(value)}")
            return self.codes[theirs].index(value)
        if isinstance(value, TensorSpec):
            value = scalars.number_of(value) if attribute.type == Number else value.integers() if value.size else ()
        if attribute.type == Ints or not isinstance(value, list | tuple):
            return value
        if len(value) != 1:
            raise NotCoveredError(f"it takes one {attribute.name}, not {len(value)}")
        return value[0]

    def _theirs(self, theirs: str, value: Any) -> Any:
        if theirs in self.codes:
            return self.codes[theirs][value]
        return _as_list(value) if isinstance(self.defaults.get(theirs), tuple) else value

    def _constant(self, attribute: Attribute, value: Any, main: TensorSpec) -> TensorSpec:
        is_scalar = attribute.type == Number
        return scalars.in_dtype(value, main.dtype) if is_scalar else constant(self.index_dtype, _as_list(value))


def as_parameter(name: str) -> str:
    """Under this name, a kernel's `read` gets an attribute such as `from`."""
    return name + "_" * keyword.iskeyword(name)


def _as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _values(table: Arguments, known: Arguments) -> dict[str, Any]:
    return {name: by_name.call(each, known) if callable(each) else each for name, each in table.items()}
