"""
Translate a finished English sentence by the message whose form it has.

The name of a placeholder, without any digits at its end, says what it takes:

    n       a number
    index   a list of numbers
    term    one word, or words that are a message themselves
    text    one clause that can be translated in full
    any     any text, which is translated in turn
    raw     any text, which stays as it is, such as that of a library or a user
    others  one word, which stays as it is, such as an id

A text that no message fits is split at its punctuation. A part that none fits stays in English.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from string import Formatter

_NUMBER = r"(?:[-+]?[0-9](?:[0-9,]*[0-9])?(?:\.[0-9]*)?(?:e[-+]?[0-9]+)?|inf|nan|N)%?"
_KINDS = {"n": _NUMBER, "index": r"\[[-0-9, ]*\]", "term": ".+?", "text": ".+?", "any": ".*?", "raw": ".+?"}
_ENGLISH = re.compile("[a-z] [a-z]")
_WORD = r"[^\s,;:(\[](?:[^\s,;:\[]|\[[-0-9, ]*\])*"
_TRANSLATED = ("term", "text", "any")
_SEPARATORS = ("\n", ". ", "; ", ": ", ", ", " and ", " or ", " -> ")  # the widest first
_MOST_JOINED = 4  # parts of a text that one message may span
_MOST_PARTS, _LONGEST = 100, 4000  # beyond which a text is a list of ids or a log


class Sentences:
    def __init__(self, messages: Mapping[str, str]) -> None:
        self._messages = messages
        forms = [_Form(message) for message in messages if placeholders(message)]
        self._forms = sorted(forms, key=lambda form: -sum(map(len, literals(form.message))))
        self._done: dict[str, str] = {}

    def translated(self, english: str) -> str:
        if english not in self._done:
            is_long = len(english) > _LONGEST
            self._done[english] = english if is_long else self._whole(english) or self._in_parts(english)
        return self._done[english]

    def _whole(self, english: str) -> str | None:
        """Of the forms that fit, the one that says most."""
        if english in self._messages and not placeholders(english):
            return self._messages[english]
        for form in self._forms if " " in english else ():
            match = form.longest_literal in english and form.pattern.fullmatch(english)
            if match and all(self._takes(name, value) for name, value in match.groupdict().items()):
                values = {
                    name: self.translated(value) if _kind(name) in _TRANSLATED else value
                    for name, value in match.groupdict().items()
                }
                return self._messages[form.message].format(**values)
        is_a_sentence = english.endswith(".") and not english.endswith("..")
        return found + self._messages[". "] if is_a_sentence and (found := self._whole(english[:-1])) else None

    def _takes(self, placeholder: str, value: str) -> bool:
        if _kind(placeholder) == "term":
            return " " not in value or value in self._messages
        if _kind(placeholder) != "text":
            return True
        # Otherwise a short form would take a piece of a longer sentence, and change its meaning.
        return len(_split(value, "; ")) == 1 and not (_is_open(value) or _ENGLISH.search(self.translated(value)))

    def _in_parts(self, english: str) -> str:
        for separator in _SEPARATORS:
            if len(parts := _split(english, separator)) > 1:
                found = list(self._each_part(parts, separator)) if len(parts) <= _MOST_PARTS else parts
                is_changed = separator.join(found) != english or _joins_ids(separator, parts)
                return self._messages.get(separator, separator).join(found) if is_changed else english
        return english

    def _each_part(self, parts: list[str], separator: str) -> Iterator[str]:
        while parts:
            spans = range(min(len(parts), _MOST_JOINED), 1, -1)
            joined = ((self._whole(separator.join(parts[:span])), span) for span in spans)
            text, span = next((each for each in joined if each[0]), (None, 1))
            is_an_id = separator == ": " and " " not in parts[0]  # an output may well be called "total"
            yield text or (parts[0] if is_an_id else self.translated(parts[0]))
            parts = parts[span:]


class _Form:
    def __init__(self, message: str) -> None:
        self.message, self.longest_literal = message, max(literals(message), key=len)

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        parts = (
            re.escape(literal) + (f"(?P<{name}>{_KINDS.get(_kind(name), _WORD)})" if name else "")
            for literal, name, _, _ in Formatter().parse(self.message)
        )
        return re.compile("".join(parts), re.DOTALL)


def placeholders(message: str) -> list[str]:
    return [name for _, name, _, _ in Formatter().parse(message) if name]


def literals(message: str) -> list[str]:
    return [literal for literal, *_ in Formatter().parse(message) if literal]


def _kind(placeholder: str) -> str:
    return placeholder.rstrip("0123456789")


def _joins_ids(separator: str, parts: list[str]) -> bool:
    """As in "rows >= 8 and bias", where the one word is ours."""
    return separator.strip().isalpha() and not any(_ENGLISH.search(part) for part in parts)


def _is_open(text: str) -> bool:
    return text.count("(") + text.count("[") > text.count(")") + text.count("]")


def _split(text: str, separator: str) -> list[str]:
    """But not within brackets."""
    parts: list[str] = []
    for part in text.split(separator):
        if parts and _is_open(parts[-1]):
            parts[-1] += separator + part
        else:
            parts.append(part)
    return parts
