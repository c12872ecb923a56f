"""An operator's functions name the arguments that they need, as pytest tests name fixtures."""

import inspect
import typing
from collections.abc import Callable, Mapping
from functools import cache
from types import NoneType
from typing import Any, TypeVar

_T = TypeVar("_T")


def call(function: Callable[..., _T], available: Mapping[str, Any]) -> _T:
    """A function with a `**` parameter gets everything."""
    names, takes_all = _parameters(function)
    return function(**available) if takes_all else function(*map(available.__getitem__, names))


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
