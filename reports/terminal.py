"""The short summary at the end of a run."""

import pandas as pd

from opgold.reports.frame import bad_cases, by_operator
from opgold.reports.run_info import RunInfo
from opgold.runners.result import failure_text

_MOST_FAILURES = 10


def summary(frame: pd.DataFrame, run: RunInfo) -> str:
    bad = bad_cases(frame)
    parts = [failure_text(row) for row in bad.head(_MOST_FAILURES).to_dict("records")]
    if len(bad) > _MOST_FAILURES:
        parts.append(f"... and {len(bad) - _MOST_FAILURES} more, in the report")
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
