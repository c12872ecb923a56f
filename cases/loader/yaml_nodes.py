"""Read YAML into nodes, and nodes into plain data, without YAML 1.1's surprises (`no`, `010`, `1e-3`)."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from opgold.golden.tensor.literals import parse_number
from opgold.system import limits
from opgold.system.errors import InputError, describe, slip_in
from opgold.system.text import read_text

_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # neither resolves nor constructs anything
_CHARACTERS_PER_VALUE = 64  # a long text counts as several
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}


class Node(NamedTuple):
    value: "str | tuple[Node, ...]"  # of a mapping: keys and values in turn
    line: int
    is_quoted: bool = False
    is_mapping: bool = False
    depth: int = 0


def read_documents(file: Path, encoding: str) -> list[Node]:
    content = read_text(file, encoding).encode(errors="surrogatepass")
    try:
        return list(_composed(file, content))
    except yaml.reader.ReaderError as error:
        line = content.count(b"\n", 0, error.position) + 1
        raise InputError(f"{file}:{line}: not YAML text ({error.reason})") from None
    except yaml.MarkedYAMLError as error:
        raise InputError(_syntax_message(file, content, error)) from None


def _syntax_message(file: Path, content: bytes, error: yaml.MarkedYAMLError) -> str:
    lines = [mark.line + 1 for mark in (error.context_mark, error.problem_mark) if mark] or [1]
    message = f"{file}:{lines[-1]}: not valid YAML: {error.problem}"
    if error.context and lines[0] != lines[-1]:
        message += f" ({error.context} that starts on line {lines[0]})"
    # YAML often stumbles only on the line after the slip.
    nearby = content.decode(errors="replace").splitlines()[max(lines[-1] - 2, 0) : lines[-1]]
    suspects = [line for line in nearby if slip_in(line.partition("#")[0])] or nearby[-1:]
    hint = "; text that starts with * needs quotes" if "alias" in f"{error.context} {error.problem}" else ""
    return message + "".join(f", near {describe(line)}" for line in suspects[-1:]) + hint


def _composed(file: Path, content: bytes) -> Iterator[Node]:
    """PyYAML's composer recurses without a limit, and its nodes take four times the memory."""
    opened: list[tuple[list[Node], bool, int, str | None, int]] = []
    anchored: dict[str, tuple[Node, int] | None] = {}  # with its count of values; None while it is open
    children: list[Node] = []
    total = 0
    event: Any
    for event in yaml.parse(content, Loader=_Loader):
        line, before, kind = event.start_mark.line + 1, total, type(event)
        node, anchor, problem = None, None, "tags are not supported" if getattr(event, "tag", None) else ""
        if kind is yaml.ScalarEvent:
            node, anchor = Node(sys.intern(event.value), line, bool(event.style)), event.anchor
            total += 1 + len(event.value) // _CHARACTERS_PER_VALUE
            if len(event.value) > limits.YAML_TEXT:
                problem = f"a value is longer than the limit of {limits.YAML_TEXT:,} characters"
        elif kind in (yaml.SequenceStartEvent, yaml.MappingStartEvent):
            opened.append((children, kind is yaml.MappingStartEvent, line, event.anchor, total))
            children, total = [], total + 1
            if event.anchor:
                anchored[event.anchor] = None
            if len(opened) > limits.NESTING:
                problem = f"nested more than {limits.NESTING} deep"
        elif kind in (yaml.SequenceEndEvent, yaml.MappingEndEvent):
            items, (children, is_mapping, first_line, anchor, before) = tuple(children), opened.pop()
            node = Node(
                items, first_line, is_mapping=is_mapping, depth=1 + max((each.depth for each in items), default=0)
            )
            if node.depth > limits.NESTING:
                problem = f"nested more than {limits.NESTING} deep, with aliases expanded"
        elif kind is yaml.AliasEvent and (found := anchored.get(event.anchor)):
            node, total = found[0], total + found[1]
        elif kind is yaml.AliasEvent:
            unknown = "has no anchor above it in this document; text that starts with * needs quotes"
            problem = f"*{event.anchor} {'contains itself' if event.anchor in anchored else unknown}"
        elif kind is yaml.DocumentEndEvent:
            yield children.pop()
            anchored.clear()
        if total > limits.VALUES:
            problem = f"more than the limit of {limits.VALUES:,} values, with aliases expanded"
        if problem:
            raise InputError(f"{file}:{line}: {problem}")
        if node:
            children.append(node)
            if anchor:
                anchored[anchor] = node, total - before


def scalar(text: str) -> Any:
    """Of text without quotes."""
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    number = parse_number(text)
    return text if number is None else number
