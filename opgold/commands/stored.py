"""`gen` and `verify`."""

import sys
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from opgold.commands.listing import obstacle_of, report_error, summary
from opgold.commands.progress import progress_bar
from opgold.golden.case import Case, Obstacle
from opgold.golden.errors import InputError
from opgold.golden.store import reading, writing
from opgold.golden.store.manifest import StoreError

_WORDING = {
    "new": "written",
    "current": "kept as current",
    "stale": "rewritten as stale",
    "damaged": "rewritten as damaged",
    "skip": "skipped",
    "error": "failed",
}


def gen(cases: Sequence[Case], out: Path, jobs: int) -> int:
    if not any(case.available for case in cases):
        raise InputError(f"{cases[0].soc} has none of the selected operators; nothing was written")

    def store(case: Case) -> str | Obstacle:
        try:
            return case.obstacle or writing.store(
                out, case, on_note=lambda note: sys.stderr.write(f"NOTE {case.id}: {note}\n")
            )
        except InputError:
            raise
        except OSError as error:
            raise InputError(f"cannot write {out / case.id}: {error.strerror or error}") from None
        except Exception as error:  # one broken case must not cost the others
            return obstacle_of(error)

    states: list[str | Obstacle] = []
    with (
        writing.writing_to(out, on_wait=lambda: print(f"waiting for another gen to leave {out}", file=sys.stderr)),
        progress_bar("gen", len(cases)) as step,
        ThreadPoolExecutor(jobs) as pool,
    ):
        try:
            for case, state in zip(cases, pool.map(store, cases), strict=True):
                states.append(state)
                if isinstance(state, Obstacle):
                    report_error(case, state)
                step()
        finally:
            pool.shutdown(cancel_futures=True)
    counts = Counter(state.outcome if isinstance(state, Obstacle) else state for state in states)
    listed = ", ".join(f"{counts[state]} {words}" for state, words in _WORDING.items() if counts[state])
    print(*summary(state for state in states if isinstance(state, Obstacle)), f"goldens in {out}: {listed}", sep="\n")
    if counts["skip"] == len(cases):
        raise InputError("every case was skipped; nothing was written")
    return 1 if counts["error"] else 0


def verify(root: Path) -> int:
    folders = list(reading.case_folders(root))
    if not folders:
        raise InputError(f"{root}: no stored case was found")
    problems = []
    with progress_bar("verify", len(folders)) as step:
        for folder in folders:
            try:
                reading.verify(folder)
            except (StoreError, OSError) as error:
                problems.append(f"BAD {error}")
            step()
    print(*problems, f"{len(folders) - len(problems)} of {len(folders)} stored cases match their manifests", sep="\n")
    return 1 if problems else 0
