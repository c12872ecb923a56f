"""`gen`."""

import shutil
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from opgold.cases.loader.files import YAML
from opgold.cases.loader.selection import Selection
from opgold.cases.loader.suite import load_suite, suite_files
from opgold.cli.commands.listing import report_error, skip_reason_of, summary
from opgold.cli.commands.pool import in_parallel
from opgold.cli.commands.progress import progress_bar
from opgold.cli.flags import DEFAULT_JOBS
from opgold.golden.data.recorded import file_of
from opgold.golden.footprint import disk_for, memory_for
from opgold.golden.spec.cann_versions import CannVersion
from opgold.golden.spec.case import TIERS, Case
from opgold.golden.spec.earlier import on_cann
from opgold.golden.store import cache_stamp, writing
from opgold.golden.store.manifest import read_manifest
from opgold.system.errors import InputError, SkipReason
from opgold.system.memory_budget import NO_ROOM, MemoryBudget, in_units

_MOST_OF_DISK = 0.9  # that the huge tier may fill
_WORDING = {
    "new": "written",
    "current": "kept as current",
    "stale": "rewritten as stale",
    "damaged": "rewritten as damaged",
    "skip": "skipped",
    "error": "failed",
}


def gen(
    suites: Sequence[Path],
    selection: Selection,
    out: Path,
    jobs: int,
    memory_budget: MemoryBudget,
    cann: CannVersion | None = None,
) -> int:
    request = _request(suites, selection, out, cann)
    if request and (report := cache_stamp.report_if_unchanged(out, request)):
        print(report)
        return 0
    cases = [on_cann(case, cann) for case in load_suite(suites, selection, min(jobs, DEFAULT_JOBS))]
    if not any(case.available for case in cases):
        why = f" ({cases[0].skip_reason.message})" if cases[0].chip.is_borrowing and cases[0].skip_reason else ""
        raise InputError(f"{cases[0].chip.name} has none of the selected operators{why}; nothing was written")

    with writing.writing_to(out, on_wait=lambda: print(f"waiting for another gen to leave {out}", file=sys.stderr)):
        states = _store_all(cases, out, jobs, memory_budget)
        counts = Counter(state.outcome if isinstance(state, SkipReason) else state for state in states)
        stored = [case.id for case, state in zip(cases, states, strict=True) if not isinstance(state, SkipReason)]
        skip_reasons = [state for state in states if isinstance(state, SkipReason)]
        weak = [f"INCONCLUSIVE {each}: {why}" for each in stored if (why := read_manifest(out / each).inconclusive)]
        if request and stored and not counts["error"]:
            next_time = _report(out, weak, skip_reasons, Counter(current=len(stored), skip=counts["skip"]))
            inputs = [file for case in cases for file in map(file_of, case.inputs.values()) if file]
            cache_stamp.issue(out, request, stored, next_time, inputs)
    print(_report(out, weak, skip_reasons, counts))
    if counts["skip"] == len(cases):
        raise InputError("every case was skipped; nothing was written")
    if not stored and all(each.outcome == "skip" or each.reason == NO_ROOM for each in skip_reasons):
        raise InputError("no case fits in memory and on the disk; nothing was written")
    return 1 if counts["error"] else 0


def _request(suites: Sequence[Path], selection: Selection, out: Path, cann: CannVersion | None) -> str:
    """Empty for the files of TTK and ATK, whose cases depend on plugins, headers and executors too."""
    files = suite_files(suites, selection)
    if any(file.suffix.lower() not in YAML for file in files):
        return ""
    catalogue = selection.catalogue
    own = [source for source in map(catalogue.source_of, catalogue.names) if not source.is_bundled]
    try:
        code = sorted({file for source in own for file in source.code_files})
    except InputError:  # it is reported if its cases are wanted
        return ""
    return cache_stamp.request_of([*files, *code], selection, out, cann)


def _store_all(cases: Sequence[Case], out: Path, jobs: int, memory_budget: MemoryBudget) -> list[str | SkipReason]:
    needs = {case.id: 0 if case.skip_reason else memory_for(case.newest) for case in cases}
    skip_reasons = [
        case.skip_reason or _unless_current(memory_budget.skip_reason(needs[case.id]), case, out) for case in cases
    ]
    if sum(needs.values()) > (free := shutil.disk_usage(out).free):  # no case takes more disk than memory
        beyond = _beyond_disk([case for case, why in zip(cases, skip_reasons, strict=True) if not why], out, free)
        skip_reasons = [why or beyond.get(case.id) for case, why in zip(cases, skip_reasons, strict=True)]
    for case, skip_reason in zip(cases, skip_reasons, strict=True):
        if skip_reason:
            report_error(case, skip_reason)
    wanted = [case for case, skip_reason in zip(cases, skip_reasons, strict=True) if not skip_reason]
    states = []
    with (
        in_parallel(
            partial(_store, out, memory_budget, needs),
            wanted,
            jobs,
            may_fork=all(case.source.may_fork for case in wanted),
        ) as results,
        progress_bar("gen", len(wanted)) as step,
    ):
        for case, state in zip(wanted, results, strict=True):
            states.append(state)
            if isinstance(state, SkipReason):
                report_error(case, state)
            step()
    of_wanted = iter(states)
    return [skip_reason or next(of_wanted) for skip_reason in skip_reasons]


def _unless_current(skip_reason: SkipReason | None, case: Case, out: Path) -> SkipReason | None:
    return skip_reason if skip_reason and writing.state_of(out / case.id, case) != "current" else None


def _beyond_disk(cases: Sequence[Case], out: Path, free: int) -> dict[str, SkipReason]:
    """The largest cases of the huge tier give way to the others. A folder that is replaced gives its space back."""
    new = [(disk_for(case.newest), case) for case in cases if not (out / case.id).exists()]
    need, beyond = sum(size for size, _ in new), {}
    for size, case in sorted(new, key=lambda each: -each[0]):
        if case.tier == TIERS[-1] and need > _MOST_OF_DISK * free:
            sizes = (
                f"it needs about {in_units(size)} of disk, and {in_units(free)} are free for it and all smaller cases"
            )
            need, beyond[case.id] = (
                need - size,
                SkipReason("error", NO_ROOM, f"{sizes}; select fewer cases, or free some disk space"),
            )
    if need > free:
        raise InputError(
            f"the goldens need about {in_units(need)} of disk, and {out} has {in_units(free)} free; nothing was written"
        )
    return beyond


def _store(out: Path, memory_budget: MemoryBudget, needs: Mapping[str, int], case: Case) -> str | SkipReason:
    try:
        with memory_budget.held(needs[case.id]):
            return writing.store(out, case, on_note=lambda note: sys.stderr.write(f"NOTE {case.id}: {note}\n"))
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {out / case.id}: {error.strerror or error}") from None
    except Exception as error:  # one broken case must not cost the others
        return skip_reason_of(error)


def _report(out: Path, weak: Sequence[str], skip_reasons: Sequence[SkipReason], counts: Counter[str]) -> str:
    listed = ", ".join(f"{counts[state]} {words}" for state, words in _WORDING.items() if counts[state])
    listed += f"; {len(weak)} inconclusive" if weak else ""
    return "\n".join([*weak, *summary(skip_reasons), f"goldens in {out}: {listed}"])
