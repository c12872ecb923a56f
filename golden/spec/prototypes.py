"""An aclnn function declared by its C prototype, whose parameters find their arguments by name."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from opgold.golden.spec import headers
from opgold.golden.spec.operator import Api
from opgold.golden.spec.signature import NULL, CType, Parameter

Source = str | tuple[str, ...] | Callable[..., Any]
IN_PLACE = "in_place"  # the attribute that chooses the aclnnInplace form
TENSOR_TYPES = (CType.TENSOR, CType.TENSOR_LIST)
_SUFFIXES = ("", "_optional", "_ref", "_out", "_out_optional")


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


@dataclass(frozen=True)
class Prototype:
    name: str
    types: Mapping[str, CType]  # by parameter
    names: Mapping[str, Source | None] = field(default_factory=dict)
    required: Collection[str] = ()
    in_place: bool | str = False
    options: Mapping[str, Any] = field(default_factory=dict)
    changed: Collection[str] = ()

    def apis(self, inputs: Sequence[str], outputs: Sequence[str], attributes: Collection[str]) -> tuple[Api, ...]:
        """A parameter that is no tensor, and is named like no argument, stands for a new attribute."""
        parameters = [
            Parameter(name, kind, self._source(name, inputs, outputs, attributes), required=name in self.required)
            for name, kind in self.types.items()
        ]
        sources = [each.source for each in parameters]
        unbound = (name for name in outputs if name not in sources)
        for at, each in enumerate(parameters):
            is_changed = each.name.endswith("Ref") or each.name in self.changed
            if is_changed and each.source in inputs and (output := next(unbound, None)):
                parameters[at] = replace(each, becomes=(output,))
        api = Api(self.name, tuple(parameters), **self.options)
        first = "selfRef" if self.in_place is True else self.in_place
        return tuple(with_in_place([api], first, inputs[0], outputs[0])) if first else (api,)

    def _source(self, name: str, inputs: Sequence[str], outputs: Sequence[str], attributes: Collection[str]) -> Source:
        if name in self.names:
            return self.names[name] or NULL
        plain, is_tensor = snake_case(name), self.types[name] in TENSOR_TYPES
        known = (*inputs, *outputs) if is_tensor else (*inputs, *attributes)
        for spelling in (name, *(plain.removesuffix(suffix) for suffix in _SUFFIXES)):
            if spelling in known:
                return spelling
        usual = dict.fromkeys(("self", "input"), inputs[0]) | dict.fromkeys(("out", "output"), outputs[0])
        if is_tensor and name in usual and self._is_only_choice(usual[name], outputs):
            return usual[name]
        if spelling := next((each for each in known if each == plain.replace("_", "")), ""):
            return spelling
        if is_tensor:
            raise ValueError(f"{self.name}: {name} is none of {', '.join(known)}; say which it is in `names`")
        return plain.removesuffix("_optional")

    def _is_only_choice(self, tensor: str, outputs: Sequence[str]) -> bool:
        named = [snake_case(name).removesuffix(suffix) for name in self.types for suffix in _SUFFIXES]
        return tensor not in (*named, *self.names.values()) and (tensor not in outputs or len(outputs) == 1)


def aclnn(
    prototype: str,
    names: Mapping[str, Source | None] | None = None,
    *,
    required: Collection[str] = (),
    in_place: bool | str = False,
    changed: Collection[str] = (),
    **options: Any,
) -> Prototype:
    """
    An aclnn function that reaches the operator.

    Args:
        prototype: The first phase, as the header has it, or as short as "aclnnName(aclTensor *self, aclTensor *out)".
            A parameter is filled by the argument of its name, in snake case, and without Optional, Ref or Out.
            Failing that, self or input is the main input, and out or output the only output. An input that ends in
            Ref holds an output after the call, if no parameter gives that.
        names: For the other parameters, the argument that fills each; or as `Parameter.source`, a function.
            None is for a pointer that is always null, as that of a mode which the operator leaves out.
        required: Pointers that a function fills, and that must not be null.
        in_place: Whether it has an aclnnInplace form, which the attribute `in_place` then chooses. A string names the
            first parameter of that form, where it is not selfRef.
        changed: The parameters that are changed in place, though their names do not end in Ref.
        options: Further fields of `Api`, such as `when`, `given` and `generated`.
    """
    text = re.sub(r"^\s*(ACLNN_API\s+)?(aclnnStatus\s+)?", "aclnnStatus ", prototype) + ";"
    if not (found := next(headers.parse(text, Path()), None)):
        raise ValueError(f"{prototype!r} is not a prototype such as 'aclnnName(aclTensor *self, aclTensor *out)'")
    count = len(found.types) - 2 * (found.types[-2:] == headers.PHASE_1_TAIL)
    function, types = found.name.removesuffix(headers.PHASE_1_SUFFIX), {}
    for name, kind in zip(found.names[:count], found.types, strict=False):
        if not name or name in types or kind not in [each.value for each in CType]:
            valid = ", ".join(each.value for each in CType)
            raise ValueError(f"{function}: '{kind} {name}' needs a name of its own, and one of the types {valid}")
        types[name] = CType(kind)
    if unknown := [name for name in (*(names or ()), *required, *changed) if name not in types]:
        raise ValueError(f"{function} has no parameter {unknown[0]!r}, only {', '.join(types)}")
    return Prototype(function, types, names or {}, required, in_place, options, changed)


def with_in_place(apis: Sequence[Api], first: str, source: str = "self", output: str = "out") -> Iterator[Api]:
    """The functions, then their aclnnInplace forms, whose parameter `first` is both `source` and `output`."""
    yield from (replace(api, given={**api.given, IN_PLACE: False}) for api in apis)
    for api in apis:
        both = Parameter(first, CType.TENSOR, source, becomes=(output,))
        parameters = (both, *(each for each in api.parameters if each.source not in (source, output)))
        name = api.name.replace("aclnn", "aclnnInplace", 1)
        yield replace(api, name=name, parameters=parameters, given={**api.given, IN_PLACE: True})
