"""`opgold` as a script or a notebook uses it."""

import json
import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import opgold as api
from tests.helpers import ROOT

RECORD = {"case", "op", "expect", "rules", "statuses", "api", "api_limits", "attrs", "tensors", "outputs"}
OWN = ROOT / "tests/stored/released/ops"
BY_HAND = """
op: mul
cases:
  it:
    self: {dtype: bfloat16, values: [[1.5, -2], [3, 0.25]]}
    other: {dtype: bfloat16, values: [2, 4]}
"""


def test_load_cases_selects_as_the_command_line_does(opgold):
    cases = api.load_cases(ops=["topk", "PadV2"], soc="ascend910b", seed=3)
    printed = opgold("list", "--op", "topk", "--op", "pad_v2", "--soc", "ascend910b", "--seed", 3, "--json").stdout
    assert [case.record for case in cases] == list(map(json.loads, printed.splitlines()))
    assert {(case.op, case.soc, case.seed) for case in cases} == {(op, "ascend910b", 3) for op in ("topk", "pad_v2")}


@pytest.mark.parametrize("op", ["pad_v2", "split", "softplus"])
def test_a_record_is_the_manifest_without_its_files(op, opgold, tmp_path):
    assert opgold("gen", "--op", op, "--out", tmp_path, "-j", 1).returncode == 0
    for case in api.load_cases(ops=op):
        manifest, record = json.loads((tmp_path / case.id / "manifest.json").read_text()), case.record
        assert record.keys() == RECORD
        inputs = [each for each in manifest.pop("tensors") if each["role"] == "input"]
        without_files = [{key: each[key] for key in each if key not in ("file", "hash")} for each in inputs]
        assert record.pop("tensors") == without_files
        assert record == {key: manifest.get(key, []) for key in record}


def test_the_record_of_a_negative_case(suite):
    [case] = api.load_cases(
        suite("op: softmax\ncases: {it: {self: {dtype: float16, shape: [2]}, dim: 1, expect: reject}}")
    )
    tensor = {"dtype": "float16", "shape": [2], "format": "ND"}
    assert case.record == {
        "case": "softmax/it",
        "op": "softmax",
        "expect": "reject",
        "rules": ["dim_range"],
        "statuses": [161002],
        "api": "aclnnSoftmax",
        "api_limits": [],
        "attrs": {"dim": 1},
        "tensors": [{"name": "self", **tensor, "role": "input", "independent": True}],
        "outputs": [{"name": "out", **tensor}],
    }


def test_a_record_needs_no_data(suite):
    [case] = api.load_cases(suite("op: exp\nbase: {dtype: float32, shape: [1000000, 1000000]}"))
    assert case.record["outputs"] == [{"name": "out", "dtype": "float32", "shape": [10**6] * 2, "format": "ND"}]


@pytest.mark.parametrize("text", ["op: exp\nbase: {dtype: flaot16, shape: [2]}", "op: [", "op: nothing", None])
def test_a_bad_suite_raises_what_the_command_line_prints(text, suite, opgold, tmp_path):
    path = suite(text) if text else tmp_path / "missing.yaml"
    with pytest.raises(ValueError, match=re.escape(path.name)) as raised:
        api.load_cases(path)
    assert opgold("list", path).stderr == f"opgold: error: {raised.value}\n"


def test_load_golden_gives_arrays_by_name(suite, opgold, tmp_path):
    opgold("gen", suite(BY_HAND), "--out", tmp_path / "g")
    stored = api.load_golden(tmp_path / "g/mul/it")
    assert (stored.id, stored.inputs.keys(), stored.goldens["out"].dtype.name) == (
        "mul/it",
        {"self", "other"},
        "bfloat16",
    )
    assert stored.goldens["out"].astype(np.float32).tolist() == [[3, -8], [6, 1]]
    (tmp_path / "g/mul/it/out.bin").write_bytes(bytes(8))
    with pytest.raises(ValueError, match=r"out\.bin"):
        api.load_golden(tmp_path / "g/mul/it")


def test_a_run_changes_no_folder_and_no_environment(tmp_path, monkeypatch):
    folder = shutil.copytree(OWN, tmp_path / "my: ops")
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setattr(os, "chdir", None)
    before = dict(os.environ)
    frame = api.run_cases(api.load_cases(ops=[folder, "hypot"]), "sim")
    assert (set(frame["op"]), set(frame["outcome"]), set(frame["on_device"])) == ({"hypot"}, {"pass"}, {False})
    assert (dict(os.environ), list(Path().iterdir())) == (before, [])
    with pytest.raises(ValueError, match="unknown operator"):
        api.load_cases(ops="hypot")


def test_a_planted_fault_is_a_row_of_the_frame_that_is_also_stored(tmp_path):
    cases = api.load_cases(ops="repeat_interleave_grad")
    frame = api.run_cases(cases, "sim", faults=["zero_repeats_inner_axis"], out=tmp_path)
    assert frame["reason"][frame["outcome"] == "fail"].tolist() == ["unwritten"] * 5
    assert frame.equals(api.load_results(tmp_path))


def test_an_edit_is_seen_by_the_next_load(tmp_path):
    folder = shutil.copytree(OWN, tmp_path / "ops")

    def outcomes():
        return set(api.run_cases(api.load_cases(folder / "hypot.yaml", ops=folder))["outcome"])

    assert outcomes() == {"pass"}
    source = folder / "hypot.py"
    source.write_text(source.read_text().replace("self.hypot(other)", "self.hypot(other) * 1.01"))
    assert outcomes() == {"fail"}


def test_an_exception_in_a_reference_names_its_file_and_line(tmp_path):
    folder = shutil.copytree(OWN, tmp_path / "ops")
    source = folder / "hypot.py"
    source.write_text(source.read_text().replace("np.hypot(self, other)", "np.hypot(self, other).nothing"))
    frame = api.run_cases(api.load_cases(ops=[folder, "hypot"])[:1])
    assert frame["reason"][0] == "golden_error"
    assert frame["message"][0].startswith(f"{source}:10: AttributeError")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"backend": "gpu"}, "unknown backend"),
        ({"faults": ["x"]}, "of the sim backend"),
        ({"polcy": 1}, "unknown option"),
    ],
)
def test_bad_arguments_of_a_run_are_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        api.run_cases(api.load_cases(ops="exp"), **options)
