"""The files that a run leaves in its folder."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from opgold.reports.findings import Finding
from opgold.reports.frame import write_csv
from opgold.reports.junit import write_junit
from opgold.reports.page import write_page
from opgold.reports.run_info import RunInfo

CSV, JUNIT, PAGE, RUN = _FILES = ("results.csv", "junit.xml", "report.html", "run.json")


def start_reports(folder: Path, run: RunInfo) -> None:
    """An earlier run's reports go first, so that a run that dies does not leave them to be read as its own."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in _FILES:
        (folder / name).unlink(missing_ok=True)
    run.write(folder / RUN)


def write_reports(folder: Path, frame: pd.DataFrame, findings: Sequence[Finding], run: RunInfo) -> None:
    write_csv(frame, folder / CSV)
    write_junit(frame, run, folder / JUNIT)
    write_page(frame, findings, run, folder / PAGE)
