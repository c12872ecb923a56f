"""Read YAML into nodes, and nodes into plain data, without YAML 1.1's surprises (`no`, `010`, `1e-3`)."""

from pathlib import Path
from typing import Any

import yaml

from opgold.golden.errors import InputError, describe, slip_in
from opgold.golden.literals import parse_number

_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # neither resolves nor constructs anything
_DEEPEST = 64
_MOST_NODES = 20_000_000
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}


def read_documents(file: Path) -> list[yaml.Node]:
    content = file.read_bytes()
    try:
        _check_limits(file, content)
        return list(yaml.compose_all(content, Loader=_Loader))
    except yaml.reader.ReaderError as error:
        line = content.count(b"\n", 0, error.position) + 1
        raise InputError(f"{file}:{line}: not UTF-8 text ({error.reason}); save the file as UTF-8") from None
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


def _check_limits(file: Path, content: bytes) -> None:
    """Before anything recurses, or expands an alias."""
    opened: list[tuple[str | None, int]] = []
    sizes: dict[str | None, int] = {}
    total = 0
    for event in yaml.parse(content, Loader=_Loader):
        problem = "tags are not supported" if getattr(event, "tag", None) else ""
        if isinstance(event, yaml.CollectionEndEvent):
            anchor, total_before = opened.pop()
            sizes[anchor] = total - total_before
        elif isinstance(event, yaml.AliasEvent):
            total += sizes.get(event.anchor, 1)
            if any(anchor == event.anchor for anchor, _ in opened):
                problem = f"*{event.anchor} contains itself"
        elif isinstance(event, yaml.NodeEvent):
            if isinstance(event, yaml.CollectionStartEvent):
                opened.append((event.anchor, total))
            total += 1
        if len(opened) > _DEEPEST:
            problem = f"nested more than {_DEEPEST} deep"
        elif total > _MOST_NODES:
            problem = f"more than {_MOST_NODES} values, with aliases expanded"
        if problem:
            assert event.start_mark is not None
            raise InputError(f"{file}:{event.start_mark.line + 1}: {problem}")


def scalar(node: yaml.ScalarNode) -> Any:
    if node.style:  # quoted
        return node.value
    if node.value.lower() in _WORDS:
        return _WORDS[node.value.lower()]
    number = parse_number(node.value)
    return node.value if number is None else number
