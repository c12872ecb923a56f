"""The page, the summary and the workbook with --lang zh."""

import re
from dataclasses import replace

import openpyxl
import pytest

from opgold import load_cases, run_cases
from opgold.reports.analysis.known import KnownFailure, KnownFailures, UpstreamDefect
from opgold.reports.analysis.report import report_of
from opgold.reports.analysis.trend import trend_of
from opgold.reports.records import folder
from opgold.reports.records.run_info import Budgeted
from opgold.reports.writers.files import write_reports
from opgold.reports.writers.language.catalogue import language_named
from opgold.reports.writers.page.writing import write_page
from tests.nights.helpers import result, stored
from tests.timing.test_slowdowns import factor, night

CHINESE = language_named("zh")
# Two plain words in a row. An id has an underscore, a digit or a slash, or stands alone.
ENGLISH = re.compile(r"(?<![\w/.-])[A-Za-z][a-z']*[:;]? [a-z]{2,}(?![\w/.(\[-])", re.ASCII)
# Commands, and the simulated library's own error.
NOT_ENGLISH = re.compile(r"(opgold (run|ops|diff)|expected axis) [^\n`]*")
ALL_TEXT = """() => [document.title, ...[...document.querySelectorAll("body *:not(script, noscript)")].flatMap((it) => [
    it.title, it.ariaLabel, it.placeholder, ...[...it.childNodes].map((node) => node.data)])].join("\\n")"""


def english_in(text):
    return sorted({line for line in NOT_ENGLISH.sub("", text).splitlines() if ENGLISH.search(line)})


def assert_chinese(text):
    assert not english_in(text), "\n".join(english_in(text))


@pytest.fixture(scope="module")
def nights(tmp_path_factory):
    """Real failures of the simulated device, together with made-up results for each other kind of section."""
    out, cases = tmp_path_factory.mktemp("chinese"), load_cases(ops="repeat_interleave_grad")
    run_cases(cases, "sim", out=out, faults=["zero_repeats_inner_axis", "wrong_status"], lang="zh", explain=2)
    real, usual = folder.read_run(out), night(0, ops=2)
    slow = night(1, usual, factor(lambda op, *_: op == 0), ops=2)
    defect = UpstreamDefect(
        "flaw", "aclnnIndexFillTensor converts its value to float32 internally.", "a.cpp (only read in the source)"
    )
    entries = KnownFailure("conv2d/known", "待修复", "k.yaml:1"), KnownFailure("conv2d/mended", "待修复", "k.yaml:2")
    histories = {
        "known": "FFF",
        "mended": "F..",
        "flaky": "F.F",
        "fixed": ".F.",
        "skipped": "..s",
        "gone": "..",
        "flaw": "..F",
    }
    runs = []
    for day, timed in enumerate((usual, usual, slow)):
        outcomes = {
            name: {"F": "fail", ".": "pass", "s": "skip"}[each[day]] for name, each in histories.items() if each[day:]
        }
        made_up = [
            result(name, outcome, defect_triggers="flaw" * (name == "flaw")) for name, outcome in outcomes.items()
        ]
        results = [*(real.results if day == 2 else ()), *made_up, *timed.results]
        budget = Budgeted(seconds=60, left_out={"softmax": 3}, incomplete=("softmax",))
        info = replace(
            real.info, timing="cold", known=KnownFailures(entries, (defect,)), budget=budget if day == 2 else None
        )
        runs.append(replace(real, info=info, results=results, traits={**real.traits, **timed.traits}))
    return runs


def test_the_check_sees_english(nights, show, tmp_path):
    write_page(report_of(nights[2], nights[1]), tmp_path / "report.html")
    assert len(english_in(show(tmp_path / "report.html").evaluate(ALL_TEXT))) > 100


def test_no_english_is_left_in_a_page_with_every_section(nights, show, tmp_path):
    write_page(report_of(nights[2], nights[1]), tmp_path / "report.html", trend_of(nights), CHINESE)
    page = show(tmp_path / "report.html", "#cases?open=op0/1&open=conv2d/flaw&text=op0")
    sections = ["trend", "findings", "changes", "known", "defects", "untested", "matrix", "accuracy", "speed", "cases"]
    assert page.locator("h2").evaluate_all("all => all.map((it) => it.id)") == sections
    assert page.get_attribute("html", "lang") == "zh-CN"
    for view in ("text=op0&open=op0/1", "page=1&open=conv2d/flaw", "page=2", "night=2&open=conv2d/fixed"):
        page.evaluate("view => { location.hash = `cases?${view}` }", view)
        page.wait_for_function("() => drawnFor === location.hash && !document.querySelector('.evidence:empty')")
        assert_chinese(page.evaluate(ALL_TEXT))
    page.goto((tmp_path / "report.html").as_uri() + "#cases?text=失败 unwritten")
    page.wait_for_function("() => document.getElementById('shown').textContent.includes('共 5 个')")


def test_the_summary_and_the_workbook_are_chinese_and_the_record_is_not(nights, tmp_path):
    for name, language in {"zh": CHINESE, "en": language_named("en")}.items():
        (tmp_path / name).mkdir()
        write_reports(report_of(replace(nights[2], folder=tmp_path / name), nights[1]), language)
    for name in (folder.RUN, folder.JOURNAL, folder.CSV, folder.OUTPUTS_CSV, folder.JUNIT):
        assert (tmp_path / "zh" / name).read_bytes() == (tmp_path / "en" / name).read_bytes()
    assert_chinese((tmp_path / "zh/summary.md").read_text(encoding="utf-8"))
    workbook = openpyxl.load_workbook(tmp_path / "zh/results.xlsx")
    assert workbook.sheetnames == ["概要", "统计", "问题", "变化", "上游缺陷", "精度", "性能", "用例"]
    cells = (cell for sheet in workbook for row in sheet.values for cell in row if isinstance(cell, str))
    assert_chinese("\n".join(cells))
    assert [cell.value for cell in workbook["用例"][1]][:4] == ["case", "backend", "counted_as", "reason"]
    assert workbook["统计"].column_dimensions["A"].width > 20


def test_report_writes_a_stored_run_in_either_language(nights, opgold, tmp_path):
    assert "非真机结果" in (nights[0].folder / "summary.md").read_text(encoding="utf-8")
    for lang, words in {"en": "not a device result", "zh": "非真机结果"}.items():
        assert opgold("report", nights[0].folder, "--lang", lang, "--out", tmp_path).returncode == 0
        assert all(words in (tmp_path / name).read_text(encoding="utf-8") for name in ("summary.md", "report.html"))


def test_merge_takes_the_language(opgold, tmp_path):
    shard = stored(tmp_path / "shard", [result("base")], shard=(1, 1))
    assert opgold("merge", shard, "--lang", "zh", "--out", tmp_path / "whole").returncode == 0
    assert "测试通过" in (tmp_path / "whole/summary.md").read_text(encoding="utf-8")
