"""Operator files, goldens, results and commands of release 0.1.0, which made all of tests/stored/released."""

import shutil
import subprocess
import sys

import pytest

import opgold as api
from tests.helpers import ROOT, files_under, spawn

RELEASED = ROOT / "tests/stored/released"
OPS = [RELEASED / "ops", "hypot", "running_pairs", "scaled_square"]
STORED = sorted(path.parent for path in RELEASED.glob("goldens/*/*/manifest.json"))


def ids_of(folders):
    return ["/".join(folder.parts[-2:]) for folder in folders]


def test_its_operator_files_give_the_same_results():
    then, now = api.load_results(RELEASED / "results"), api.run_cases(api.load_cases(ops=OPS), "sim")
    columns = ["case", "identity", "outcome", "checked", "rules", "api", "elements", "unjudged", "budget"]
    assert len(then) == 51
    assert now[columns].to_csv(index=False) == then[columns].to_csv(index=False)


def test_its_results_are_a_baseline(tmp_path):
    ops = shutil.copytree(RELEASED / "ops", tmp_path / "ops")
    source = ops / "hypot.py"
    source.write_text(source.read_text().replace("self.hypot(other)", "self.hypot(other) * 1.01"))
    api.run_cases(api.load_cases(ops=[ops, *OPS[1:]]), "sim", out=tmp_path / "night")
    failed = (api.load_results(tmp_path / "night")["outcome"] == "fail").sum()
    ended = spawn("diff", RELEASED / "results", tmp_path / "night")
    assert failed > 0
    assert f"{failed} failed ({failed} new" in ended.stdout


def test_its_goldens_replay_unchanged(tmp_path, opgold):
    data = shutil.copytree(RELEASED / "goldens", tmp_path / "goldens")
    cases = [case for case in api.load_cases(ops=OPS) if case.id in ids_of(STORED)]
    assert api.run_cases(cases, data=data)["outcome"].tolist() == ["pass"] * 4
    assert opgold("verify", data).returncode == 0
    assert files_under(data) == files_under(RELEASED / "goldens")


@pytest.mark.parametrize("folder", STORED, ids=ids_of(STORED))
def test_today_makes_the_same_files(folder, tmp_path, opgold):
    [case] = ids_of([folder])
    assert opgold("gen", "--ops", OPS[0], "--case", case, "--out", tmp_path).returncode == 0
    then, now = (api.load_golden(each) for each in (folder, tmp_path / case))
    for side in ("inputs", "goldens"):
        assert {name: each.tobytes() for name, each in getattr(now, side).items()} == {
            name: each.tobytes() for name, each in getattr(then, side).items()
        }


def test_a_bundled_suite_is_found_under_its_released_path(opgold, monkeypatch):
    monkeypatch.chdir(ROOT)
    listed = opgold("list", "--op", "pad_v2").stdout
    assert [opgold("list", path).stdout for path in ("cases/pad_v2.yaml", ROOT / "cases/pad_v2.yaml")] == [listed] * 2
    assert "no such file" in opgold("list", "cases/pad_v9.yaml").stderr
    command = [sys.executable, "-m", "pytest", "--collect-only", "-q", "cases/pad_v2.yaml"]
    assert "pad_v2/base[cpu]" in subprocess.run(command, capture_output=True, text=True, check=True).stdout
