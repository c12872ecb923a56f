"""Python source, laid out as `ruff format` leaves it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

WIDTH, INDENT = 120, "    "


@dataclass(frozen=True)
class Brackets:
    opening: str
    items: Sequence["Code"]
    closing: str


@dataclass(frozen=True)
class Words:
    """A string that may be continued on further lines, after a comma."""

    opening: str
    text: str


Code = str | Brackets | Words


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def call(function: str, *arguments: Code) -> Brackets:
    """Empty arguments are left out."""
    return Brackets(f"{function}(", [each for each in arguments if each], ")")


def after(prefix: str, code: Code) -> Code:
    if isinstance(code, Brackets):
        return Brackets(prefix + code.opening, code.items, code.closing)
    return Words(prefix + code.opening, code.text) if isinstance(code, Words) else prefix + code


def laid_out(code: Code, indent: str = "", end: str = "") -> str:
    """On one line if it fits, and else with an item on each."""
    line = indent + _flat(code) + end
    if len(line) <= WIDTH or isinstance(code, str):
        return line
    if isinstance(code, Brackets):
        items = (laid_out(each, indent + INDENT, ",") for each in code.items)
        return "\n".join([indent + code.opening, *items, indent + code.closing + end])
    lines, start, piece = [], indent + code.opening, ""
    for word in code.text.replace(", ", ", \n").split("\n"):
        if piece and len(start + quoted(piece + word) + end) > WIDTH:
            lines.append(start + quoted(piece))
            start, piece = indent, ""
        piece += word
    return "\n".join([*lines, start + quoted(piece) + end])


def _flat(code: Code) -> str:
    if isinstance(code, Brackets):
        return code.opening + ", ".join(map(_flat, code.items)) + code.closing
    return code.opening + quoted(code.text) if isinstance(code, Words) else code
