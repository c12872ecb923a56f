"""Users' YAML in other encodings than UTF-8, and terminals that lack Chinese."""

import os

import pytest

from opgold import load_results
from opgold.reports.analysis.symptoms import Symptom
from opgold.reports.records.triggers import Shrunk, Trigger, as_json, from_json
from opgold.system.text import read_text
from tests.helpers import spawn
from tests.nights.helpers import result

CASES = "# 中文注释\nop: softmax\ncases:\n  small: {self: {dtype: float16, shape: [2, 8]}, dim: 1}\n"
KNOWN = "- {case: softmax/small, backend: all, soc: all, reason: 精度问题待修复}\n"
TOLERANCES = "# 容差\ndtypes: {float16: {ulp: 2}}\n"
IN_GBK = "结果".encode("gbk").decode(errors="surrogateescape")  # a name from an archive that Windows made
FILES = {"": CASES, "--known-failures": KNOWN, "--tolerances": TOLERANCES}


def arguments(folder, in_gbk):
    words = ["run", "-j1", "--out", folder / "out"]
    for flag, text in FILES.items():
        (file := folder / f"file{flag}.yaml").write_bytes(text.encode("gbk" if flag in in_gbk else "utf-8"))
        words += filter(None, [flag, file])
    return words


@pytest.mark.parametrize("flag", FILES)
def test_gbk_without_the_flag_names_the_cause(opgold, tmp_path, flag):
    ending = opgold(*arguments(tmp_path, [flag]))
    assert ending.returncode == 2
    assert f"file{flag}.yaml:1: not UTF-8 text" in ending.stderr
    assert "--encoding gbk" in ending.stderr


def test_gbk_files_and_names_on_a_terminal_that_has_only_ascii(tmp_path):
    (tmp_path := tmp_path / IN_GBK).mkdir()
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    ending = spawn(*arguments(tmp_path, FILES), "--encoding", "gbk", "--lang", "zh", env=ascii_only)
    assert ending.returncode == 0, ending.stderr
    [row] = load_results(tmp_path / "out").itertuples()
    assert ("精度问题待修复" in row.known, "--encoding gbk" in row.rerun, row.budget[0]) == (True, True, "2")
    assert "非真机结果" in (tmp_path / "out/report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("saved_as", ["gbk", "utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", ["原因: 精度", "reason: 准", "plain"])  # the bytes of 准 in GBK are valid UTF-8
def test_files_of_several_encodings_may_stand_together(tmp_path, text, saved_as):
    (tmp_path / "file").write_bytes(text.encode(saved_as))
    assert read_text(tmp_path / "file", "gbk") == text


def test_a_trigger_is_stored_though_its_folder_has_such_a_name():
    shrunk = Shrunk(file="x.yaml", call="x", command=f"opgold run {IN_GBK}/x.yaml")
    trigger = Trigger(op="x", expect="ok", symptom=Symptom.of(result("x", "fail")), case="x/x", calls=1, shrunk=shrunk)
    assert from_json(as_json([trigger]))[0].shrunk.command.endswith("?/x.yaml")
