"""
A language's messages, by their English text.

A run's record is in English, so that its reports can be written later in any language. The sentences in it, and those
that analysis builds, are therefore translated by their form: each message is also a pattern.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from string import Formatter

import yaml

from opgold.system.errors import unknown_name

_TAGS = {"en": "en", "zh": "zh-CN"}
_NUMBER = r"[-+]?(?:[0-9](?:[0-9,]*[0-9])?(?:\.[0-9]+)?(?:e[-+]?[0-9]+)?|inf|nan)%?"
# What a placeholder takes, by the start of its name. Any other takes one word, such as an id, which stays as it is.
_KINDS = {"n": _NUMBER, "text": ".+?", "raw": ".+?", "index": r"\[[-0-9, ]*\]"}
_WORD = r"[^\s,;:]+"
_LONGEST_SENTENCE = 4000
# Between sentences, then between clauses, then between the items of a list.
_SEPARATORS = ("\n", ". ", "; ", ": ", ", ", " and ", " or ", " -> ")
_MOST_JOINED = 4  # parts of a text that one message may span


@dataclass(frozen=True)
class Language:
    name: str = "en"
    messages: Mapping[str, str] = field(default_factory=dict)

    @property
    def tag(self) -> str:
        return _TAGS[self.name]

    def text(self, message: str, /, **values: object) -> str:
        """For the writers' own words."""
        found = self.messages.get(message, message)
        return found.format(**values) if values else found

    def sentence(self, english: str) -> str:
        """For what a record or the analysis says. What no message fits, such as the words of a library, stays."""
        if not self.messages or len(english) > _LONGEST_SENTENCE:
            return english
        if english not in self._translated:
            self._translated[english] = self._whole(english) or self._in_parts(english)
        return self._translated[english]

    def capitalized(self, english: str) -> str:
        """Only English has it so: elsewhere a sentence may start with an id."""
        return self.sentence(english) if self.messages else english[:1].upper() + english[1:]

    def labelled(self, label: str, english: str) -> str:
        return self.text(": ").join(map(self.sentence, (label, english)))

    def _whole(self, english: str) -> str | None:
        if english in self.messages:
            return self.messages[english]
        for form in self._forms:
            if form.longest_literal in english and (values := form.values_in(english)):
                said = {name: self.sentence(it) if _kind(name) == "text" else it for name, it in values.items()}
                return self.messages[form.message].format(**said)
        return None

    def _in_parts(self, english: str) -> str:
        for separator in _SEPARATORS:
            if len(parts := _split(english, separator)) > 1:
                found = list(self._each_part(parts, separator))
                is_changed = separator.join(found) != english
                return self.messages.get(separator, separator).join(found) if is_changed else english
        return english

    def _each_part(self, parts: list[str], separator: str) -> Iterator[str]:
        while parts:
            spans = range(min(len(parts), _MOST_JOINED), 1, -1)
            joined = ((self._whole(separator.join(parts[:span])), span) for span in spans)
            text, span = next((each for each in joined if each[0]), (None, 1))
            yield text or self.sentence(parts[0])
            parts = parts[span:]

    @cached_property
    def _forms(self) -> "list[_Form]":
        """The one that says most comes first."""
        forms = [_Form(message) for message in self.messages if placeholders(message)]
        return sorted(forms, key=lambda form: -sum(map(len, literals(form.message))))

    @cached_property
    def _translated(self) -> dict[str, str]:
        return {}


ENGLISH = Language()


def language_named(name: str) -> Language:
    """It also takes the name of a locale, such as zh_CN."""
    short = re.split("[-_.]", name.strip().lower())[0]
    if short not in _TAGS:
        raise unknown_name("language", name, _TAGS)
    messages: dict[str, str] = {}
    for file in message_files(short):
        messages |= yaml.load(file.read_bytes(), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    return Language(short, messages)


def message_files(name: str) -> list[Path]:
    return sorted(Path(__file__).with_name(name).glob("*.yaml"))


def placeholders(message: str) -> list[str]:
    return [name for _, name, _, _ in Formatter().parse(message) if name]


def literals(message: str) -> list[str]:
    return [literal for literal, *_ in Formatter().parse(message) if literal]


class _Form:
    def __init__(self, message: str) -> None:
        self.message, self.longest_literal = message, max(literals(message), key=len)

    def values_in(self, english: str) -> dict[str, str] | None:
        """A text in it is one clause: it neither reaches into the next, nor ends within brackets."""
        if not (found := self._pattern.fullmatch(english)):
            return None
        values = found.groupdict()
        texts = [text for name, text in values.items() if _kind(name) == "text"]
        return (
            None if any(len(_split(text, "; ")) > 1 or text.count("(") != text.count(")") for text in texts) else values
        )

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        parts = (
            re.escape(literal) + (f"(?P<{name}>{_KINDS.get(_kind(name), _WORD)})" if name else "")
            for literal, name, _, _ in Formatter().parse(self.message)
        )
        return re.compile("".join(parts), re.DOTALL)


def _kind(placeholder: str) -> str:
    return placeholder.rstrip("0123456789")


def _split(text: str, separator: str) -> list[str]:
    """But not within brackets."""
    parts: list[str] = []
    for part in text.split(separator):
        if parts and parts[-1].count("(") + parts[-1].count("[") > parts[-1].count(")") + parts[-1].count("]"):
            parts[-1] += separator + part
        else:
            parts.append(part)
    return parts
