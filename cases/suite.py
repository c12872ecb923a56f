"""Find case files, load them, and select from their cases."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from opgold.cases.cursor import Cursor, documents
from opgold.cases.draft import SCOPE_KEYS, Scope, check_name
from opgold.cases.explicit import explicit_cases
from opgold.cases.variants import variant_cases
from opgold.golden.case import TIERS, Case, Tier
from opgold.golden.errors import InputError, unknown_name
from opgold.golden.ops import operator_named
from opgold.golden.socs import DEFAULT_SOC, soc_named

BUNDLED = Path(__file__).resolve().parent
SUFFIXES = (".yaml", ".yml")


@dataclass(frozen=True)
class Selection:
    ops: Sequence[str] = ()
    ids: Sequence[str] = ()
    keyword: str = ""
    tier: Tier = "core"
    soc: str = DEFAULT_SOC
    seed: int = 0


def load_suite(paths: Sequence[Path], selection: Selection) -> list[Case]:
    """The selected cases of these files and folders, or of the bundled ones. There is at least one."""
    files = {file.resolve(): file for path in paths or [BUNDLED] for file in _case_files(path)}
    cases = [case for file in files.values() for case in load_file(file, selection)]
    check_unique(cases)
    ids = {case.id for case in cases}
    if ids and (unknown := [wanted for wanted in selection.ids if wanted not in ids]):
        raise unknown_name("case", unknown[0], sorted(ids))
    if selected := select(cases, selection):
        return selected
    raise InputError(
        f"no case is selected in {', '.join(map(str, paths)) or 'the bundled suite'} (tier {selection.tier})"
    )


def load_file(file: Path, selection: Selection) -> Iterator[Case]:
    """All cases of the selected operators."""
    wanted = {operator_named(name).name for name in selection.ops}
    for document in documents(file):
        entries = document.entries(allowed=("op", "group", "base", "vary", "cases", *SCOPE_KEYS), required=["op"])
        with entries["op"].blamed():
            operator = operator_named(entries["op"].text())
        if not wanted or operator.name in wanted:
            prefix = check_name(entries["group"].text(), entries["group"]) + "." if "group" in entries else ""
            scope = Scope(operator, soc_named(selection.soc), selection.seed, prefix)
            yield from _document_cases(document, entries, scope.changed_by(entries))


def _document_cases(document: Cursor, entries: dict[str, Cursor], scope: Scope) -> Iterator[Case]:
    if "base" in entries:
        yield from variant_cases(scope, entries["base"], entries.get("vary"))
    elif "vary" in entries:
        raise entries["vary"].error("`vary` needs a `base`")
    elif "cases" not in entries:
        raise document.error("missing 'base' or 'cases'")
    if "cases" in entries:
        yield from explicit_cases(scope, entries["cases"])


def select(cases: Iterable[Case], selection: Selection) -> list[Case]:
    tiers = TIERS[: TIERS.index(selection.tier) + 1]
    return [
        case
        for case in cases
        if case.tier in tiers and selection.keyword in case.id and (not selection.ids or case.id in selection.ids)
    ]


def check_unique(cases: Iterable[Case]) -> None:
    first: dict[str, Case] = {}
    for case in cases:
        if (other := first.setdefault(case.id, case)) is not case:
            raise InputError(
                f"{case.file}:{case.line}: duplicate case id {case.id!r}, first at {other.file}:{other.line}; "
                "rename one, or give a document a `group`"
            )


def _case_files(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise InputError(f"{path}: no such file or folder")
    files = [
        file
        for file in sorted(path.rglob("*"))
        if file.suffix.lower() in SUFFIXES and not any(part.startswith(".") for part in file.relative_to(path).parts)
    ]
    if not files:
        raise InputError(f"{path}: there is no .yaml file in this folder")
    return files
