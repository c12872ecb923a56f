"""report.html in headless Chromium."""

import json
import os
import re
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote, urlparse

import pytest
from playwright.sync_api import expect

from opgold import load_cases, run_cases
from opgold.reports.analysis.known import KnownFailure, KnownFailures
from opgold.reports.analysis.report import report_of
from opgold.reports.analysis.trend import trend_of
from opgold.reports.records.folder import read_run
from opgold.reports.writers.page.writing import write_page
from tests.helpers import ONLY_WITH_KERNELS, spawn
from tests.nights.helpers import HOSTILE, ON_DEVICE, output, result, run_of

PHONE = {"width": 390, "height": 800}
RELEASED = Path(__file__).parents[1] / "stored/released/results"
CALL = {"inputs": "x: float16[2, 3] ND, strides=[1, 2]; weight: float16[3] ND", "attributes": "groups: 1"}
# The worst ratio of contrast of any visible text, by WCAG's formula.
CONTRAST = """() => {
    const light = (colour) => {
        const [red, green, blue] = colour.match(/[\\d.]+/g).map((each) => ((each / 255 + 0.055) / 1.055) ** 2.4);
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
    };
    const paper = (it) => {
        const colour = getComputedStyle(it).backgroundColor;
        return colour.startsWith("rgba") ? paper(it.parentElement) : colour;
    };
    const withText = [...document.body.querySelectorAll("*")].filter(
        (it) => it.checkVisibility() && [...it.childNodes].some((node) => node.nodeType === 3 && node.data.trim()));
    const ratios = withText.map((it) => light(getComputedStyle(it).color) / light(paper(it)));
    return Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio)));
}"""


def night_on_a_device(folder, day):
    """A bug of conv2d comes and goes, one case is unstable, and pool never runs."""

    def case(at):
        fails = (day == 2 and at % 50 == 0) or (at == 7 and day != 2)
        call = CALL | {"files": f"failures/conv2d/case-{at}", "message": "y: 1 of 4 elements are bad"} if fails else {}
        figures = {"tolerance_used": at / 500, "max_abs_error": at / 7, "max_rel_error": 1 / (at + 1)}
        device = {"device_ms": (at * 7 % 250 + 1) / 8, "chip": "Ascend910B3", "cann_version": "9.1.0", "device": 3}
        dtype = "bfloat16" if at % 5 == 1 else "float16"
        columns = {"dtype": dtype, "cann": "fail" if at == 9 else "pass", "rerun": f"opgold run 'case {at}'"}
        outputs = (output(dtype=dtype),)
        return result(f"case-{at}", "fail" if fails else "pass", outputs=outputs, **columns | call | figures | device)

    results = [*map(case, range(250)), result("base", "skip", op="pool", message="no such function")]
    return run_of(results, folder / f"night{day}", started=f"2026-01-0{day}T03:00:00+08:00", **ON_DEVICE)


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    """The report of the second night, and the trend of three, which has been moved far from their folders."""
    folder = tmp_path_factory.mktemp("nights")
    nights = [night_on_a_device(folder, day) for day in (1, 2, 3)]
    nights[1].folder.mkdir()
    write_page(report_of(nights[1], nights[0]), report := nights[1].folder / "report.html")
    write_page(report_of(nights[2], nights[1]), folder / "trend.html", trend_of(nights))
    return report, (folder / "trend.html").rename(tmp_path_factory.mktemp("mail") / "attached.html")


def ids(page):
    return [text.partition("/")[2] for text in page.locator("#table > tbody > tr > th").all_text_contents()]


def view_of(page):
    controls = page.locator("#filters input, #filters select, #page").evaluate_all("all => all.map((it) => it.value)")
    marked = page.locator("[aria-sort], #table [aria-expanded=true]").all_text_contents()
    return controls, marked, ids(page), page.locator("details[open]").count()


def red_cells(canvas, rows, columns):
    script = """(canvas, [rows, columns]) => [...Array(rows * columns).keys()].filter((at) => {
        const x = (at % columns) * canvas.width / columns, y = Math.floor(at / columns) * canvas.height / rows;
        return canvas.getContext("2d").getImageData(x, y, 1, 1).data[1] < 100;
    })"""
    return [divmod(at, columns) for at in canvas.evaluate(script, [rows, columns])]


def test_the_first_screen_of_the_second_night_names_the_planted_fault_as_new(show, tmp_path):
    first, second = tmp_path / "night 1", tmp_path / "night #2"
    old_fault = ["run", "--backend", "sim", *ONLY_WITH_KERNELS, "--fault", "complex_pad_refused"]
    spawn(*old_fault, "--out", first)
    spawn(*old_fault, "--fault", "zero_repeats_inner_axis", "--seed", "1", "--baseline", first, "--out", second)
    page = show(second / "report.html")

    new, old = page.locator(".finding").all()
    expect(new.locator("h3")).to_contain_text("New 1. repeat_interleave_grad: 5 unwritten")
    expect(old.locator("h3")).to_contain_text("as in the baseline")
    for text in ("not a device result", "seed 1", "numpy", "a zero in repeats"):
        expect(page.get_by_text(text).first).to_be_in_viewport(ratio=1)
    expect(page.locator(".tiles")).to_contain_text("5 new failures")
    sections = ["Findings", "Changes", "What was not tested", "Operators by dtype", "Accuracy", "Cases"]
    expect(page.locator("h2")).to_contain_text(sections)
    expect(page.locator("#untested + ul")).to_contain_text("for which aclnnConstantPadNd stands in")
    assert page.evaluate("[document.body, ...document.querySelectorAll('.wide')].every((it) => it.scrollWidth <= 1280)")

    # x_grad is [3, 7, 5], and its first count is zero.
    assert red_cells(new.locator("canvas"), 21, 5) == [(row, column) for row in (0, 7, 14) for column in range(5)]
    expect(new.locator(".worst tr")).to_have_count(7)
    expect(new.locator(".evidence .command")).to_contain_text("--case repeat_interleave_grad/repeats-zero_first")
    expect(new.locator(".evidence .argument")).to_contain_text(["y_grad: float32[3, ", "repeats: int32[7]", "axis: 1"])
    link = new.locator(".evidence a").evaluate("link => link.href")
    assert (Path(unquote(urlparse(link).path)) / "x_grad.actual.bin").is_file()

    new.get_by_text("List all 5 cases").click()
    expect(page.locator("#shown")).to_have_text("1 to 5 of 5")
    page.locator(".matrix a[href*='op=pad_v2&'][href*='dtype=complex128']").click()
    expect(page.locator("#table tbody tr").first).to_contain_text("failed on sim")


def test_text_stays_text(show, tmp_path):
    results = [
        result(text, "fail", f"reason{at}", message=text, rerun=text, factor="f", level=text, dtype=text)
        for at, text in enumerate(HOSTILE)
    ]
    known = KnownFailures(tuple(KnownFailure(text, text, text) for text in HOSTILE))
    old, new = run_of([result(f"gone {text}") for text in HOSTILE], tmp_path), run_of(results, tmp_path, known=known)
    write_page(report_of(new, old), tmp_path / "report.html", trend_of([old, new]))
    page = show(tmp_path / "report.html")
    for opener in page.locator("#table tbody th button").all():
        opener.click()
    expect(page.locator("#table .command")).to_have_count(len(HOSTILE))
    for place in ("#table .message", "#table .command", ".finding .message"):
        assert page.locator(place).all_text_contents() == HOSTILE
    page.reload()
    expect(page.locator("#table .command")).to_have_count(len(HOSTILE))
    assert (page.locator("img, r").count(), page.title().endswith("cpu backend: not a device result")) == (0, True)
    page.fill("[name=text]", "形状")
    expect(page.locator("#shown")).to_have_text("1 to 1 of 1")


def test_the_view_is_in_the_address(show, pages):
    page = show(pages[0])
    views = [view_of(page)]
    steps = [
        lambda: page.select_option("[name=dtype]", "float16"),
        lambda: page.locator("[name=text]").press_sequentially("pass conv"),
        lambda: page.click("[data-sort=ms]"),
        lambda: page.get_by_role("button", name="Next").last.click(),
        lambda: page.locator("#table tbody button").nth(3).click(),
        lambda: page.click("[data-sortable=accuracy] >> text=Outputs"),
        lambda: page.get_by_text("List all 5 cases").click(),
    ]
    for step in steps:
        step()
        assert view_of(page) not in views
        views.append(view_of(page))
    for view in reversed(views[:-1]):
        page.go_back()
        page.wait_for_function("() => drawnFor === location.hash")
        assert view_of(page) == view
    for view in views[1:6]:
        page.go_forward()
        page.wait_for_function("() => drawnFor === location.hash")
        assert view_of(page) == view
    sent = show(pages[0], "#" + page.url.partition("#")[2])
    expect(sent.locator("#table .command")).to_be_in_viewport()
    page.goto(pages[1].as_uri())
    page.go_back()
    assert view_of(page) == view_of(sent) == views[5]
    page.click("nav >> text=Accuracy")
    page.click("#figures summary")
    page.wait_for_url("**toggle=figures")
    page.reload()
    assert view_of(page) == (*views[5][:3], views[5][3] - 1)


def test_an_address_that_makes_no_sense_does_no_harm(show, pages):
    page = show(pages[0], "#cases?page=-3&sort=constructor&night=x&open=%ff&sort-accuracy=99&toggle=none")
    expect(page.locator("#shown")).to_have_text("1 to 100 of 251")
    page.goto(pages[0].as_uri() + "#cases?op=gone&page=9")
    expect(page.locator("#shown")).to_have_text("no case matches")
    expect(page.locator("[name=op]")).to_have_value("gone")


def test_search_is_by_words_over_all_that_a_row_shows(show, pages):
    page = show(pages[0])
    counts = {"mismatch": 5, "conv2d float16": 200, "BFLOAT16  conv2d": 50, "new failure": 5, "skipped pool": 1}
    counts |= {"31.250": 1, '"failed on aclnn"': 5, "\uff4dismatch\u3000bad": 5, "fixed": 1, "mismatch pool": 0}
    for words, count in counts.items():
        page.fill("[name=text]", words)
        expect(page.locator("#shown")).to_have_text(re.compile(f" of {count}$") if count else "no case matches")


def test_each_column_sorts_both_ways(show, pages):
    page = show(pages[0])
    ends = {"case": ("case-0", "base"), "dtype": ("case-1", "case-0"), "outcome": ("case-0", "case-1")}
    ends |= {"used": ("case-249", "case-0"), "abs": ("case-249", "case-0"), "rel": ("case-0", "case-249")}
    ends |= {"cann": ("case-9", "case-0"), "ms": ("case-107", "case-0"), "message": ("base", "case-0")}
    assert page.locator("#table > thead th").count() == len(ends)
    for column, firsts in ends.items():
        for first in firsts:
            page.locator(f"[data-sort={column}]").press("Enter")
            assert (column, ids(page)[0]) == (column, first)
    for first in ("conv2d float16", "conv2d bfloat16"):
        page.click("[data-sortable=accuracy] >> text=Outputs")
        expect(page.locator(".accuracy tbody th").first).to_have_text(first)


def test_a_trend_that_was_moved_leads_to_the_failures_of_each_night(show, pages):
    page = show(pages[1])
    assert page.title().startswith("night3 2026-01-03 03:00:00")
    of_the_bug = [f"case-{at}" for at in range(0, 250, 50)]
    cells = page.locator(".trend tr", has_text="conv2d").locator("td")
    for link in (page.locator(".trend thead th").nth(2), cells.nth(1)):
        link.click()
        assert ids(page) == of_the_bug
        expect(page.locator("#earlier")).to_contain_text("night2 2026-01-02")
        page.go_back()
    assert cells.nth(1).inner_text().split("\n") == ["5 failed", "tolerance used: 50%"]
    expect(page.locator(".trend tr", has_text="pool").locator("td")).to_contain_text(["not run"] * 3)
    expect(page.locator("#mended th")).to_have_count(5)
    flaky = page.locator("#flaky ~ table")
    expect(flaky.locator("th")).to_have_text(["conv2d/case-7"])
    flaky.locator(".strip a").first.click()
    expect(page.locator("[name=night]")).to_have_value("1")
    expect(page.locator("#table .evidence")).to_contain_text("night1/failures/conv2d/case-7")
    assert page.locator("a:not([href^='#'])").count() == 0


@pytest.mark.parametrize("has_the_api", [True, False])
def test_an_opened_failure_has_its_call_and_a_button_to_copy(show, pages, has_the_api):
    page = show(pages[0], "#cases?open=conv2d/case-50")
    if not has_the_api:
        page.evaluate("delete Navigator.prototype.clipboard")
    evidence = page.locator("#table .evidence")
    expect(evidence.locator(".argument")).to_contain_text([*CALL["inputs"].split("; "), "groups: 1"])
    expect(evidence.locator("dd")).to_contain_text(["Ascend910B3", "9.1.0", "3"])
    page.keyboard.press("Tab")
    expect(evidence.get_by_role("button", name="Copy the command")).to_be_focused()
    page.keyboard.press("Enter")
    expect(evidence.get_by_role("status")).to_have_text("Copied")
    page.locator("[name=text]").press("Control+v")
    expect(page.locator("[name=text]")).to_have_value("opgold run 'case 50'")


def test_results_of_the_release_open_with_the_call_of_a_kept_failure(show, tmp_path):
    run = read_run(RELEASED)
    [stored, *_] = RELEASED.parent.glob("goldens/*/*/manifest.json")
    failure = replace(run.results[0], outcome="fail", reason="mismatch", files=os.path.relpath(stored.parent, RELEASED))
    write_page(report_of(replace(run, results=[failure, *run.results[1:]])), tmp_path / "old.html")
    page = show(tmp_path / "old.html", f"#cases?open={failure.case}")
    first = json.loads(stored.read_bytes())["tensors"][0]
    expect(page.locator("#table .argument").first).to_contain_text(f"{first['name']}: {first['dtype']}{first['shape']}")


def test_accuracy_shows_that_bfloat16_errs_more_than_float16(show, tmp_path):
    run_cases(load_cases(ops="softmax"), out=tmp_path)
    page = show(tmp_path / "report.html")
    headings = [text.split("\n")[0] for text in page.locator(".accuracy thead th").all_inner_texts()]
    for name in ("Absolute error", "Relative error"):
        rows = (page.locator(".accuracy tr", has_text=f"softmax {dtype}") for dtype in ("bfloat16", "float16"))
        coarse, fine = (float(row.locator("> *").nth(headings.index(name)).inner_text().split()[0]) for row in rows)
        assert 4 < coarse / fine < 16
    explained = page.locator("#figures dt").all_inner_texts()
    assert all(any(name in each for each in explained) for name in ("MERE", "MARE", "ULP", "Relative error"))


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_on_a_phone_labels_stay_and_all_can_be_read(show, pages, scheme):
    page = show(pages[1], "#cases?night=2&open=conv2d/case-0", viewport=PHONE, color_scheme=scheme)
    expect(page.locator("#table .command")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    assert page.locator("#table .evidence").bounding_box()["width"] < PHONE["width"]
    page.locator(".wide").evaluate_all("all => all.forEach((it) => it.scrollTo(1e4, 0))")
    for table in (".trend", ".accuracy"):
        assert (
            page.locator(table).bounding_box()["x"] < 0 <= page.locator(f"{table} tbody th").first.bounding_box()["x"]
        )
    assert page.evaluate(CONTRAST) >= 4.5
    unnamed = (
        "all => all.filter((it) => !(it.ariaLabel || it.labels?.length || it.matches('button') && it.textContent))"
    )
    assert page.locator("input, select, button, canvas, [role=region]").evaluate_all(unnamed) == []


def test_a_hundred_thousand_cases(show, tmp_path):
    def case(at):
        shared = {
            "op": f"op{at % 50}",
            "tolerance_used": at % 1000 / 1000,
            "device_ms": at / 1000,
            "rerun": f"run {at}",
        }
        return result(f"case-{at}", "fail" if at % 10 == 7 else "pass", outputs=outputs, **shared)

    outputs = (output(),)
    write_page(report_of(run_of(list(map(case, range(100_000))), tmp_path, **ON_DEVICE)), tmp_path / "report.html")
    page = show(tmp_path / "report.html")
    expect(page.locator("#shown")).to_have_text("1 to 100 of 100,000")
    assert (page.locator("*").count() < 5000, (tmp_path / "report.html").stat().st_size < 10e6) == (True, True)

    page.select_option("[name=tally]", "failed")
    page.select_option("[name=op]", "op47")
    page.get_by_role("button", name="Next").first.click()
    expect(page.locator("#shown")).to_have_text("101 to 200 of 2,000")
    page.click("[data-sort=ms]")
    page.locator("#table tbody button").first.click()
    expect(page.locator("#table .command")).to_have_text("run 99997")
    page.click("[type=reset]")
    page.fill("[name=text]", "CASE-5432")
    expect(page.locator("#shown")).to_have_text("1 to 11 of 11")
