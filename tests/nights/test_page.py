"""report.html in headless Chromium."""

import shutil
from pathlib import Path
from urllib.parse import unquote, urlparse

import pytest
from playwright.sync_api import expect, sync_playwright

from opgold.reports.analysis.known import KnownFailure, KnownFailures
from opgold.reports.analysis.report import report_of
from opgold.reports.analysis.trend import trend_of
from opgold.reports.writers.page.writing import write_page
from tests.helpers import ONLY_WITH_KERNELS, spawn
from tests.nights.helpers import HOSTILE, ON_DEVICE, output, result, run_of

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
FIRST_SCREEN = {"width": 1280, "height": 720}

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="there is no Chromium on PATH")


@pytest.fixture
def show():
    """Opens a page offline, and fails if it has an error or asks for anything."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page, trouble = browser.new_page(viewport=FIRST_SCREEN, offline=True), []
        page.on("pageerror", trouble.append)
        page.on("console", lambda message: message.type != "error" or trouble.append(message.text))
        page.on("request", lambda request: request.url.endswith(".html") or trouble.append(request.url))

        def open_page(path):
            page.goto(path.as_uri())
            return page

        yield open_page
        browser.close()
    assert trouble == []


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
    for text in ("not a device result", "seed 1", "numpy", "a zero in repeats", "By factor: repeats (zero_first"):
        expect(page.get_by_text(text).first).to_be_in_viewport(ratio=1)
    expect(page.locator(".tiles")).to_contain_text("5 new failures")
    sections = ["Findings", "Changes", "What was not tested", "Operators by dtype", "Accuracy", "Cases"]
    expect(page.locator("h2")).to_contain_text(sections)
    expect(page.locator("#untested + ul")).to_contain_text("for which aclnnConstantPadNd stands in")
    assert page.evaluate("[document.body, ...document.querySelectorAll('.wide')].every((it) => it.scrollWidth <= 1280)")

    # x_grad is [3, 7, 5], and its first count is zero.
    assert red_cells(new.locator("canvas"), 21, 5) == [(row, column) for row in (0, 7, 14) for column in range(5)]
    expect(new.locator(".worst tr")).to_have_count(7)
    expect(new.locator(".command")).to_contain_text("--case repeat_interleave_grad/repeats-zero_first")
    link = new.locator(".evidence a").evaluate("link => link.href")
    assert (Path(unquote(urlparse(link).path)) / "x_grad.actual.bin").is_file()

    new.get_by_text("List all 5 cases").click()
    expect(page.locator("#shown")).to_have_text("1 to 5 of 5")
    page.locator(".matrix a[data-op=pad_v2][data-dtype=complex128]").click()
    expect(page.locator("#table tbody tr").first).to_contain_text("failed on sim")


def test_text_stays_text(show, tmp_path):
    results = [
        result(text, "fail", f"reason{at}", message=text, rerun=text, factor="f", level=text, dtype=text)
        for at, text in enumerate(HOSTILE)
    ]
    known = KnownFailures(tuple(KnownFailure(text, text, text) for text in HOSTILE))
    old, new = run_of([result(f"gone {text}") for text in HOSTILE]), run_of(results, tmp_path, known=known)
    write_page(report_of(new, old), tmp_path / "report.html", trend_of([old, new]))
    page = show(tmp_path / "report.html")
    for opener in page.locator("#table td button").all():
        opener.click()
    expect(page.locator("#table .command")).to_have_count(len(HOSTILE))
    for place in ("#table .message", "#table .command", ".finding .message"):
        assert page.locator(place).all_text_contents() == HOSTILE
    assert (page.locator("img, r").count(), page.title()) == (0, "opgold report, cpu backend: not a device result")
    page.fill("[name=text]", "形状")
    expect(page.locator("#shown")).to_have_text("1 to 1 of 1")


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
    page.click("#next")
    expect(page.locator("#shown")).to_have_text("101 to 200 of 2,000")
    page.click("[data-sort=ms]")
    page.locator("#table td button").first.click()
    expect(page.locator("#table .command")).to_have_text("run 99997")
    page.click("[type=reset]")
    page.fill("[name=text]", "CASE-5432")
    expect(page.locator("#shown")).to_have_text("1 to 11 of 11")
