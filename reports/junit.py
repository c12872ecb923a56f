"""junit.xml, for CI servers."""

import re
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd

from opgold.reports.run_info import RunInfo
from opgold.runners.result import failure_text

_ELEMENT_OF_OUTCOME = {"fail": "failure", "error": "error", "skip": "skipped", "xfail": "skipped"}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_junit(frame: pd.DataFrame, run: RunInfo, path: Path) -> None:
    elements = frame["outcome"].map(_ELEMENT_OF_OUTCOME)
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        root,
        "testsuite",
        name=f"opgold, {run.title}",
        tests=str(len(frame)),
        failures=str((elements == "failure").sum()),
        errors=str((elements == "error").sum()),
        skipped=str((elements == "skipped").sum()),
        time=f"{frame['seconds'].sum():.3f}",
        timestamp=run.started,
    )
    properties = ElementTree.SubElement(suite, "properties")
    for name in ("backend", "on_device", "soc", "seed", "tier", "policy", "repeat", "chip"):
        ElementTree.SubElement(properties, "property", name=name, value=str(getattr(run, name)))
    for name, version in run.versions.items():
        ElementTree.SubElement(properties, "property", name=f"{name} version", value=version)
    for row in frame.fillna({"seconds": 0}).to_dict("records"):
        # CI servers show the class of a test, but seldom its suite.
        classname = f"{row['backend']}.{row['op']}" + (".contract_only" if row["checked"] == "contract" else "")
        case = ElementTree.SubElement(
            suite, "testcase", classname=classname, name=row["case"], time=str(row["seconds"])
        )
        if tag := _ELEMENT_OF_OUTCOME.get(row["outcome"]):
            detail = ElementTree.SubElement(case, tag, type=row["reason"], message=row["message"])
            detail.text = failure_text(row)
    ElementTree.indent(root)
    text = ElementTree.tostring(root, encoding="unicode", xml_declaration=False)
    path.write_text(f'<?xml version="1.0" encoding="utf-8"?>\n{_NOT_XML.sub("?", text)}\n', encoding="utf-8")
