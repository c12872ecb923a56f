"""`list`, and what other commands say of the cases that they leave out."""

import json
import sys
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from opgold.cases.loader.mapping import mapped
from opgold.cases.loader.suite import Suite
from opgold.golden.spec.cann_versions import CannVersion
from opgold.golden.spec.case import BAD_FILE, BAD_ROW, Case
from opgold.golden.spec.earlier import arrival_of_api, on_cann
from opgold.golden.ttk.messages import PluginError
from opgold.system.errors import SkipReason
from opgold.system.tracebacks import explained

_WIDEST_ID = 100


class _Row(NamedTuple):
    """What is kept of a case."""

    id: str
    text: str  # empty for one that could not be read
    skip_reason: SkipReason | None
    is_left_out: bool


def list_cases(suite: Suite, jobs: int, *, as_json: bool, cann: CannVersion | None = None) -> int:
    rows = mapped(suite, partial(_row, as_json=as_json, cann=cann), jobs)
    width = min(max((len(row.id) for row in rows if row.text), default=0), _WIDEST_ID)
    sys.stdout.writelines(f"{it.text}\n" if as_json else f"{it.id:{width}}  {it.text}\n" for it in rows if it.text)
    skip_reasons = [(row.id, row.skip_reason) for row in rows if row.skip_reason]
    if any(row.is_left_out for row in rows):
        sys.stdout.flush()
        for case_id, skip_reason in skip_reasons:
            _report_error(case_id, skip_reason)
        print(*summary(skip_reason for _, skip_reason in skip_reasons), sep="\n", file=sys.stderr)
    return 1 if any(skip_reason.outcome == "error" for _, skip_reason in skip_reasons) else 0


def _row(case: Case, *, as_json: bool, cann: CannVersion | None) -> _Row:
    case = on_cann(case, cann)
    skip_reason, variation = case.skip_reason, f"{case.factor}: {case.level}" if case.factor else ""
    if skip_reason and skip_reason.reason in (BAD_ROW, BAD_FILE):
        text = ""
    else:
        text = json.dumps(case.record) if as_json else f"{_status(case):32}  {variation}".rstrip()
    return _Row(case.id, text, skip_reason, bool(case.left_out))


def _status(case: Case) -> str:
    if case.skip_reason:
        return f"{case.skip_reason.outcome} ({' '.join(case.skip_reason.message.split())})"
    if not case.source.has_contract:
        return "ok (by its plugin)"
    status = f"reject ({', '.join(case.validation.broken)})" if case.validation.broken else "ok"
    if case.cann and arrival_of_api(case, case.cann):
        return f"{status}; CANN {case.cann} may lack {case.api.name}"
    if case.newest_validation.statuses and not case.validation.statuses:
        return f"{status}; CANN {case.cann} does not check that"
    return status if case.expect == case.newest.expect else f"{status} on CANN {case.cann}"


def skip_reason_of(error: Exception) -> SkipReason:
    """For a case whose data could not be made."""
    if isinstance(error, PluginError):
        return SkipReason("error", error.reason, error.message)
    return SkipReason("error", "golden_error", explained(error))


def report_error(case: Case, skip_reason: SkipReason) -> None:
    _report_error(case.id, skip_reason)


def _report_error(case_id: str, skip_reason: SkipReason) -> None:
    if skip_reason.outcome == "error":
        sys.stderr.write(f"ERROR {case_id}: {skip_reason.message}\n")


def summary(skip_reasons: Iterable[SkipReason]) -> list[str]:
    """A line for each reason."""
    groups: dict[tuple[str, str], list[str]] = {}
    for skip_reason in skip_reasons:
        groups.setdefault((skip_reason.outcome, skip_reason.reason), []).append(skip_reason.message)
    return [
        f"{len(messages):,} {'skipped' if outcome == 'skip' else 'failed'} ({reason})"
        + (f"{', such as' if len(set(messages)) > 1 else ''}: {messages[0]}" if outcome == "skip" else "")
        for (outcome, reason), messages in sorted(
            groups.items(), key=lambda group: (group[0][0] == "error", -len(group[1]))
        )
    ]
