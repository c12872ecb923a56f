"""A whole run with --budget, from its files to its report."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from opgold.cases.loader.suite import Suite
from opgold.golden.store.fingerprint import identity
from opgold.reports.analysis.report import Report, report_of
from opgold.reports.records import folder
from opgold.reports.records.folder import Run
from opgold.reports.records.run_info import Budgeted, RunInfo
from opgold.reports.writers.files import write_reports
from opgold.runners.result import NOT_RUN, Result
from opgold.session import running
from opgold.session.budget.clock import Countdown, TimeBudget
from opgold.session.budget.dealer import Dealer, in_turns
from opgold.session.budget.gathering import Entry, Gathered, Gathering
from opgold.session.budget.workers import on_workers
from opgold.session.engine import Ending, OnResult
from opgold.session.explaining.running import explained
from opgold.session.job import Job
from opgold.session.running import Course
from opgold.session.timing import timed
from opgold.system.alarm import OutOfTime, time_limit
from opgold.system.errors import InputError

_FOR_THE_BASELINE = 0.7  # of the time that is left
_FOR_SKIPS = 0.1
_FOR_TIMING = 0.5
_LEAST_FOR_FINDINGS = 1  # seconds


@dataclass(frozen=True)
class Means:
    budget: TimeBudget
    workers: int = 1
    jobs: int = 1  # that generate
    scheduler: Callable[[Dealer, Job, OnResult, int, bool], Ending] = on_workers


def run(suite: Suite, job: Job, course: Course, means: Means) -> tuple[Report, Ending]:
    out, selection, budget = course.out, suite.selection, means.budget
    assert out
    info = running.heading(job, course, selection.seed, saturation=selection.arithmetic.saturation)
    info = replace(info, suite=info.request, budget=Budgeted(seconds=budget.seconds))
    running.check_folders(job, course)
    baseline = _baseline(course.baseline, info, budget)
    failures = _failures(baseline, job)
    for_timing = _FOR_TIMING * budget.left if info.timing else 0
    countdown = Countdown(
        replace(budget, started=budget.started - for_timing), len(baseline.results) if baseline else 0
    )

    with ExitStack() as stack:
        done: dict[str, Result] = {}
        if is_resumed := course.resume and (out / folder.RUN).exists():
            stack.enter_context(folder.held(out))
            info = running.resumed(out, info)
            done = {each.case: each for each in folder.results_so_far(out) if not each.was_cut_short}
        for result in done.values():
            countdown.count(result)
        gathering = Gathering(suite, job.setup, countdown, course.shard, means.jobs, means.workers)
        gathered = gathering.gathered(failures.keys() - done.keys(), done)
        cases = [entry.case for entry in gathered.entries]
        if cases:
            job.setup.backend.check(cases)
        info = running.with_suite(info, cases, job, also_selected=gathered.incomplete)
        if is_resumed:
            running.resumed(out, info)  # for the code of its operators
            done = _still_valid(done, gathered)
            running.say_resuming(len(done), len(cases))
        else:
            stack.enter_context(folder.held(out))

        front = _front(gathered.entries, failures)
        durations = _durations([*(baseline.results if baseline else ()), *done.values()])
        runnable = [entry for entry in gathered.entries if not entry.decided]
        workers = min(means.workers, len(runnable))
        dealer = Dealer(runnable, countdown, workers, front=set(front.values()), done=done, durations=durations)
        record, files_bytes = running.begun(out, info, list(done.values()), course, len(cases))
        ending = _run_counted(gathered.entries, dealer, done, job, course, means, record, files_bytes)

        known = {case.id for case in cases}
        results = [done[case.id] for case in cases if case.id in done]
        results += [result for result in done.values() if result.case not in known]
        is_stopped = ending.interrupted or bool(ending.trouble) or _stops(course, ending.results)
        left_out = Counter(case.op for case in cases if case.id not in done)
        may_be_there = front.keys() | gathered.still_sought | _in_unread_files(failures, gathered, suite)
        budgeted = Budgeted(
            seconds=budget.seconds,
            left_out=dict(left_out),
            incomplete=tuple(sorted(gathered.incomplete)),
            unread=tuple(map(str, gathered.unread)),
            overdue=dealer.overdue,
            absent=tuple(each for each in failures if each not in may_be_there and each not in done),
            was_stopped=is_stopped and bool(left_out or gathered.incomplete or gathered.unread),
        )
        info = replace(info, suite_size=len(results) + left_out.total(), budget=budgeted)
        seconds = countdown.left + for_timing
        results, ending = timed(ending, results, running.among(cases), job, course, info, baseline, seconds)
        traits = running.traits_for(running.among(cases), results, job.known, of_all=bool(course.shard))
        whole = Run(out, info, results, traits)
        left = countdown.left + for_timing
        whole, ending = explained(whole, ending, baseline, running.among(cases), job, course, left)
        report = _report(whole, baseline, budget.left - countdown.for_reports / 2)
        write_reports(report, course.language)
    return running.as_finished(report), ending


def _baseline(path: Path | None, info: RunInfo, budget: TimeBudget) -> Run | None:
    if not path:
        return None
    with suppress(OutOfTime), time_limit(max(_FOR_THE_BASELINE * budget.left, 1)):
        return running.read_baseline(path, info)
    raise InputError(f"no case ran: a --budget of {budget.seconds:g} s is too short to read the baseline, {path}")


def _failures(baseline: Run | None, job: Job) -> dict[str, str]:
    """By id, the identity of each that is not known, also of those that the baseline's own budget left out."""
    if not baseline:
        return {}
    owed = dict.fromkeys(baseline.info.budget.owed if baseline.info.budget else (), "")
    troubled = (each for each in baseline.results if each.outcome in ("fail", "error", "xfail"))
    failed = (job.known.applied(each, baseline.traits.get(each.case)) for each in troubled)
    return owed | {each.case: each.identity for each in failed if each.is_bad and each.reason != NOT_RUN}


def _front(entries: Sequence[Entry], failures: Mapping[str, str]) -> dict[str, str]:
    """From the id of a failure to the one that its case has now."""
    ids = {entry.case.id for entry in entries}
    missing = {each: of_it for each, of_it in failures.items() if each not in ids}
    ops = {each.partition("/")[0] for each in missing}
    by_identity = {identity(entry.case): entry.case.id for entry in entries if entry.case.op in ops}
    renamed = {each: by_identity[of_it] for each, of_it in missing.items() if of_it in by_identity}
    return {each: each for each in failures if each in ids} | renamed


def _in_unread_files(failures: Mapping[str, str], gathered: Gathered, suite: Suite) -> set[str]:
    ops = {file.stem for file in suite.unread}
    return {each for each in failures if gathered.unread or each.partition("/")[0] in ops}


def _durations(results: Sequence[Result]) -> dict[str, float]:
    """A failure may have waited for a timeout, which says nothing of other cases."""
    return {each.case: each.seconds for each in results if each.seconds and each.outcome == "pass"}


def _still_valid(done: Mapping[str, Result], gathered: Gathered) -> dict[str, Result]:
    """A result stays also if there was no time to generate its case again."""
    cases = {entry.case.id: entry.case for entry in gathered.entries}
    return {
        name: result
        for name, result in done.items()
        if (
            identity(cases[name]) == result.identity
            if name in cases
            else result.is_bad or result.op in gathered.incomplete or gathered.unread
        )
    }


def _stops(course: Course, results: Sequence[Result]) -> bool:
    return course.stop_at_first and any(result.is_bad for result in results)


def _run_counted(
    entries: Sequence[Entry],
    dealer: Dealer,
    done: dict[str, Result],
    job: Job,
    course: Course,
    means: Means,
    record: OnResult,
    files_bytes: int,
) -> Ending:
    """Adds to `done`. A skip takes only the time of its row, but a suite may have very many."""
    countdown, results = dealer.countdown, list[Result]()
    with course.progress(len(entries) - len(done)) as step:

        def counted(result: Result, files: Mapping[str, bytes]) -> Result:
            step(None)
            countdown.count(result)
            results.append(kept := record(result, files))
            done[kept.case] = kept
            return kept

        def decide(floor: float, *, is_bad: bool) -> None:
            for entry in in_turns(each for each in entries if each.decided and each.decided.is_bad == is_bad):
                if entry.decided and entry.case.id not in done:
                    if (countdown.left <= floor and (results or not is_bad)) or _stops(course, results[-1:]):
                        return
                    counted(job.with_rerun(entry.case, entry.decided), {})

        decide(countdown.left / 2, is_bad=True)
        decide(countdown.left * (1 - _FOR_SKIPS), is_bad=False)
        ending = Ending([])
        if dealer.cases and countdown.left > 0 and not _stops(course, results):
            ending = means.scheduler(dealer, job, counted, files_bytes, course.stop_at_first)
        for is_bad in () if ending.interrupted or _stops(course, results) else (True, False):
            decide(0, is_bad=is_bad)
    return replace(ending, results=results)


def _report(run: Run, baseline: Run | None, seconds: float) -> Report:
    """Without the time to explain its failures, it only groups them. `opgold report` can explain them later."""
    if any(result.is_bad for result in run.results):
        with suppress(OutOfTime), time_limit(max(seconds, _LEAST_FOR_FINDINGS)):
            return report_of(run, baseline)
    report = report_of(replace(run, traits={}), baseline)
    return replace(report, run=replace(report.run, traits=run.traits))
