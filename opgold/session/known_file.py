"""Read the file of known failures."""

from collections.abc import Callable, Iterable
from pathlib import Path

from opgold.cases.loader.cursor import Cursor, documents
from opgold.golden.spec.socs import SOCS
from opgold.reports.analysis.known import KnownFailure, KnownFailures
from opgold.runners.registry import backend_names
from opgold.runners.result import FAILURE_REASONS
from opgold.system.errors import unknown_name
from opgold.system.text import UTF_8

_REQUIRED = ("case", "backend", "soc", "reason")  # so that an entry for one device cannot hide a fault of another


def read_known(file: Path | None, encoding: str = UTF_8) -> Callable[[str, str], KnownFailures]:
    """The whole file is checked at once. Returns what picks the entries of a backend and a SoC."""
    found: list[tuple[list[str], list[str], KnownFailure]] = []
    for item in (
        item for document in (documents(file, encoding, may_be_empty=True) if file else ()) for item in document.items()
    ):
        entries = item.entries(allowed=(*_REQUIRED, "fails_as"), required=_REQUIRED)
        backends, socs = _names(entries["backend"], "backend", backend_names()), _names(entries["soc"], "SoC", SOCS)
        fails_as = _names(entries["fails_as"], "failure", FAILURE_REASONS) if "fails_as" in entries else []
        reason = _text(entries["reason"])
        for case in _one_or_more(entries["case"]):
            if "/" not in _text(case) and _text(case) != "*":
                raise case.error(f"a case's id starts with its operator, as in OP/{_text(case)} or */{_text(case)}")
            entry = KnownFailure(_text(case), reason, f"{case.file}:{case.line}", tuple(fails_as))
            found.append((backends, socs, entry))

    def picked(backend: str, soc: str) -> KnownFailures:
        return KnownFailures(tuple(entry for backends, socs, entry in found if backend in backends and soc in socs))

    return picked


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
