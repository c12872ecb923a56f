"""Chips are data. Each borrows from a SoC whose contracts are tested elsewhere, so a few cases of each suffice."""

import json
import pickle
import shlex

import pytest

from opgold import load_cases, load_golden, run_cases
from opgold.golden.spec.chips import bundled_chips, chip_named, chip_reporting
from opgold.golden.spec.socs import SOCS
from opgold.runners.backend import Machine
from opgold.session.chips import CHIPS_FILE, ChipChoice
from tests.helpers import CATALOGUE, result_rows, spawn

MINE = """\
my_chip:
  reports: [Ascend999_1*]
  product: 测试卡
  follows: ascend910b
  operators: [pad_v2, CircularPadGrad]
  buffer: 131072
  cores: [13]
"""
CASES = """\
op: pad_v2
cases:
  everywhere: &it {x: {dtype: float16, shape: [2, 3]}, paddings: {dtype: int32, values: [1, 0, 0, 1]}}
  on_a2: {<<: *it, socs: [ascend910b]}
  on_mine: {<<: *it, socs: [my_chip]}
  on_350: {<<: *it, socs: [ascend350]}
"""


@pytest.fixture
def mine(suite):
    return suite(MINE, "my chips.yaml")


def base(op, soc):
    return next(case for case in load_cases(ops=op, soc=soc) if case.expect == "ok")


def test_the_bundled_file_is_consistent():
    chips = bundled_chips().values()
    assert [chip.name for chip in chips if not chip.is_borrowing] == list(SOCS)
    for chip in chips:
        assert chip.evidence
        assert chip_reporting(chip.reports[0].replace("*", "")) is chip
        assert chip.follows in ("", *SOCS)
        assert (chip.operators is not None) == bool(chip.follows and chip.is_borrowing)
        assert [op for op in chip.operators or () if chip.follows not in CATALOGUE.operator_named(op).dtypes] == []


def test_a_borrowing_chip_has_the_same_cases_and_skips_what_upstream_does_not_list():
    own, borrowed = (load_cases(ops="pad_v2", soc=soc) for soc in ("ascend950", "Ascend960DT"))
    assert [case.record for case in borrowed] == [case.record for case in own]
    assert {(case.chip.name, case.soc, case.skip_reason) for case in borrowed} == {("ascend960dt", "ascend950", None)}
    unlisted = load_cases(ops="pad_v2", soc="ascend960pr", tier="nightly")
    assert {case.skip_reason.reason for case in unlisted} == {"unsupported_soc"}
    assert "--soc ascend950 runs it" in unlisted[0].skip_reason.message
    assert not any(case.generated for case in unlisted)


def test_an_operator_of_the_user_runs_on_any_chip():
    assert load_cases(ops=["tests/stored/released/ops", "hypot"], soc="ascend350")[0].skip_reason is None


def test_sizes_follow_the_figures_of_the_chip(mine, suite):
    file = suite("op: pad_v2\nnightly: [edge]\nbase: {dtype: float16, shape: [5], paddings: [[1, 0]]}")
    cases = {soc: load_cases(file, soc=soc, tier="nightly") for soc in (mine, "ascend910b")}
    sizes = [{case.inputs["x"].size for case in each} for each in cases.values()]
    assert [(2 * 13 + 1 in each, 2 * 48 + 1 in each) for each in sizes] == [(True, False), (False, True)]


def test_a_case_file_may_name_a_chip(mine, suite, monkeypatch):
    def names(soc):
        return [case.name for case in load_cases(suite(CASES), soc=soc)]

    assert names(mine) == ["everywhere", "on_a2", "on_mine"]
    with pytest.raises(ValueError, match="unknown SoC 'my_chip'"):
        names("ascend350")
    monkeypatch.setenv(CHIPS_FILE, str(mine))
    assert (names("ascend350"), names("my_chip")[-1]) == (["everywhere", "on_350"], "on_mine")


def test_a_chip_travels_with_its_cases_and_leaves_nothing_behind(mine):
    case = pickle.loads(pickle.dumps(base("pad_v2", mine)))
    mine.unlink()
    frame = run_cases([case], "sim")
    assert (*frame.loc[0, ["outcome", "soc", "chip"]],) == ("pass", "my_chip", "Ascend999_1 (simulated)")
    assert frame.attrs["run"]["soc_description"]["cores"] == [13]
    with pytest.raises(ValueError, match="unknown SoC"):
        load_cases(soc="my_chip")


def test_a_run_on_a_users_chip(mine, suite, tmp_path):
    known = suite("- {case: pad_v2/on_mine, backend: sim, soc: my_chip, reason: seen}", "known.yaml")
    words = ["run", suite(CASES), "--soc", mine, "--backend", "sim", "--fault", "overrun", "--out", tmp_path / "out"]
    ending = spawn(*words, "--known-failures", known, "--tx", "popen")
    rows = result_rows(tmp_path / "out")
    assert [row["outcome"] for row in rows.values()] == ["fail", "fail", "xfail"], ending.stderr
    assert "contract of ascend910b" in ending.stdout
    assert "borrowed for my_chip" in ending.stdout
    assert f"{mine}:my_chip" in shlex.split(rows["pad_v2/on_a2"]["rerun"])
    mine.write_text(MINE.replace("[13]", "[14]"))
    assert "the chip's description" in spawn(*words, "--resume").stderr


def test_a_manifest_names_the_chip_and_needs_no_file_later(mine, opgold, tmp_path):
    assert opgold("gen", "--case", "pad_v2/base", "--soc", mine, "--out", tmp_path / "data", "-j1").returncode == 0
    mine.unlink()
    manifest = load_golden(tmp_path / "data/pad_v2/base").manifest
    assert (manifest["soc"], manifest["follows"]) == ("my_chip", "ascend910b")
    assert opgold("check", tmp_path / "data/pad_v2/base", tmp_path / "data/pad_v2/base/y.bin").returncode == 0
    frame = run_cases([base("pad_v2", "ascend910b")], data=tmp_path / "data")
    assert "made for seed 0 on my_chip, not seed 0 on ascend910b" in frame.message[0]
    opgold("gen", "--case", "pad_v2/base", "--out", tmp_path / "data", "-j1")
    assert "follows" not in json.loads((tmp_path / "data/pad_v2/base/manifest.json").read_bytes())


@pytest.mark.parametrize(
    ("reported", "asked", "chip", "borrower"),
    [
        ("Ascend950DT_9591", None, "ascend950", ""),
        ("Ascend350_354f", None, "ascend350", "ascend350"),
        ("Ascend350_354f", "ascend950", "ascend950", "Ascend350_354f"),
        ("Ascend035A", "ascend310b", "ascend310b", "Ascend035A"),
        ("Ascend999_12", "mine", "my_chip", "my_chip"),
    ],
)
def test_the_chip_of_a_device(mine, reported, asked, chip, borrower):
    choice, machines = ChipChoice.of(mine if asked == "mine" else asked), [Machine(chip=reported)]
    assert (choice.on(machines).name, choice.borrower(choice.on(machines), machines)) == (chip, borrower)


@pytest.mark.parametrize(
    ("reported", "asked", "text"),
    [
        ("Ascend950PR_9599", "ascend350", "is ascend950 to opgold"),
        ("Ascend350_354f", "ascend910b", "has the contract of ascend950"),
        ("Ascend035", None, "no contract for the chip 'Ascend035'"),
        ("Ascend350_354f Ascend950PR_9599", None, "the workers differ"),
        ("Ascend035", "ascend035", "Write `ascend035: {follows: SOC}`"),
    ],
)
def test_a_device_that_is_another_chip(reported, asked, text):
    with pytest.raises(ValueError, match=text):
        ChipChoice.of(asked).on([Machine(chip=each) for each in reported.split()])


def test_a_known_chip_changes_only_in_what_the_file_gives(suite):
    file = suite("ascend350: {operators: all}\nascend910b: {cores: 40}\nascend035: {follows: ascend310b}")
    wider, smaller, small = (ChipChoice.of(f"{file}:{name}").asked for name in ("ascend350", "ascend910b", "ascend035"))
    assert (wider.operators, wider.hardware) == (None, chip_named("ascend350").hardware)
    assert (smaller.is_borrowing, smaller.hardware.cores, small.hardware.buffer) == (False, (40,), 32768)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("follows: ascend950", "the name of the chip comes first"),
        ("it: {cores: [4]}", "missing 'follows'"),
        ("it: {follows: ascend905}", "did you mean 'ascend9"),
        ("it: {follows: ascend035}", "no contract for ascend035"),
        ("it: {follows: ascend950, core: 4}", "did you mean 'cores'"),
        ("it: {follows: ascend950, cores: [0]}", "it.cores"),
        ("it: {follows: ascend950, buffer: 192}", "it.buffer"),
        ("it: {follows: ascend950, operators: [softmx]}", "did you mean 'softmax'"),
        ("it: {follows: ascend950, reports: Ascend1，Ascend2}", "expected one name"),  # noqa: RUF001
        ("ascend950: {follows: ascend910b}", "contracts of its own"),
        ("../x: {follows: ascend950}", "a chip's name"),
        ("a: {follows: ascend950}\nb: {follows: a}", "choose one"),
        ("{}", "describes no chip"),
        ("", "the file is empty"),
    ],
)
def test_a_bad_file_is_named(opgold, suite, text, said):
    ending = opgold("list", "--op", "pad_v2", "--soc", suite(text))
    assert (ending.returncode, said in ending.stderr, "suite.yaml" in ending.stderr) == (2, True, True), ending.stderr


@pytest.mark.parametrize(("saved_as", "told"), [("utf-8-sig", "utf-8"), ("utf-16", "utf-8"), ("gbk", "gbk")])
def test_a_file_as_windows_saves_it(suite, saved_as, told):
    chip = ChipChoice.of(suite(MINE.replace("\n", "\r\n").encode(saved_as)), told).asked
    assert (chip.product, chip.operators) == ("测试卡", ("pad_v2", "circular_pad_grad"))
