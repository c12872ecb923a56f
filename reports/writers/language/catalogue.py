"""
A language's messages, by their English text.

A run's record is in English, so that its reports can be written later in any language. The sentences in it, and those
that analysis builds, are therefore translated by their form.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from opgold.reports.writers.language.sentences import Sentences
from opgold.system.errors import unknown_name

WORDS_FILE = "writers.yaml"  # the others have sentences
_TAGS = {"en": "en", "zh": "zh-CN"}


@dataclass(frozen=True, eq=False)
class Language:
    tag: str = _TAGS["en"]
    words: Mapping[str, str] = field(default_factory=dict)
    sentences: Sentences | None = None

    def text(self, message: str, /, **values: object) -> str:
        """For the writers' own words."""
        found = self.words.get(message, message)
        return found.format(**values) if values else found

    def sentence(self, english: str) -> str:
        """For what a record or the analysis says."""
        return self.sentences.translated(english) if self.sentences else english

    def capitalized(self, english: str) -> str:
        """Only in English: a translation may start with an id."""
        return self.sentence(english) if self.sentences else english[:1].upper() + english[1:]

    def labelled(self, label: str, english: str) -> str:
        return self.text(": ").join(map(self.sentence, (label, english)))


ENGLISH = Language()


def language_named(name: str) -> Language:
    """It also takes the name of a locale, such as zh_CN."""
    short = re.split("[-_.]", str(name).strip().lower())[0]
    if short not in _TAGS:
        raise unknown_name("language", str(name), _TAGS)
    if not (files := catalogues(short)):
        return ENGLISH
    words = files.pop(WORDS_FILE)
    return Language(
        _TAGS[short], words, Sentences({key: text for file in files.values() for key, text in file.items()})
    )


def catalogues(name: str) -> dict[str, dict[str, str]]:
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    return {
        file.name: yaml.load(file.read_bytes(), loader) for file in sorted(Path(__file__).parent.glob(f"{name}/*.yaml"))
    }
