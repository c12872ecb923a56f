"""A whole run, from its cases to its report, for the command line and for `opgold.run_cases`."""

import math
import platform
import random
import shutil
import sys
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from importlib import metadata
from pathlib import Path

import xxhash
from pydantic_core import to_jsonable_python

from opgold import __version__
from opgold.cases.loader.suite import shard_of
from opgold.golden.catalogue import imports
from opgold.golden.spec.case import TIERS, Case
from opgold.golden.spec.traits import Traits, trigger_traits_of
from opgold.golden.store.fingerprint import case_hash, identity
from opgold.reports.analysis.changes import check_comparable
from opgold.reports.analysis.known import KnownFailures
from opgold.reports.analysis.report import Report, report_of
from opgold.reports.records import folder
from opgold.reports.records.kept import FAILURES, KeptFailures
from opgold.reports.records.run_info import RunInfo
from opgold.reports.writers.files import write_reports
from opgold.reports.writers.junit import write_unfinished_junit
from opgold.reports.writers.language.catalogue import ENGLISH, Language
from opgold.runners.backend import Backend
from opgold.runners.result import Result
from opgold.session.engine import Ending, OnResult, Scheduler, in_this_process, run_all
from opgold.session.explaining.running import explained
from opgold.session.job import Job
from opgold.session.timing import timed
from opgold.system.errors import InputError
from opgold.system.limits import KEEP_MIB
from opgold.system.memory_budget import in_units

_MOST_BYTES_OF_ONE_FAILURE = 2**30  # a message between workers has a 32-bit length
_BYTES_OF_ONE_RESULT = 2**12  # in all reports together

Finder = Callable[[Collection[str]], Iterable[Case]]  # the cases with these ids
# It gets the count of the cases if that is known, and gives what counts one. That gets the count once it is known.
Progress = Callable[[int | None], AbstractContextManager[Callable[[int | None], None]]]


@dataclass(frozen=True, kw_only=True)
class Course:
    """How a run goes, where that changes no verdict of a case."""

    out: Path | None = None  # without it, nothing is written
    tier: str = TIERS[0]
    scheduler: Scheduler = in_this_process
    progress: Progress = lambda total: nullcontext(lambda total: None)
    order: int | None = None
    stop_at_first: bool = False
    resume: bool = False
    shard: tuple[int, int] | None = None
    baseline: Path | None = None
    fail_on_skip: bool = False
    slowdown: float | None = None  # the threshold, in percent
    fail_on_slowdown: bool = False
    keep_bytes: int = KEEP_MIB * 2**20
    request: str = ""  # of its `Suite`
    language: Language = ENGLISH  # of the reports
    explain: float = 0  # the most seconds for extra calls that test the findings

    def __post_init__(self) -> None:
        if not 0 <= self.explain < math.inf:
            raise InputError(f"--explain takes a number of seconds, or 0 to turn it off, not {self.explain:g}")


def run(suite: Sequence[Case], job: Job, course: Course) -> tuple[Report, Ending]:
    check_folders(job, course)
    job.setup.backend.check(suite)
    cases, out, first = shard_of(suite, course.shard), course.out, suite[0]
    info = heading(job, course, first.seed, saturation=first.arithmetic.saturation)
    info = replace(with_suite(info, suite, job), suite=suite_hash(map(case_hash, suite)))
    baseline, ids = read_baseline(course.baseline, info), [case.id for case in cases]

    with folder.held(out) if out else nullcontext():
        done: dict[str, Result] = {}
        if out and course.resume and (out / folder.RUN).exists():
            info, done = resumed(out, info), done_before(out, ids, among(cases))
        record, files_bytes = begun(out, info, list(done.values()), course, len(cases)) if out else (_unrecorded, 0)
        shuffled = cases if course.order is None else random.Random(course.order).sample(cases, len(cases))
        ending = _run_counted([case for case in shuffled if case.id not in done], job, course, record, files_bytes)

        done |= {result.case: result for result in ending.results}
        results, ending = timed(ending, [done[each] for each in ids], among(cases), job, course, info, baseline)
        traits = traits_for(among(cases), results, job.known, of_all=len(cases) < len(suite))
        whole = folder.Run(out or Path(), info, results, traits)
        whole, ending = explained(whole, ending, baseline, among(cases), job, course)
        return reported(whole, baseline, course.language) if out else as_finished(report_of(whole, baseline)), ending


def among(cases: Sequence[Case]) -> Finder:
    return lambda ids: (case for case in cases if case.id in ids)


def suite_hash(hashes: Iterable[str]) -> str:
    return xxhash.xxh3_64_hexdigest("".join(hashes).encode())


def reported(whole: folder.Run, baseline: folder.Run | None, language: Language) -> Report:
    write_reports(report := report_of(whole, baseline), language)
    return as_finished(report)


def as_finished(report: Report) -> Report:
    return replace(report, run=replace(report.run, info=replace(report.info, finished=not report.info.lacks_rows)))


def check_folders(job: Job, course: Course) -> None:
    """Before the cases are loaded, which can take minutes."""
    out = course.out
    for path in (out, *out.parents) if out else ():
        if path.exists() and not path.is_dir():
            raise InputError(f"{path} is a file, so {out} cannot be the folder for the reports; give another --out")
    if out and course.resume and course.baseline and course.baseline.resolve() == out.resolve():
        raise InputError("with --resume, --baseline must be another folder than --out")
    if out and job.setup.data and job.setup.data.resolve().is_relative_to((out / FAILURES).resolve()):
        raise InputError(f"this run would remove its own --data, {job.setup.data}; give another --out")


def begun(out: Path, info: RunInfo, done: Sequence[Result], course: Course, cases: int) -> tuple[OnResult, int]:
    """What records a result, and the most bytes of one failure's files."""
    keep_bytes = min(course.keep_bytes, _spare_disk(out, cases) // 2)
    folder.begin(out, info, done)
    write_unfinished_junit(info, out / folder.JUNIT)
    kept = KeptFailures(out, keep_bytes, {result.files for result in done})
    record = partial(_recorded, out.absolute(), kept)  # workers start from another folder
    return record, min(kept.bytes_left, _MOST_BYTES_OF_ONE_FAILURE)


def read_baseline(path: Path | None, info: RunInfo) -> folder.Run | None:
    if path is None:
        return None
    baseline = folder.read_run(path)
    check_comparable(path, baseline.info, info)
    return baseline


def _spare_disk(out: Path, cases: int) -> int:
    need, free = cases * _BYTES_OF_ONE_RESULT, shutil.disk_usage(out).free
    if need > free:
        raise InputError(f"the reports need about {in_units(need)} of disk, and {out} has {in_units(free)} free")
    return free - need


def resumed(out: Path, info: RunInfo) -> RunInfo:
    earlier = folder.read_info(out)
    shards = [f"shard {each.shard[0]}/{each.shard[1]}" if each.shard else "the whole suite" for each in (earlier, info)]
    if difference := earlier.difference_from(info) or (earlier.shard != info.shard and ", not ".join(shards)):
        raise InputError(f"{out} cannot be resumed: its run has {difference}; give another --out, or no --resume")
    if earlier.code is None and info.code:
        raise InputError(
            f"{out} cannot be resumed: it does not say which code it ran; give another --out, or no --resume"
        )
    hosts, code = tuple(dict.fromkeys(earlier.hosts + info.hosts)), {**(earlier.code or {}), **(info.code or {})}
    return replace(info, started=earlier.started, hosts=hosts, code=code)


def done_before(out: Path, ids: Collection[str], find: Finder) -> dict[str, Result]:
    """Where the run has no hash of its cases, as with --budget, each result is held against its own."""
    earlier, wanted = folder.read_info(out), set(ids)
    done = {each.case: each for each in folder.results_so_far(out) if each.case in wanted and not each.was_cut_short}
    if earlier.budget or not earlier.suite:
        done = {case.id: done[case.id] for case in find(done) if done[case.id].identity == identity(case)}
    say_resuming(len(done), len(ids))
    return done


def say_resuming(done: int, cases: int) -> None:
    print(f"opgold: resuming with {done:,} of {cases:,} cases done", file=sys.stderr)


def _run_counted(cases: Sequence[Case], job: Job, course: Course, record: OnResult, files_bytes: int) -> Ending:
    with course.progress(len(cases)) as step:

        def counted(result: Result, files: Mapping[str, bytes]) -> Result:
            step(None)
            return record(result, files)

        return run_all(course.scheduler, cases, job, counted, files_bytes, course.stop_at_first)


def _recorded(out: Path, kept: KeptFailures, result: Result, files: Mapping[str, bytes]) -> Result:
    result = replace(result, files=kept.put(result.case, files)) if files else result
    folder.append(out, result)
    return result


def _unrecorded(result: Result, files: Mapping[str, bytes]) -> Result:
    return result


def traits_for(find: Finder, results: Sequence[Result], known: KnownFailures, *, of_all: bool) -> dict[str, Traits]:
    """Only to explain slowdowns, and failures, which a shard cannot know of. Many cases have the same flags."""
    troubled = {(result.op, result.expect) for result in results if result.outcome not in ("pass", "skip")}
    found, flags = {}, dict[frozenset[str], frozenset[str]]()
    wanted = {it.case for it in results if of_all or it.measurements or (it.op, it.expect) in troubled}
    for case in find(wanted | {it.case for it in results if known.needs_traits(it.case)}):
        traits = trigger_traits_of(case)
        numbers = {sys.intern(name): number for name, number in traits.numbers.items()}
        found[case.id] = Traits(flags.setdefault(traits.flags, traits.flags), numbers)
    return found


def stand_ins_of(cases: Iterable[Case]) -> dict[str, str]:
    return {case.api.name: case.api.stands_in for case in cases if case.api.stands_in}


def own_code(suite: Sequence[Case], backend: Backend) -> dict[str, str]:
    """opgold's own is told by its version."""
    files: dict[str, set[Path]] = {}
    for case in suite:
        files.setdefault(case.op, set()).update(case.source.own_files)
    files[f"the {backend.name} backend"] = backend.own_files
    return {name: imports.hash_of(each) for name, each in files.items() if each}


def with_suite(info: RunInfo, suite: Sequence[Case], job: Job, also_selected: Collection[str] = ()) -> RunInfo:
    backend = job.setup.backend
    return replace(
        info,
        suite_size=len(suite),
        code={**(info.code or {}), **own_code(suite, backend)},
        stand_ins=stand_ins_of(suite),
        unselected=tuple(
            sorted(set(backend.settings.catalogue.names) - {case.op for case in suite} - {*also_selected})
        ),
    )


def heading(job: Job, course: Course, seed: int, *, saturation: bool) -> RunInfo:
    """All that is known before the cases are."""
    setup, backend = job.setup, job.setup.backend
    hosts, values = [worker.host for worker in job.remote] or [job.host], backend.settings.options
    own_versions = {"opgold": __version__, "python": platform.python_version(), "numpy": metadata.version("numpy")}
    given = {each.name: values[each.name] for each in backend.options if values[each.name] != each.unset}
    info = RunInfo(
        backend=backend.name,
        on_device=backend.on_device,
        soc=job.chip.name,
        soc_description=job.chip.description,
        borrower=job.borrower,
        seed=seed,
        cann=str(backend.cann or ""),
        tier=course.tier,
        policy=setup.policy,
        started=datetime.now().astimezone().isoformat(timespec="seconds"),
        versions={**own_versions, **backend.machine.versions},
        suite="",
        suite_size=0,
        request=course.request,
        shard=course.shard,
        tolerances=setup.tolerances.model_dump(mode="json", exclude_defaults=True),
        saturation=saturation,
        repeat=setup.repeat,
        order=course.order,
        hosts=tuple(dict.fromkeys(worker.host.name for worker in job.remote)),
        chip=" and ".join(dict.fromkeys(host.machine.chip for host in hosts)),
        devices=job.devices,
        abilities=backend.able.names,
        caveat="" if backend.on_device else backend.caveat,
        subject=backend.subject,
        fail_on_skip=course.fail_on_skip,
        known=job.known,
    )
    info = info.with_options(to_jsonable_python(given))
    return info.with_gate(course.slowdown, fail_on_slowdown=course.fail_on_slowdown, has_baseline=bool(course.baseline))
