"""The extra calls at the end of a run: what they confirm, what they must not, and what is stored of it."""

import os
import random
import shlex
import signal
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
import pytest

from benchmarks import findings as benchmark
from opgold import load_cases
from opgold.golden.expected import evaluate
from opgold.golden.spec.conditions import Condition, in_words
from opgold.golden.spec.traits import magnitude_of
from opgold.golden.tensor.tensors import Tensor
from opgold.reports.analysis.report import report_of
from opgold.reports.records.folder import read_run
from opgold.runners.backend import Abilities, Backend, StatusError
from opgold.runners.observation import Diagnosis, Observation, Runs
from opgold.session.job import Job, Options
from opgold.session.running import Course, run
from opgold.system.errors import InputError
from tests.helpers import AS_IN_A_TERMINAL, OPGOLD, load, result_rows, spawn

SUITE = """
op: rms_norm
base: {dtype: float16, shape: [3, 40]}
vary:
  dtype: [float32, bfloat16]
  shape: [[2, 7], [5, 64], [2, 3, 100], [4, 300], [4, 500], [4, 777], [1, 33]]
"""
LONG_ROWS = "y.shape[-1] >= 129"


@dataclass(frozen=True, kw_only=True, eq=False)
class Faulty(Backend):
    """It gives the golden, unless `bug` returns a value for its first element, or a diagnosis."""

    bug: Callable
    calls: list = field(default_factory=list)

    def observe(self, case, inputs, repeat):
        self.calls.append(case)
        if isinstance(wrong := self.bug(case), Diagnosis):
            return Observation(diagnosis=wrong)
        outputs = {name: each.golden for name, each in evaluate(case, inputs).items()}
        name, first = next(iter(outputs.items()))
        if wrong and first.data.size:
            data = first.data.copy()
            data.reshape(-1)[:2] = first.dtype.round(np.array([wrong], np.float64))
            outputs[name] = Tensor(first.dtype, data)
        return Observation(Runs((outputs,), 1))


@cache
def cases():
    return load(SUITE)


def ran(bug, suite=None, explain=600, kind=Faulty, **course):
    job, backend = Job.of(Options()), kind(bug=bug)
    job = replace(job, setup=replace(job.setup, backend=backend))
    return *run(suite or cases(), job, Course(explain=explain, **course)), backend.calls


def row(case):
    return case.inputs["x"].shape[-1]


def long_rows(case):
    return row(case) > 128 and 777


def triggers(report):
    return sorted((in_words(sorted(each.conditions)), each.certainty) for each in report.findings)


@pytest.fixture(scope="module")
def explained(tmp_path_factory):
    out = tmp_path_factory.mktemp("run")
    return ran(long_rows, out=out)[0]


def test_a_bystander_is_replaced_and_the_bound_tightened_and_no_result_changes(explained):
    """In each case of the run, gamma has one axis, so `row_length` is equal to the length that matters."""
    plain, _, calls = ran(long_rows, explain=0)
    assert (triggers(plain), len(calls)) == ([("row_length >= 300", "only correlated")], len(cases()))
    assert triggers(explained) == [(LONG_ROWS, "confirmed")]
    before, after = ([(it.case, it.outcome, it.message) for it in each.results] for each in (plain, explained))
    assert (before, plain.headline) == (after, explained.headline)


def test_the_shrunk_case_is_a_file_at_the_bound(explained):
    [finding] = explained.findings
    [small] = load((explained.run.folder / finding.shrunk.file).read_text(encoding="utf-8"))
    assert (small.inputs["x"].size, row(small)) == (129, 129)


def test_it_is_stored_and_a_passing_case_takes_the_confirmation_back(explained):
    stored = read_run(explained.run.folder)
    assert triggers(report_of(stored)) == [(LONG_ROWS, "confirmed")]
    results = [replace(it, outcome="pass", reason="") if it.case.endswith("777") else it for it in stored.results]
    assert not any(each.is_confirmed for each in report_of(replace(stored, results=results)).findings)


def test_resume_keeps_it_without_a_call_and_a_new_run_removes_it(tmp_path, explained):
    for file in (each for each in explained.run.folder.rglob("*") if each.is_file()):
        (copy := tmp_path / file.relative_to(explained.run.folder)).parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(file.read_bytes())
    report, _, calls = ran(long_rows, out=tmp_path, resume=True)
    assert (triggers(report), calls) == ([(LONG_ROWS, "confirmed")], [])
    (tmp_path / "triggers.json").rename(tmp_path / "kept")
    (tmp_path / "triggers.json").write_text("[{}]")
    with pytest.raises(InputError, match=r"triggers\.json is damaged"):
        read_run(tmp_path)
    (tmp_path / "kept").replace(tmp_path / "triggers.json")
    report, _, calls = ran(lambda case: None, out=tmp_path)
    assert (len(calls), (tmp_path / "triggers.json").exists(), (tmp_path / "shrunk").exists()) == (10, False, False)


def test_a_condition_that_the_run_could_not_show_is_found():
    report = ran(lambda case: case.inputs["x"].dtype.name == "float16" and long_rows(case))[0]
    assert triggers(report) == [(f"dtype float16 and {LONG_ROWS}", "confirmed")]


def test_a_modulus_is_told_from_its_half():
    report = ran(lambda case: row(case) % 64 and long_rows(case))[0]
    assert triggers(report) == [(f"{LONG_ROWS} and y.shape[-1] no multiple of 64", "confirmed")]


def test_two_bugs_with_one_reason_are_two_findings():
    report = ran(lambda case: long_rows(case) or (case.inputs["x"].dtype.name == "bfloat16" and 777))[0]
    assert triggers(report) == [("dtype bfloat16", "confirmed"), (LONG_ROWS, "confirmed")]


def test_a_float_attribute_is_named_by_its_exponent():
    suite = load(SUITE + "  epsilon: [0.5]\n")
    report = ran(lambda case: case.attributes["epsilon"] >= 2**-5 and 777, suite)[0]
    assert triggers(report) == [("floor(log2(abs(epsilon))) >= -5", "confirmed")]


def test_the_sign_of_large_values_is_flipped_without_making_them_small():
    suite = load(SUITE + "  range: [[992, 1008]]\n")
    report = ran(lambda case: magnitude_of(case.inputs["x"]) >= 700 and 777, suite)[0]
    assert triggers(report) == [("max(abs(x)) >= 700", "confirmed")]


@pytest.mark.slow
def test_a_bound_says_how_far_it_was_not_tested():
    overrun = Diagnosis("fail", "overrun", "y: 1 byte was overwritten at offset 0 after the end of its 2 bytes")
    [finding] = ran(lambda case: overrun if 120 < row(case) <= 128 else long_rows(case))[0].findings
    assert finding.loose_bounds.endswith("may have y.shape[-1] >= 121")


@dataclass(frozen=True, kw_only=True, eq=False)
class Careless(Faulty):
    """It refuses an invalid call as it should, unless `bug` returns another status, or 0 to accept it."""

    abilities = Abilities(statuses=True)

    def observe(self, case, inputs, repeat):
        return Backend.observe(self, case, inputs, repeat)

    def compute(self, case, inputs):
        self.calls.append(case)
        if status := case.validation.statuses[0] if (wrong := self.bug(case)) is None else wrong:
            raise StatusError(status)
        return {}


def of_invalid_calls(bug):
    suite = [each for each in load_cases(ops="leaky_relu") if each.validation.statuses]
    suite = [each for each in suite if "can_cast" not in each.validation.broken]  # an earlier CANN answers otherwise
    return triggers(ran(bug, suite, kind=Careless)[0])


def test_a_missing_check_is_confirmed():
    found = of_invalid_calls(lambda case: 0 if case.validation.broken == ("max_rank",) else None)
    assert found == [("the broken rule max_rank", "confirmed")]


def test_a_check_that_misses_one_dtype_is_not_said_to_be_missing():
    def bug(case):
        return 0 if case.validation.broken == ("dtype",) and case.main_input.dtype.name == "int32" else None

    assert of_invalid_calls(bug) == [("dtype int32 and the broken rule dtype", "confirmed")]


def test_two_checks_with_one_wrong_status_are_two_findings_and_all_checks_are_one():
    found = of_invalid_calls(lambda case: 7 if case.validation.broken in (("max_rank",), ("out_shape",)) else None)
    assert found == [("the broken rule max_rank", "confirmed"), ("the broken rule out_shape", "confirmed")]
    found = of_invalid_calls(lambda case: 7 if case.validation.statuses == (161002,) else None)
    assert found == [("the expected status 161002", "confirmed")]


@pytest.mark.slow
def test_the_calls_do_not_depend_on_the_order_of_the_cases(explained):
    [first], [second] = explained.findings, ran(long_rows, cases()[::-1])[0].findings
    assert replace(first.trigger, shrunk=None) == second.trigger


def test_a_fault_that_comes_and_goes_is_not_confirmed():
    chance = random.Random(1)
    report = ran(lambda case: chance.random() < 0.85 and long_rows(case))[0]
    assert {each.is_confirmed for each in report.findings} == {False}


def test_a_flip_that_meets_another_failure_confirms_nothing():
    overrun = Diagnosis("fail", "overrun", "y: 1 byte was overwritten at offset 0 after the end of its 2 bytes")
    seen = {case.inputs["x"].shape for case in cases()}
    report = ran(lambda case: long_rows(case) or (case.inputs["x"].shape not in seen and overrun))[0]
    assert not any(each.is_confirmed and Condition.parsed(LONG_ROWS) in each.conditions for each in report.findings)


def test_a_bug_is_not_said_to_be_everywhere_because_another_hides_the_passes():
    wide, narrow = (Diagnosis("fail", reason, "it went wrong") for reason in ("crash", "device_error"))
    report = ran(lambda case: narrow if long_rows(case) else wide)[0]
    assert not next(each for each in report.findings if each.results[0].reason == "device_error").is_confirmed


def after_the_cases(then):
    """A bug that is `long_rows` in the run, and `then` in the extra calls."""
    count = iter(range(10**6))
    return lambda case: long_rows(case) if next(count) < len(cases()) else then(case)


def interrupt(case):
    raise KeyboardInterrupt


@pytest.mark.parametrize(
    ("then", "most_calls", "is_interrupted"),
    [
        (lambda case: Diagnosis("error", "device_dead", "it stays dead"), 1, False),
        (lambda case: None, 2, False),
        (lambda case: time.sleep(60), 1, False),
        (interrupt, 1, True),
    ],
    ids=["dead", "gone", "hang", "ctrl-c"],
)
def test_trouble_in_the_extra_calls_leaves_the_run_whole(tmp_path, then, most_calls, is_interrupted):
    report, ending, calls = ran(after_the_cases(then), explain=2, out=tmp_path)
    assert (ending.interrupted, ending.trouble, report.problems) == (is_interrupted, "", ["3 failed"])
    assert len(calls) - len(cases()) <= most_calls
    assert triggers(report_of(read_run(tmp_path))) == [("row_length >= 300", "only correlated")]


def test_no_extra_call_after_the_first_failure_with_x():
    report, _, calls = ran(long_rows, stop_at_first=True)
    assert len(calls) == sum(each.reason != "not_run" for each in report.results) < len(cases())


@pytest.mark.parametrize("seconds", [-1, float("nan"), float("inf")])
def test_a_bad_time_is_refused(seconds):
    with pytest.raises(InputError, match="--explain takes"):
        Course(explain=seconds)


def as_a_user():
    return {name: value for name, value in os.environ.items() if name != "OPGOLD_EXPLAIN"}


def exp_by(script, folder):
    """The flags for three cases and a program that should compute exp."""
    suite = "op: exp\nbase: {dtype: float32, shape: [3, 5]}\nvary: {shape: [[2, 40], [90]]}\n"
    (folder / "exp.yaml").write_text(suite)
    (folder / "exp.sh").write_text(script)
    command = f"sh {folder}/exp.sh {{self}} {{out}}"
    return ["run", folder / "exp.yaml", "--backend", "exec", "--command", command, "-j", 1, "--out", folder / "out"]


def test_by_default_the_failures_of_a_program_are_tested_and_shrunk(tmp_path):
    ending = spawn(*exp_by('cp "$1" "$2"', tmp_path), env=as_a_user())
    [finding] = report_of(read_run(tmp_path / "out")).findings
    assert (ending.returncode, finding.trigger.is_reproduced, "SHRUNK to self" in ending.stdout) == (1, True, True)


@pytest.mark.slow
@pytest.mark.parametrize("is_interrupted", [False, True], ids=["hang", "ctrl-c"])
def test_by_default_a_hang_in_the_extra_calls_ends_with_whole_reports(tmp_path, is_interrupted):
    script = f"""
        echo >> {tmp_path}/calls
        [ $(wc -l < {tmp_path}/calls) -le 3 ] || {{ echo $$ > {tmp_path}/hangs; exec sleep 900; }}
        cp "$1" "$2"
    """
    words = [OPGOLD, *map(str, exp_by(script, tmp_path)), "--repeat", "1", "--timeout", "900"]
    with subprocess.Popen(words, env=as_a_user(), **AS_IN_A_TERMINAL) as process:
        while not (tmp_path / "hangs").exists() and process.poll() is None:
            time.sleep(0.1)
        if is_interrupted:
            os.killpg(process.pid, signal.SIGINT)
        assert process.wait(200) == (130 if is_interrupted else 1)
    assert [each["outcome"] for each in result_rows(tmp_path / "out").values()] == ["fail"] * 3
    assert "mismatch" in (tmp_path / "out/report.html").read_text(encoding="utf-8")
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "hangs").read_text()), 0)


@pytest.mark.slow
def test_shards_on_workers_merge_into_one_confirmed_finding_whose_command_fails(tmp_path):
    flags = ["--backend", "sim", "--op", "pad_v2", "--fault", "complex_pad_refused", "-j", 1]
    for shard, seconds in ((1, 600), (2, 0)):
        ending = spawn("run", *flags, "--shard", f"{shard}/2", "--explain", seconds, "--out", tmp_path / str(shard))
        assert (ending.returncode, "confirmed by" in ending.stdout) == (1, bool(seconds))
    spawn("merge", tmp_path / "1", tmp_path / "2", "--out", tmp_path / "all")
    (tmp_path / "1").rename(tmp_path / "gone")
    assert {each["finding"] for each in result_rows(tmp_path / "all").values()} == {
        "",
        "pad_v2: 8 wrongly_rejected; all 8 failures have a complex dtype; no passing case has; confirmed",
    }
    [finding] = report_of(read_run(tmp_path / "all")).findings
    words = shlex.split(finding.shrunk.command)
    ending = spawn(*words[words.index("run") :])
    assert (ending.returncode, "1 wrongly_rejected" in ending.stdout) == (1, True)


@pytest.mark.slow
def test_a_sample_of_the_benchmark():
    sample, faults = benchmark.Sample("pad_v2", nightly=10, unseen=30), ["complex_pad_refused", "nondeterministic"]
    counts = benchmark.judged(sample, faults)
    assert (counts["findings"], counts["confirmed"], counts["false"], counts["shared"]) == (2, 2, 0, 0)

    # The oracle objects to a finding that joins two bugs, though each case of the first also meets the second.
    by_reason = {each.results[0].reason: each for each in sample.report(faults).findings}
    refused, unstable = by_reason["wrongly_rejected"], by_reason["nondeterministic"]
    joined = replace(refused, results=tuple(it for it in refused.results + unstable.results if it.elements != 0))
    assert benchmark.causes_of(sample, joined, faults) == set(faults)
    # It also objects to a trigger that is too wide, and to one that is too narrow.
    for texts, why in ((["y.size >= 12"], "and pass"), (["a complex dtype", "x.rank = 7"], "fail without x.rank")):
        claimed = replace(refused, conditions=tuple(map(Condition.parsed, texts)))
        assert why in " ".join(benchmark.why_false(sample, claimed, faults))
