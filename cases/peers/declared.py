"""From a row of TTK or ATK to a case of an operator that opgold declares."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from functools import cache
from typing import Any

from pydantic import ValidationError

from opgold.cases.cursor import adapter
from opgold.cases.peers.context import Context
from opgold.golden import by_name
from opgold.golden.case import Case, Twin
from opgold.golden.drawing import draw
from opgold.golden.errors import NotCoveredError, describe
from opgold.golden.fills import Values
from opgold.golden.operator import Api, Arguments, Operator
from opgold.golden.ops import operator_named, operator_names, plain_name
from opgold.golden.plugins.row import COMPLEX32, KERNEL, UINT1, Level, Row, Slot
from opgold.golden.tensor import TensorSpec

NOT_COVERED = "not_covered"


@cache
def _by_other_name() -> dict[tuple[bool, str], Operator]:
    operators = list(map(operator_named, operator_names()))
    kernels = {(True, plain_name(each.kernel.name)): each for each in operators if each.kernel}
    return kernels | {(False, plain_name(api.name)): each for each in operators for api in each.apis}


def declared_as(level: Level, name: str) -> Operator | None:
    return _by_other_name().get((level == KERNEL, plain_name(name)))


def api_of(operator: Operator, name: str) -> Api:
    return next(api for api in operator.apis if plain_name(api.name) == plain_name(name))


def case_of_row(context: Context, operator: Operator, as_written: Case) -> Case:
    """Raises `NotCoveredError`. The row as it is written stays beside the case."""
    row = as_written.row
    assert row
    if odd := {COMPLEX32, UINT1} & set(row.dtypes.values()):
        raise NotCoveredError(f"it has no {odd.pop()}")
    values = {name: value for name, value in row.attributes.items() if not name.startswith(("#", "!", "@"))}
    values |= {slot.name: _spec(as_written, slot) for slot in (*row.outputs, *row.inputs)}
    if row.level == KERNEL:
        case, shared = _of_kernel(context, operator, row, values)
    else:
        api = api_of(operator, row.op)
        case = case_of_call(context, operator, api, values)
        shared = {each.name: each.source for each in api.parameters if isinstance(each.source, str)}
    return replace(
        case, twin=Twin(as_written, {theirs: ours for theirs, ours in shared.items() if ours in case.inputs})
    )


def case_of_call(context: Context, operator: Operator, api: Api, values: Arguments, *, valid: bool = True) -> Case:
    """`values` has the parameters of the API by name. An output that it lacks is inferred."""
    outputs, given = {output.name for output in operator.outputs}, {}
    for parameter in api.parameters:
        if isinstance(parameter.source, tuple) and not api.read:
            raise NotCoveredError(f"{parameter.name} is a list")
        if isinstance(parameter.source, str) and parameter.name in values:
            value = values[parameter.name]
            given[parameter.source] = _changes(value) if parameter.source in outputs else value
    case = _case(context, operator, given | (_read(api.read, values, given.values()) if api.read else {}), valid=valid)
    if case.ruling.api != api.name:
        raise NotCoveredError(f"it would make this call through {case.ruling.api}")
    for parameter in () if api.read else api.parameters:
        if callable(parameter.source) and parameter.name in values:
            ours, theirs = by_name.call(parameter.source, case.arguments), values[parameter.name]
            if ours != (tuple(theirs) if isinstance(theirs, list) else theirs):
                raise NotCoveredError(f"it passes {describe(ours)} for {parameter.name}, not {describe(theirs)}")
    return case


def _of_kernel(context: Context, operator: Operator, row: Row, values: Arguments) -> tuple[Case, dict[str, str]]:
    kernel = operator.kernel
    assert kernel
    if len(row.inputs) > len(kernel.inputs) or len(row.outputs) != len(operator.outputs):
        raise NotCoveredError(f"it has the inputs {', '.join(kernel.inputs)}, and {len(operator.outputs)} output(s)")
    outputs = {slot.name for slot in row.outputs}
    rest = dict.fromkeys(kernel.inputs) | {name: value for name, value in values.items() if name not in outputs}
    shared = {theirs: ours for theirs, ours in kernel.inputs.items() if ours}
    given = {ours: rest[theirs] for theirs, ours in shared.items()}
    attributes = {name: value for name, value in rest.items() if name not in shared}
    known = inspect.signature(kernel.read).parameters if kernel.read else [each.name for each in operator.attributes]
    if unknown := [name for name in attributes if name not in known]:
        raise NotCoveredError(f"it has no attribute {unknown[0]!r}")
    given |= _read(kernel.read, rest, given.values()) if kernel.read else attributes
    is_inferred = not row.cells.get("output_shapes", "").startswith(("(", "["))
    for output, slot in zip(operator.outputs, row.outputs, strict=True):
        changes = _changes(values[slot.name])
        given[output.name] = changes and {
            key: value for key, value in changes.items() if key != "shape" or not is_inferred
        }
    return _case(context, operator, given), shared


def _spec(case: Case, slot: Slot) -> TensorSpec | None:
    if slot.is_list:
        raise NotCoveredError(f"{slot.name} is a list")
    spec: TensorSpec | None = case.arguments.get(slot.members[0] or "")
    return spec


def _changes(output: TensorSpec | None) -> Mapping[str, Any] | None:
    if output is None:
        return None
    return {"dtype": output.dtype, "shape": output.shape, "format": output.format} | (
        asdict(output.layout) if output.is_view else {}
    )


def _read(function: Callable[..., Arguments], values: Arguments, passed_on: Any) -> dict[str, Any]:
    """It gets the elements of each tensor that is not passed on as it is."""
    arguments = {}
    for name, parameter in inspect.signature(function).parameters.items():
        value = values.get(name, parameter.default)
        if value is parameter.empty or (value is None and name in by_name.not_nullable(function)):
            raise NotCoveredError(f"it needs {name}")
        if isinstance(value, TensorSpec) and not any(value is each for each in passed_on):
            if not isinstance(value.fill, Values):
                raise NotCoveredError(f"it needs the values of {name} among the attributes")
            value = replace(value, fill=Values(draw(value, 0, "", "").data.tobytes()))
        arguments[name] = value
    return dict(function(**arguments))


def _case(context: Context, operator: Operator, given: dict[str, Any], *, valid: bool = True) -> Case:
    for attribute in operator.attributes:
        if attribute.name not in given and attribute.default is None:
            raise NotCoveredError(f"it needs the attribute {attribute.name}")
        if attribute.name in given and not (attribute.pointer and given[attribute.name] is None):
            given[attribute.name] = _validated(attribute.name, attribute.type, given[attribute.name])
    scope = context.scope(operator)
    case = scope.case(context.name, given, context.place)
    if valid and case.ruling.broken:
        first = replace(case, ruling=replace(case.ruling, broken=case.ruling.broken[:1]))
        raise NotCoveredError(f"the call {scope.explain_broken(first)}")
    if not (valid or case.ruling.broken):
        raise NotCoveredError("the call is meant to be refused, but breaks none of its rules")
    return case


def _validated(name: str, annotation: Any, value: Sequence[Any] | object) -> Any:
    try:
        return adapter(annotation).validate_python(value)
    except ValidationError:
        raise NotCoveredError(f"it cannot take {describe(value)} for {name}") from None
