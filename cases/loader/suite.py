"""Find case files, load them, and select from their cases."""

import gc
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import xxhash

from opgold.cases.loader.documents import Part, joined, parts_of
from opgold.cases.loader.files import JSON, TABLES, case_files
from opgold.cases.loader.keywords import depends_on_ids, matcher_of
from opgold.cases.loader.selection import Selection
from opgold.golden.catalogue.lookup import BUNDLED_SUITES, plain_name
from opgold.golden.spec.case import BAD_FILE, BAD_ROW, TIERS, UNKNOWN_OP, Case
from opgold.system.errors import InputError, SkipReason, unknown_name
from opgold.system.limits import start_of

if TYPE_CHECKING:
    from opgold.cases.generate.generation import Base
    from opgold.cases.importers.loading import Loader

TOO_LARGE = "too_large"
MODELS = Path(__file__).resolve().parents[1] / "suites" / "models"  # each file there is for several operators
_MOST_READ_FIRST = 24  # files


def load_suite(paths: Sequence[Path], selection: Selection, jobs: int = 1) -> list[Case]:
    """The selected cases of these files and folders, or of the bundled ones. There is at least one."""
    return Suite(paths, selection).load(jobs)


class Suite:
    """The files that are asked for. `load` takes all steps; a run that cannot wait for that takes them itself."""

    def __init__(self, paths: Sequence[Path], selection: Selection) -> None:
        self._paths, self.selection = paths, replace(selection, soc=selection.chip.follows, chosen_chip=selection.chip)
        self.files = suite_files(paths, selection)
        self._parts: dict[Path, list[Part]] = {file: [] for file in self.files}
        self._read: set[Path] = set()

    def load(self, jobs: int = 1) -> list[Case]:
        """With several jobs, this process forks."""
        with without_collecting():
            list(self.read())
            if jobs > 1 and sum(len(base.strategies) for base in self.bases) > 1:
                from opgold.cases.generate.sharing import generating

                with generating(self.bases, jobs) as cases_of:
                    cases = self.cases(cases_of)
            else:
                cases = self.cases(lambda base: base.cases())
        return [limited(case, self.selection) for case in shard_of(self.selected(cases), self.selection.shard)]

    def read(self, files: Iterable[Path] | None = None) -> Iterator[Part]:
        """Of the files that have not been read."""
        for file in self.unread if files is None else files:
            for part in self._parts_of(file):
                self._parts[file].append(part)
                yield part
            self._read.add(file)

    @property
    def is_divisible(self) -> bool:
        """Whether its files can be loaded and selected from one by one, with `cases_in` and `selected_among`."""
        is_yaml = all(file.suffix.lower() not in (*TABLES, JSON) for file in self.files)
        return bool(self.files) and is_yaml and not (self.selection.ids or depends_on_ids(self.selection.keyword))

    def read_first(self, *, is_all: bool = False) -> list[Case]:
        """The written cases of the files that may have faults or are quick to read: the user's own, or a few."""
        is_all |= len(self.files) <= _MOST_READ_FIRST
        files = [file for file in self.unread if is_all or not file.resolve().is_relative_to(BUNDLED_SUITES)]
        with without_collecting():
            written = [case for part in self.read(files) for case in part.written]
        check_unique(written)
        _check_operators(self.selection, written)
        return written

    def cases_in(self, file: Path) -> Iterator[Case]:
        """Selected or not. They are generated as they are asked for, and not kept."""
        parts = self._parts[file] if file in self._read else self._parts_of(file)
        return joined(file, parts, self.selection, lambda base: base.cases())

    def selected_among(self, cases: Iterable[Case]) -> list[Case]:
        return [limited(case, self.selection) for case in select(cases, self.selection)]

    def none_selected(self) -> InputError:
        where = ", ".join(map(str, self._paths)) or "the bundled suite"
        return InputError(f"no case is selected in {where} (tier {self.selection.tier})")

    @property
    def unread(self) -> list[Path]:
        """Or not to their end."""
        return [file for file in self.files if file not in self._read]

    @property
    def bases(self) -> "list[Base]":
        return [part.base for parts in self._parts.values() for part in parts if part.base]

    def cases(self, generated: "Callable[[Base], Iterable[Case]]") -> list[Case]:
        """Of what has been read, selected or not."""
        cases = [case for file, parts in self._parts.items() for case in joined(file, parts, self.selection, generated)]
        check_unique(cases)
        return cases

    def selected(self, cases: Sequence[Case]) -> list[Case]:
        """From all that there are. It refuses names that match none."""
        selection = self.selection
        _check_operators(selection, cases)
        ids = {case.id for case in cases}
        if ids and (unknown := [wanted for wanted in selection.ids if wanted not in ids]):
            raise unknown_name("case", unknown[0], sorted(ids))
        if selected := select(cases, selection):
            return selected
        raise self.none_selected()

    @property
    def request(self) -> str:
        """A hash of what is asked for. Unlike one of the cases, it is known before they are all there."""
        selection = self.selection
        names = [sorted(map(plain_name, each)) for each in (selection.ops, selection.skipped_ops)]
        asked = [*names, sorted(selection.ids), selection.keyword, selection.tier, selection.most_elements]
        asked += [sorted(map(str, selection.dtypes)), selection.plugins.promote, selection.encoding]
        contents = [xxhash.xxh3_64_hexdigest(start_of(file)) for file in self.files if file.is_file()]
        return xxhash.xxh3_64_hexdigest(repr([asked, contents]).encode(errors="backslashreplace"))

    def _parts_of(self, file: Path) -> Iterable[Part]:
        if file.suffix.lower() in (*TABLES, JSON):
            return [Part(1, self._importer.cases(file), None)]
        if not self._paths and file.parent == MODELS:  # --case names its operator too
            wanted = [name for name in self.selection.catalogue.names if self.selection.wants(name)]
            return parts_of(file, replace(self.selection, ops=wanted)) if wanted else []
        return parts_of(file, self.selection)

    @cached_property
    def _importer(self) -> "Loader":
        from opgold.cases.importers.loading import Loader

        return Loader(self.selection, is_alone=len(self.files) == 1)


def suite_files(paths: Sequence[Path], selection: Selection) -> list[Path]:
    given = paths or [*_own_suites(selection), *_models(selection)]
    return list({file.resolve(): file for path in given for file in case_files(path)}.values())


@contextmanager
def without_collecting() -> Iterator[None]:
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


def _models(selection: Selection) -> list[Path]:
    """None of their cases is in the core tier, which therefore does not read them."""
    files = sorted(MODELS.glob("*.yaml")) if selection.ids or selection.tier != TIERS[0] else []
    return [file for file in files if selection.is_mentioned_in(file.read_bytes())]


def _check_operators(selection: Selection, cases: Sequence[Case]) -> None:
    written = {name for case in cases for name in _names_of(case)}
    for name in selection.ops:
        if plain_name(name) not in written and not any(case.op == UNKNOWN_OP for case in cases):
            selection.catalogue.source_of(name)


def _names_of(case: Case) -> set[str]:
    """A row has a name of its own for a declared operator."""
    return {plain_name(name) for name in (case.op, case.written_op or case.op)}


def limited(case: Case, selection: Selection) -> Case:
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
    cases = list(cases)
    return list(filter(selector(selection, cases), cases))


def selector(selection: Selection, cases: Iterable[Case]) -> Callable[[Case], bool]:
    """The ids of `cases` tell what a bracket in -k means."""
    tiers, ids = TIERS[: TIERS.index(selection.tier) + 1], frozenset(selection.ids)
    matches = matcher_of(selection.keyword, (case.id for case in cases))
    return lambda case: (
        matches(case.id)
        and (case.id in ids if ids else case.tier in tiers)
        and (not selection.dtypes or _has_dtype(case, selection))
    )


def _has_dtype(case: Case, selection: Selection) -> bool:
    """A row that cannot be read may have any, and must not vanish."""
    is_unread = bool(case.left_out and case.left_out.outcome == "error")
    return case.main_input.dtype in selection.dtypes if case.main_input else is_unread


def shard_of(suite: Sequence[Case], shard: tuple[int, int] | None) -> Sequence[Case]:
    check_shards(len(suite), shard)
    which, shards = shard or (1, 1)
    return suite[which - 1 :: shards]


def check_shards(cases: int, shard: tuple[int, int] | None) -> None:
    if shard and shard[1] > cases:
        raise InputError(f"--shard: {cases} cases are too few for {shard[1]} shards")


def check_unique(cases: Iterable[Case]) -> None:
    first: dict[str, Case] = {}
    for case in cases:
        if (other := first.setdefault(case.id, case)) is not case:
            raise InputError(
                f"{case.file}:{case.line}: duplicate case id {case.id!r}, first at {other.file}:{other.line}; "
                "rename one, or give a document a `group`"
            )
