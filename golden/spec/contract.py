"""Complete a call from the operator's declaration, and hold it against the contract."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from opgold.golden.spec import by_name, lists
from opgold.golden.spec.operator import (
    NO_API,
    NULL_PARAMETER,
    RESULT_POINTERS,
    Api,
    Arguments,
    Operator,
    Output,
    inferred_key,
)
from opgold.golden.spec.rules import NULL_POINTER, Needs, RuleEvaluator
from opgold.golden.tensor.dtypes import FLOAT32
from opgold.golden.tensor.fills import default_fill
from opgold.golden.tensor.tensors import TensorSpec

_T = TypeVar("_T")
OutputChanges = Mapping[str, Any]  # fields of a TensorSpec that replace the inferred ones


@dataclass(frozen=True)
class Validation:
    broken: tuple[str, ...]  # names of rules; none for a valid call
    statuses: tuple[int, ...]  # with which a device refuses; none if it checks no broken rule
    unchecked: tuple[str, ...]  # the broken rules that a device would not notice
    api: str
    api_limits: tuple[str, ...]  # that make the API refuse this valid call


def complete(operator: Operator, given: Arguments, soc: str, fix: Callable[[str, TensorSpec], TensorSpec]) -> Arguments:
    """
    Every argument of the call, with defaults, derived inputs and outputs filled in.

    An output is given as `OutputChanges` or None, and a list as a tuple. `fix` turns an input's fill into values.
    """
    given = _with_members(operator, given)
    inputs = operator.inputs_in(given)
    known: dict[str, Any] = {"soc": soc} | dict.fromkeys(output.name for output in operator.outputs)
    known |= {declared.name: given.get(declared.name, declared.default) for declared in operator.attributes}
    known |= {declared.name: given.get(declared.name) for declared in inputs}

    def evaluated(function: Callable[..., _T], needs: Needs) -> _T | None:
        return _if_meaningful(operator, function, needs, known)

    # A negative case needs descriptors even where the broken rule leaves nothing to derive them from.
    stand_in = next((known[declared.name] for declared in inputs if known[declared.name]), None)
    stand_in = stand_in and TensorSpec(stand_in.dtype, stand_in.shape)

    for attribute in operator.attributes:
        if attribute.derive and attribute.name not in given:  # any operator has a float32, to stand beside a null input
            fallback = {each.name: known[each.name] or TensorSpec(FLOAT32, ()) for each in inputs}
            known[attribute.name] = by_name.call(attribute.derive, operator.with_lists(known | fallback))
    for declared in inputs:
        spec = known[declared.name]
        if declared.derive and declared.name not in given:
            spec = evaluated(declared.derive, declared.needs) or stand_in
        if spec is None:
            continue
        fill = spec.fill or (declared.fill and evaluated(declared.fill, declared.needs))
        fill = fill or default_fill(spec.dtype, copied=declared.copied)
        spec = spec.but(fill=fill, format=spec.format or declared.format)
        known[declared.name] = fix(declared.name, spec) if declared.read_by_contract else spec

    for output in operator.outputs:
        found = evaluated(output.infer, output.needs) or _guessed(operator, output, known)
        if output.listed:
            specs, changes = found or (stand_in,), given.get(output.listed, ())
            count = 0 if changes is None or (output.optional and not found) else len(changes) or len(specs)
            asked = [changes[at] if changes else given.get(lists.member(output.listed, at), {}) for at in range(count)]
            made = [_output(output, specs[min(at, len(specs) - 1)], each) for at, each in enumerate(asked)]
            known |= lists.spread(output.listed, made)
        elif found or not output.optional or output.name in given:
            known[output.name] = _output(output, found or stand_in, given.get(output.name, {}))
    del known["soc"]
    return known | ({NULL_PARAMETER: given[NULL_PARAMETER]} if NULL_PARAMETER in given else {})


def _with_members(operator: Operator, given: Arguments) -> Arguments:
    """A list of inputs may be given whole, or by its members."""
    whole = [
        each.listed for each in operator.inputs if each.listed and (each.listed in given or each.name not in given)
    ]
    return {**given, **{name: spec for listed in whole for name, spec in lists.spread(listed, given.get(listed))}}


def _output(output: Output, spec: TensorSpec | None, changes: OutputChanges | None) -> TensorSpec | None:
    if spec is None or changes is None:
        return None
    changed = replace(spec, **changes) if changes else spec
    return changed.but(format=changed.format or spec.format or output.format)


def validate(operator: Operator, arguments: Arguments, soc: str) -> Validation:
    evaluator = RuleEvaluator({**operator.with_lists(arguments), "soc": soc}, operator.rules_by_name)
    for output in operator.outputs:
        evaluator.learn(inferred_key(output), _evaluated(evaluator, output.infer, output.needs))
    known = evaluator.arguments
    broken = [rule for rule in operator.contract if evaluator.verdict(rule) is False]
    api = next(api for api in operator.apis or [NO_API] if _is_chosen(api, evaluator))
    outputs = [(output, arguments[output.name]) for output in operator.outputs_in(arguments)]
    tiled = any(spec.size if spec else not output.optional for output, spec in outputs)
    errors = {rule.name: rule.status_of(known) for rule in broken}
    noticed = {name: error.statuses if tiled or not error.by_tiling else () for name, error in errors.items()}
    # In place, the output is the input. A case that describes another cannot be put to the API.
    if any(
        _described(arguments[name]) != _described(arguments.get(output))
        for name, output in api.overwritten_in(arguments).items()
    ):
        noticed = dict.fromkeys(noticed, ())
    if arguments.get(NULL_PARAMETER) in RESULT_POINTERS:  # a common check, whatever the operator's own nulls get
        noticed["not_null"] = NULL_POINTER.statuses
    statuses = tuple(sorted({status for allowed in noticed.values() for status in allowed}))
    unchecked = tuple(name for name, allowed in noticed.items() if not allowed)
    limits = () if broken else tuple(limit.name for limit in api.limits if evaluator.verdict(limit) is False)
    return Validation(tuple(errors), statuses, unchecked, api.name, limits)


def _is_chosen(api: Api, evaluator: RuleEvaluator) -> bool:
    fits = all(evaluator.arguments[name] == value for name, value in api.given.items())
    return fits and bool(_evaluated(evaluator, api.when, ()))


def _described(spec: TensorSpec | None) -> object:
    return spec and (spec.dtype, spec.shape)


def inferred(operator: Operator, output: Output, known: Arguments) -> Any:
    return _if_meaningful(operator, output.infer, output.needs, known)


def _guessed(operator: Operator, output: Output, known: Arguments) -> Any:
    """What a library that forgot the broken rule would expect. With any other shape, that check would hide its loss."""
    with suppress(ArithmeticError, LookupError, TypeError, ValueError):
        if found := _if_meaningful(operator, output.infer, (), known):
            specs = [
                replace(spec, shape=tuple(min(max(length, 1), 2**31) for length in spec.shape))
                for spec in (found if output.listed else [found])
            ]
            return tuple(specs) if output.listed else specs[0]
    return None


def _if_meaningful(operator: Operator, function: Callable[..., _T], needs: Needs, known: Arguments) -> _T | None:
    return _evaluated(RuleEvaluator(operator.with_lists(known), operator.rules_by_name), function, needs)


def _evaluated(evaluator: RuleEvaluator, function: Callable[..., _T], needs: Needs) -> _T | None:
    return by_name.call(function, evaluator.arguments) if evaluator.can_evaluate(function, needs) else None
