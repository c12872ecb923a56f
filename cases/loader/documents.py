"""The cases of one YAML file."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from opgold.cases.generate.strategies import AROUND, FARTHER, OF_THE_HUGE_TIER, read_strategies
from opgold.cases.loader.cursor import Cursor, documents
from opgold.cases.loader.explicit import explicit_cases
from opgold.cases.loader.scope import SCOPE_KEYS, Scope, check_name
from opgold.cases.loader.selection import Selection
from opgold.cases.loader.variants import Variation, read_variation, variant_cases
from opgold.golden.catalogue.lookup import BUNDLED_SUITES
from opgold.golden.spec.case import TIERS, Case
from opgold.system import limits
from opgold.system.errors import unknown_name

if TYPE_CHECKING:
    from opgold.cases.generate.generation import Base

_KEYS = ("op", "group", "base", "vary", "views", "cases", "nightly", "degenerate", *SCOPE_KEYS)


@dataclass(frozen=True)
class _Document:
    """Read as far as it takes to count its cases."""

    line: int
    entries: dict[str, Cursor]
    scope: Scope
    variation: Variation | None

    @property
    def written(self) -> int:
        varied = 1 + sum(map(len, self.variation.levels.values())) if self.variation else 0
        cases = self.entries.get("cases")
        return varied + (len(cases.node.value) // 2 if cases and cases.is_mapping else 0)


@dataclass(frozen=True)
class Part:
    """What one document gives."""

    line: int
    written: list[Case]
    base: "Base | None"  # None if nothing generated from it could be selected


def load_file(file: Path, selection: Selection) -> Iterator[Case]:
    """All cases of the selected operators. The generated ones, which take time, only where some may be selected."""
    return joined(file, parts_of(file, selection), selection, lambda base: base.cases())


def parts_of(file: Path, selection: Selection) -> Iterator[Part]:
    read, count = [], 0
    is_bundled = file.resolve().is_relative_to(BUNDLED_SUITES)
    for cursor in documents(file, selection.encoding):
        if document := _read(cursor, selection, is_bundled=is_bundled):
            read.append(document)
            limits.check_cases(count := count + document.written, file, document.line)
    with_base: set[str] = set()
    for document in read:
        strategies, op = read_strategies(document.entries.get("nightly")), document.scope.operator.name
        written, base = _written(document), _base(document, strategies, selection, is_first=op not in with_base)
        with_base |= {op} if base else set()
        yield Part(document.line, written, base)


def joined(
    file: Path, parts: Iterable[Part], selection: Selection, generated: "Callable[[Base], Iterable[Case]]"
) -> Iterator[Case]:
    """The cases of a file's parts, with each generated call once."""
    calls, count = None, 0
    for part in parts:
        yield from part.written
        count += len(part.written)
        if part.base:
            from opgold.cases.generate.generation import Calls

            calls = calls or Calls(frozenset(selection.ids))
            for case in calls.new_among(generated(part.base), part.written):
                limits.check_cases(count := count + 1, file, part.line)
                yield case


def _read(cursor: Cursor, selection: Selection, *, is_bundled: bool) -> _Document | None:
    """None if its operator is not selected, or is a bundled one that the user has replaced."""
    entries = cursor.entries(allowed=_KEYS, required=["op"])
    with entries["op"].blamed():
        source = selection.catalogue.source_of(entries["op"].text())
        is_replaced = is_bundled and selection.catalogue.is_replaced(source.name)
        if is_replaced or (selection.ops and not selection.wants(source.name)):
            return None
        operator = source.operator
    prefix = check_name(entries["group"].text(), entries["group"]) + "." if "group" in entries else ""
    chip = selection.chip
    scope = Scope(source, chip.follows, selection.seed, prefix, arithmetic=selection.arithmetic, chosen_chip=chip)
    scope = scope.changed_by(entries)
    if "base" not in entries and (
        orphan := next((key for key in ("vary", "views", "nightly") if key in entries), None)
    ):
        raise entries[orphan].error(f"`{orphan}` needs a `base`")
    if "base" not in entries and "cases" not in entries:
        raise cursor.error("missing 'base' or 'cases'")
    if "degenerate" in entries:
        scope = replace(scope, degenerate=tuple(item.text() for item in entries["degenerate"].items()))
    variation = (
        read_variation(operator, entries["base"], entries.get("vary"), entries.get("views"))
        if "base" in entries
        else None
    )
    return _Document(cursor.line, entries, scope, variation)


def _written(document: _Document) -> list[Case]:
    entries, scope, variation = document.entries, document.scope, document.variation
    cases = variant_cases(scope, variation) if variation else []
    cases += explicit_cases(scope, entries["cases"]) if "cases" in entries else []
    if scope.degenerate and scope.is_wanted:
        names = [case.name.removeprefix(scope.prefix) for case in cases]
        names += entries["cases"].entries() if "cases" in entries else ()
        for item in entries["degenerate"].items():
            if item.text() not in names:
                raise item.error(unknown_name("case", item.text(), names))
    return cases


def _base(document: _Document, strategies: Sequence[str], selection: Selection, *, is_first: bool) -> "Base | None":
    scope, variation = document.scope, document.variation
    if scope.tier == TIERS[-1]:  # too large to start from, unless it asks for calls of its own size
        strategies = [AROUND, FARTHER] if "nightly" in document.entries and AROUND in strategies else []
        is_asked_for = bool(strategies and (selection.ids or selection.tier == scope.tier))
    else:
        is_asked_for = bool(selection.ids or selection.tier != TIERS[0])
    if not (variation and scope.is_wanted and is_asked_for and scope.source.is_listed_for(scope.chip)):
        return None
    from opgold.cases.generate.generation import Base

    if selection.ids:
        start = f"{scope.operator.name}/{scope.prefix}"
        strategies = [name for name in strategies if any(each.startswith(f"{start}{name}-") for each in selection.ids)]
    elif selection.tier != TIERS[-1]:
        strategies = [name for name in strategies if name not in OF_THE_HUGE_TIER]
    return Base(scope, variation, strategies, is_first, is_sparing=not selection.ids)
