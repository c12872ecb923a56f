"""`shrink` and `repro`, which work on one case."""

import re
import shlex
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from opgold.cases.generate.excerpts import in_memory, saved_beside
from opgold.cases.generate.shrinking import smaller_cases, spelled_out
from opgold.cases.loader.documents import load_file
from opgold.cases.loader.files import SUFFIXES
from opgold.cases.loader.selection import Selection
from opgold.cases.loader.suite import load_suite
from opgold.cases.loader.writing import as_yaml
from opgold.cli.flags import OneCaseFlags
from opgold.golden.catalogue.lookup import Catalogue
from opgold.golden.conclusive import with_final_data
from opgold.golden.data.recorded import file_of
from opgold.golden.spec.case import TIERS, Case
from opgold.golden.spec.tolerances import Tolerances
from opgold.runners.cann.aclnn.program import write_program
from opgold.runners.execute import execute
from opgold.runners.result import DEVICE_DEAD, Result
from opgold.session.job import Job
from opgold.session.requests import selection_of
from opgold.system.errors import InputError


def one_case(flags: OneCaseFlags) -> Case:
    """From an id and any suites, in any order. A suite with one case needs no id."""
    words, seed = flags.words, flags.seed
    suites = [Path(word) for word in words if Path(word).suffix.lower() in SUFFIXES or Path(word).is_dir()]
    ids = [word for word in words if Path(word) not in suites]
    if len(ids) > 1:
        raise InputError(f"one case at a time, not {' and '.join(ids)}")
    if seed is None:  # the id of a seeded case has it
        found = re.search(r"[/.][a-z]+-s([0-9]+)-[\w.-]*[0-9]$", "".join(ids))
        seed = int(found[1]) if found else 0
    cases = load_suite(
        suites, selection_of(own=flags.own, ids=ids, soc=flags.soc, seed=seed, saturation=flags.saturation)
    )
    if len(cases) > 1:
        raise InputError(f"there are {len(cases)} cases; name one, such as {cases[0].id}")
    if not cases[0].source.has_contract and not (cases[0].skip_reason and cases[0].skip_reason.outcome == "error"):
        raise InputError(f"{cases[0].id} is no case of an operator that opgold declares, which this command needs")
    if cases[0].skip_reason:
        raise InputError(cases[0].skip_reason.message)
    return with_final_data(cases[0])


def shrink(case: Case, job: Job, out: Path | None, most_runs: int) -> int:
    name = f"{case.name[:150]}-shrunk"
    path = out if out and not out.is_dir() and out.suffix else (out or Path()) / f"{case.op}-{name}.yaml"
    if path.exists() and (path != out or path.samefile(case.file)):
        raise InputError(f"{path} exists; name another file with --out")
    job.setup.backend.check([case])
    with closing(job.setup.backend):
        search = _Search(replace(in_memory(case), drawn_as=case.drawn_as or (case.seed, case.id)), job, most_runs)
        if search.result.outcome != "fail":
            outcome = f"{search.result.outcome} on {search.result.backend}: {search.result.message}"
            raise InputError(f"there is no failure to shrink; {case.id} gives {outcome}")
        search.run()
        found = search.result
        where = found.backend + ("" if found.on_device else ", which is no device")
        comment = f"Shrunk from {case.id}. It failed as {found.reason} on {where}, as {case.soc}."
        path.parent.mkdir(parents=True, exist_ok=True)
        small = saved_beside(search.case, path.resolve()) if any(map(file_of, case.inputs.values())) else search.case
        text = as_yaml(small, name, path.resolve().parent)
        path.write_text(f"# {comment}\n{text}", encoding="utf-8")
        confirmed = execute(replace(_loaded(path, case), name=case.name), job.setup)

    print(f"{text}\n{found.reason} on {where}: {found.message}")
    stopped = "; stopped at --max-runs" if search.runs >= most_runs else ""
    print(f"from {_elements(case):,} elements to {_elements(search.case):,}, in {search.runs} runs{stopped}")
    command = job.command(replace(search.case, name=name, file=path, tier=TIERS[0], loaded_by=()), case)
    beside = "".join(f", with {file.saved.path.name}" for file in map(file_of, small.inputs.values()) if file)
    print(f"written to {path}{beside}\nrun it: {shlex.join(command)}")
    if confirmed.reason != found.reason:
        print("The file did not fail when it was run again. The fault may come and go: try --repeat or --nan-first.")
        return 1
    return 0


class _Search:
    def __init__(self, case: Case, job: Job, most_runs: int) -> None:
        self._setup, self._most_runs = job.setup, most_runs
        self.case, self.runs = case, 0
        self.result = self._run(case)
        self._passed: set[object] = set()

    def run(self) -> None:
        while any(self._take_first(ways) for ways in smaller_cases(self.case)):
            pass
        self._take_first([spelled_out(self.case)])

    def _take_first(self, candidates: Iterable[Case]) -> bool:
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


def _loaded(path: Path, like: Case) -> Case:
    selection = Selection(
        Catalogue(like.source.folders), soc=like.soc, seed=like.seed, saturation=like.arithmetic.saturation
    )
    return next(load_file(path, selection))


def _elements(case: Case) -> int:
    return sum(spec.size for spec in (case.inputs | case.outputs).values())


def repro(case: Case, out: Path | None, tolerances: Tolerances) -> int:
    folder = out or Path(f"repro-{case.op}-{case.name}")
    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder} is not empty; name another folder with --out")
    print(f"written to {folder}. There, on an Ascend host:\n  {write_program(case, folder, tolerances)} && ./repro")
    return 0
