"""`run`."""

import platform
import random
import re
import shutil
import signal
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from importlib import metadata
from pathlib import Path

import xxhash

from opgold import __version__
from opgold.cli.commands.progress import progress_bar
from opgold.cli.commands.reporting import conclude, read_baseline
from opgold.golden.spec.case import Case
from opgold.golden.spec.catalogue import operator_names
from opgold.golden.spec.traits import Traits, traits_of
from opgold.golden.store.fingerprint import case_hash
from opgold.reports.analysis.report import report_of
from opgold.reports.records import folder
from opgold.reports.records.kept import FAILURES, Shelf
from opgold.reports.records.run_info import RunInfo
from opgold.reports.writers.files import write_reports
from opgold.runners.cann.aclnn.backend import DeviceBackend
from opgold.runners.result import Result
from opgold.session.engine import Ending, run_cases
from opgold.session.job import Job
from opgold.system.errors import InputError, describe
from opgold.system.memory_budget import in_units

_MOST_BYTES_OF_ONE_FAILURE = 2**30  # a message between workers has a 32-bit length
_BYTES_OF_ONE_RESULT = 2**12  # in all reports together


@dataclass(frozen=True, kw_only=True)
class Course:
    """How a run goes, where that changes no verdict of a case."""

    out: Path
    tier: str
    workers: int
    order: int | None
    stop_at_first: bool
    resume: bool
    shard: tuple[int, int] | None
    baseline: Path | None
    fail_on_skip: bool
    keep_bytes: int


def parse_shard(text: str) -> tuple[int, int]:
    form = re.fullmatch(r" *([0-9]{1,6}) */ *([0-9]{1,6}) *", text)
    if not form or not 1 <= int(form[1]) <= int(form[2]):
        raise InputError(f"--shard takes I/N with I from 1 to N, such as 2/4, not {describe(text)}")
    return int(form[1]), int(form[2])


def run(suite: Sequence[Case], job: Job, course: Course) -> int:
    job.faults.check_used(suite)
    which, shards = course.shard or (1, 1)
    if shards > len(suite):
        raise InputError(f"--shard: {len(suite)} cases are too few for {shards} shards")
    if course.resume and course.baseline and course.baseline.resolve() == course.out.resolve():
        raise InputError("with --resume, --baseline must be another folder than --out")
    if job.setup.data and job.setup.data.resolve().is_relative_to((course.out / FAILURES).resolve()):
        raise InputError(f"this run would remove its own --data, {job.setup.data}; give another --out")
    cases, info, out = suite[which - 1 :: shards], _described(suite, job, course), course.out
    baseline = read_baseline(course.baseline, info)

    with folder.held(out):
        keep_bytes = min(course.keep_bytes, _spare_disk(out, len(cases)) // 2)
        info, done = _resumed(out, info, cases) if course.resume and (out / folder.RUN).exists() else (info, {})
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # a CI server's stop is reported like Ctrl-C
        folder.begin(out, info, list(done.values()))
        shelf = Shelf(out, keep_bytes, {result.files for result in done.values()})
        shuffled = cases if course.order is None else random.Random(course.order).sample(cases, len(cases))
        ending = _run_and_record([case for case in shuffled if case.id not in done], job, course, shelf)

        done |= {result.case: result for result in ending.results}
        results = [done[case.id] for case in cases]
        whole = folder.Run(out, info, results, _traits(cases, results, of_all=shards > 1))
        report = report_of(whole, baseline)
        write_reports(report)
    if ending.trouble:
        print(f"opgold: the run was stopped: {ending.trouble}; --resume can finish it", file=sys.stderr)
    return conclude(report, interrupted=ending.interrupted)


def _spare_disk(out: Path, cases: int) -> int:
    need, free = cases * _BYTES_OF_ONE_RESULT, shutil.disk_usage(out).free
    if need > free:
        raise InputError(f"the reports need about {in_units(need)} of disk, and {out} has {in_units(free)} free")
    return free - need


def _resumed(out: Path, info: RunInfo, cases: Sequence[Case]) -> tuple[RunInfo, dict[str, Result]]:
    earlier = folder.read_info(out)
    shards = [f"shard {each.shard[0]}/{each.shard[1]}" if each.shard else "the whole suite" for each in (earlier, info)]
    if difference := earlier.difference_from(info) or (earlier.shard != info.shard and ", not ".join(shards)):
        raise InputError(f"{out} cannot be resumed: its run has {difference}; give another --out, or no --resume")
    ids = {case.id for case in cases}
    done = {each.case: each for each in folder.results_so_far(out) if each.case in ids and not each.was_cut_short}
    print(f"opgold: resuming with {len(done):,} of {len(cases):,} cases done", file=sys.stderr)
    return replace(info, started=earlier.started, hosts=tuple(dict.fromkeys(earlier.hosts + info.hosts))), done


def _run_and_record(cases: Sequence[Case], job: Job, course: Course, shelf: Shelf) -> Ending:
    out = course.out.absolute()  # cases run from another folder
    with progress_bar(f"run on {job.setup.backend.name}", len(cases)) as step:

        def record(result: Result, files: Mapping[str, bytes]) -> Result:
            result = replace(result, files=shelf.put(result.case, files)) if files else result
            folder.append(out, result)
            step()
            return result

        most = min(shelf.room, _MOST_BYTES_OF_ONE_FAILURE)
        return run_cases(
            cases, job, course.workers, stop_at_first=course.stop_at_first, files_bytes=most, on_result=record
        )


def _traits(cases: Sequence[Case], results: Sequence[Result], *, of_all: bool) -> dict[str, Traits]:
    """Only to explain failures, which a shard cannot know of."""
    troubled = {(result.op, result.expect) for result in results if result.outcome not in ("pass", "skip")}
    return {case.id: traits_of(case) for case in cases if of_all or (case.op, case.expect) in troubled}


def _described(suite: Sequence[Case], job: Job, course: Course) -> RunInfo:
    setup, backend = job.setup, job.setup.backend
    info = RunInfo(
        backend=backend.name,
        on_device=backend.on_device,
        soc=suite[0].soc,
        seed=suite[0].seed,
        tier=course.tier,
        policy=setup.policy,
        started=datetime.now().astimezone().isoformat(timespec="seconds"),
        versions={"opgold": __version__, "python": platform.python_version(), "numpy": metadata.version("numpy")},
        suite=xxhash.xxh3_64_hexdigest("".join(map(case_hash, suite)).encode()),
        suite_size=len(suite),
        shard=course.shard,
        tolerances=setup.tolerances.model_dump(mode="json", exclude_defaults=True),
        saturation=suite[0].arithmetic.saturation,
        repeat=setup.repeat,
        order=course.order,
        hosts=tuple(dict.fromkeys(worker.host.name for worker in job.remote)),
        faults=job.faults.written,
        fail_on_skip=course.fail_on_skip,
        known=job.known,
        stand_ins={case.api.name: case.api.stands_in for case in suite if case.api.stands_in},
        unselected=tuple(sorted(set(operator_names()) - {case.op for case in suite})),
    )
    if not isinstance(backend, DeviceBackend):
        return replace(info, versions={**info.versions, "torch": job.host.torch})
    hosts = [worker.host for worker in job.remote] or [job.host]
    return replace(
        info,
        versions={**info.versions, "CANN": backend.cann_version},
        chip=" and ".join(dict.fromkeys(host.cann.identity.chip for host in hosts if host.cann)),
        devices=job.devices,
        allow_padding=backend.allow_padding,
        nan_first=backend.primer_for is not None,
    )
