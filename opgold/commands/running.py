"""`run`."""

import platform
import random
import sys
from collections.abc import Sequence
from dataclasses import replace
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
from opgold.reports.findings import find
from opgold.reports.frame import bad_cases, to_frame
from opgold.reports.run_info import RunInfo
from opgold.reports.terminal import summary
from opgold.runners.aclnn.backend import DeviceBackend


def run(
    cases: Sequence[Case], job: Job, out: Path, tier: str, workers: int, *, order: int | None, stop_at_first: bool
) -> int:
    backend = job.setup.backend
    job.faults.check_used(cases)
    info = RunInfo(
        backend=backend.name,
        on_device=backend.on_device,
        soc=cases[0].soc,
        seed=cases[0].seed,
        tier=tier,
        policy=POLICY,
        started=datetime.now().astimezone().isoformat(timespec="seconds"),
        versions={"opgold": __version__, "python": platform.python_version(), "numpy": metadata.version("numpy")},
        repeat=job.setup.repeat,
        order=order,
        faults=job.faults.written,
    )
    if isinstance(backend, DeviceBackend):
        info = replace(info, chip=backend.identity.chip, devices=job.devices, allow_padding=backend.allow_padding)
        info = replace(info, nan_first=backend.primer_for is not None)
        info = replace(info, versions={**info.versions, "CANN": backend.cann_version})
    else:
        info = replace(info, versions={**info.versions, "torch": _torch_version()})
    start_reports(out, info)
    with progress_bar(f"run on {backend.name}", len(cases)) as step:
        shuffled = cases if order is None else random.Random(order).sample(cases, len(cases))
        ending = run_cases(shuffled, job, workers, stop_at_first=stop_at_first, on_result=step)
    by_id = {result.case: result for result in ending.results}
    results = [by_id[case.id] for case in cases]
    findings = find(cases, results)
    summaries = {result.case: finding.summary for finding in findings for result in finding.results}
    frame = to_frame([replace(result, finding=summaries.get(result.case, "")) for result in results])
    write_reports(out, frame, findings, info)
    print(summary(frame, findings, info))
    print(f"report: {out / PAGE} (with {CSV} and {JUNIT})")
    if ending.dead_device:
        print(f"opgold: the run was stopped: {ending.dead_device}", file=sys.stderr)
    if ending.interrupted:
        raise KeyboardInterrupt
    if (frame["outcome"] == "skip").all():
        raise InputError("no case ran")
    return 1 if len(bad_cases(frame)) else 0


def _torch_version() -> str:
    try:
        return metadata.version("torch")
    except metadata.PackageNotFoundError:
        raise InputError("the cpu backend needs torch, which is not installed") from None
