"""Text stays text in every file of a run, and stored results open again."""

import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import openpyxl
import pandas as pd
import pytest
from markdown_it import MarkdownIt

import opgold
from opgold.golden.store.fingerprint import identity
from opgold.reports.analysis.frame import accuracy, outputs_frame
from opgold.reports.records.folder import begin
from tests.helpers import load, result_rows
from tests.nights.helpers import HOSTILE, output, result, run_info, stored

STORED = Path(__file__).parent.parent / "stored"


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    results = [result(f"用例<b>{at}", "fail", f"reason{at}", message=text) for at, text in enumerate(HOSTILE)]
    return stored(tmp_path_factory.mktemp("hostile"), results)


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("=1+1", "'=1+1"),
        ("@A1", "'@A1"),
        ("-1+cmd", "'-1+cmd"),
        ("\uff1d1+1", "'\uff1d1+1"),
        ("-1", "-1"),
        ("-inf", "-inf"),
        ('用,"例\n', '用,"例\n'),
        ("a\r=1+1", "a\r=1+1"),
        ("a\0b\x1b", "a\ufffdb\x1b"),
    ],
)
def test_csv(tmp_path, text, cell):
    [row] = result_rows(stored(tmp_path, [result("it", "fail", message=text)])).values()
    assert row["message"] == cell
    assert opgold.load_results(tmp_path)["message"][0] == text
    assert ElementTree.parse(tmp_path / "junit.xml").find(".//failure") is not None


def test_xml(hostile):
    cases = list(ElementTree.parse(hostile / "junit.xml").iter("testcase"))
    assert [case.find("failure").get("message") for case in cases] == HOSTILE
    assert cases[0].get("name") == "conv2d/用例<b>0"


def test_excel(hostile):
    workbook = openpyxl.load_workbook(hostile / "results.xlsx")
    cells = [cell for sheet in workbook for row in sheet.iter_rows() for cell in row]
    assert {cell.data_type for cell in cells} == {"s", "n"}
    assert not any(cell.hyperlink for cell in cells)
    cases = pd.read_excel(hostile / "results.xlsx", "Cases")
    # openpyxl leaves the escape of a literal _x0041_ in place, which Excel undoes.
    assert [text.rstrip().replace("_x005F", "") for text in cases["message"]] == HOSTILE
    assert cases["case"][0] == "conv2d/用例<b>0"
    assert "not a device result" in workbook["Summary"]["B1"].value


def test_markdown(hostile):
    tokens = MarkdownIt("commonmark").enable("table").parse((hostile / "summary.md").read_text(encoding="utf-8"))
    spans = [span for token in tokens for span in token.children or ()]
    assert {span.type for span in spans} <= {"text", "code_inline", "strong_open", "strong_close", "hardbreak"}
    code = [span.content for span in spans if span.type == "code_inline"]
    assert all(text.replace("\n\n", " ") in code for text in HOSTILE)
    assert "cpu backend: not a device result" in code


def test_markdown_fits_a_comment(tmp_path):
    long = {"message": "长" * 50_000, "rerun": "x" * 50_000}
    stored(tmp_path, [result("it", "fail", op=f"op{at}", **long) for at in range(100)])
    assert len((tmp_path / "summary.md").read_text(encoding="utf-8")) < 65_536


def test_accuracy_has_the_worst_figures_and_keeps_hf32_apart():
    failing = output(verdict="fail", bad=2, tolerance_used=3, mare=0.5)
    outputs = [output(tolerance_used=0.25), failing, output(dtype="float32", hf32=True), output(dtype="float32")]
    table = accuracy(outputs_frame([result("a", outputs=tuple(outputs)), result("negative", checked="contract")]))
    assert list(table["dtype"]) == ["float16", "float32", "float32 in HF32"]
    names = ["outputs", "failing", "elements", "bad", "mare", "most_tolerance_used", "ulp_to_0.5"]
    assert list(table.loc[0, names]) == [2, 1, 8, 2, 0.5, 0.25, 6]


def test_the_frame_is_typed_and_loses_nothing(tmp_path):
    odd = result("007", "fail", level="NA", status=161002, rmse=float("inf"), outputs=(output(), output(output="z")))
    frame = opgold.load_results(str(stored(tmp_path, [odd, result("skipped", "skip")], seed=2**63 - 1)))
    assert list(frame.columns) == list(result_rows(tmp_path)["conv2d/007"])
    kinds = [str(frame[name].dtype) for name in ("level", "status", "rmse", "on_device")]
    assert kinds == ["string", "Int64", "float64", "bool"]
    assert list(frame.loc[0, ["level", "status", "rmse", "seed"]]) == ["NA", 161002, float("inf"), 2**63 - 1]
    assert frame["status"][1] is pd.NA
    assert list(opgold.load_results(tmp_path, per_output=True)["output"]) == ["y", "z"]


def test_an_unfinished_run_loads_with_a_warning(tmp_path):
    begin(tmp_path, run_info(suite_size=3), [result("a")])
    with pytest.warns(UserWarning, match="has not finished: it has 1 of 3 cases"):
        assert list(opgold.load_results(tmp_path)["case"]) == ["conv2d/a"]


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("run.json", lambda text: text.replace('"format": 1', '"format": 2'), "has format 2, but .* upgrade it"),
        ("run.json", lambda text: text[:40], "is not JSON"),
        ("run.json", lambda text: "[]", "does not describe a run"),
        ("run.json", lambda text: text.replace('"seed": 0', '"seed": []'), "run.json: seed: "),
        ("run.json", lambda text: text.replace("2026-01-01", "last night"), "run.json: started: "),
        ("results.jsonl", lambda text: text[:-20], "results.jsonl:2: the line is damaged"),
        ("results.jsonl", lambda text: text.partition("\n")[0], "has 1 results of 1 cases, but the run had 2"),
        ("results.jsonl", lambda text: text.replace("conv2d/b", "conv2d/a"), "has 2 results of 1 cases"),
        ("results.jsonl", lambda text: text.replace("conv2d/b", "../../b"), "results.jsonl:2: the line is damaged"),
    ],
)
def test_a_damaged_run_is_refused(tmp_path, name, change, message):
    path = stored(tmp_path, [result("a"), result("b")]) / name
    path.write_text(change(path.read_text()))
    with pytest.raises(ValueError, match=message):
        opgold.load_results(tmp_path)


def test_results_of_format_1_open_whole(tmp_path):
    folder = shutil.copytree(STORED / "results_format_1", tmp_path / "old")
    frame = opgold.load_results(folder)
    for line, row in zip((folder / "results.jsonl").read_bytes().splitlines(), frame.to_dict("records"), strict=True):
        written = {name: value for name, value in json.loads(line).items() if name != "outputs"}
        assert {name: row[name] for name in written} == written
    assert set(frame["outcome"]) == {"pass", "fail", "xfail", "skip"}
    cases = load((folder / "suite.yaml").read_text(), seed=99)
    assert [identity(case) for case in cases] == list(frame["identity"]), "a later run would match none of them"
