"""`gen` and `verify`."""

import sys
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from opgold.commands.progress import progress_bar
from opgold.golden.case import Case
from opgold.golden.errors import InputError
from opgold.golden.store import reading, writing
from opgold.golden.store.manifest import StoreError

_WORDING = {
    "new": "written",
    "current": "kept as current",
    "stale": "rewritten as stale",
    "damaged": "rewritten as damaged",
    "skipped": "skipped as the SoC lacks the operator",
    "error": "failed",
}


def gen(cases: Sequence[Case], out: Path, jobs: int) -> int:
    available = [case for case in cases if case.available]
    if not available:
        raise InputError(f"{cases[0].soc} has none of the selected operators; nothing was written")
    states = Counter({"skipped": len(cases) - len(available)})

    def store(case: Case) -> str:
        try:
            return writing.store(out, case)
        except InputError:
            raise
        except OSError as error:
            raise InputError(f"cannot write {out / case.id}: {error.strerror or error}") from None
        except Exception as error:  # one broken case must not cost the others
            print(f"ERROR {case.id}: {type(error).__name__}: {error}", file=sys.stderr)
            return "error"

    with (
        writing.writing_to(out, on_wait=lambda: print(f"waiting for another gen to leave {out}", file=sys.stderr)),
        progress_bar("gen", len(available)) as step,
        ThreadPoolExecutor(jobs) as pool,
    ):
        try:
            for state in pool.map(store, available):
                states[state] += 1
                step()
        finally:
            pool.shutdown(cancel_futures=True)
    counts = ", ".join(f"{states[state]} {words}" for state, words in _WORDING.items() if states[state])
    print(f"goldens in {out}: {counts}")
    return 1 if states["error"] else 0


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
