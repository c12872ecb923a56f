"""Choose the findings to explain, and send each through the run's scheduler, so that it reaches any backend."""

import math
import shlex
import sys
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from opgold.cases.generate.candidates import MOST_WORK
from opgold.cases.generate.controls import invalid_cases_like, valid_cases_like
from opgold.golden.data.recorded import file_of
from opgold.golden.spec.case import TIERS, Case
from opgold.golden.spec.traits import trigger_traits_of, work_of
from opgold.reports.analysis.changes import changes_between, fails_as_before
from opgold.reports.analysis.findings import Finding, of_failures
from opgold.reports.analysis.symptoms import Symptom
from opgold.reports.records import triggers as stored
from opgold.reports.records.folder import Run
from opgold.reports.records.triggers import TRIGGERS, Trigger
from opgold.runners.execute import result_of
from opgold.runners.lookahead import Lookahead
from opgold.runners.result import NOT_RUN, Result
from opgold.session.engine import Ending
from opgold.session.explaining.calls import broken_by, without_levels
from opgold.session.explaining.inquiry import Inquirer, Inquiry
from opgold.session.explaining.scopes import Scope, scopes_of
from opgold.session.job import Job
from opgold.session.standalone import shrunk_name
from opgold.system import tracebacks
from opgold.system.alarm import OutOfTime, time_limit

if TYPE_CHECKING:
    from opgold.session.running import Course

_MOST_FAILING, _MOST_PASSING = 12, 60  # cases that a worker gets to start from
_SMALL, _GROWTH = 2**16, 4  # those have so many elements, or so many times those of the smallest failure
_SECONDS_OF_A_FINDING, _LEAST_SHARE = 1.5, 10  # the first says how many are taken; each may use the second
_TO_START_AND_END = 5  # seconds of --budget, for the workers
_LEAST_CALLS = 40  # that the time must have room for, if each waits for a timeout
_T = TypeVar("_T")

Finder = Callable[[Collection[str]], Iterable[Case]]


@dataclass(frozen=True)
class _Inquiring(Job):
    """In place of a case, it runs the inquiry that starts from that case."""

    inquiries: Mapping[str, Inquiry] = field(default_factory=dict)
    share: float = 0  # seconds for one
    ends: float = math.inf  # by time.time()

    def run(
        self, case: Case, most_bytes: int = 0, lookahead: Lookahead | None = None
    ) -> tuple[Result, Mapping[str, bytes]]:
        inquirer = Inquirer(self.inquiries[case.id], self.setup, seconds := min(self.share, self.ends - time.time()))
        ending = result_of(case, self.setup, "skip")
        try:
            if seconds > 0:
                inquirer.run(case)
        except Exception as error:  # the run's reports must be written all the same
            ending = result_of(case, self.setup, "error", "harness_error", tracebacks.explained(error))
        return inquirer.calls.dead_device or ending, {**inquirer.files, TRIGGERS: stored.as_json(inquirer.triggers)}


def explained(
    run: Run, ending: Ending, baseline: Run | None, find: Finder, job: Job, course: "Course", left: float = math.inf
) -> tuple[Run, Ending]:
    """With its `triggers`. `left` is what remains of --budget. The `ending` changes only by Ctrl-C."""
    if course.resume and course.out:
        run = replace(run, triggers=stored.read_triggers(course.out))
    seconds = min(course.explain, left - _TO_START_AND_END)
    is_stopped = ending.interrupted or ending.trouble or course.stop_at_first
    if is_stopped or seconds <= 0 or not any(result.outcome == "fail" for result in run.results):
        return run, ending
    ends, found = time.time() + seconds, list(run.triggers)
    chosen: list[tuple[Case, Inquiry]] = []
    try:
        with suppress(OutOfTime), time_limit(seconds / 2):
            for each in _inquiries(run, baseline, find, seconds):
                chosen.append(each)
                if len(chosen) >= seconds / _SECONDS_OF_A_FINDING:
                    break
        is_interrupted = bool(chosen) and _inquire(chosen, run, job, course, ends, found)
    except KeyboardInterrupt:
        is_interrupted = True
    return replace(run, triggers=found), replace(ending, interrupted=is_interrupted)


def _inquiries(run: Run, baseline: Run | None, find: Finder, seconds: float) -> Iterator[tuple[Case, Inquiry]]:
    """An operator at a time, those with new failures first, since there may be no time for all."""
    changes = changes_between(baseline, run) if baseline else None
    by_op: dict[str, list[Result]] = {}
    for result in run.results:
        by_op.setdefault(result.op, []).append(result)

    def new_failures(results: Sequence[Result]) -> int:
        failures = (each for each in results if each.outcome == "fail")
        return sum(not (changes and fails_as_before(changes.before.get(each.case), each)) for each in failures)

    troubled = [results for results in by_op.values() if any(each.outcome == "fail" for each in results)]
    for results in sorted(troubled, key=new_failures, reverse=True):
        findings = of_failures(results, run.traits, changes, run.triggers)
        for finding in sorted(findings, key=lambda each: (not each.is_new, -len(each.results))):
            for part in _parts(finding, results, run) if _is_worth_it(finding, seconds) else ():
                if inquiry := _inquiry(part, run, find):
                    yield inquiry


def _is_worth_it(finding: Finding, seconds: float) -> bool:
    quickest = min(finding.results, key=lambda each: each.seconds or 0)
    calls = _LEAST_CALLS if quickest.reason == "timeout" else 4  # a worker's first call may include its start
    is_open = quickest.outcome == "fail" and not (finding.cause or finding.trigger)
    return is_open and calls * (quickest.seconds or 0) <= seconds


class _Part(NamedTuple):
    """Of a finding: what one inquiry is about."""

    scope: Scope
    failures: Sequence[Result]
    free: Sequence[Result]  # of their symptom


def _parts(finding: Finding, results: Sequence[Result], run: Run) -> Iterator[_Part]:
    symptom, expect = Symptom.of(finding.results[0]), finding.results[0].expect
    free = [each for each in results if each.expect == expect and symptom.is_absent_from(each)]
    if expect == "ok":
        yield _Part((), finding.results, free)
        return
    free = [each for each in free if each.case in run.traits]
    failing = {each.case: run.traits[each.case] for each in finding.results if each.case in run.traits}
    for scope, cases in scopes_of(failing, [run.traits[each.case] for each in free]):
        within = [each for each in free if not broken_by(run.traits[each.case], scope)]
        yield _Part(scope, [each for each in finding.results if each.case in cases], within)


def _inquiry(part: _Part, run: Run, find: Finder) -> tuple[Case, Inquiry] | None:
    by_size = sorted(part.failures, key=lambda it: (" " in it.rules, it.elements == 0, it.elements or 0, it.case))
    symptom, free = Symptom.of(by_size[0]), part.free

    # Measured times choose nothing, so that the same run makes the same calls.
    def small(some: Iterable[Result]) -> list[Result]:
        return [each for each in some if (each.elements or 0) <= max(_GROWTH * (by_size[0].elements or 0), _SMALL)]

    failing = [by_size[0], *_spread(small(by_size[1:]), _MOST_FAILING)]
    passing = _spread(small(sorted(free, key=lambda each: each.case)), _MOST_PASSING)
    cases = {case.id: case for case in find({each.case for each in (*failing, *passing)})}
    first = cases.get(by_size[0].case)
    if not (first and first.source.has_contract and first.id in run.traits):
        return None
    most_work = max(_GROWTH * _work(first), MOST_WORK)
    cases = {name: case for name, case in cases.items() if case.expect != "ok" or _work(case) <= most_work}
    usual = [replace(each, arithmetic=first.arithmetic) for each in _usual_cases(first, part.scope)]
    return first, Inquiry(
        symptom,
        {each.case: without_levels(run.traits[each.case]) for each in by_size if each.case in run.traits},
        [without_levels(run.traits[each.case]) for each in free if each.case in run.traits],
        _portable(cases.get(each.case) for each in failing[1:]),
        _portable([*(cases.get(each.case) for each in passing), *usual]),
        part.scope,
    )


def _work(case: Case) -> int:
    return work_of(case.operator, case.arguments, case.validation)


def _usual_cases(case: Case, scope: Scope) -> list[Case]:
    """The operator's own, since a user's suite may have few kinds. A kernel need not take their views."""
    own = case.source.suite
    found = (valid_cases_like if case.expect == "ok" else invalid_cases_like)(case) if own and own.exists() else []
    found = [each for each in found if not (scope and broken_by(trigger_traits_of(each), scope))]
    return [each for each in found if not any(spec.is_view for spec in (each.inputs | each.outputs).values())]


def _portable(cases: Iterable[Case | None]) -> list[Case]:
    """Only the files of an inquiry's first case reach a remote worker."""
    declared = (case for case in cases if case and case.source.has_contract)
    return [replace(case, twin=None) for case in declared if not any(map(file_of, case.inputs.values()))]


def _spread(items: Sequence[_T], most: int) -> list[_T]:
    return list(items[:: max(math.ceil(len(items) / most), 1)])


def _inquire(
    chosen: Sequence[tuple[Case, Inquiry]], run: Run, job: Job, course: "Course", ends: float, found: list[Trigger]
) -> bool:
    """Adds to `found`, and tells whether Ctrl-C has stopped it."""
    cases, job = {case.id: case for case, _ in chosen}, _without_stored_data(job)
    seconds, out = ends - time.time(), course.out and course.out.absolute()  # workers start from another folder
    inquiring = _Inquiring(
        **{each.name: getattr(job, each.name) for each in fields(job)},
        inquiries={case.id: inquiry for case, inquiry in chosen},
        share=min(seconds, max(seconds / len(chosen), _LEAST_SHARE)),
        ends=ends,
    )
    # A failure may need the host or the device that it was seen on.
    seen = [result for result in run.results if result.case in cases]
    remote = tuple(each for each in job.remote if any(each.host.name == result.host for result in seen))
    devices = tuple(each for each in job.devices if any(each == result.device for result in seen))
    inquiring = replace(inquiring, remote=remote or job.remote, devices=devices or job.devices)

    def keep(result: Result, files: Mapping[str, bytes]) -> Result:
        for trigger in stored.from_json(files[TRIGGERS]) if TRIGGERS in files else ():
            found.append(_attached(trigger, files, cases[result.case], inquiring, out))
        if result.is_bad and result.reason != NOT_RUN:
            print(f"opgold: the extra calls for {result.case} stopped early: {result.message}", file=sys.stderr)
        return result

    if sys.stderr.isatty():
        print(f"opgold: testing the triggers of the findings, for up to {seconds:.0f} s (--explain)", file=sys.stderr)
    return course.scheduler(list(cases.values()), inquiring, keep, 0, False).interrupted


def _without_stored_data(job: Job) -> Job:
    """No golden is stored for an extra call."""
    if not job.setup.data:
        return job
    at = job.flags.index("--data")
    return replace(job, setup=replace(job.setup, data=None), flags=job.flags[:at] + job.flags[at + 2 :])


def _attached(trigger: Trigger, files: Mapping[str, bytes], like: Case, job: Job, out: Path | None) -> Trigger:
    if not (out and (shrunk := trigger.shrunk)):
        return replace(trigger, shrunk=None)
    stored.write_shrunk(out, {name: files[name] for name in shrunk.names})
    name = shrunk_name(trigger.case.partition("/")[2])
    named = replace(like, name=name, file=out / shrunk.file, tier=TIERS[0], loaded_by=())
    return replace(trigger, shrunk=replace(shrunk, command=shlex.join(job.command(named, like))))
