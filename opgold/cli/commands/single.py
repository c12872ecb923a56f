"""`shrink` and `repro`, which work on one case."""

import csv
import io
import re
import shlex
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from opgold.cases.generate.excerpts import in_memory
from opgold.cases.generate.shrinking import smaller_cases, spelled_out
from opgold.cases.importers.tables import NAME
from opgold.cases.loader.files import SUFFIXES
from opgold.cases.loader.selection import Selection
from opgold.cases.loader.suite import load_suite
from opgold.cli.flags import OneCaseFlags
from opgold.golden.conclusive import with_final_data
from opgold.golden.spec.case import TIERS, Case
from opgold.golden.spec.tolerances import Tolerances
from opgold.golden.ttk.plugin_operator import row_of
from opgold.runners.cann.aclnn.program import write_program
from opgold.runners.execute import execute
from opgold.runners.result import DEVICE_DEAD, Result
from opgold.session.job import Job
from opgold.session.requests import selection_of
from opgold.session.standalone import origin_of, saved_as_yaml, shrunk_name
from opgold.system.errors import InputError
from opgold.system.text import UTF_8

_Smaller = Callable[[Case], Iterable[Iterable[Case]]]  # for each thing that can be made smaller, the ways to do so


def one_case(flags: OneCaseFlags, timeout: float | None = None) -> tuple[Case, Selection]:
    """From an id and any suites, in any order. A suite with one case needs no id."""
    words, seed = flags.words, flags.seed
    suites = [Path(word) for word in words if Path(word).suffix.lower() in SUFFIXES or Path(word).is_dir()]
    ids = [word for word in words if Path(word) not in suites]
    if len(ids) > 1:
        raise InputError(f"one case at a time, not {' and '.join(ids)}")
    if seed is None:  # the id of a seeded case has it
        found = re.search(r"[/.][a-z]+-s([0-9]+)-[\w.-]*([0-9]|bool|fn)$", "".join(ids))
        seed = int(found[1]) if found else 0
    reading = {
        name: getattr(flags, name) for name in ("own", "soc", "saturation", "plugins", "headers", "promote", "encoding")
    }
    selection = selection_of(ids=ids, seed=seed, timeout=timeout, **reading)
    cases = load_suite(suites, selection)
    if len(cases) > 1:
        raise InputError(f"there are {len(cases)} cases; name one, such as {cases[0].id}")
    if cases[0].skip_reason:
        raise InputError(cases[0].skip_reason.message)
    return with_final_data(cases[0]) if cases[0].source.has_contract else cases[0], selection


def shrink(case: Case, selection: Selection, job: Job, out: Path | None, most_runs: int) -> int:
    name, suffix = shrunk_name(case.name), ".yaml" if case.source.has_contract else ".csv"
    path = out if out and not out.is_dir() and out.suffix else (out or Path()) / f"{case.op}-{name}{suffix}"
    if path.exists() and (path != out or path.samefile(case.file)):
        raise InputError(f"{path} exists; name another file with --out")
    if not case.source.has_contract and path.suffix.lower() != suffix:
        raise InputError(
            f"YAML needs a declared operator, so {case.id} shrinks to a row of TTK; give --out a .csv file"
        )
    job.setup.backend.check([case])
    with closing(job.setup.backend):
        start = (
            replace(in_memory(case), drawn_as=case.drawn_as or (case.seed, case.id))
            if case.source.has_contract
            else case
        )
        search = _Search(start, job, most_runs)
        if search.result.outcome != "fail":
            outcome = f"{search.result.outcome} on {search.result.backend}: {search.result.message}"
            raise InputError(f"there is no failure to shrink; {case.id} gives {outcome}")
        if case.source.has_contract:
            search.run(smaller_cases)
            search.take_first([spelled_out(search.case)])
        else:
            search.run(_smaller_rows(case, name, selection))
        found = search.result
        where = found.backend + ("" if found.on_device else ", which is not a device")
        comment = origin_of(case.id, found.reason, job.setup.backend, case.chip.name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if case.source.has_contract:
            saved = _saved_as_yaml(search.case, case, name, path, comment)
        else:
            saved = _saved_as_row(search.case, selection, path, comment)
        confirmed = execute(saved.loaded, job.setup)

    print(f"{saved.text}\n{found.reason} on {where}: {found.message}")
    stopped = "; stopped at --max-runs" if search.runs >= most_runs else ""
    print(f"from {_elements(case):,} elements to {_elements(search.case):,}, in {search.runs} runs{stopped}")
    print(f"written to {path}{saved.beside}\nrun it: {shlex.join(job.command(saved.named, case))}")
    if confirmed.reason != found.reason:
        print("The file did not fail when it was run again. The bug may be intermittent: try --repeat or --nan-first.")
        return 1
    return 0


class _Saved(NamedTuple):
    text: str
    loaded: Case  # from the file
    named: Case  # as a command finds it
    beside: str = ""


def _saved_as_yaml(small: Case, case: Case, name: str, path: Path, comment: str) -> _Saved:
    saved = saved_as_yaml(small, case, name, path, comment)
    named = replace(small, name=name, file=path, tier=TIERS[0], loaded_by=())
    beside = "".join(f", with {file}" for file in saved.beside)
    return _Saved(saved.text, replace(saved.loaded, name=case.name), named, beside)


def _smaller_rows(case: Case, name: str, selection: Selection) -> _Smaller:
    from opgold.cases.grown.rows.asking import DroppedError
    from opgold.cases.grown.rows.shrinking import Shrinker

    try:
        return Shrinker(case, name, selection).smaller_cases
    except DroppedError as error:
        raise InputError(f"{case.id} cannot be made smaller: {error}") from None


def _saved_as_row(small: Case, selection: Selection, path: Path, comment: str) -> _Saved:
    cells, text = {**row_of(small).cells, NAME: small.name, "remark": comment}, io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([cells, cells.values()])
    path.write_text(text.getvalue(), encoding="utf-8")
    [loaded] = load_suite([path], replace(selection, ids=(), encoding=UTF_8))
    shapes = "".join(f"{name}: {spec}\n" for name, spec in (small.inputs | small.outputs).items())
    return _Saved(f"{shapes}attributes: {cells.get('attributes', '{}')}\n", loaded, loaded)


class _Search:
    def __init__(self, case: Case, job: Job, most_runs: int) -> None:
        self._setup, self._most_runs = job.setup, most_runs
        self.case, self.runs = case, 0
        self.result = self._run(case)
        self._passed: set[object] = set()

    def run(self, smaller: _Smaller) -> None:
        while any(self.take_first(ways) for ways in smaller(self.case)):
            pass

    def take_first(self, candidates: Iterable[Case]) -> bool:
        for candidate in candidates if self.runs < self._most_runs else ():
            if (call := tuple(candidate.arguments.items())) in self._passed or self.runs >= self._most_runs:
                continue
            if (result := self._run(candidate)).outcome == "fail" and result.reason == self.result.reason:
                self.case, self.result = candidate, result
                return True
            self._passed.add(call)
        return False

    def _run(self, case: Case) -> Result:
        self.runs += 1
        result = execute(case, self._setup)
        if result.reason == DEVICE_DEAD:
            self._most_runs = 0  # what has been found so far is kept
        return result


def _elements(case: Case) -> int:
    return sum(spec.size for spec in (case.inputs | case.outputs).values())


def repro(case: Case, out: Path | None, tolerances: Tolerances) -> int:
    if not case.source.has_contract:
        raise InputError(f"{case.id} is not a case of an operator that opgold declares, which this command needs")
    folder = out or Path(f"repro-{case.op}-{case.name}")
    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder} is not empty; name another folder with --out")
    print(f"written to {folder}. There, on an Ascend host:\n  {write_program(case, folder, tolerances)} && ./repro")
    return 0
