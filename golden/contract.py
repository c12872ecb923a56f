"""Complete a call from the operator's declaration, and hold it against the contract."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from opgold.golden import by_name
from opgold.golden.fills import default_fill
from opgold.golden.operator import NULL_PARAMETER, Arguments, Operator, Output, inferred_key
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

    An output is given as `OutputChanges` or None. `fix` turns an input's fill into values.
    """
    known: dict[str, Any] = {"soc": soc} | dict.fromkeys(output.name for output in operator.outputs)
    known |= {declared.name: given.get(declared.name, declared.default) for declared in operator.attributes}
    known |= {declared.name: given.get(declared.name) for declared in operator.inputs}
    # A negative case needs descriptors even where the broken rule leaves nothing to derive them from.
    stand_in = next((known[declared.name] for declared in operator.inputs if known[declared.name]), None)
    stand_in = stand_in and TensorSpec(stand_in.dtype, stand_in.shape)

    for declared in operator.inputs:
        spec = known[declared.name]
        if declared.derive and declared.name not in given:
            spec = _if_meaningful(declared.derive, declared.needs, known) or stand_in
        if spec is None:
            continue
        fill = spec.fill or (declared.fill and _if_meaningful(declared.fill, declared.needs, known))
        fill = fill or default_fill(spec.dtype, copied=declared.copied)
        spec = replace(spec, fill=fill, format=spec.format or declared.format)
        known[declared.name] = fix(declared.name, spec) if declared.read_by_contract else spec

    for output in operator.outputs:
        spec, changes = inferred(output, known) or _guessed(output, known) or stand_in, given.get(output.name, {})
        if spec is None or changes is None:
            known[output.name] = None
        else:
            known[output.name] = replace(spec, **{"format": spec.format or output.format, **changes})
    del known["soc"]
    return known | ({NULL_PARAMETER: given[NULL_PARAMETER]} if NULL_PARAMETER in given else {})


def rule_on(operator: Operator, arguments: Arguments, soc: str) -> Ruling:
    hearing = Hearing({**arguments, "soc": soc})
    for output in operator.outputs:
        hearing.learn(inferred_key(output), _evaluated(hearing, output.infer, output.needs))
    known = hearing.arguments
    broken = [rule for rule in operator.contract if hearing.verdict(rule) is False]
    outputs = [arguments[output.name] for output in operator.outputs]
    tiled = any(spec is None or spec.size for spec in outputs)
    refusals = {rule.name: rule.refusal_of(known) for rule in broken}
    noticed = {name: refusal.statuses if tiled or not refusal.by_tiling else () for name, refusal in refusals.items()}
    statuses = tuple(sorted({status for allowed in noticed.values() for status in allowed}))
    unchecked = tuple(name for name, allowed in noticed.items() if not allowed)
    api = next(api for api in operator.apis if _evaluated(hearing, api.when, ()))
    limits = () if broken else tuple(limit.name for limit in api.limits if hearing.verdict(limit) is False)
    return Ruling(tuple(refusals), statuses, unchecked, api.name, limits)


def inferred(output: Output, known: Arguments) -> TensorSpec | None:
    return _if_meaningful(output.infer, output.needs, known)


def _guessed(output: Output, known: Arguments) -> TensorSpec | None:
    """What a library that forgot the broken rule would expect. With any other shape, that check would hide its loss."""
    with suppress(ArithmeticError, LookupError, TypeError, ValueError):
        if spec := _if_meaningful(output.infer, (), known):
            return replace(spec, shape=tuple(min(max(length, 1), 2**31) for length in spec.shape))
    return None


def _if_meaningful(function: Callable[..., _T], needs: Sequence[Rule], known: Arguments) -> _T | None:
    return _evaluated(Hearing(known), function, needs)


def _evaluated(hearing: Hearing, function: Callable[..., _T], needs: Sequence[Rule]) -> _T | None:
    return by_name.call(function, hearing.arguments) if hearing.can_evaluate(function, needs) else None
