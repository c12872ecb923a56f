"""From the parameters of an aclnn call back to the arguments of its operator."""

import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from pydantic import ValidationError

from opgold.golden.data.random_inputs import generate_tensor
from opgold.golden.spec import by_name
from opgold.golden.spec.fields import DTypeName, Shape, adapter
from opgold.golden.spec.operator import Api, Arguments, Attribute, Operator
from opgold.golden.spec.scalars import number_of
from opgold.golden.spec.signature import NULL, CType
from opgold.golden.tensor.codes import DTYPE_CODES
from opgold.golden.tensor.fills import Values
from opgold.golden.tensor.tensors import TensorSpec
from opgold.system.errors import NotCoveredError, describe

_DTYPE_NAMES = {code: name for name, code in DTYPE_CODES.items()}


def served_by(candidates: Sequence[tuple[Operator, Api]], values: Arguments) -> tuple[Operator, Api]:
    """Of the operators that have one function, the first that a call belongs to; or else the first."""
    for operator, api in candidates:
        if not api.serves or by_name.call(api.serves, {each.name: values.get(each.name) for each in api.parameters}):
            return operator, api
    return candidates[0]


def given_by(operator: Operator, api: Api, values: Arguments) -> dict[str, Any]:
    """
    As `contract.complete` takes them. Raises `NotCoveredError`.

    `values` has the parameters by name, with a `TensorSpec` for a tensor or a scalar. It may lack an output.
    """
    outputs, attributes = {each.key for each in operator.outputs}, {each.name for each in operator.attributes}
    given = dict(api.given)
    for parameter in (each for each in api.parameters if each.name in values):
        source, value = parameter.source, values[parameter.name]
        if isinstance(source, tuple) and not api.read:
            raise NotCoveredError(f"{parameter.name} is a list of several arguments")
        if source == NULL and value is not None:
            raise NotCoveredError(f"it passes null for {parameter.name}")
        if isinstance(source, str) and source != NULL:
            is_number = parameter.type is CType.SCALAR and source in attributes and value is not None
            given[source] = changes_of(value) if source in outputs else number_of(value) if is_number else value
    return checked(operator, given | (read_with(api.read, values, given.values()) if api.read else {}))


def changes_of(output: Any) -> Any:
    """Of an output, or a list of them."""
    if not isinstance(output, TensorSpec):
        return output and tuple(map(changes_of, output))
    view = asdict(output.layout) if output.is_view else {}
    view |= {"packed_in": output.packed_in} if output.packed_in else {}
    return {"dtype": output.dtype, "shape": output.shape, "format": output.format, **view}


def read_with(function: Callable[..., Arguments], values: Arguments, passed_on: Collection[Any]) -> dict[str, Any]:
    """It gets the elements of each tensor that is not passed on as it is, unless it asks for a `Shape`."""
    arguments = {}
    for name, parameter in inspect.signature(function).parameters.items():
        value = values.get(name, parameter.default)
        if value is parameter.empty or (value is None and name in by_name.not_nullable(function)):
            raise NotCoveredError(f"it needs {name}")
        if isinstance(value, TensorSpec) and parameter.annotation is Shape:
            value = value.shape
        if isinstance(value, TensorSpec) and value.fill and not any(value is each for each in passed_on):
            if not isinstance(value.fill, Values):
                raise NotCoveredError(f"it needs the values of {name} among the attributes")
            value = replace(value, fill=Values(generate_tensor(value, 0, "", "").data.tobytes()))
        arguments[name] = value
    return dict(function(**arguments))


def checked(operator: Operator, given: Mapping[str, Any]) -> dict[str, Any]:
    """With each attribute in its declared type."""
    for attribute in operator.attributes:
        if attribute.is_required and attribute.name not in given:
            raise NotCoveredError(f"it needs the attribute {attribute.name}")
    typed = {each.name: _typed(each, given[each.name]) for each in operator.attributes if each.name in given}
    return {**given, **typed}


def _typed(attribute: Attribute, value: Any) -> Any:
    if value is None and attribute.pointer:
        return None
    if attribute.type == DTypeName and type(value) is int:
        value = _DTYPE_NAMES.get(value, value)
    # C has no bools, and a table may give one number for a list.
    for form in (value, *([bool(value)] if value in (0, 1) else []), (value,)):
        try:
            return adapter(attribute.type).validate_python(form)
        except ValidationError:
            continue
    raise NotCoveredError(f"it cannot take {describe(value)} for {attribute.name}")
