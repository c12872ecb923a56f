"""Complete a call from the operator's declaration, and hold it against the contract."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from opgold.golden.spec import by_name, lists
from opgold.golden.spec.evaluation import Evaluator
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
from opgold.golden.spec.rules import INVALID, NULL_POINTER, ErrorStatus, Rule
from opgold.golden.tensor.dtypes import FLOAT32
from opgold.golden.tensor.fills import default_fill
from opgold.golden.tensor.shapes import Shape
from opgold.golden.tensor.tensors import TensorSpec

OutputChanges = Mapping[str, Any]  # fields of a TensorSpec that replace the inferred ones
_LONGEST_GUESS = 2**31
_OF_INVALID_ARGUMENTS = (ArithmeticError, LookupError, TypeError, ValueError)  # in a function whose needs are unmet


@dataclass(frozen=True)
class Validation:
    broken: tuple[str, ...]  # names of rules; none for a valid call
    statuses: tuple[int, ...]  # with which a device refuses; none if it checks no broken rule
    unchecked: tuple[str, ...]  # the broken rules that a device would not notice
    api: str
    api_limits: tuple[str, ...]  # that make the API refuse this valid call


def complete(
    operator: Operator,
    given: Arguments,
    soc: str,
    fix: Callable[[str, TensorSpec], TensorSpec],
    evaluator: Evaluator | None = None,
) -> Arguments:
    """
    Every argument of the call, with defaults, derived inputs and outputs filled in.

    An output is given as `OutputChanges` or None, and a list as a tuple. `fix` turns an input's fill into values.
    One who asks about many calls saves time with one `evaluator` for all, here and in `validate`.
    """
    evaluator = evaluator or Evaluator(operator.plan)
    given = _with_members(operator, given)
    inputs = operator.inputs_in(given)
    known: dict[str, Any] = {"soc": soc}
    for output in operator.outputs:
        known[output.name] = None
    for attribute in operator.attributes:
        known[attribute.name] = given.get(attribute.name, attribute.default)
    first = None
    for declared in inputs:
        spec = known[declared.name] = given.get(declared.name)
        first = first or spec

    for attribute in operator.attributes:
        if attribute.derive and attribute.name not in given:  # any operator has a float32, to stand beside a null input
            fallback = {each.name: known[each.name] or TensorSpec(FLOAT32, ()) for each in inputs}
            known[attribute.name] = by_name.call(attribute.derive, operator.with_lists(known | fallback))
    completed: dict[tuple[int, str], TensorSpec] = {}  # a long list repeats a few members
    for declared in inputs:
        spec = known[declared.name]
        if declared.listed and (alike := completed.get(key := (id(spec), declared.listed))):
            known[declared.name] = alike
            continue
        if declared.derive and declared.name not in given:
            spec = _asked(operator, evaluator, "derive", declared.key, known) or _stand_in(first)
        if spec is None:
            continue
        fill = spec.fill or (declared.fill and _asked(operator, evaluator, "fill", declared.key, known))
        fill = fill or default_fill(spec.dtype, copied=declared.copied)
        spec = spec.but(fill=fill, format=spec.format or declared.format)
        known[declared.name] = fix(declared.name, spec) if declared.read_by_contract else spec
        if declared.listed and not (declared.derive or declared.fill or declared.read_by_contract):
            completed[key] = spec

    for output in operator.outputs:
        found = _asked(operator, evaluator, "infer", output.key, known) or _guessed(evaluator, output)
        if output.listed:
            specs, changes = found or (_stand_in(first),), given.get(output.listed, ())
            count = 0 if changes is None or (output.optional and not found) else len(changes) or len(specs)
            asked = [changes[at] if changes else given.get(lists.member(output.listed, at), {}) for at in range(count)]
            made = [_output(output, specs[min(at, len(specs) - 1)], each) for at, each in enumerate(asked)]
            known |= lists.spread(output.listed, made)
        elif found or not output.optional or output.name in given:
            known[output.name] = _output(output, found or _stand_in(first), given.get(output.name, {}))
    del known["soc"]
    if NULL_PARAMETER in given:
        known[NULL_PARAMETER] = given[NULL_PARAMETER]
    return known


def _stand_in(spec: TensorSpec | None) -> TensorSpec | None:
    """A negative case needs descriptors even where the broken rule leaves nothing to derive them from."""
    return spec and TensorSpec(spec.dtype, spec.shape)


def _with_members(operator: Operator, given: Arguments) -> Arguments:
    """A list of inputs may be given whole, or by its members."""
    for each in operator.inputs:
        if each.listed and (each.listed in given or each.name not in given):
            given = {**given, **dict(lists.spread(each.listed, given.get(each.listed)))}
    return given


def _output(output: Output, spec: TensorSpec | None, changes: OutputChanges | None) -> TensorSpec | None:
    if spec is None or changes is None:
        return None
    changed = spec.but(**changes) if changes else spec
    return changed if changed.format else changed.but(format=spec.format or output.format)


def validate(operator: Operator, arguments: Arguments, soc: str, evaluator: Evaluator | None = None) -> Validation:
    evaluator = evaluator or Evaluator(operator.plan)
    evaluator.look_at({**operator.with_lists(arguments), "soc": soc})
    plan = evaluator.plan
    for output in operator.outputs:
        evaluator.learn(inferred_key(output), evaluator.value(plan.queries["infer", output.key]))
    broken = evaluator.broken(plan.contract)
    at, api = _chosen(operator, evaluator)
    if broken:
        return _of_invalid(operator, api, broken, evaluator)
    return _of_valid(api.name, *(limit.name for limit in evaluator.broken(plan.limits[at])) if api.limits else ())


@lru_cache(maxsize=256)
def _of_valid(api: str, *limits: str) -> Validation:
    return Validation((), (), (), api, limits)


def _of_invalid(operator: Operator, api: Api, broken: Sequence[Rule], evaluator: Evaluator) -> Validation:
    known = evaluator.arguments
    outputs = [(output, known[output.name]) for output in operator.outputs_in(known)]
    tiled = any(spec.size if spec else not output.optional for output, spec in outputs)
    errors = {rule.name: rule.status_of(known) for rule in broken}
    noticed = {name: error.statuses if tiled or not error.by_tiling else () for name, error in errors.items()}
    # In place, the output is the input. A case that describes another cannot be put to the API.
    if any(_described(known[name]) != _described(known.get(out)) for name, out in api.overwritten_in(known).items()):
        noticed = dict.fromkeys(noticed, ())
    if known.get(NULL_PARAMETER) in RESULT_POINTERS:  # a common check, whatever the operator's own nulls get
        noticed["not_null"] = NULL_POINTER.statuses
    statuses = {status for allowed in noticed.values() for status in allowed}
    is_late = statuses and all(error.by_tiling for error in errors.values())
    if is_late and any(_is_rejected_early(evaluator, output) for output in operator.outputs):
        statuses.update(INVALID.statuses)
    unchecked = tuple(name for name, allowed in noticed.items() if not allowed)
    return Validation(tuple(errors), tuple(sorted(statuses)), unchecked, api.name, ())


def _chosen(operator: Operator, evaluator: Evaluator) -> tuple[int, Api]:
    """The first that fits, with its place."""
    known, queries = evaluator.arguments, evaluator.plan.queries
    for at, api in enumerate(operator.apis or [NO_API]):
        if api.given and not all(known[name] == value for name, value in api.given.items()):
            continue
        if api.when is NO_API.when or evaluator.value(queries["when", at]):
            return at, api
    raise ValueError(f"no aclnn function of {operator.name} takes this call; the `when` of one must hold")


def _described(spec: TensorSpec | None) -> object:
    return spec and (spec.dtype, spec.shape)


def inferred(operator: Operator, output: Output, known: Arguments) -> Any:
    return _asked(operator, Evaluator(operator.plan), "infer", output.key, known)


def _guessed(evaluator: Evaluator, output: Output) -> Any:
    """What a library that forgot the broken rule would expect. With any other shape, that check would hide its loss."""
    if not (found := _regardless_of_rules(evaluator, output)):
        return None
    specs = [
        spec.but(shape=tuple(min(max(length, 1), _LONGEST_GUESS) for length in spec.shape))
        for spec in (found if output.listed else [found])
    ]
    return tuple(specs) if output.listed else specs[0]


def _regardless_of_rules(evaluator: Evaluator, output: Output) -> Any:
    with suppress(*_OF_INVALID_ARGUMENTS):
        return evaluator.value(evaluator.plan.queries["guess", output.key])
    return None


def fitting_shapes(operator: Operator, arguments: Arguments, soc: str) -> dict[str, Shape]:
    """For each output of an invalid call that does not fit the other arguments, the shape that would."""
    evaluator = Evaluator(operator.plan)
    validate(operator, arguments, soc, evaluator)
    return {each.name: spec.shape for each in operator.outputs if (spec := _instead_of_unfit(evaluator, each))}


def _is_rejected_early(evaluator: Evaluator, output: Output) -> bool:
    """The rule on an unfit output's shape needs a broken rule, and does not apply. An API checks it before tiling."""
    if not (output.checks_shape and (spec := _instead_of_unfit(evaluator, output))):
        return False
    status = output.wrong_shape
    with suppress(*_OF_INVALID_ARGUMENTS):
        known = {**evaluator.arguments, inferred_key(output): spec}
        return (status if isinstance(status, ErrorStatus) else by_name.call(status, known)) == INVALID
    return False


def _instead_of_unfit(evaluator: Evaluator, output: Output) -> TensorSpec | None:
    given = evaluator.arguments.get(output.name)
    if output.listed or not given or output.is_absent(given) or evaluator.arguments[inferred_key(output)]:
        return None
    found: TensorSpec | None = _regardless_of_rules(evaluator, output)
    if not found or given.shape == found.shape:
        return None
    return found if all(0 <= length <= _LONGEST_GUESS for length in found.shape) else None


def _asked(operator: Operator, evaluator: Evaluator, purpose: str, key: str, known: Arguments) -> Any:
    """None where the function has no meaning."""
    evaluator.look_at({**operator.with_lists(known)})
    return evaluator.value(evaluator.plan.queries[purpose, key])
