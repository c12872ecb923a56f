"""All that the reports say of a run, worked out once for every format."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from opgold.reports.analysis import frame
from opgold.reports.analysis.changes import Changes, Kind, changes_between
from opgold.reports.analysis.findings import Finding, find
from opgold.reports.analysis.known import DefectStanding, Standing
from opgold.reports.analysis.untested import Gap, folded_operators, untested
from opgold.reports.records.folder import Run
from opgold.reports.records.run_info import RunInfo
from opgold.runners.result import NOT_RUN, Result, compared_nothing


@dataclass(frozen=True)
class Report:
    run: Run
    findings: Sequence[Finding]
    changes: Changes | None
    standings: Sequence[Standing]

    @property
    def info(self) -> RunInfo:
        return self.run.info

    @property
    def results(self) -> Sequence[Result]:
        return self.run.results

    @cached_property
    def frame(self) -> pd.DataFrame:
        return frame.to_frame(self.results)

    @cached_property
    def outputs(self) -> pd.DataFrame:
        return frame.outputs_frame(self.results)

    @cached_property
    def accuracy(self) -> pd.DataFrame:
        return frame.accuracy(self.outputs)

    @cached_property
    def counts(self) -> pd.DataFrame:
        """Without the columns that mean nothing for this run."""
        abilities = self.info.abilities
        meets_the_contract = not self.info.chip if abilities is None else "is_peer" in abilities
        unused = [] if meets_the_contract else [frame.CONTRACT_ONLY]
        unused += [] if self.info.known.entries else [frame.KNOWN]
        counts = frame.by_operator(self.results)
        unused += [tally for tally in (frame.UPSTREAM, frame.REFUSED) if not counts.loc["total", tally]]
        counts = counts.drop(columns=unused)
        return frame.with_left_out(counts, self.info.budget.left_out) if self.info.budget else counts

    @cached_property
    def brief_counts(self) -> pd.DataFrame:
        """With one row for the operators that are folded."""
        folded = folded_operators(self.results)
        if not folded:
            return self.counts
        kept, rest = self.counts.drop(index=list(folded)), self.counts.loc[list(folded)].sum()
        return pd.concat([kept[:-1], rest.to_frame(f"{len(folded):,} other operators").T, kept[-1:]])

    @cached_property
    def untested(self) -> list[Gap]:
        return untested(self.run)

    @cached_property
    def problems(self) -> list[str]:
        """Why the exit status is 1."""
        total = self.counts.loc["total"]
        changed = {kind: len(self.changes.by_kind[kind]) if self.changes else 0 for kind in Kind}
        not_run = [result for result in self.results if result.reason == NOT_RUN]
        bad = {frame.FAILED: total[frame.FAILED], frame.ERRORS: total[frame.ERRORS] - sum(it.is_bad for it in not_run)}
        problems = []
        if any(bad.values()):
            new = f" ({changed[Kind.NEW_FAILURE]:,} new)" if self.changes else ""
            problems.append(" and ".join(frame.counted(count, tally) for tally, count in bad.items() if count) + new)
        if not_run:
            problems.append(f"{len(not_run):,} not run, as the run was cut short")
        if self.info.lacks_rows:
            problems.append("further cases have no rows, as the run was cut short")
        elif untimed := sum(result.awaits_timing for result in self.results):
            problems.append(f"{untimed:,} not timed, as the run was cut short")
        if (budget := self.info.budget) and budget.was_stopped:
            problems.append("the run was cut short before its budget was spent")
        if budget and budget.owed:
            problems.append(f"{len(budget.owed):,} that failed in the baseline did not run")
        if changed[Kind.NEWLY_SKIPPED]:
            problems.append(f"{changed[Kind.NEWLY_SKIPPED]:,} skipped that ran in the baseline")
        if self.info.fail_on_skip and total[frame.SKIPPED]:
            problems.append(f"{total[frame.SKIPPED]:,} skipped, with --fail-on-skip")
        return problems + self.speed_problems

    @property
    def speed_problems(self) -> list[str]:
        """A gate that could compare nothing has not been passed."""
        if not (self.info.fail_on_slowdown and self.changes):
            return []
        if not self.changes.slowdowns.ratios:
            return ["no time was compared, with --fail-on-slowdown"]
        return [f"{self._slower:,} slower, with --fail-on-slowdown"] if self._slower else []

    @property
    def _slower(self) -> int:
        return len(self.changes.by_kind[Kind.SLOWDOWN]) if self.changes else 0

    @cached_property
    def timed(self) -> list[Result]:
        return [result for result in self.results if result.measurements]

    @cached_property
    def nothing_tested(self) -> str:
        """Why the exit status is 2, unless there are problems."""
        if all(result.outcome == "skip" and not result.outputs for result in self.results):
            budget = self.info.budget
            return (
                f"no case ran within the budget of {budget.seconds:g} s"
                if budget and budget.is_partial
                else "no case ran"
            )
        if compared_nothing(self.results):
            return "no value was compared: each valid case that has values was skipped or inconclusive"
        if self.info.is_partial and not any(each.checked not in ("nothing", "contract") for each in self.results):
            return "within the budget, no case ran that asks the backend"
        return ""

    @property
    def is_green(self) -> bool:
        return not (self.problems or self.nothing_tested)

    @property
    def headline(self) -> str:
        where = self.info.backend + ("" if self.info.on_device else " (no device)")
        budget = self.info.budget
        left_out = f"; {budget.amount} left out" if budget and budget.is_partial else ""
        if not self.is_green:
            return f"Not green on {where}: {'; '.join(self.problems) or self.nothing_tested}{left_out}"
        total = self.counts.loc["total"].drop(frame.LEFT_OUT, errors="ignore")
        counts = ", ".join(frame.counted(count, str(tally)) for tally, count in total.items() if count)
        gone = len(self.changes.by_kind[Kind.VANISHED]) if self.changes else 0
        buts = [f"{gone:,} of the baseline vanished"] * bool(gone) + [f"{self._slower:,} got slower"] * bool(
            self._slower
        )
        return f"Green on {where}: {counts}{left_out}" + (f"; but {' and '.join(buts)}" if buts else "")

    @cached_property
    def defects(self) -> list[DefectStanding]:
        """Upstream's known ones that a case of this run has triggered."""
        return self.info.known.defect_standings(self.results)

    @property
    def stale(self) -> list[Standing]:
        return [standing for standing in self.standings if standing.is_stale]


def report_of(run: Run, baseline: Run | None = None) -> Report:
    """Its results have the columns that only a whole run can fill: `finding`, `change`, `known` and `time_ratio`."""
    known = run.info.known
    run = replace(run, results=[known.applied(each, run.traits.get(each.case)) for each in run.results])
    changes = changes_between(baseline, run) if baseline else None
    if changes and run.info.budget:
        owed = tuple(change.case for change in changes.by_kind[Kind.FAILURE_LEFT_OUT])
        run = replace(run, info=replace(run.info, budget=replace(run.info.budget, owed=owed)))
    findings = find(run.results, run.traits, changes, run.triggers)
    if changes:
        changes = changes.with_old_failures({it.case for each in findings if not each.is_new for it in each.results})
    # The cases that keep a pattern alive may be in another shard, or left out.
    is_whole = not (run.info.shard or run.info.is_partial or run.info.lacks_rows)
    standings = [it for it in known.standings(run.results, run.traits) if it.failing or is_whole or _is_sure(it)]

    summaries = {result.case: finding.summary for finding in findings for result in finding.results}
    words, stale = changes.words() if changes else {}, {each.entry: each for each in standings if each.is_stale}

    ratios = changes.slowdowns.ratios if changes else {}

    def completed(result: Result) -> Result:
        entries = known.naming(result, run.traits.get(result.case)) if stale else ()
        flagged = (f"{stale[each]} ({each.reason})" for each in entries if each in stale)
        columns = summaries.get(result.case, ""), words.get(result.case, ""), result.known or next(flagged, "")
        ratio = ratios.get(result.case)
        if (*columns, ratio) == (result.finding, result.change, result.known, result.time_ratio):
            return result
        return replace(result, finding=columns[0], change=columns[1], known=columns[2], time_ratio=ratio)

    return Report(replace(run, results=list(map(completed, run.results))), findings, changes, standings)


def _is_sure(standing: Standing) -> bool:
    return standing.is_stale and not standing.entry.is_pattern
