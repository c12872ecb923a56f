"""The short summary at the end of a run."""

from collections.abc import Sequence
from dataclasses import asdict

import pandas as pd

from opgold.reports.findings import Finding
from opgold.reports.frame import by_operator
from opgold.reports.run_info import RunInfo
from opgold.runners.result import failure_text

_MOST_FINDINGS = 10


def summary(frame: pd.DataFrame, findings: Sequence[Finding], run: RunInfo) -> str:
    parts = [_finding_text(number, finding) for number, finding in enumerate(findings[:_MOST_FINDINGS], 1)]
    if len(findings) > _MOST_FINDINGS:
        parts.append(f"... and {len(findings) - _MOST_FINDINGS} more findings, in the report")
    counts = by_operator(frame)
    shown = counts.drop(columns="contract only") if run.chip else counts  # there, every negative meets a library
    table = shown.rename_axis(index=None, columns=None).to_string(col_space=8)
    parts.append(f"{run.title} ({run.conditions})\n{table}")
    notes = []
    if counts.loc["total", "contract only"]:
        notes.append("contract only: negative cases that opgold's own rules refuse; no kernel was asked")
    for reason, messages in frame[frame["outcome"] == "skip"].groupby("reason")["message"]:
        example = ", such as" if messages.nunique() > 1 else ""
        notes.append(f"{len(messages)} skipped ({reason}){example}: {messages.iloc[0]}")
    return "\n\n".join([*parts, "\n".join(notes)]).rstrip()


def _finding_text(number: int, finding: Finding) -> str:
    lines = [
        f"Finding {number}. {finding.heading}",
        *(f"  {text}" for text in (finding.explanation, finding.pattern) if text),
    ]
    return "\n".join([*lines, *(failure_text(asdict(example)) for example in finding.examples)])
