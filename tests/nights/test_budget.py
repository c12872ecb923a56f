"""--budget. The clock is the test's own: it moves when it is read, or when a case is said to take time."""

import json
import signal
import sys
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import pairwise
from xml.etree import ElementTree

import pytest

from opgold import load_results
from opgold.cases.generate.interleaving import Interleaving
from opgold.cases.generate.table import STRATEGIES
from opgold.cases.loader import suite as suites
from opgold.cases.loader.selection import Selection
from opgold.cases.loader.suite import Suite, load_suite
from opgold.reports.analysis.changes import Kind
from opgold.reports.analysis.known import KnownFailure, KnownFailures
from opgold.reports.analysis.report import report_of
from opgold.reports.records.folder import read_run
from opgold.reports.records.run_info import Budgeted
from opgold.reports.writers import terminal
from opgold.runners.execute import result_of
from opgold.session import running
from opgold.session.budget.clock import TimeBudget
from opgold.session.budget.costs import Costs, work_in
from opgold.session.budget.running import Means, run
from opgold.session.engine import Ending, not_run
from opgold.session.job import Job, Options
from opgold.system.alarm import OutOfTime, time_limit
from opgold.system.errors import InputError
from tests.helpers import result_rows, spawn
from tests.nights.helpers import result, run_of, stored

OPS = ["exp", "softmax", "cumsum"]
NIGHTLY = {"ops": ["exp", "softmax"], "tier": "nightly"}


@dataclass
class Machine:
    """A clock, and one worker on which nothing is computed."""

    seconds: object = lambda case: 10
    fails: object = lambda case: False
    tick: float = 0  # for each look at the clock before the first case
    now: float = 0
    ran: list = field(default_factory=list)

    def clock(self):
        self.now += self.tick
        return self.now

    def scheduler(self, dealer, job, on_result, files_bytes, stop_at_first):
        self.tick = 0
        while turn := dealer.next():
            case, limit = turn.entry.case, min(turn.most_seconds, dealer.countdown.left)
            self.now += min(seconds := self.seconds(case), limit)
            if seconds > limit:
                dealer.cut_off(turn, limit)
                continue
            self.ran.append(case)
            outcome = ("fail", "mismatch") if self.fails(case) else ("pass",)
            on_result(replace(result_of(case, job.setup, *outcome), checked="values", elements=1, seconds=seconds), {})
            dealer.finished(turn, seconds)
            if stop_at_first and self.fails(case):
                break
        return Ending([])

    def run(self, out, seconds, selection=None, **course):
        suite = Suite([], Selection(**selection or {"ops": OPS}))
        course = running.Course(out=out, tier=suite.selection.tier, request=suite.request, **course)
        means = Means(TimeBudget(seconds, self.now, self.clock), scheduler=self.scheduler)
        return run(suite, Job.of(Options()), course, means)[0]


@cache
def whole(tier="core", ops=tuple(OPS)):
    return {case.id: case for case in load_suite([], Selection(ops=ops, tier=tier))}


def ids_of(report):
    return {each.case for each in report.results}


def test_it_ends_in_time_and_counts_what_it_leaves_out(tmp_path):
    machine = Machine()
    report = machine.run(tmp_path, 300, fail_on_skip=True)
    left_out = len(whole()) - len(machine.ran)
    assert 280 <= machine.now <= 300
    assert ids_of(report) == {case.id for case in machine.ran} == set(result_rows(tmp_path))
    assert (report.is_green, report.info.budget.is_exact, report.info.budget.count) == (True, True, left_out)
    assert report.counts.loc["total", ["skipped", "left out"]].tolist() == [0, left_out]
    for text in (terminal.summary(report), *((tmp_path / name).read_text() for name in ("summary.md", "report.html"))):
        assert f"; {left_out} left out" in text
    junit = ElementTree.parse(tmp_path / "junit.xml").find("testsuite")
    assert (junit.get("skipped"), junit.find(".//property[@name='left out']").get("value")) == ("0", str(left_out))
    assert sum(json.loads((tmp_path / "run.json").read_text())["budget"]["left_out"].values()) == left_out
    assert len(load_results(tmp_path)) == len(machine.ran)


def test_with_time_for_all_it_has_the_cases_of_the_whole_tier_in_their_order(tmp_path):
    report = Machine(seconds=lambda case: 1).run(tmp_path, 10**6, {"ops": ["exp"], "tier": "nightly"})
    assert [each.case for each in report.results] == list(whole("nightly", ("exp",)))
    assert "left out" not in report.headline


def test_a_slow_operator_gets_no_more_than_its_share(tmp_path):
    machine = Machine(seconds=lambda case: 20 if case.op == "exp" else 4)
    machine.run(tmp_path, 400)
    spent = Counter()
    for case in machine.ran:
        spent[case.op] += machine.seconds(case)
    assert {case.op for case in machine.ran[:3]} == set(OPS)
    assert max(spent.values()) < 2 * min(spent.values())


def test_a_few_cases_meet_more_of_the_levels_than_the_first_few_do(tmp_path):
    def kinds(cases):
        inputs = [case.main_input for case in cases if case.expect == "ok"]
        return {(spec.dtype.name, spec.rank, spec.is_view, spec.size.bit_length() // 4) for spec in inputs}

    machine, listed = Machine(seconds=lambda case: 10), list(whole("nightly", ("softmax",)).values())
    machine.run(tmp_path, 1800, {"ops": ["softmax"], "tier": "nightly"})  # the first dozens are mostly bases
    count = len(machine.ran)
    assert len(kinds(machine.ran)) > max(len(kinds(listed[:count])), len(kinds(listed[:: len(listed) // count])))


def test_costs_are_learnt_for_each_operator():
    costs, cases = Costs(), list(whole("nightly", ("softmax",)).values())[::5]
    for work in map(work_in, cases):
        costs.learn("slow to start", work, 0.3)
        costs.learn("slow to compute", work, 0.002 + 2e-6 * work)
    assert costs.rates("slow to start").seconds(100) == pytest.approx(0.3, rel=0.3)
    assert costs.rates("slow to compute").seconds(10**7) == pytest.approx(20, rel=0.3)


def test_a_hang_is_left_out_and_named_and_leaves_time_for_the_others(tmp_path):
    hanging = Machine().run(tmp_path, 60).results[0].case
    machine = Machine(seconds=lambda case: 10**9 if case.id == hanging else 1)
    report = machine.run(tmp_path, 1000)
    assert machine.now <= 1000
    assert ids_of(report) == whole().keys() - {hanging}
    assert report.is_green
    assert f"{hanging}: cut off after" in terminal.summary(report)


def test_a_slow_case_that_was_cut_off_gets_the_time_that_is_left(tmp_path):
    report = Machine(seconds=lambda case: 400 if case.id == "exp/base" else 1).run(tmp_path, 1000)
    assert (ids_of(report), report.info.budget.overdue) == (whole().keys(), {})


def test_a_run_in_which_nothing_ran_is_not_green(tmp_path):
    report = Machine(seconds=lambda case: 10**9).run(tmp_path, 100)
    assert report.headline.startswith("Not green on cpu (no device): no case ran within the budget of 100 s")
    assert "Operators that got no case within the budget: cumsum, exp, softmax" in terminal.summary(report)
    assert ElementTree.parse(tmp_path / "junit.xml").find("testsuite").get("errors") == "1"
    assert not report_of(read_run(tmp_path)).is_green


def test_files_that_there_is_no_time_to_read_are_told_of(tmp_path):
    report = Machine(tick=200).run(tmp_path, 1000)
    assert "softmax" in report.info.budget.incomplete
    assert "at least" in report.headline


def test_generating_takes_only_a_share_and_reaches_each_operator(tmp_path):
    machine = Machine(seconds=lambda case: 100, tick=100)  # time for more cases than there are bases
    report = machine.run(tmp_path, 150_000, {"ops": ["conv1d", "matmul", "sum"], "tier": "nightly"})
    assert "at least" in report.headline
    assert {case.op for case in machine.ran if case.generated} == {"conv1d", "matmul", "sum"}


def test_the_failures_of_a_baseline_are_generated_and_run_first(tmp_path):
    cases = whole("nightly", ("exp", "softmax"))
    failing = {"exp/base", *(list(cases)[at] for at in (-1, -400, 700))}
    job = Job.of(Options())
    rows = [result_of(cases[name], job.setup, "fail", "mismatch") for name in failing]
    baseline = stored(tmp_path / "old", rows, tier="nightly")
    machine = Machine(tick=100, fails=lambda case: case.id == "exp/base")
    report = machine.run(tmp_path / "new", 100_000, NIGHTLY, baseline=baseline)
    assert {case.id for case in machine.ran[:4]} == failing
    assert [len(report.changes.by_kind[kind]) for kind in (Kind.FIXED, Kind.STILL_FAILING)] == [3, 1]


def test_a_renamed_failure_runs_first_and_a_removed_one_has_vanished(tmp_path):
    renamed = replace(result_of(list(whole().values())[-1], Job.of(Options()).setup, "fail"), case="softmax/old_name")
    baseline = stored(tmp_path / "old", [renamed, result("removed", "fail", op="exp")])
    report = (machine := Machine()).run(tmp_path / "new", 100, baseline=baseline)
    assert machine.ran[0].id == list(whole())[-1]
    assert ([each.case for each in report.changes.by_kind[Kind.VANISHED]], report.is_green) == (["exp/removed"], True)


def test_a_failure_that_is_left_out_keeps_the_nights_red_until_it_has_run(opgold, tmp_path):
    def is_it(case):
        return case.id == "softmax/base"

    nights = [tmp_path / name for name in "abcd"]
    Machine(fails=is_it).run(nights[0], 10**5)
    for old, new in pairwise(nights[:3]):
        report = Machine(seconds=lambda case: 10**9 if is_it(case) else 10).run(new, 300, baseline=old)
        assert report.problems == ["1 that failed in the baseline did not run"]
        assert not any(report.changes.by_kind[kind] for kind in (Kind.FIXED, Kind.VANISHED, Kind.ADDED))
        assert not report_of(read_run(new)).is_green
        shown = opgold("diff", old, new)
        assert (shown.returncode, "baseline failures left out: 1\n  softmax/base" in shown.stdout) == (1, True)
    assert (machine := Machine()).run(nights[3], 300, baseline=nights[2]).is_green
    assert is_it(machine.ran[0])
    trend = opgold("report", *nights, "--out", tmp_path / "trend").stdout
    assert "left out" in trend
    assert "no case is flaky" in trend


def test_a_case_has_vanished_only_from_an_operator_that_ran_whole():
    old = run_of([result("a"), result("b"), result("a", op="exp"), result("b", op="exp")])
    budget = Budgeted(seconds=9, left_out={"conv2d": 1})
    changes = report_of(run_of([result("a"), result("a", op="exp")], budget=budget, suite_size=3), old).changes
    assert [each.case for each in changes.by_kind[Kind.VANISHED]] == ["exp/b"]


def test_the_failures_of_another_seed_are_told_of_and_have_not_vanished():
    old = run_of([result("base"), result("triple-s3-0_1", "fail", factor="triple")], seed=3, tier="nightly")
    new = run_of([result("base")], seed=4, tier="nightly", budget=Budgeted(seconds=9, incomplete=("conv2d",)))
    changes = report_of(new, old).changes
    assert not any(changes.by_kind.values())
    assert "1 random cases that failed in the baseline run only with --seed 3" in changes.notes


def test_a_known_pattern_is_not_stale_while_some_of_its_cases_are_left_out():
    known = KnownFailures((KnownFailure("conv2d/*", "a bug", "known.yaml:1"),))
    budgets = [Budgeted(seconds=9, left_out=left_out) for left_out in ({"conv2d": 1}, {})]
    assert [len(report_of(run_of([result("a")], known=known, budget=each)).stale) for each in budgets] == [0, 1]


def test_resume_goes_on_with_the_cases_that_were_left_out(tmp_path):
    first, second = Machine(), Machine()
    first.run(tmp_path, 200)
    report = second.run(tmp_path, 200, resume=True)
    assert len(ids_of(report)) == len(first.ran) + len(second.ran) == len(whole()) - report.info.budget.count
    with pytest.raises(InputError, match="cannot be resumed: its run has another suite"):
        Machine().run(tmp_path, 200, {"ops": ["exp"]}, resume=True)

    rest, suite = [], Suite([], Selection(ops=OPS))

    def scheduler(cases, job, *more):
        rest.extend(cases)
        return Ending([not_run(case, job, Ending([])) for case in cases])

    course = running.Course(out=tmp_path, resume=True, scheduler=scheduler, request=suite.request)
    finished, _ = running.run(suite.load(), Job.of(Options()), course)
    assert ({case.id for case in rest}, finished.info.budget) == (whole().keys() - ids_of(report), None)


def test_shards_share_no_case_and_their_counts_add_up(opgold, tmp_path):
    selection = {"ops": ["exp"], "tier": "nightly"}
    shards = [Machine().run(tmp_path / str(number), 500 * number, selection, shard=(number, 2)) for number in (1, 2)]
    assert opgold("merge", tmp_path / "1", tmp_path / "2", "--out", tmp_path / "all").returncode == 0
    merged = read_run(tmp_path / "all")
    assert len(merged.results) == sum(len(each.results) for each in shards)
    assert len(merged.results) + merged.info.budget.count == len(whole("nightly", ("exp",)))


def test_a_run_that_is_stopped_early_is_not_read_as_one_that_spent_its_budget(tmp_path):
    report = Machine(fails=lambda case: True).run(tmp_path, 300, stop_at_first=True)
    assert report.problems == ["1 failed", "the run was cut short before its budget was spent"]


@pytest.mark.parametrize("jobs", [2, 9])
def test_forks_generate_what_one_process_does(jobs):
    cases = load_suite([], Selection(ops=["exp", "softmax"], tier="nightly"), jobs)
    assert cases == list(whole("nightly", ("exp", "softmax")).values())


def test_a_fault_in_a_fork_is_raised_here(monkeypatch):
    def tasks(solver):
        raise InputError("no such thing")

    monkeypatch.setitem(STRATEGIES, "view", replace(STRATEGIES["view"], tasks=tasks))
    with pytest.raises(InputError, match="no such thing"):
        load_suite([], Selection(ops=["exp", "softmax"], tier="nightly"), 2)


def test_a_call_can_be_asked_for_by_each_of_its_names():
    suite = Suite([], Selection(ops=["softmax"], tier="nightly"))
    list(suite.read())
    proposed = {case.id: case for cases in Interleaving(suite.bases).steps(1) for case in cases}
    dropped = sorted(proposed.keys() - whole("nightly", ("softmax",)).keys())
    found = load_suite([], Selection(ids=dropped))
    assert dropped
    assert {case.id: case.arguments for case in found} == {name: proposed[name].arguments for name in dropped}


def test_the_models_are_read_beyond_core_and_for_the_wanted_operators(monkeypatch, tmp_path):
    document = "op: {}\ngroup: net\ntier: nightly\ncases: {{layer: {{self: {{dtype: float32, shape: [3]}}}}}}\n"
    (tmp_path / "net.yaml").write_text(document.format("exp") + "---\n" + document.format("tanh") + "base: 7\n")
    monkeypatch.setattr(suites, "MODELS", tmp_path)
    assert "exp/net.layer" in {case.id for case in load_suite([], Selection(ops=["exp"], tier="nightly"))}
    assert [case.id for case in load_suite([], Selection(ids=["exp/net.layer"]))] == ["exp/net.layer"]
    assert load_suite([], Selection(ops=["tanh"]))
    with pytest.raises(InputError, match=r"net\.yaml"):
        load_suite([], Selection(ops=["tanh"], tier="nightly"))


def test_an_import_is_not_interrupted(tmp_path, monkeypatch):
    (tmp_path / "rung_at.py").write_text("import signal\nsignal.raise_signal(signal.SIGALRM)\nis_whole = True\n")
    monkeypatch.syspath_prepend(tmp_path)

    def work():
        with time_limit(10**6):
            __import__("rung_at")
            signal.raise_signal(signal.SIGALRM)

    with pytest.raises(OutOfTime):
        work()
    assert sys.modules.pop("rung_at").is_whole


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--budget", "0"], "--budget takes seconds"),
        (["--budget", "nan"], "--budget takes seconds"),
        (["--budget", "60", "--order", "3"], "omit --order"),
        (["--budget", "1e6", "-k", "nothing_like_it"], "no case is selected"),
    ],
)
def test_bad_flags_are_refused_before_anything_is_written(opgold, tmp_path, flags, message):
    ending = opgold("run", "--op", "exp", *flags, "--out", tmp_path / "out")
    assert (ending.returncode, message in ending.stderr, (tmp_path / "out").exists()) == (2, True, False)


def test_workers_give_the_results_of_a_run_without_a_budget(tmp_path):
    command = ["run", "--backend", "sim", "--op", "repeat_interleave_grad", "--fault", "zero_repeats_inner_axis", "-j2"]
    endings = [
        spawn(*command, *more, "--out", tmp_path / name) for name, more in {"a": [], "b": ["--budget=1e5"]}.items()
    ]
    assert [(each.returncode, each.stderr) for each in endings] == [(1, "")] * 2
    one, other = (load_results(tmp_path / name)[["case", "outcome", "reason", "files", "finding"]] for name in "ab")
    assert one.equals(other)
