"""Find case files, load them, and select from their cases."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from opgold.cases.cursor import Cursor, documents
from opgold.cases.draft import SCOPE_KEYS, Scope, check_name
from opgold.cases.explicit import explicit_cases
from opgold.cases.nightly.generation import Generation, read_families
from opgold.cases.variants import read_variation, variant_cases
from opgold.golden.arithmetic import Arithmetic, saturates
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
    saturation: bool = False  # asked for; some SoCs have no other mode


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
    """All cases of the selected operators. The generated ones, which take time, only where some may be selected."""
    generation, soc = Generation(), soc_named(selection.soc)
    arithmetic = Arithmetic(saturation=saturates(soc, asked=selection.saturation))
    wanted = {operator_named(name).name for name in selection.ops}
    for document in documents(file):
        entries = document.entries(
            allowed=("op", "group", "base", "vary", "cases", "nightly", "degenerate", *SCOPE_KEYS), required=["op"]
        )
        with entries["op"].blamed():
            operator = operator_named(entries["op"].text())
        if not wanted or operator.name in wanted:
            prefix = check_name(entries["group"].text(), entries["group"]) + "." if "group" in entries else ""
            scope = Scope(operator, soc, selection.seed, prefix, arithmetic=arithmetic)
            yield from _document_cases(document, entries, scope.changed_by(entries), generation, selection)


def _document_cases(
    document: Cursor, entries: dict[str, Cursor], scope: Scope, generation: Generation, selection: Selection
) -> Iterator[Case]:
    if "base" not in entries and (orphan := next((key for key in ("vary", "nightly") if key in entries), None)):
        raise entries[orphan].error(f"`{orphan}` needs a `base`")
    if "base" not in entries and "cases" not in entries:
        raise document.error("missing 'base' or 'cases'")
    degenerate = entries["degenerate"].items() if "degenerate" in entries else []
    scope = replace(scope, degenerate=tuple(item.text() for item in degenerate))
    variation = read_variation(scope.operator, entries["base"], entries.get("vary")) if "base" in entries else None
    families = read_families(entries.get("nightly"))

    cases = variant_cases(scope, variation) if variation else []
    cases += explicit_cases(scope, entries["cases"]) if "cases" in entries else []
    names = [
        *(case.name.removeprefix(scope.prefix) for case in cases),
        *(entries["cases"].entries() if "cases" in entries else ()),
    ]
    for item in degenerate if scope.is_wanted else ():
        if item.text() not in names:
            raise item.error(unknown_name("case", item.text(), names))
    yield from cases
    if selection.ids:
        start = f"{scope.operator.name}/{scope.prefix}"
        families = tuple(name for name in families if any(each.startswith(f"{start}{name}-") for each in selection.ids))
    if variation and scope.is_wanted and (selection.ids or selection.tier != TIERS[0]):
        yield from generation.cases(scope, variation, families, cases)


def select(cases: Iterable[Case], selection: Selection) -> list[Case]:
    tiers = TIERS[: TIERS.index(selection.tier) + 1]
    return [
        case
        for case in cases
        if selection.keyword in case.id and (case.id in selection.ids if selection.ids else case.tier in tiers)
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
