"""`list`, and what other commands say of the cases that they leave out."""

import sys
from collections.abc import Iterable, Sequence

from opgold.golden.case import BAD_FILE, BAD_ROW, Case, Obstacle
from opgold.golden.plugins.messages import PluginError

_WIDEST_ID = 100


def list_cases(cases: Sequence[Case]) -> int:
    listed = [case for case in cases if not (case.obstacle and case.obstacle.reason in (BAD_ROW, BAD_FILE))]
    width = min(max((len(case.id) for case in listed), default=0), _WIDEST_ID)
    for case in listed:
        variation = f"{case.factor}: {case.level}" if case.factor else ""
        print(f"{case.id:{width}}  {_status(case):32}  {variation}".rstrip())
    obstacles = [(case, case.obstacle) for case in cases if case.obstacle]
    if any(case.left_out for case in cases):
        sys.stdout.flush()
        for case, obstacle in obstacles:
            report_error(case, obstacle)
        print(*summary(obstacle for _, obstacle in obstacles), sep="\n", file=sys.stderr)
    return 1 if any(obstacle.outcome == "error" for _, obstacle in obstacles) else 0


def _status(case: Case) -> str:
    if case.obstacle:
        return f"{case.obstacle.outcome} ({' '.join(case.obstacle.message.split())})"
    if case.row:
        return "ok (by its plugin)"
    return f"reject ({', '.join(case.ruling.broken)})" if case.ruling.broken else "ok"


def obstacle_of(error: Exception) -> Obstacle:
    """For a case whose data could not be made."""
    if isinstance(error, PluginError):
        return Obstacle("error", error.reason, error.message)
    return Obstacle("error", "golden_error", f"{type(error).__name__}: {error}")


def report_error(case: Case, obstacle: Obstacle) -> None:
    if obstacle.outcome == "error":
        sys.stderr.write(f"ERROR {case.id}: {obstacle.message}\n")


def summary(obstacles: Iterable[Obstacle]) -> list[str]:
    """A line for each reason."""
    groups: dict[tuple[str, str], list[str]] = {}
    for obstacle in obstacles:
        groups.setdefault((obstacle.outcome, obstacle.reason), []).append(obstacle.message)
    return [
        f"{len(messages):,} {'skipped' if outcome == 'skip' else 'failed'} ({reason})"
        + (f"{', such as' if len(set(messages)) > 1 else ''}: {messages[0]}" if outcome == "skip" else "")
        for (outcome, reason), messages in sorted(
            groups.items(), key=lambda group: (group[0][0] == "error", -len(group[1]))
        )
    ]
