"""The known failures of a run: those of the user's file, and upstream's defects."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from opgold.cases.loader.cursor import Cursor, documents
from opgold.golden.defects.declaration import Defect
from opgold.golden.defects.symptom import Symptom
from opgold.golden.spec.case import Expect
from opgold.golden.spec.chips import bundled_chips
from opgold.golden.spec.fields import Int
from opgold.reports.analysis.known import KnownFailure, KnownFailures, UpstreamDefect
from opgold.runners.cann.runtime.messages import Step
from opgold.runners.registry import backend_names
from opgold.runners.result import FAILURE_REASONS
from opgold.system.errors import unknown_name
from opgold.system.text import UTF_8

_REQUIRED = ("case", "backend", "soc", "reason")  # so that an entry for one device cannot hide a fault of another

_DETAILS = ("status", "step", "tensors")  # of the way in which it fails


def read_known(
    file: Path | None, encoding: str = UTF_8, chips: Iterable[str] = ()
) -> Callable[[str, str], KnownFailures]:
    """The whole file is checked at once. Returns what picks the entries of a backend and a chip."""
    names_of_chips = list(dict.fromkeys([*bundled_chips(), *chips]))
    found: list[tuple[list[str], list[str], KnownFailure]] = []
    for item in (
        item for document in (documents(file, encoding, may_be_empty=True) if file else ()) for item in document.items()
    ):
        entries = item.entries(allowed=(*_REQUIRED, "when", "expect", "fails_as", *_DETAILS), required=_REQUIRED)
        backends, socs = (
            _names(entries["backend"], "backend", backend_names()),
            _names(entries["soc"], "SoC", names_of_chips),
        )
        reason, symptom = _text(entries["reason"]), _symptom(entries)
        when = tuple(map(_condition, _one_or_more(entries["when"]))) if "when" in entries else ()
        expect = entries["expect"].read(Expect) if "expect" in entries else ""
        for case in _one_or_more(entries["case"]):
            if "/" not in _text(case) and _text(case) != "*":
                raise case.error(f"a case's id starts with its operator, as in OP/{_text(case)} or */{_text(case)}")
            entry = KnownFailure(_text(case), reason, f"{case.file}:{case.line}", when, expect, **vars(symptom))
            found.append((backends, socs, entry))

    def picked(backend: str, soc: str) -> KnownFailures:
        return KnownFailures(tuple(entry for backends, socs, entry in found if backend in backends and soc in socs))

    return picked


def recorded(defects: Iterable[Defect]) -> tuple[UpstreamDefect, ...]:
    return tuple(UpstreamDefect(each.name, each.summary, str(each.evidence), **vars(each.symptom)) for each in defects)


def _symptom(entries: Mapping[str, Cursor]) -> Symptom:
    if "fails_as" not in entries:
        if detail := next((key for key in _DETAILS if key in entries), None):
            raise entries[detail].error(f"`{detail}` needs `fails_as`")
        return Symptom()
    statuses, tensors = (_one_or_more(entries[key]) if key in entries else [] for key in ("status", "tensors"))
    steps = [step.value for step in Step]
    if "step" in entries and _text(entries["step"]) not in steps:
        raise entries["step"].error(unknown_name("step", entries["step"].text(), steps))
    return Symptom(
        fails_as=tuple(_names(entries["fails_as"], "failure", FAILURE_REASONS)),
        statuses=tuple(each.read(Int) for each in statuses),
        step=_text(entries["step"]) if "step" in entries else "",
        tensors=tuple(map(_text, tensors)),
    )


def _condition(cursor: Cursor) -> str:
    """As reports spell it, whatever the spaces and the width of its signs."""
    if cursor.is_mapping:
        raise cursor.error("a condition is one text, such as `dtype float16`; one with a colon needs quotes")
    if ": " in _text(cursor):  # a factor with its level
        return _text(cursor)
    text = " ".join(re.sub(r"([<>]=|(?<![<>!])=)", r" \1 ", unicodedata.normalize("NFKC", _text(cursor))).split())
    if re.search("[,、]", text):
        raise cursor.error("several conditions are a list, with a plain comma between them, as in [A, B]")
    if re.search(r"!=|= =|[<>](?!=)|[≤≥≠]", text):
        raise cursor.error("a condition compares a number with =, >= or <=")
    return text


def _one_or_more(cursor: Cursor) -> list[Cursor]:
    if items := cursor.items() if cursor.is_list else [cursor]:
        return items
    raise cursor.error("the list is empty")


def _text(cursor: Cursor) -> str:
    if text := cursor.text().strip():
        return text
    raise cursor.error("it is empty; text that starts with # needs quotes")


def _names(cursor: Cursor, what: str, valid: Iterable[str]) -> list[str]:
    names: list[str] = []
    for item in _one_or_more(cursor):
        name = next((each for each in (*valid, "all") if each.lower() == _text(item).lower()), None)
        if name is None:
            raise item.error(unknown_name(what, item.text(), [*valid, "all"]))
        names += valid if name == "all" else [name]
    return names
