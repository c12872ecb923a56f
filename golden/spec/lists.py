"""A list of tensors. Among a call's arguments its members stand alone, as `name_0`, `name_1` and so on."""

from collections.abc import Iterator, Mapping
from itertools import count, takewhile
from typing import Any


def member(name: str, index: int) -> str:
    return f"{name}_{index}"


def members(name: str, arguments: Mapping[str, Any]) -> list[str]:
    return list(takewhile(arguments.__contains__, (member(name, index) for index in count())))


def spread(name: str, values: Any) -> Iterator[tuple[str, Any]]:
    """A null list, like an empty one, has one member that is null."""
    return ((member(name, index), value) for index, value in enumerate(values or [None]))


def gathered(name: str, values: Mapping[str, Any]) -> tuple[Any, ...] | None:
    """None if any member is null."""
    found = tuple(values[each] for each in members(name, values))
    return found if found and not any(each is None for each in found) else None
