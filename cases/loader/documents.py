"""The cases of one YAML file."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from opgold.cases.generate.strategies import HUGE, read_strategies
from opgold.cases.loader.cursor import Cursor, documents
from opgold.cases.loader.explicit import explicit_cases
from opgold.cases.loader.scope import SCOPE_KEYS, Scope, check_name
from opgold.cases.loader.selection import Selection
from opgold.cases.loader.variants import Variation, read_variation, variant_cases
from opgold.golden.spec.case import TIERS, Case
from opgold.golden.spec.socs import soc_named
from opgold.system import limits
from opgold.system.errors import unknown_name

if TYPE_CHECKING:
    from opgold.cases.generate.generation import Generation

_KEYS = ("op", "group", "base", "vary", "cases", "nightly", "degenerate", *SCOPE_KEYS)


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


def load_file(file: Path, selection: Selection) -> Iterator[Case]:
    """All cases of the selected operators. The generated ones, which take time, only where some may be selected."""
    read, count = [], 0
    for cursor in documents(file):
        if document := _read(cursor, selection):
            read.append(document)
            limits.check_cases(count := count + document.written, file, document.line)
    generation = cache(_new_generation)
    for document in read:
        for case in _cases(document, generation, selection):
            limits.check_cases(count := count + case.generated, file, document.line)
            yield case


def _read(cursor: Cursor, selection: Selection) -> _Document | None:
    """None if its operator is not selected."""
    entries = cursor.entries(allowed=_KEYS, required=["op"])
    with entries["op"].blamed():
        source = selection.catalogue.source_of(entries["op"].text())
        operator = source.operator
    if selection.ops and not selection.wants(operator.name):
        return None
    prefix = check_name(entries["group"].text(), entries["group"]) + "." if "group" in entries else ""
    scope = Scope(source, soc_named(selection.soc), selection.seed, prefix, arithmetic=selection.arithmetic)
    scope = scope.changed_by(entries)
    if "base" not in entries and (orphan := next((key for key in ("vary", "nightly") if key in entries), None)):
        raise entries[orphan].error(f"`{orphan}` needs a `base`")
    if "base" not in entries and "cases" not in entries:
        raise cursor.error("missing 'base' or 'cases'")
    if "degenerate" in entries:
        scope = replace(scope, degenerate=tuple(item.text() for item in entries["degenerate"].items()))
    variation = read_variation(operator, entries["base"], entries.get("vary")) if "base" in entries else None
    return _Document(cursor.line, entries, scope, variation)


def _new_generation() -> "Generation":
    from opgold.cases.generate.generation import Generation

    return Generation()


def _cases(document: _Document, generation: "Callable[[], Generation]", selection: Selection) -> Iterator[Case]:
    entries, scope, variation = document.entries, document.scope, document.variation
    strategies = read_strategies(entries.get("nightly"))
    cases = variant_cases(scope, variation) if variation else []
    cases += explicit_cases(scope, entries["cases"]) if "cases" in entries else []
    if scope.degenerate and scope.is_wanted:
        names = [case.name.removeprefix(scope.prefix) for case in cases]
        names += entries["cases"].entries() if "cases" in entries else ()
        for item in entries["degenerate"].items():
            if item.text() not in names:
                raise item.error(unknown_name("case", item.text(), names))
    yield from cases
    if selection.ids:
        start = f"{scope.operator.name}/{scope.prefix}"
        strategies = tuple(
            name for name in strategies if any(each.startswith(f"{start}{name}-") for each in selection.ids)
        )
    elif selection.tier != TIERS[-1]:
        strategies = tuple(name for name in strategies if name != HUGE)
    if variation and scope.is_wanted and (selection.ids or selection.tier != TIERS[0]):
        yield from generation().cases(scope, variation, strategies, cases)
