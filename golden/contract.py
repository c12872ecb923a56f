"""Complete a call from the operator's declaration, and hold it against the contract."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from opgold.golden import by_name, lists
from opgold.golden.dtypes import FLOAT32
from opgold.golden.fills import default_fill
from opgold.golden.operator import NULL_PARAMETER, Api, Arguments, Operator, Output, inferred_key
from opgold.golden.rules import Hearing, Rule
from opgold.golden.tensor import TensorSpec

_T = TypeVar("_T")
OutputChanges = Mapping[str, Any]  # fields of a TensorSpec that replace the inferred ones


@dataclass(frozen=True)
class Ruling:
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

    def evaluated(function: Callable[..., _T], needs: Sequence[Rule]) -> _T | None:
        return _if_meaningful(function, needs, operator.with_lists(known))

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
        spec = replace(spec, fill=fill, format=spec.format or declared.format)
        known[declared.name] = fix(declared.name, spec) if declared.read_by_contract else spec

    for output in operator.outputs:
        found = evaluated(output.infer, output.needs) or _guessed(output, operator.with_lists(known))
        if output.listed:
            specs, changes = found or (stand_in,), given.get(output.listed, ())
            count = 0 if changes is None else len(changes) or len(specs)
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
    changed = replace(spec, **changes)
    return replace(changed, format=changed.format or spec.format or output.format)


def rule_on(operator: Operator, arguments: Arguments, soc: str) -> Ruling:
    hearing = Hearing({**operator.with_lists(arguments), "soc": soc})
    for output in operator.outputs:
        hearing.learn(inferred_key(output), _evaluated(hearing, output.infer, output.needs))
    known = hearing.arguments
    broken = [rule for rule in operator.contract if hearing.verdict(rule) is False]
    api = next(api for api in operator.apis if _is_chosen(api, hearing))
    outputs = [(output, arguments[output.name]) for output in operator.outputs_in(arguments)]
    tiled = any(spec.size if spec else not output.optional for output, spec in outputs)
    refusals = {rule.name: rule.refusal_of(known) for rule in broken}
    noticed = {name: refusal.statuses if tiled or not refusal.by_tiling else () for name, refusal in refusals.items()}
    # In place, the output is the input. A case that describes another cannot be put to the API.
    if any(
        _described(arguments[name]) != _described(arguments[output])
        for name, output in api.overwritten.items()
        if arguments[name]
    ):
        noticed = dict.fromkeys(noticed, ())
    statuses = tuple(sorted({status for allowed in noticed.values() for status in allowed}))
    unchecked = tuple(name for name, allowed in noticed.items() if not allowed)
    limits = () if broken else tuple(limit.name for limit in api.limits if hearing.verdict(limit) is False)
    return Ruling(tuple(refusals), statuses, unchecked, api.name, limits)


def _is_chosen(api: Api, hearing: Hearing) -> bool:
    fits = all(hearing.arguments[name] == value for name, value in api.given.items())
    return fits and bool(_evaluated(hearing, api.when, ()))


def _described(spec: TensorSpec | None) -> object:
    return spec and (spec.dtype, spec.shape)


def inferred(operator: Operator, output: Output, known: Arguments) -> Any:
    return _if_meaningful(output.infer, output.needs, operator.with_lists(known))


def _guessed(output: Output, known: Arguments) -> Any:
    """What a library that forgot the broken rule would expect. With any other shape, that check would hide its loss."""
    with suppress(ArithmeticError, LookupError, TypeError, ValueError):
        if found := _if_meaningful(output.infer, (), known):
            specs = [
                replace(spec, shape=tuple(min(max(length, 1), 2**31) for length in spec.shape))
                for spec in (found if output.listed else [found])
            ]
            return tuple(specs) if output.listed else specs[0]
    return None


def _if_meaningful(function: Callable[..., _T], needs: Sequence[Rule], known: Arguments) -> _T | None:
    return _evaluated(Hearing(known), function, needs)


def _evaluated(hearing: Hearing, function: Callable[..., _T], needs: Sequence[Rule]) -> _T | None:
    return by_name.call(function, hearing.arguments) if hearing.can_evaluate(function, needs) else None
