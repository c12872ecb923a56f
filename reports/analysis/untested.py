"""What a run says nothing about."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from opgold.reports.analysis.frame import CONTRACT_ONLY, agreeing, counted, tally_of
from opgold.reports.records.folder import Run
from opgold.runners.result import LEAST_TRAFFIC, Result

_MOST_IDLE_NAMED = 10
_MOST_NAMED = 4


@dataclass(frozen=True)
class Gap:
    subject: str
    text: str

    def __str__(self) -> str:
        return f"{self.subject}: {self.text}"


_WITHOUT = {
    "views": Gap("Views", "the backend does not pass strides on, so each view was a dense tensor"),
    "guards": Gap("Stray writes and unwritten elements", "the backend has no guards for them"),
    "timing": Gap("Speed", "the backend does not time its kernels"),
}
_BEYOND_A_GRAPH = (
    Gap("Modified inputs and the workspace", "GE copies the inputs and owns the workspace, so neither is read back"),
    Gap("Which error status", "GE has one for nearly all failures, so any refusal by an installed operator passes"),
    Gap("Which kernel ran", "GE may replace the node, convert its formats or choose an AI CPU kernel"),
    Gap("aclnn functions and fusion", "each graph has one node, and no aclnn function is called"),
)
_NO_GRAPH = Gap("The graph route", "this backend builds no graph, so shape inference and fusion passes did not run")


def untested(run: Run) -> list[Gap]:
    info, results = run.info, run.results
    is_graph = "graph" in (info.abilities or ())
    gaps = [*left_out(run), *(_BEYOND_A_GRAPH if is_graph else ()), *_skipped(run)]  # a summary has only the first
    if info.borrower:
        why = f"opgold has none, so those of {info.contract} were borrowed; a failure may be a difference of the chips"
        gaps.insert(0, Gap(f"The contracts of {info.borrower}", why))
    if not info.on_device:
        why = info.caveat if info.subject else f"no NPU was used; the {info.backend} backend is not a device"
        gaps.insert(0, Gap("Ascend hardware" if "simulator" in (info.abilities or ()) else "Ascend kernels", why))
    if info.abilities is not None and "is_peer" not in info.abilities:  # of which the gap above says all
        abilities = (*info.abilities, *(["timing"] if info.timing else []))
        gaps += [gap for ability, gap in _WITHOUT.items() if ability not in abilities]
    gaps += untimed(run)
    if info.unselected:
        gaps.append(Gap("Operators without a case in this run", ", ".join(info.unselected)))
    if info.shard:
        gaps.append(Gap("The other shards", "their cases" if info.budget else f"{info.suite_size - info.size:,} cases"))
    if count := sum(tally_of(result) == CONTRACT_ONLY for result in results):
        gaps.append(
            Gap("Error statuses", f"{count:,} negative cases met only opgold's own rules; no kernel was called")
        )
    for op, api in sorted({(result.op, result.api) for result in results if result.api in info.stand_ins}):
        gaps.append(Gap(f"{op}, for which {api} stands in", info.stand_ins[api]))
    if count := sum(result.unjudged or 0 for result in results):
        gaps.append(
            Gap("Unjudged elements", f"{count:,} have more than one right answer, as where a sum could overflow")
        )
    return gaps if is_graph else [*gaps, _NO_GRAPH]


def left_out(run: Run) -> Iterator[Gap]:
    """By --budget."""
    budget = run.info.budget
    if not (budget and budget.is_partial):
        return
    reasons = [f"{budget.amount} {agreeing('cases', budget.count)}"]
    if budget.incomplete:
        reasons.append(f"there was no time to generate all cases of {_some(budget.incomplete, 'operators')}")
    if budget.unread:
        reasons.append(f"there was no time to read {_some(budget.unread, 'files')}")
    yield Gap(f"Left out by the budget of {budget.seconds:g} s", "; ".join(reasons))
    ran = {each.op for each in run.results if each.outcome != "skip" or each.reason == "unsupported_soc"}
    if idle := sorted({*budget.left_out, *budget.incomplete} - ran):
        yield Gap("Operators that got no case within the budget", ", ".join(idle))
    for case, seconds in budget.overdue.items():
        yield Gap(case, f"cut off after {seconds:g} s, far later than it should have ended; it may hang")


def untimed(run: Run) -> Iterator[Gap]:
    """In a run with --timing."""
    small = f"the tensors have less than {LEAST_TRAFFIC // 1024} KiB"
    reasons = Counter(
        result.untimed or ("the run was stopped first" if result.is_to_time else small)
        for result in (run.results if run.info.timing else ())
        if (result.outcome, result.expect) == ("pass", "ok") and not result.measurements
    )
    if reasons:
        texts = (f"{counted(count, 'cases')}, as {reason}" for reason, count in reasons.most_common(_MOST_NAMED))
        yield Gap("Passed, but not timed", "; ".join(texts))


def _some(names: Sequence[str], what: str) -> str:
    return ", ".join(names) if len(names) <= _MOST_NAMED else f"{len(names):,} {what}"


def folded_operators(results: Sequence[Result]) -> set[str]:
    """Those with only skips, if they are too many to have a line each, as in a whole source tree."""
    idle = {result.op for result in results} - {result.op for result in results if result.outcome != "skip"}
    return idle if len(idle) > _MOST_IDLE_NAMED else set()


def _skipped(run: Run) -> Iterator[Gap]:
    """Whole operators first."""
    totals, folded = Counter(result.op for result in run.results), folded_operators(run.results)
    groups: dict[tuple[str, str], list[Result]] = {}
    for result in run.results:
        if result.outcome == "skip":
            groups.setdefault(("" if result.op in folded else result.op, result.reason), []).append(result)
    ran = {result.op for result in run.results if result.outcome != "skip"}
    for (op, reason), skips in sorted(groups.items(), key=lambda group: (group[0][0] in ran, group[0])):
        example = ", such as" if len({skip.message for skip in skips}) > 1 else ""
        if not op:
            count = len({skip.op for skip in skips})
            text = f"{len(skips):,} cases skipped ({reason}){example}: {skips[0].message}"
            yield Gap(f"{count:,} of the operators that did not run", text)
            continue
        text = f"{len(skips):,} of {totals[op]:,} cases skipped ({reason}){example}: {skips[0].message}"
        yield Gap(op if op in ran else f"{op}, none of which ran", text)
