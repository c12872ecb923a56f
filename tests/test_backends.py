"""A backend from another package, installed by pip, with no edit of opgold. It is the example of docs/backends.md."""

import json
import os
import re
import subprocess
import sys

import pytest

from tests.helpers import ROOT, result_rows, spawn

PAGE = (ROOT / "docs/backends.md").read_text(encoding="utf-8")
MORE = """

from opgold.backends import Abilities, StatusError


class Strict(NumpyBackend):
    abilities = Abilities(statuses=True)

    def compute(self, case, inputs):
        if inputs["self"].ndim > 8:
            raise StatusError(161002)
        return super().compute(case, inputs)


class Silent(Backend):
    def compute(self, case, inputs):
        return {}
"""
ENTRIES = """
strict = "numpy_backend:Strict"
silent = "numpy_backend:Silent"
broken = "numpy_backend:Nothing"
cpu = "numpy_backend:Silent"
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """An environment in which the package is installed."""
    source, site = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("site")
    code, project = (re.search(rf"(?s)```{kind}\n(.*?)```", PAGE)[1] for kind in ("python", "toml"))
    (source / "numpy_backend.py").write_text(code + MORE)
    (source / "pyproject.toml").write_text(project + ENTRIES)
    install = ["install", "--quiet", "--no-index", "--no-deps", "--no-build-isolation", "--target", site, source]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    return os.environ | {"PYTHONPATH": str(site)}


def in_python(installed, expression):
    code = f"import opgold\ncases = opgold.load_cases(ops='exp')\nprint(({expression}).to_json(orient='records'))"
    ended = subprocess.run([sys.executable, "-c", code], env=installed, capture_output=True, text=True, check=True)
    return {row["case"]: row for row in json.loads(ended.stdout)}


def test_it_runs_cases_and_is_no_device_result(installed, tmp_path):
    ended = spawn("run", "--backend", "numpy", "--op", "exp", "--op", "tanh", "--out", tmp_path, env=installed)
    rows = result_rows(tmp_path)
    assert (ended.returncode, "not a device result" in ended.stdout) == (0, True), ended.stdout + ended.stderr
    assert {(row["backend"], row["on_device"]) for row in rows.values()} == {("numpy", "False")}
    kinds = {(row["op"], row["expect"], row["outcome"], row["reason"]) for row in rows.values()}
    assert kinds >= {("exp", "ok", "pass", ""), ("exp", "reject", "skip", "no_statuses")}
    assert {kind[2:] for kind in kinds if kind[:2] == ("tanh", "ok")} == {("skip", "not_supported")}


def test_its_option_reaches_the_workers_and_the_rerun_command(installed, tmp_path):
    ended = spawn("run", "--backend", "numpy", "--terms", 3, "--case", "exp/base", "--out", tmp_path, env=installed)
    [row] = result_rows(tmp_path).values()
    assert (ended.returncode, row["reason"], "--terms 3" in row["rerun"]) == (1, "mismatch", True)
    assert "--terms" in spawn("run", "--backend", "numpy", "--help", env=installed).stdout
    assert spawn("run", "--terms", 3, "--case", "exp/base", "--out", tmp_path, env=installed).returncode == 2


def test_with_statuses_it_gets_the_negative_cases(installed):
    rows = in_python(installed, "opgold.run_cases(cases, 'strict')")
    reasons = {row["rules"]: (row["outcome"], row["reason"]) for row in rows.values() if row["expect"] == "reject"}
    assert (reasons["max_rank"], reasons["out_shape"]) == (("pass", ""), ("fail", "wrongly_accepted"))


def test_no_output_is_no_pass_and_a_bundled_backend_is_not_replaced(installed):
    outcomes = [
        in_python(installed, f"opgold.run_cases(cases[:1], {name!r})")["exp/base"] for name in ("silent", "cpu")
    ]
    assert [(row["outcome"], row["reason"]) for row in outcomes] == [("fail", "unwritten"), ("pass", "")]


def test_a_broken_entry_point_is_named(installed, tmp_path):
    ended = spawn("run", "--backend", "broken", "--out", tmp_path, env=installed)
    assert (ended.returncode, "broken (numpy_backend:Nothing) cannot be loaded" in ended.stderr) == (2, True)


def test_nothing_but_the_registry_knows_a_backend_by_its_name():
    sources = [path for name in ("opgold", "reports", "runners", "cases") for path in (ROOT / name).rglob("*.*")]
    test = re.compile(r"""backend(\.name)? *(==|!=|(not )?in) *\(?["'](cpu|aclnn|sim)\b|isinstance\([^)]*Backend\)""")
    assert [path for path in sources if path.suffix in (".py", ".html") and test.search(path.read_text("utf-8"))] == []
