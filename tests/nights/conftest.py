"""Pages in headless Chromium, which the tests of one module share."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
FIRST_SCREEN = {"width": 1280, "height": 720}


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("there is no Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def show(browser):
    """Opens a page offline, and fails if it has an error or asks for anything."""
    trouble, pages = [], []

    def open_page(path, view="", **options):
        pages.append(page := browser.new_page(**{"viewport": FIRST_SCREEN, "offline": True} | options))
        page.on("pageerror", trouble.append)
        page.on("console", lambda message: message.type != "error" or trouble.append(message.text))
        page.on("request", lambda request: request.url.endswith(".html") or trouble.append(request.url))
        page.goto(path.as_uri() + view)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert trouble == []
