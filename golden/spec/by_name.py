"""An operator's functions name the arguments that they need, as pytest tests name fixtures."""

import inspect
import typing
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from operator import itemgetter
from types import NoneType
from typing import Any, TypeVar

_T = TypeVar("_T")


def call(function: Callable[..., _T], available: Mapping[str, Any]) -> _T:
    """A function with a `**` parameter gets everything."""
    result: _T = caller(function)(available)
    return result


@cache
def caller(function: Callable[..., _T]) -> Callable[[Mapping[str, Any]], _T]:
    """`call`, made ready for one function. Generating a night takes millions of calls."""
    names, takes_all = _parameters(function)
    if takes_all:
        return lambda available: function(**available)
    if len(names) == 1:
        [name] = names
        return lambda available: function(available[name])
    pick = itemgetter(*names) if names else lambda _: ()
    return lambda available: function(*pick(available))


def can_call(function: Callable[..., Any], available: Mapping[str, Any]) -> bool:
    """False where a parameter that is not annotated `| None` would get a null."""
    return all(available[name] is not None for name in not_nullable(function))


def takes(function: Callable[..., Any], name: str) -> bool:
    return name in _parameters(function)[0]


def names_taken(function: Callable[..., Any]) -> tuple[str, ...]:
    return _parameters(function)[0]


@cache
def _parameters(function: Callable[..., Any]) -> tuple[tuple[str, ...], bool]:
    parameters = inspect.signature(function).parameters.values()
    names = tuple(parameter.name for parameter in parameters if parameter.kind is not parameter.VAR_KEYWORD)
    return names, len(names) < len(parameters)


@cache
def not_nullable(function: Callable[..., Any]) -> tuple[str, ...]:
    hints = typing.get_type_hints(function)
    return tuple(name for name in _parameters(function)[0] if NoneType not in typing.get_args(hints.get(name)))


def parameter(name: str, annotation: Any = Any, default: Any = inspect.Parameter.empty) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def parameters_of(function: Callable[..., Any]) -> list[inspect.Parameter]:
    """The named ones, with their annotations evaluated. A missing annotation is `Any`."""
    hints, found = typing.get_type_hints(function, include_extras=True), inspect.signature(function).parameters
    return [parameter(name, hints.get(name, Any), found[name].default) for name in names_taken(function)]


def function_of(
    name: str,
    parameters: Iterable[inspect.Parameter | str],
    body: Callable[[dict[str, Any]], _T],
    *,
    rest: bool = False,
    doc: str | None = None,
) -> Callable[..., _T]:
    """A function with these parameters, and with `rest` a `**` one. `body` gets its arguments as a dict."""
    listed = [parameter(each) if isinstance(each, str) else each for each in parameters]
    names = [each.name for each in listed]
    defaults = {each.name: each.default for each in listed if each.default is not each.empty}

    def function(*values: Any, **given: Any) -> _T:
        return body(defaults | dict(zip(names, values, strict=False)) | given)

    more = [inspect.Parameter("_", inspect.Parameter.VAR_KEYWORD)] if rest else []
    vars(function)["__signature__"] = inspect.Signature([*listed, *more])
    function.__name__, function.__annotations__ = name, {each.name: each.annotation for each in listed}
    function.__doc__ = doc
    return function


def merged(
    *functions: Callable[..., Mapping[str, Any]], changed: Iterable[inspect.Parameter] = ()
) -> Callable[..., dict[str, Any]]:
    """One function that joins their results; later ones prevail. `changed` adds to the parameters, or replaces some."""
    parameters = {each.name: each for group in (*map(parameters_of, functions), changed) for each in group}

    def joined(given: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value for function in functions for name, value in call(function, given).items()}

    return function_of("merged", parameters.values(), joined, doc=functions[-1].__doc__)
