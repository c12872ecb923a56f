"""`python -m tests.manual.pictures` follows each README, and takes the picture of the report that it shows."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.helpers import ROOT
from tests.manual.pages import follow, steps_of

PICTURES = {"README.md": "docs/report.png", "README.zh.md": "docs/report.zh.png"}
VIEWPORT = {"width": 1200, "height": 1200}


def main():
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(viewport=VIEWPORT)
        for readme, picture in PICTURES.items():
            follow(steps_of((ROOT / readme).read_text(encoding="utf-8")), Path(folder))
            page.goto(Path(folder, "opgold-results/report.html").as_uri())
            bad_elements = page.locator("figure").first.bounding_box()
            top = {"x": 0, "y": 0, "width": VIEWPORT["width"], "height": bad_elements["y"] + bad_elements["height"] + 1}
            page.screenshot(path=ROOT / picture, clip=top)
            subprocess.run(["pngquant", "--force", "--nofs", "--ext", ".png", ROOT / picture], check=True)


if __name__ == "__main__":
    main()
