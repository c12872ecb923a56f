"""A whole run beyond the core tier, from its files to its report."""

import math
from collections.abc import Mapping
from dataclasses import replace

from opgold.cases.loader.suite import Suite, check_shards
from opgold.golden.spec.case import TIERS, Case
from opgold.reports.analysis.report import Report
from opgold.reports.records import folder
from opgold.reports.records.run_info import RunInfo
from opgold.runners.backend import Backend
from opgold.runners.result import Result
from opgold.session import running
from opgold.session.dealing import Dealing
from opgold.session.engine import Ending, OnResult, not_run
from opgold.session.explaining.running import explained
from opgold.session.job import Job
from opgold.session.running import Course
from opgold.session.streaming.stock import Stock
from opgold.session.timing import timed
from opgold.session.worker import Terms
from opgold.session.xdist import dealt
from opgold.system.errors import InputError

_MOST_NOT_RUN = 50_000  # rows; for more, a run that is stopped would take minutes to end
_SOME_NOT_RUN = 1000  # in their place, as scripts know a run that was cut short by such rows


def run(suite: Suite, job: Job, course: Course, workers: int, jobs: int) -> tuple[Report, Ending]:
    """`jobs` generate. A suite that has to be known whole, or is quick to load, is loaded first."""
    running.check_folders(job, course)
    written = _written(suite, job.setup.backend)
    if written is None:
        return running.run(suite.load(jobs), job, course)
    out, selection = course.out, suite.selection
    assert out
    info = running.heading(job, course, selection.seed, saturation=selection.arithmetic.saturation)
    info = replace(info, code=running.own_code(written, job.setup.backend))
    baseline = running.read_baseline(course.baseline, info)
    stock = Stock(suite, job, course.order, course.shard)
    with stock.filling(jobs):
        is_resumed = course.resume and (out / folder.RUN).exists()
        stock.wait_for(math.inf if is_resumed else course.shard[1] if course.shard else 1)
        stock.check()
        if not stock:
            raise suite.none_selected()
        check_shards(len(stock), course.shard)
        with folder.held(out):
            done: dict[str, Result] = {}
            if is_resumed:
                info = running.resumed(out, _described(info, stock, job))
                done = running.done_before(out, stock.own_ids, stock.cases)
            record, files_bytes = running.begun(out, info, list(done.values()), course, stock.own_count)
            terms = Terms(job, files_bytes, course.stop_at_first)
            ending = _run_counted(stock, done, terms, course, workers, record)
            done |= {result.case: result for result in ending.results}
            is_whole = _add_not_run(stock, done, job, course, ending)

            info = replace(_described(info, stock, job), lacks_rows=not is_whole)
            results = [done[each] for each in stock.ids if each in done]
            if baseline and not is_whole:  # the rest has not vanished
                baseline = replace(baseline, results=[each for each in baseline.results if each.case in done])
            if is_whole:
                results, ending = timed(ending, results, stock.cases, job, course, info, baseline)
            traits = running.traits_for(stock.cases, results, job.known, of_all=stock.own_count < len(stock))
            whole = folder.Run(out, info, results, traits)
            whole, ending = explained(whole, ending, baseline, stock.cases, job, course)
            report = running.reported(whole, baseline, course.language)
    stock.check()
    return report, ending


def _written(suite: Suite, backend: Backend) -> list[Case] | None:
    """The cases that are read and checked before anything runs. None if that has to be all of them."""
    if suite.selection.tier == TIERS[0] or not suite.is_divisible:
        return None
    options = backend.settings.options
    has_check = type(backend).check is not Backend.check and any(options[it.name] != it.unset for it in backend.options)
    written = suite.read_first(is_all=has_check)
    selected = suite.selected_among(written)
    if has_check and (not selected or {case.op for case in selected} != {case.op for case in written}):
        return None
    try:
        if selected:
            backend.check(selected)
    except InputError:  # an option may be meant for generated cases
        return None
    return written


def _run_counted(
    stock: Stock, done: Mapping[str, Result], terms: Terms, course: Course, workers: int, record: OnResult
) -> Ending:
    def total() -> int | None:
        return stock.own_count - len(done) if stock.is_complete else None

    if total() == 0:
        return Ending([])
    with course.progress(total()) as step:

        def counted(result: Result, files: Mapping[str, bytes]) -> Result:
            step(total())
            return record(result, files)

        dealing = Dealing(stock.supply(done), terms, terms.job.workers(workers)[: total()], counted)
        stock.on_arrival = dealing.wake
        return dealt(dealing)


def _add_not_run(stock: Stock, done: dict[str, Result], job: Job, course: Course, ending: Ending) -> bool:
    """Whether each case has a row now."""
    shards = course.shard[1] if course.shard else 1
    stock.wait_for(0 if ending.interrupted else shards * (len(done) + _MOST_NOT_RUN + 1))
    rest = [each for each in stock.own_ids if each not in done]
    is_whole = stock.is_complete and len(rest) <= _MOST_NOT_RUN
    listed = set(rest if is_whole else rest[:_SOME_NOT_RUN])
    done |= {case.id: not_run(case, job, ending) for case in stock.cases(listed)}
    return is_whole


def _described(info: RunInfo, stock: Stock, job: Job) -> RunInfo:
    """As `running.run` would describe the whole suite."""
    names, ops = job.setup.backend.settings.catalogue.names, {each.partition("/")[0] for each in stock.ids}
    unselected = tuple(name for name in names if name not in ops) if stock.is_complete else ()
    return replace(
        info,
        suite=running.suite_hash(piece.hashes for piece in stock.pieces) if stock.is_complete else "",
        suite_size=len(stock),
        code={name: code for name, code in (info.code or {}).items() if name not in unselected},
        stand_ins={api: text for piece in stock.pieces for api, text in piece.stand_ins.items()},
        unselected=unselected,
    )
