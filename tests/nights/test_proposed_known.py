"""`report --write-known-failures`, and the conditions and symptoms that its entries use."""

import random

import pytest

from opgold.golden.spec.traits import Traits
from opgold.reports.analysis.known import KnownFailures, UpstreamDefect
from opgold.reports.analysis.report import report_of
from opgold.session.known_file import read_known
from opgold.system.errors import InputError
from tests.nights.helpers import HOSTILE, output, result, run_of, stored

WRONG = {"outputs": (output(verdict="fail"),)}


def night(seed, other_bug=lambda dtype, width: None):
    """Rows of float16 are wrong from 256 elements on."""
    chance, results, traits = random.Random(seed), [], {}
    calls = [(f"w{width}-{dtype}", dtype, width) for width in (255, 258 - seed) for dtype in ("float16", "float32")]
    calls += [
        (f"s{seed}-{at}", chance.choice(["float16", "float32"]), chance.randrange(1, 600, 9)) for at in range(200)
    ]
    for name, dtype, width in calls:
        usual = {"outcome": "fail", **WRONG} if dtype == "float16" and width > 255 else {}
        results.append(each := result(name, **(other_bug(dtype, width) or usual)))
        traits[each.case] = Traits(frozenset([f"dtype {dtype}"]), {"x.shape[-1]": width})
    return results, traits


@pytest.fixture
def proposed(opgold, tmp_path):
    def proposed(results, traits):
        stored(tmp_path / "first", results, traits=traits)
        assert opgold("report", tmp_path / "first", "--write-known-failures", tmp_path / "known.yaml").returncode == 0
        return read_known(tmp_path / "known.yaml")("cpu", "ascend950")

    return proposed


def still_failing(known, results, traits):
    return [each for each in report_of(run_of(results, traits=traits, known=known)).results if each.is_bad]


def test_a_night_with_another_seed_shows_only_what_is_new(proposed):
    known = proposed(*night(1))
    assert [entry.case for entry in known.entries] == ["conv2d/*"]
    assert still_failing(known, *night(2)) == []
    for is_hit, bug in [
        (lambda dtype, width: dtype == "float32" and width > 500, {"outcome": "fail", **WRONG}),
        (lambda dtype, width: width > 500, {"outcome": "fail", "reason": "overrun", "message": "y: 1 byte"}),
        (lambda dtype, width: width > 500, {"outcome": "fail", "outputs": (output(output="z", verdict="fail"),)}),
    ]:
        results, traits = night(2, lambda dtype, width, is_hit=is_hit, bug=bug: bug if is_hit(dtype, width) else None)
        hit = [case for case, of in traits.items() if is_hit(min(of.flags).split()[1], of.numbers["x.shape[-1]"])]
        assert [each.case for each in still_failing(known, results, traits)] == hit != []


def test_failures_without_conditions_are_named_exactly(proposed):
    failures = [
        result("c[1]", "fail", message="\n- case: '*'"),
        result(HOSTILE[5], "fail", "overrun", message=HOSTILE[6]),
    ]
    known = proposed([*failures, result("c1"), result("broken", "error")], {})
    assert still_failing(known, failures, {}) == []
    assert len(still_failing(known, [result("c1", "fail"), result("c[1]", "fail", "crash")], {})) == 2


def test_an_existing_file_is_left_alone(opgold, tmp_path):
    (file := tmp_path / "known.yaml").write_text("# mine")
    ending = opgold("report", stored(tmp_path / "first", [result("a", "fail")]), "--write-known-failures", file)
    assert (ending.returncode, "exists" in ending.stderr, file.read_text()) == (2, True, "# mine")


def entry(text):
    return f"- {{case: conv2d/*, backend: cpu, soc: all, reason: r, {text}}}"


@pytest.mark.parametrize(
    ("text", "failure", "becomes"),
    [
        ("when: [dtype float16, 'n＞＝7']", {}, "xfail"),  # noqa: RUF001
        ("when: [dtype float16, n >= 8]", {}, "fail"),
        ("when: anything but dtype float16", {}, "fail"),
        ("when: anything but n = 7", {}, "fail"),
        ("when: m <= 8", {}, "fail"),
        ("expect: reject", {}, "fail"),
        ("fails_as: wrong_status, status: 561103", {"reason": "wrong_status", "status": 561103}, "xfail"),
        ("fails_as: wrong_status, status: 561103", {"reason": "wrong_status", "status": 161001}, "fail"),
        ("fails_as: crash, step: phase 1", {"reason": "crash", "message": "the worker died during phase 1"}, "xfail"),
        ("fails_as: crash, step: phase 1", {"reason": "crash", "message": "the worker died during phase 2"}, "fail"),
        ("fails_as: input_modified, tensors: x", {"reason": "input_modified", "message": "x_1: changed"}, "xfail"),
        ("fails_as: input_modified, tensors: x", {"reason": "input_modified", "message": "x: a; w: b"}, "fail"),
        ("fails_as: input_modified, tensors: x", {"reason": "input_modified", "message": "x: a", **WRONG}, "fail"),
    ],
)
def test_what_a_narrow_entry_excuses(suite, text, failure, becomes):
    known, traits = read_known(suite(entry(text)))("cpu", "ascend950"), Traits(frozenset(["dtype float16"]), {"n": 7})
    assert known.applied(result("a", "fail", **failure), traits).outcome == becomes


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("when: n > 3", "compares a number with =, >= or <="),
        ("when: [{dtype: float16}]", "one text"),
        ("when: [dtype float16\uff0cn >= 8]", "plain comma"),
        ("when: []", "the list is empty"),
        ("status: 161002", "needs `fails_as`"),
        ("fails_as: crash, step: phase1", "did you mean 'phase 1'"),
    ],
)
def test_a_bad_condition_or_symptom(suite, text, message):
    with pytest.raises(InputError, match=message):
        read_known(suite(entry(text)))


def test_an_upstream_defect_does_not_hide_what_a_sanitizer_has_found():
    known = KnownFailures(upstream=(UpstreamDefect("d", "It is wrong.", "e", fails_as=("unwritten",)),))
    endings = ["", "; mssanitizer reports a race"]
    failures = (result("a", "fail", "unwritten", message=f"y: all{more}", defect_triggers="d") for more in endings)
    assert [known.applied(each).outcome for each in failures] == ["xfail", "fail"]
