"""`gen`."""

import shutil
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from opgold.cases.files import YAML
from opgold.cases.selection import Selection
from opgold.cases.suite import load_suite, suite_files
from opgold.commands.listing import obstacle_of, report_error, summary
from opgold.commands.pool import in_parallel
from opgold.commands.progress import progress_bar
from opgold.golden.case import Case, Obstacle
from opgold.golden.catalogue import is_bundled, operator_names, source_of
from opgold.golden.errors import InputError
from opgold.golden.needs import disk_for, in_units, memory_for
from opgold.golden.room import NO_ROOM, Room
from opgold.golden.store import receipt, writing

_WORDING = {
    "new": "written",
    "current": "kept as current",
    "stale": "rewritten as stale",
    "damaged": "rewritten as damaged",
    "skip": "skipped",
    "error": "failed",
}


def gen(suites: Sequence[Path], selection: Selection, out: Path, jobs: int, room: Room) -> int:
    request = _request(suites, selection, out)
    if request and (report := receipt.report_if_unchanged(out, request)):
        print(report)
        return 0
    cases = load_suite(suites, selection)
    if not any(case.available for case in cases):
        raise InputError(f"{cases[0].soc} has none of the selected operators; nothing was written")

    with writing.writing_to(out, on_wait=lambda: print(f"waiting for another gen to leave {out}", file=sys.stderr)):
        states = _store_all(cases, out, jobs, room)
        counts = Counter(state.outcome if isinstance(state, Obstacle) else state for state in states)
        stored = [case.id for case, state in zip(cases, states, strict=True) if not isinstance(state, Obstacle)]
        obstacles = [state for state in states if isinstance(state, Obstacle)]
        if request and stored and not counts["error"]:
            next_time = _report(out, obstacles, Counter(current=len(stored), skip=counts["skip"]))
            receipt.issue(out, request, stored, next_time)
    print(_report(out, obstacles, counts))
    if counts["skip"] == len(cases):
        raise InputError("every case was skipped; nothing was written")
    if not stored and all(each.outcome == "skip" or each.reason == NO_ROOM for each in obstacles):
        raise InputError("no case fits in memory; nothing was written")
    return 1 if counts["error"] else 0


def _request(suites: Sequence[Path], selection: Selection, out: Path) -> str:
    """Empty for the files of TTK and ATK, whose cases depend on plugins, headers and executors too."""
    files = suite_files(suites, selection)
    if any(file.suffix.lower() not in YAML for file in files):
        return ""
    folders = sorted({source_of(name).parent for name in operator_names() if not is_bundled(name)})
    return receipt.request_of(
        [*files, *(file for each in folders for file in sorted(each.glob("*.py")))], selection, out
    )


def _store_all(cases: Sequence[Case], out: Path, jobs: int, room: Room) -> list[str | Obstacle]:
    needs = {case.id: 0 if case.obstacle else memory_for(case) for case in cases}
    obstacles = [case.obstacle or _unless_current(room.obstacle(needs[case.id]), case, out) for case in cases]
    for case, obstacle in zip(cases, obstacles, strict=True):
        if obstacle:
            report_error(case, obstacle)
    wanted = [case for case, obstacle in zip(cases, obstacles, strict=True) if not obstacle]
    if sum(needs.values()) > (free := shutil.disk_usage(out).free):  # no case takes more disk than memory
        _check_disk(wanted, out, free)
    states = []
    with (
        in_parallel(
            partial(_store, out, room, needs), wanted, jobs, may_fork=not any(case.row for case in wanted)
        ) as results,
        progress_bar("gen", len(wanted)) as step,
    ):
        for case, state in zip(wanted, results, strict=True):
            states.append(state)
            if isinstance(state, Obstacle):
                report_error(case, state)
            step()
    of_wanted = iter(states)
    return [obstacle or next(of_wanted) for obstacle in obstacles]


def _unless_current(obstacle: Obstacle | None, case: Case, out: Path) -> Obstacle | None:
    return obstacle if obstacle and writing.state_of(out / case.id, case) != "current" else None


def _check_disk(cases: Sequence[Case], out: Path, free: int) -> None:
    """A folder that is replaced gives its space back."""
    if (need := sum(disk_for(case) for case in cases if not (out / case.id).exists())) > free:
        raise InputError(
            f"the goldens need about {in_units(need)} of disk, and {out} has {in_units(free)} free; nothing was written"
        )


def _store(out: Path, room: Room, needs: Mapping[str, int], case: Case) -> str | Obstacle:
    try:
        with room.held(needs[case.id]):
            return writing.store(out, case, on_note=lambda note: sys.stderr.write(f"NOTE {case.id}: {note}\n"))
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {out / case.id}: {error.strerror or error}") from None
    except Exception as error:  # one broken case must not cost the others
        return obstacle_of(error)


def _report(out: Path, obstacles: Sequence[Obstacle], counts: Counter[str]) -> str:
    listed = ", ".join(f"{counts[state]} {words}" for state, words in _WORDING.items() if counts[state])
    return "\n".join([*summary(obstacles), f"goldens in {out}: {listed}"])
