"""The `cases` of a document: each complete in itself, by argument name."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from opgold.cases.loader.cursor import Cursor
from opgold.cases.loader.scope import SCOPE_KEYS, Scope
from opgold.cases.loader.tensors import read_input, read_output
from opgold.golden.spec.case import Case, Expect
from opgold.golden.spec.fields import Count
from opgold.golden.spec.operator import NULL_PARAMETER, RESULT_POINTERS, Arguments, Input, Operator, Output
from opgold.system.errors import unknown_name


def explicit_cases(scope: Scope, cases: Cursor) -> Iterator[Case]:
    operator = scope.operator
    arguments = [each.key for each in operator.inputs] + [each.name for each in operator.attributes]
    arguments += [each.key for each in operator.outputs]
    required = [each.key for each in operator.inputs if not (each.optional or each.derive)]
    required += [each.name for each in operator.attributes if each.is_required]
    places = cases.entries()
    if not places:
        raise cases.error("there is no case")
    for name, place in places.items():
        entries = place.entries(
            allowed=[*arguments, "expect", "rule", "drawn_as", NULL_PARAMETER, *SCOPE_KEYS], required=required
        )
        own_scope = scope.changed_by(entries)
        case = own_scope.case(name, _read_arguments(operator, entries), place, drawn_as=_read_drawn_as(entries))
        expect, rule = _read_expectation(operator, entries)
        if not own_scope.is_wanted:
            continue
        if expect == "ok" and case.validation.broken:
            raise place.error(f"{own_scope.explain_broken(case)}. Fix it, or write `expect: reject`")
        if expect == "reject" and not case.validation.broken:
            raise entries["expect"].error(
                f"the case breaks no rule of {operator.name} on {own_scope.contract_soc}, so it cannot be rejected"
            )
        if rule and case.validation.broken != (rule,):
            raise entries["rule"].error(f"the case should break {rule!r} alone, but {own_scope.explain_broken(case)}")
        yield case


def _read_arguments(operator: Operator, entries: dict[str, Cursor]) -> Arguments:
    given: dict[str, Any] = {}
    tensors: tuple[Input | Output, ...] = (*operator.inputs, *operator.outputs)
    for tensor in tensors:
        read = partial(read_input, declared_format=tensor.format) if isinstance(tensor, Input) else read_output
        if (entry := entries.get(tensor.key)) and tensor.listed and not entry.is_null:
            given[tensor.key] = tuple(None if each.is_null else read(each) for each in entry.items()) or None
        elif entry:
            given[tensor.key] = None if entry.is_null else read(entry)
    for attribute in operator.attributes:
        if entry := entries.get(attribute.name):
            is_null = (attribute.pointer or attribute.optional) and entry.is_null
            given[attribute.name] = None if is_null else entry.read(attribute.type)
    if entry := entries.get(NULL_PARAMETER):
        required = [parameter.name for api in operator.apis for parameter in api.parameters if parameter.required]
        required += RESULT_POINTERS if operator.apis else ()
        if entry.text() not in required:
            raise entry.error(unknown_name("parameter that only the API has", entry.text(), required))
        given[NULL_PARAMETER] = entry.text()
    return given


def _read_drawn_as(entries: dict[str, Cursor]) -> tuple[int, str] | None:
    if "drawn_as" not in entries:
        return None
    parts = entries["drawn_as"].entries(allowed=("seed", "case"), required=("seed", "case"))
    return parts["seed"].read(Count), parts["case"].text()


def _read_expectation(operator: Operator, entries: dict[str, Cursor]) -> tuple[Expect, str]:
    expect: Expect = entries["expect"].read(Expect) if "expect" in entries else "ok"
    if "rule" not in entries:
        return expect, ""
    rule, names = entries["rule"].text(), [rule.name for rule in operator.contract]
    if rule not in names:
        raise entries["rule"].error(unknown_name("rule", rule, names))
    if expect != "reject":
        raise entries["rule"].error("`rule` needs `expect: reject`")
    return expect, rule
