"""Find case files, load them, and select from their cases."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from opgold.cases.loader.documents import load_file
from opgold.cases.loader.files import JSON, TABLES, case_files
from opgold.cases.loader.keywords import matcher_of
from opgold.cases.loader.selection import Selection
from opgold.golden.catalogue.lookup import plain_name
from opgold.golden.spec.case import BAD_FILE, BAD_ROW, TIERS, UNKNOWN_OP, Case
from opgold.golden.spec.socs import soc_named
from opgold.system.errors import InputError, SkipReason, unknown_name

TOO_LARGE = "too_large"


def load_suite(paths: Sequence[Path], selection: Selection) -> list[Case]:
    """The selected cases of these files and folders, or of the bundled ones. There is at least one."""
    selection = replace(selection, soc=soc_named(selection.soc))
    with _without_collecting():
        cases = _load_all(suite_files(paths, selection), selection)
    check_unique(cases)
    _check_operators(selection, cases)
    ids = {case.id for case in cases}
    if ids and (unknown := [wanted for wanted in selection.ids if wanted not in ids]):
        raise unknown_name("case", unknown[0], sorted(ids))
    if selected := select(cases, selection):
        return [_limited(case, selection) for case in shard_of(selected, selection.shard)]
    raise InputError(
        f"no case is selected in {', '.join(map(str, paths)) or 'the bundled suite'} (tier {selection.tier})"
    )


def suite_files(paths: Sequence[Path], selection: Selection) -> list[Path]:
    return list(
        {file.resolve(): file for path in paths or _own_suites(selection) for file in case_files(path)}.values()
    )


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Loading makes millions of objects that stay, and the collector would walk them again and again."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _own_suites(selection: Selection) -> list[Path]:
    """Of each operator that may be selected."""
    catalogue = selection.catalogue
    files = [catalogue.source_of(name).suite for name in catalogue.names if selection.wants(name)]
    if missing := [file for file in files if not file.exists() and selection.ops]:
        raise InputError(f"{missing[0].stem} has no cases: {missing[0]} does not exist; write it, or name a SUITE")
    return list(filter(Path.exists, files))


def _load_all(files: Sequence[Path], selection: Selection) -> list[Case]:
    imported = {file for file in files if file.suffix.lower() in (*TABLES, JSON)}
    if not imported:
        return [case for file in files for case in load_file(file, selection)]
    from opgold.cases.importers.loading import Loader

    loader = Loader(selection, is_alone=len(files) == 1)
    return [case for file in files for case in (loader.cases(file) if file in imported else load_file(file, selection))]


def _check_operators(selection: Selection, cases: Sequence[Case]) -> None:
    written = {name for case in cases for name in _names_of(case)}
    for name in selection.ops:
        if plain_name(name) not in written and not any(case.op == UNKNOWN_OP for case in cases):
            selection.catalogue.source_of(name)


def _names_of(case: Case) -> set[str]:
    """A row has a name of its own for a declared operator."""
    return {plain_name(name) for name in (case.op, case.written_op or case.op)}


def _limited(case: Case, selection: Selection) -> Case:
    if case.left_out and case.left_out.outcome == "error" and case.left_out.reason in (BAD_ROW, BAD_FILE):
        return case
    if selection.skipped_ops and not _names_of(case).isdisjoint(map(plain_name, selection.skipped_ops)):
        return replace(case, left_out=SkipReason("skip", "left_out", f"--skip-op names {case.op}"))
    most = selection.most_elements
    if most is not None and case.expect == "ok" and (count := elements_of(case)) > most:
        message = f"it has {count:,} elements, and --max-elements is {most:,}"
        return replace(case, left_out=SkipReason("skip", TOO_LARGE, message))
    return case


def elements_of(case: Case) -> int:
    """Of its inputs together, or of its outputs if those have more."""
    sides = (case.inputs.values(), case.outputs.values())
    return max(sum(spec.extent for spec in side) for side in sides)


def select(cases: Iterable[Case], selection: Selection) -> list[Case]:
    tiers = TIERS[: TIERS.index(selection.tier) + 1]
    cases = list(cases)
    matches = matcher_of(selection.keyword, (case.id for case in cases))
    return [
        case
        for case in cases
        if matches(case.id) and (case.id in selection.ids if selection.ids else case.tier in tiers)
        if not selection.dtypes or _has_dtype(case, selection)
    ]


def _has_dtype(case: Case, selection: Selection) -> bool:
    """A row that cannot be read may have any, and must not vanish."""
    is_unread = bool(case.left_out and case.left_out.outcome == "error")
    return case.main_input.dtype in selection.dtypes if case.main_input else is_unread


def shard_of(suite: Sequence[Case], shard: tuple[int, int] | None) -> Sequence[Case]:
    which, shards = shard or (1, 1)
    if shards > len(suite):
        raise InputError(f"--shard: {len(suite)} cases are too few for {shards} shards")
    return suite[which - 1 :: shards]


def check_unique(cases: Iterable[Case]) -> None:
    first: dict[str, Case] = {}
    for case in cases:
        if (other := first.setdefault(case.id, case)) is not case:
            raise InputError(
                f"{case.file}:{case.line}: duplicate case id {case.id!r}, first at {other.file}:{other.line}; "
                "rename one, or give a document a `group`"
            )
