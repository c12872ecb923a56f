import subprocess
import sys
from xml.etree import ElementTree

import pytest

from opgold.reports.analysis.report import report_of
from opgold.session.known_file import read_known
from opgold.system.errors import InputError
from tests.helpers import result_rows, spawn
from tests.nights.helpers import result, run_of

KNOWN = """\
- {case: conv2d/a, backend: cpu, soc: ascend950, reason: 已知问题}
- {case: [conv2d/b*, "conv2d/c[1]"], backend: [CPU, sim], soc: all, reason: tail, fails_as: mismatch}
- {case: "*", backend: aclnn, soc: ascend950, reason: another backend}
- {case: "*", backend: cpu, soc: ascend910b, reason: another SoC}
"""


@pytest.fixture
def judged(suite):
    known = read_known(suite(KNOWN))("cpu", "ascend950")
    return lambda *results, **info: report_of(run_of(results, known=known, **info))


@pytest.mark.parametrize(
    ("name", "outcome", "reason", "becomes"),
    [
        ("a", "fail", "crash", "xfail"),
        ("a", "error", "crash", "error"),
        ("b1", "fail", "mismatch", "xfail"),
        ("b1", "fail", "overrun", "fail"),
        ("c[1]", "fail", "mismatch", "xfail"),
        ("other", "fail", "mismatch", "fail"),
        ("other", "xfail", "mismatch", "fail"),  # its entry has been removed since
    ],
)
def test_what_an_entry_excuses(judged, name, outcome, reason, becomes):
    report = judged(result(name, outcome, reason, known="before" if outcome == "xfail" else ""))
    assert (report.results[0].outcome, report.results[0].reason) == (becomes, reason)
    assert report.is_green == (becomes == "xfail")


def test_an_entry_that_no_longer_fails_is_flagged(judged):
    report = judged(result("a"), result("b1", "fail"), result("b2"))
    assert [(each.entry.case, str(each), each.is_stale) for each in report.standings] == [
        ("conv2d/a", "no longer fails: remove the entry", True),
        ("conv2d/b*", "1 still failing, 1 passing", False),
        ("conv2d/c[1]", "matches no case of this run", False),
    ]
    assert [each.known for each in report.results] == ["no longer fails: remove the entry (已知问题)", "tail", ""]
    assert judged(result("a", "skip")).stale == []


def test_a_shard_cannot_call_a_pattern_stale(judged):
    assert [each.entry.case for each in judged(result("a"), result("b2"), shard=(1, 2)).stale] == ["conv2d/a"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("- {case: a/b, backend: sim, soc: all}", "suite.yaml:1: .*missing 'reason'"),
        ("- {case: a/b, reason: r}", "missing 'backend', 'soc'"),
        ("- case: a/b\n  backend: sim\n  soc: all\n  reason: #12", "suite.yaml:4: .*starts with # needs quotes"),
        ("- {case: a/b, backend: npu, soc: all, reason: r}", "unknown backend 'npu'"),
        ("- {case: a/b, backend: sim, soc: 950, reason: r}", "did you mean 'ascend950'"),
        ("- {case: a/b, backend: sim, soc: all, reason: r, fails_as: mismach}", "did you mean 'mismatch'"),
        ("- {case: base, backend: sim, soc: all, reason: r}", "starts with its operator"),
        ("- {case: [], backend: sim, soc: all, reason: r}", "the list is empty"),
        ("- case: */base", "starts with \\* needs quotes"),
        ("case: a/b", "expected a list"),
    ],
)
def test_a_bad_file(suite, text, message):
    with pytest.raises(InputError, match=message):
        read_known(suite(text))


def test_a_file_may_have_been_emptied(suite):
    assert read_known(suite("# all fixed\n"))("sim", "ascend950").entries == ()


ON_SIM = """\
- {case: pad_v2/base, backend: sim, soc: ascend950, reason: 越界}
- {case: pad_v2/rank-1, backend: sim, soc: ascend950, reason: was wrong once}
"""


def test_a_run_with_known_failures_is_green_and_goes_on(suite, tmp_path):
    flags = ["--backend", "sim", "--op", "pad_v2", "--fault", "overrun=pad_v2/base", "-x", "-j", "1"]
    ending = spawn("run", *flags, "--known-failures", suite(ON_SIM), "--out", tmp_path)
    rows = result_rows(tmp_path)
    assert (ending.returncode, "not_run" in {row["reason"] for row in rows.values()}) == (0, False)
    assert [rows["pad_v2/base"][key] for key in ("outcome", "reason", "known")] == ["xfail", "overrun", "越界"]
    assert "suite.yaml:2: known failure pad_v2/rank-1: no longer fails" in ending.stdout
    assert all("no longer fails" in (tmp_path / name).read_text("utf-8") for name in ("report.html", "summary.md"))
    assert ElementTree.parse(tmp_path / "junit.xml").find(".//skipped").get("message") == "known failure: 越界"


def test_plain_pytest_has_them_too(suite, tmp_path):
    cases = suite("op: pad_v2\nbase: {dtype: int8, shape: [2, 2]}\nvary: {rank: [1]}", "cases.yaml")
    options = ["--opgold-backend=sim", "--opgold-fault=overrun=pad_v2/base", f"--opgold-known-failures={suite(ON_SIM)}"]
    command = [sys.executable, "-m", "pytest", "-p", "opgold.pytest_plugin", cases.name, *options]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert all(text in printed for text in ("1 passed, 1 xfailed", "pad_v2/rank-1: no longer fails")), printed
