"""A value in a YAML file together with its place, so that every error can name file, line and field."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from opgold.cases.loader.yaml_nodes import Node, read_documents, scalar
from opgold.golden.spec.fields import adapter
from opgold.system.errors import InputError, NotCoveredError, describe, unknown_name
from opgold.system.text import UTF_8
from opgold.system.tracebacks import explained, place_of

_EXPECTED = {
    "tuple_type": "a list",
    "int_type": "a whole number",
    "float_type": "a number",
    "bool_type": "true or false",
    "string_type": "text",
}


class PlacedError(InputError):
    """Its message already names the place."""


@dataclass(frozen=True)
class Place:
    file: Path
    line: int
    field: str = ""

    def error(self, problem: object) -> PlacedError:
        return PlacedError(f"{self.file}:{self.line}: {self.field + ': ' if self.field else ''}{problem}")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Give this place to any `InputError` without one, and to an exception in an operator's own code."""
        try:
            yield
        except PlacedError:
            raise
        except InputError as error:
            raise self.error(error) from error
        except (NotCoveredError, NotImplementedError):
            raise
        except Exception as error:
            if not place_of(error):
                raise
            raise self.error(explained(error)) from error


@dataclass(frozen=True, kw_only=True)
class Cursor(Place):
    node: Node

    @property
    def is_mapping(self) -> bool:
        return self.node.is_mapping

    @property
    def is_list(self) -> bool:
        return not (self.node.is_mapping or isinstance(self.node.value, str))

    @property
    def is_null(self) -> bool:
        return isinstance(self.node.value, str) and self.data() is None

    def items(self) -> list["Cursor"]:
        if self.node.is_mapping or isinstance(self.node.value, str):
            raise self.error(f"expected a list, not {describe(self.data())}")
        return [
            Cursor(self.file, node.line, f"{self.field}[{index}]", node=node)
            for index, node in enumerate(self.node.value)
        ]

    def entries(self, allowed: Collection[str] | None = None, required: Collection[str] = ()) -> dict[str, "Cursor"]:
        """Keys stay text, as typed."""
        if not self.node.is_mapping or isinstance(self.node.value, str):
            raise self.error(f"expected `key: value` entries, not {describe(self.data())}")
        entries: dict[str, Cursor] = {}
        for key, node in zip(self.node.value[::2], self.node.value[1::2], strict=True):
            if not isinstance(key.value, str):
                raise self.error("a key must be plain text")
            entry = Cursor(self.file, key.line, f"{self.field}.{key.value}".removeprefix("."), node=node)
            if key.value in entries:
                raise entry.error(f"duplicate key {key.value!r}, first on line {entries[key.value].line}")
            entries[key.value] = entry
        if merged := entries.pop("<<", None):
            for source in merged.items() if merged.is_list else [merged]:
                entries = replace(source, field=self.field).entries() | entries
        for name, entry in entries.items():
            if allowed is not None and name not in allowed:
                raise entry.error(unknown_name("key", name, allowed))
        if missing := [name for name in required if name not in entries]:
            raise self.error(f"missing {', '.join(map(repr, missing))}")
        return entries

    def data(self) -> Any:
        if self.is_mapping:
            return {name: entry.data() for name, entry in self.entries().items()}
        if not isinstance(self.node.value, str):
            return [item.data() for item in self.items()]
        try:
            return self.node.value if self.node.is_quoted else scalar(self.node.value)
        except InputError as error:
            raise self.error(error) from None

    def text(self) -> str:
        if not isinstance(self.node.value, str):
            raise self.error(f"expected text, not {describe(self.data())}")
        return self.node.value

    def read(self, annotation: Any) -> Any:
        return self.validate(self.data(), annotation)

    def validate(self, value: Any, annotation: Any) -> Any:
        try:
            return adapter(annotation).validate_python(value)
        except ValidationError as error:
            # Of the members of a union, the one that came closest to fitting.
            closest = max(error.errors(), key=_closeness)
            raise self._descend(closest["loc"]).error(_problem(closest, annotation)) from None

    def _descend(self, steps: tuple[int | str, ...]) -> "Cursor":
        cursor = self
        for step in steps:
            if cursor.is_mapping:
                cursor = cursor.entries().get(str(step), cursor)
            elif cursor.is_list and isinstance(step, int) and step < len(cursor.node.value):
                cursor = cursor.items()[step]
        return cursor


def documents(file: Path, encoding: str = UTF_8, *, may_be_empty: bool = False) -> list[Cursor]:
    """Those that are not empty. An emptied case file must not drop out of a suite unnoticed."""
    cursors = [Cursor(file, node.line, node=node) for node in read_documents(file, encoding)]
    if (found := [cursor for cursor in cursors if not cursor.is_null]) or may_be_empty:
        return found
    raise InputError(f"{file}:1: the file is empty")


def _closeness(error: ErrorDetails) -> tuple[int, bool]:
    is_misspelling = error["type"] == "literal_error" and isinstance(error["input"], str)
    right_type = error["type"] not in (*_EXPECTED, "literal_error")
    return sum(isinstance(step, int) for step in error["loc"]) + 2 * is_misspelling, right_type


def _problem(error: ErrorDetails, annotation: Any) -> str:
    kind, value = error["type"], error["input"]
    if kind == "value_error":
        return str(error["ctx"]["error"])
    if kind == "literal_error":
        return str(unknown_name("value", str(value), choices(annotation)))
    if kind in _EXPECTED:
        return f"expected {_EXPECTED[kind]}, not {'the text ' if isinstance(value, str) else ''}{describe(value)}"
    if kind == "missing":
        return f"{describe(value)} has too few items"
    return f"{error['msg'].replace('Input', 'it').replace('Tuple', 'the list')}, but is {describe(value)}"


def choices(annotation: Any) -> list[str]:
    """The words that an annotation allows."""
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [word for member in get_args(annotation) for word in choices(member)]
