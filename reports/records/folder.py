"""A run's folder. run.json and results.jsonl are its record, and every other report is made from them."""

import gzip
import json
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import filelock
from pydantic import ValidationError

from opgold.golden.spec.traits import Traits
from opgold.reports.records.run_info import RunInfo
from opgold.reports.records.triggers import TRIGGERS, Trigger, as_json, read_triggers, remove_triggers
from opgold.runners.result import Result
from opgold.system.errors import InputError

RUN, JOURNAL, TRAITS = "run.json", "results.jsonl", "traits.jsonl.gz"
CSV, OUTPUTS_CSV, JUNIT, PAGE, MARKDOWN, WORKBOOK = _REPORTS = (
    "results.csv",
    "outputs.csv",
    "junit.xml",
    "report.html",
    "summary.md",
    "results.xlsx",
)
RERUN = "rerun"  # the subfolder that a rerun command writes to
_LOCK = ".opgold-run-lock"


@dataclass(frozen=True)
class Run:
    folder: Path
    info: RunInfo
    results: Sequence[Result]
    traits: Mapping[str, Traits] = field(default_factory=dict)  # by case, of those that findings may need
    triggers: Sequence[Trigger] = ()


def read_info(folder: Path) -> RunInfo:
    if not (folder / RUN).is_file():
        problem = f"it has no {RUN}" if folder.is_dir() else "it is a file" if folder.exists() else "it does not exist"
        raise InputError(f"{folder} is not the folder of a run: {problem}")
    return RunInfo.read(folder / RUN)


def read_run(folder: Path, *, with_traits: bool = True) -> Run:
    """Only a whole one: with part of its cases, a run would look better than it was."""
    info = read_info(folder)
    if not info.finished:
        raise InputError(f"the run in {folder} has not finished; repeat its command with --resume")
    results = []
    for number, result in enumerate(_lines(folder), 1):
        if result is None:
            raise InputError(f"{folder / JOURNAL}:{number}: the line is damaged; --resume runs its case again")
        results.append(result)
    if (count := len({result.case for result in results})) != len(results) or count != info.size:
        raise InputError(f"{folder / JOURNAL} has {len(results)} results of {count} cases, but the run had {info.size}")
    if not with_traits:
        return Run(folder, info, results)
    return Run(folder, info, results, _read_traits(folder / TRAITS), read_triggers(folder))


def results_so_far(folder: Path) -> list[Result]:
    """Of a run that may have been killed in the middle of a line."""
    found = filter(None, _lines(folder)) if (folder / JOURNAL).exists() else ()
    return list({result.case: result for result in found}.values())


@contextmanager
def held(folder: Path) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(folder / _LOCK).acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(f"another run is writing to {folder}; wait for it, or give another --out") from None
    with lock:
        yield


def begin(folder: Path, info: RunInfo, kept: Sequence[Result]) -> None:
    """Earlier reports go first, so that a run that dies does not leave them to be read as its own."""
    for name in (*([] if kept else [RUN, JOURNAL]), *_REPORTS, TRAITS):
        (folder / name).unlink(missing_ok=True)
    if not kept:
        remove_triggers(folder)
    _replace(folder / RUN, [replace(info, finished=False).text().encode()])
    _replace(folder / JOURNAL, map(Result.as_line, kept))


def append(folder: Path, result: Result) -> None:
    with (folder / JOURNAL).open("ab") as journal:
        journal.write(result.as_line())


def finish(run: Run) -> None:
    _replace(run.folder / JOURNAL, map(Result.as_line, run.results))
    if run.traits:
        lines = (json.dumps([case, sorted(traits.flags), traits.numbers]) for case, traits in run.traits.items())
        _replace(run.folder / TRAITS, [gzip.compress("\n".join(lines).encode(), compresslevel=3, mtime=0)])
    if run.triggers:
        _replace(run.folder / TRIGGERS, [as_json(run.triggers)])
    _replace(run.folder / RUN, [replace(run.info, finished=not run.info.lacks_rows).text().encode()])


def _lines(folder: Path) -> Iterator[Result | None]:
    with (folder / JOURNAL).open("rb") as journal:
        for line in filter(bytes.strip, journal):
            try:
                yield Result.from_line(line)
            except ValidationError:
                yield None


def _read_traits(path: Path) -> dict[str, Traits]:
    if not path.exists():
        return {}
    try:
        with gzip.open(path) as lines:
            return {case: Traits(frozenset(flags), numbers) for case, flags, numbers in map(json.loads, lines)}
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise InputError(f"{path} is damaged ({error}); without it, findings are grouped but not explained") from None


def _replace(path: Path, content: Iterable[bytes]) -> None:
    """Whole or not at all."""
    partial = path.with_name(f".{path.name}.partial")
    with partial.open("wb") as file:
        file.writelines(content)
    partial.replace(path)
