"""`run`."""

import platform
from collections.abc import Sequence
from datetime import datetime
from importlib import metadata
from pathlib import Path

from opgold import __version__
from opgold.commands.progress import progress_bar
from opgold.engine import run_cases
from opgold.golden.case import Case
from opgold.golden.errors import InputError
from opgold.golden.judge import POLICY
from opgold.job import Job
from opgold.reports.files import CSV, JUNIT, PAGE, start_reports, write_reports
from opgold.reports.frame import bad_cases, to_frame
from opgold.reports.run_info import RunInfo
from opgold.reports.terminal import summary


def run(cases: Sequence[Case], job: Job, out: Path, tier: str, workers: int, *, stop_at_first: bool) -> int:
    backend = job.setup.backend
    info = RunInfo(
        backend=backend.name,
        on_device=backend.on_device,
        soc=cases[0].soc,
        seed=cases[0].seed,
        tier=tier,
        policy=POLICY,
        started=datetime.now().astimezone().isoformat(timespec="seconds"),
        versions=_versions(),
    )
    start_reports(out, info)
    with progress_bar(f"run on {backend.name}", len(cases)) as step:
        ending = run_cases(cases, job, workers, stop_at_first=stop_at_first, on_result=step)
    frame = to_frame(ending.results)
    write_reports(out, frame, info)
    print(summary(frame, info))
    print(f"report: {out / PAGE} (with {CSV} and {JUNIT})")
    if ending.interrupted:
        raise KeyboardInterrupt
    if (frame["outcome"] == "skip").all():
        raise InputError("no case ran")
    return 1 if len(bad_cases(frame)) else 0


def _versions() -> dict[str, str]:
    try:
        libraries = {name: metadata.version(name) for name in ("numpy", "torch")}
    except metadata.PackageNotFoundError as error:
        raise InputError(f"the cpu backend needs {error.name}, which is not installed") from None
    return {"opgold": __version__, "python": platform.python_version(), **libraries}
