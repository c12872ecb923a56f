"""A kernel of CANN's, declared by the names that it has for the operator's arguments."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from opgold.golden.spec import by_name
from opgold.golden.spec.fields import Ints
from opgold.golden.spec.input_specs import listed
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
    # In order, each with our argument. For an attribute of ours, the input holds its integers. By default, our inputs.
    inputs: Mapping[str, str] | None = None
    # Each with ours. By default, those of ours that are not named elsewhere here.
    attributes: Mapping[str, str] | None = None
    # Of its attributes, where ours have other defaults. A list, where ours is one number, must have one item.
    defaults: Arguments = field(default_factory=dict)
    fixed: Arguments = field(default_factory=dict)  # attributes of its own, with the only value that we cover
    ignored: Arguments = field(default_factory=dict)  # those that change no result, with what to export, or None
    implies: Arguments = field(default_factory=dict)  # attributes of ours, with their value in any of its rows
    exports: Callable[..., object] | None = None  # whether the API hands a call to it as it is
    index_dtype: DType = INT64  # of the inputs that hold attributes
    transposed_by: Mapping[str, str] = field(default_factory=dict)  # as in `Kernel`

    def kernel(self, inputs: Sequence[str], attributes: Sequence[Attribute]) -> Kernel:
        ours = {each.name: each for each in attributes}
        sources = {name: name for name in inputs} if self.inputs is None else self.inputs
        constants = {theirs: name for theirs, name in sources.items() if name in ours}
        unnamed = {name: name for name in ours if name not in (*constants.values(), *self.implies)}
        plain = unnamed if self.attributes is None else self.attributes
        if unknown := {*sources.values(), *plain.values(), *self.implies} - {*inputs, *ours}:
            raise ValueError(f"the kernel {self.name} names {unknown.pop()!r}, which is no input and no attribute")

        def read(row: Arguments) -> Arguments:
            for theirs, value in self.fixed.items():
                if row[theirs] != value:
                    raise NotCoveredError(f"it takes no {theirs} of {describe(row[theirs])}")
            found = {name: _ours(ours[name], row[theirs]) for theirs, name in (constants | dict(plain)).items()}
            return {**{name: value for name, value in found.items() if value is not None}, **self.implies}

        def write(**given: Any) -> Arguments:
            if self.exports and not by_name.call(self.exports, given):
                raise NotCoveredError(f"the API does not hand this call to {self.name} as it is")
            lists = {theirs: _as_list(given[name]) for theirs, name in constants.items()}
            row: dict[str, Any] = {
                theirs: listed(self.index_dtype, (len(each),), each) for theirs, each in lists.items()
            }
            for theirs, name in plain.items():
                row[theirs] = _as_list(given[name]) if isinstance(self.defaults.get(theirs), tuple) else given[name]
            return row | {theirs: value for theirs, value in self.ignored.items() if value is not None}

        optional = {**dict.fromkeys(plain), **self.defaults, **self.fixed, **self.ignored}
        parameters = [by_name.parameter(theirs, object | None, value) for theirs, value in optional.items()]
        tensors = {theirs: None if theirs in constants else name for theirs, name in sources.items()}
        reader = by_name.function_of(self.name, [*constants, *parameters], read)
        return Kernel(self.name, tensors, reader, write, self.transposed_by)


def _as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _ours(attribute: Attribute, value: Any) -> Any:
    value = (value.integers() if value.size else ()) if isinstance(value, TensorSpec) else value
    if attribute.type == Ints or not isinstance(value, list | tuple):
        return value
    if len(value) != 1:
        raise NotCoveredError(f"it takes one {attribute.name}, not {len(value)}")
    return value[0]
