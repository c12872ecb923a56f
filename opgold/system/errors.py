"""Faults that a user can mend, and help with misspelt names."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

_MOST_NAMES_LISTED = 12
_LONGEST_QUOTE = 80
_SLIPS = {
    **dict.fromkeys(map(chr, range(0xFF01, 0xFF5F)), "a full-width character"),
    "\t": "a tab",
    "\N{NO-BREAK SPACE}": "a no-break space",
    "\N{IDEOGRAPHIC SPACE}": "a full-width space",
    "\N{FULLWIDTH COMMA}": "a full-width comma",
    "\N{FULLWIDTH COLON}": "a full-width colon",
    **dict.fromkeys("\N{FULLWIDTH LEFT PARENTHESIS}\N{FULLWIDTH RIGHT PARENTHESIS}", "a full-width bracket"),
    **dict.fromkeys("\u3010\u3011\uff3b\uff3d\uff5b\uff5d", "a full-width bracket"),
    "\N{IDEOGRAPHIC COMMA}": "a full-width comma",
    **dict.fromkeys("\u2018\u2019\u201c\u201d", "a curly quote"),
}


class InputError(ValueError):
    """Bad usage, input or set-up. Commands print the message alone and exit with status 2."""


class TooLargeToReadError(InputError):
    """The contract depends on the values of an input that is too large to generate while cases load."""


class NotCoveredError(Exception):
    """A call that may be valid, but that an operator's declaration does not describe."""


class TorchTooOldError(NotImplementedError):
    """A call that only a later version of torch can make."""


def said(error: OSError) -> str:
    return f"{error.filename}: {error.strerror}" if error.filename else str(error)


def slip_in(text: str) -> str:
    """The first character in the text that is easily typed in place of another, by name."""
    return next((_SLIPS[character] for character in text if character in _SLIPS), "")


def describe(value: object) -> str:
    """A value from a file, for a message, with the usual slips of typing named."""
    if value is None:
        return "an empty value"
    text = repr(value)
    text = text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "..."
    if not isinstance(value, str):
        return text
    if slip := slip_in(value):
        return f"{text}, which has {slip}"
    if value.startswith("(") or value.count(")") > value.count("("):  # in braces, YAML cuts (2, 3) at its comma
        return f"{text}; lists take square brackets"
    return f"{text}; a colon needs a space after it" if re.match(r"[a-z_]+:[^ /]", value) else text


def unknown_name(what: str, name: str, valid: Iterable[str]) -> InputError:
    import difflib

    names = list(valid)
    message = f"unknown {what} {describe(name)}"
    if nearest := difflib.get_close_matches(name.lower(), names, n=1, cutoff=0):
        message += f"; did you mean {nearest[0]!r}?"
    if 1 < len(names) <= _MOST_NAMES_LISTED:
        message += f" (valid: {', '.join(names)})"
    return InputError(message)


@dataclass(frozen=True)
class SkipReason:
    """Why a case gets no data and does not run, on any backend."""

    outcome: Literal["skip", "error"]
    reason: str
    message: str
