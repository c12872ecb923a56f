"""report.html: one file that opens offline."""

from collections.abc import Sequence
from pathlib import Path

import jinja2
import pandas as pd

from opgold.reports.findings import Finding
from opgold.reports.frame import accuracy, by_operator, routes, tallies
from opgold.reports.run_info import RunInfo


def write_page(frame: pd.DataFrame, findings: Sequence[Finding], run: RunInfo, path: Path) -> None:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("page.html").render(
        run=run,
        counts=by_operator(frame).to_dict("index"),
        findings=findings,
        accuracy=accuracy(frame).to_dict("records"),
        routes=routes(frame).to_dict("records"),
        cases=frame.assign(tally=tallies(frame), timed=frame["device_ms"].notna()).to_dict("records"),
    )
    path.write_text(page, encoding="utf-8")
