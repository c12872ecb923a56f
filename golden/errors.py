"""Faults that a user can mend, and help with misspelt names."""

import difflib
from collections.abc import Iterable

_MOST_NAMES_LISTED = 12
_LONGEST_QUOTE = 80


class InputError(ValueError):
    """Bad usage, input or set-up. Commands print the message alone and exit with status 2."""


def describe(value: object) -> str:
    """A value from a file, for a message, with the usual slips of typing named."""
    if value is None:
        return "an empty value"
    text = repr(value)
    text = text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "..."
    if any(mark in text for mark in "\N{FULLWIDTH COMMA}\N{FULLWIDTH COLON}"):
        return f"{text}, which has a full-width comma or colon"
    if isinstance(value, str) and value.startswith("("):
        return f"{text}; lists take square brackets"
    return text


def unknown_name(what: str, name: str, valid: Iterable[str]) -> InputError:
    names = list(valid)
    message = f"unknown {what} {describe(name)}"
    if nearest := difflib.get_close_matches(name.lower(), names, n=1, cutoff=0):
        message += f"; did you mean {nearest[0]!r}?"
    if 1 < len(names) <= _MOST_NAMES_LISTED:
        message += f" (valid: {', '.join(names)})"
    return InputError(message)
