"""The result of one case: a row of results.csv."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

Outcome = Literal["pass", "fail", "error", "skip", "xfail"]
# What a result is evidence of: computed values, a library's status, only opgold's own contract, or nothing.
Checked = Literal["values", "status", "contract", "nothing"]


@dataclass(frozen=True, kw_only=True)
class Result:
    case: str
    op: str
    backend: str
    outcome: Outcome
    reason: str = ""
    on_device: bool
    checked: Checked = "nothing"
    expect: str
    rules: str
    dtype: str
    factor: str
    level: str
    soc: str  # whose contract was applied
    seed: int
    policy: str = ""
    budget: str = ""
    elements: int | None = None
    bad: int | None = None
    unjudged: int | None = None
    max_abs_error: float | None = None
    tolerance_used: float | None = None
    worst_output: str = ""
    worst_index: str = ""
    worst_actual: str = ""
    worst_expected: str = ""
    worst_allowed: float | None = None
    pattern: str = ""
    finding: str = ""
    api: str = ""
    library: str = ""
    chip: str = ""
    cann_version: str = ""
    device: int | None = None
    after: str = ""
    calls: int | None = None
    status: int | None = None
    step: str = ""
    used_padding: bool = False
    device_ms: float | None = None
    seconds: float | None = None
    message: str = ""
    rerun: str = ""


def failure_text(row: Mapping[Any, Any]) -> str:
    """From a result as a dict, or a row of the frame."""
    heading = f"{row['outcome'].upper()} {row['case']} on {row['backend']} ({row['reason']})"
    route = f"\n  called: {row['api']} in {row['library']}" if row["library"] else ""
    return f"{heading}\n  {row['message']}{route}\n  rerun: {row['rerun']}"
