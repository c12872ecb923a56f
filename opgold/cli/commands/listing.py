"""`list`, and what other commands say of the cases that they leave out."""

import json
import sys
from collections.abc import Iterable, Sequence

from opgold.golden.spec.case import BAD_FILE, BAD_ROW, Case
from opgold.golden.ttk.messages import PluginError
from opgold.system.errors import SkipReason
from opgold.system.tracebacks import explained

_WIDEST_ID = 100


def list_cases(cases: Sequence[Case], *, as_json: bool) -> int:
    listed = [case for case in cases if not (case.skip_reason and case.skip_reason.reason in (BAD_ROW, BAD_FILE))]
    width = min(max((len(case.id) for case in listed), default=0), _WIDEST_ID)
    for case in listed:
        variation = f"{case.factor}: {case.level}" if case.factor else ""
        print(json.dumps(case.record) if as_json else f"{case.id:{width}}  {_status(case):32}  {variation}".rstrip())
    skip_reasons = [(case, case.skip_reason) for case in cases if case.skip_reason]
    if any(case.left_out for case in cases):
        sys.stdout.flush()
        for case, skip_reason in skip_reasons:
            report_error(case, skip_reason)
        print(*summary(skip_reason for _, skip_reason in skip_reasons), sep="\n", file=sys.stderr)
    return 1 if any(skip_reason.outcome == "error" for _, skip_reason in skip_reasons) else 0


def _status(case: Case) -> str:
    if case.skip_reason:
        return f"{case.skip_reason.outcome} ({' '.join(case.skip_reason.message.split())})"
    if not case.source.has_contract:
        return "ok (by its plugin)"
    return f"reject ({', '.join(case.validation.broken)})" if case.validation.broken else "ok"


def skip_reason_of(error: Exception) -> SkipReason:
    """For a case whose data could not be made."""
    if isinstance(error, PluginError):
        return SkipReason("error", error.reason, error.message)
    return SkipReason("error", "golden_error", explained(error))


def report_error(case: Case, skip_reason: SkipReason) -> None:
    if skip_reason.outcome == "error":
        sys.stderr.write(f"ERROR {case.id}: {skip_reason.message}\n")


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
