"""What has changed from a baseline to a later run."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from pathlib import Path

from opgold.golden.compare.power import INCONCLUSIVE
from opgold.golden.spec.cann_versions import NEWEST
from opgold.golden.spec.case import TIERS
from opgold.golden.spec.traits import Traits
from opgold.reports.analysis.matching import same_cases
from opgold.reports.analysis.speed.slowdowns import Slowdowns, slowdowns_between
from opgold.reports.records.folder import Run
from opgold.reports.records.run_info import RunInfo
from opgold.runners.result import NOT_RUN, Result
from opgold.system.errors import InputError

_GROWTH = 1.5
_ROUNDING_SHARE = 0.5  # of the default tolerance, which a correctly rounded result can use
_LEAST_SLOWDOWN = 0.05  # ms; a launch varies by some tens of microseconds
_SEEDED_STRATEGY = "random"
_SKIPS_BY_CONTRACT = ("unchecked_rule", "api_limit", "not_launched", "earlier_cann")


class Kind(Enum):
    """The name, in lower case, is a word of the `change` column. The value is a heading."""

    NEW_FAILURE = "new failures"
    NEWLY_SKIPPED = "newly skipped"
    FAILURE_LEFT_OUT = "baseline failures left out"
    VANISHED = "vanished"
    NEWLY_KNOWN = "newly failing, as known"
    ERROR_GREW = "error grew"
    SLOWDOWN = "slowdowns"
    MAYBE_SLOWDOWN = "slowdowns that noise may explain"
    SLOWER = "device time grew"
    OTHER_RULE = "passing by another rule"
    FIXED = "fixed"
    STILL_FAILING = "still failing"
    ADDED = "added"
    RENAMED = "renamed"


NEWS = tuple(Kind)[: tuple(Kind).index(Kind.STILL_FAILING)]  # the kinds that are listed case by case
_WITHOUT_A_ROW = (Kind.FAILURE_LEFT_OUT, Kind.VANISHED)


@dataclass(frozen=True)
class Change:
    kind: Kind
    case: str
    detail: str


@dataclass(frozen=True)
class Changes:
    folder: Path  # of the baseline
    baseline: RunInfo
    before: Mapping[str, Result]  # by today's id, what the same case gave in the baseline
    redrawn_failures: Sequence[tuple[Result, Traits]]  # random cases of the baseline, which this run lacks
    by_kind: Mapping[Kind, list[Change]]
    notes: tuple[str, ...]  # on how far the two can be compared
    slowdowns: Slowdowns

    def with_old_failures(self, cases: Collection[str]) -> "Changes":
        """Findings can tell that a case which the baseline lacks fails for an old cause."""
        new, still = self.by_kind[Kind.NEW_FAILURE], self.by_kind[Kind.STILL_FAILING]
        moved = {
            Kind.NEW_FAILURE: [change for change in new if change.case not in cases],
            Kind.STILL_FAILING: still + [replace(each, kind=Kind.STILL_FAILING) for each in new if each.case in cases],
        }
        return replace(self, by_kind={**self.by_kind, **moved})

    def words(self) -> dict[str, str]:
        """The `change` column, by case."""
        found: dict[str, list[str]] = {}
        for kind, changes in self.by_kind.items():
            for change in changes if kind not in _WITHOUT_A_ROW else ():
                found.setdefault(change.case, []).append(kind.name.lower())
        return {case: " ".join(words) for case, words in found.items()}


def check_comparable(folder: Path, old: RunInfo, new: RunInfo) -> None:
    """A pass on the CPU is no fix of a failure on a device, nor one without a sanitizer of what that has found."""
    sees_less = "sanitizer" in set(old.abilities or ()) - set(new.abilities or ())
    if sees_less or (old.backend, old.on_device, old.torch_device) != (new.backend, new.on_device, new.torch_device):
        raise InputError(f"{folder} is of the {old.title}; it cannot be compared with the {new.title}")


def changes_between(old: Run, new: Run) -> Changes:
    check_comparable(old.folder, old.info, new.info)
    before = same_cases(old.results, new.results)
    ceilings, is_timed = _ceilings(old), new.info.on_device and old.info.chip == new.info.chip
    found: list[Change] = []
    for result in new.results:
        earlier = before.get(result.case)
        found += _of_outcome(earlier, result, old.info, new.info)
        if earlier and earlier.outcome == result.outcome == "pass":
            found += _of_error(earlier, result, ceilings)
            found += _of_time(earlier, result) if is_timed else ()

    slowdowns = slowdowns_between(old, new, before)
    found += [Change(Kind.SLOWDOWN, *item) for each in slowdowns.found for item in each.details.items()]
    found += [Change(Kind.MAYBE_SLOWDOWN, *item) for item in slowdowns.unconfirmed.items()]

    gone, regenerated = _unmatched(old, new, before)
    notes = [*_differences(old.info, new.info), *slowdowns.notes]
    reused = {result.case for result in new.results}
    if new.info.is_partial:
        absent = set(new.info.budget.absent if new.info.budget else ()) | reused
        left_out = {each.case: each for each in gone if new.info.is_partial_for(each.op) and each.case not in absent}
        gone = [each for each in gone if each.case not in left_out]
        found += _failures_left_out(old, new, left_out.values(), absent)
        if left_out:
            notes.append(
                f"{len(left_out):,} cases of the baseline did not run; --budget cannot tell if any has vanished"
            )
        if count := sum(result.is_bad for result in regenerated):
            notes.append(f"{count:,} random cases that failed in the baseline run only with --seed {old.info.seed}")
    if old.info.budget and old.info.is_partial:
        notes.append(f"the baseline's budget left out {old.info.budget.amount} cases, and it says nothing of those")
    if new.info.shard and new.info.shard != old.info.shard:
        gone = []
        notes.append("a shard cannot tell which cases have vanished; `opgold merge --baseline` can")
    elif regenerated:
        notes.append(
            f"{len(regenerated):,} random cases of seed {old.info.seed} were generated again, and have not vanished"
        )
    if count := sum(result.reason == NOT_RUN for result in old.results):
        notes.append(f"the baseline was cut short, and says nothing of {count:,} cases")
    for result in gone:
        other = ", and its id now names another case" if result.case in reused else ""
        found.append(Change(Kind.VANISHED, result.case, f"was {_state(result)}{other}"))
    by_kind = {kind: [change for change in found if change.kind is kind] for kind in Kind}
    failed = [
        (result, old.traits[result.case]) for result in regenerated if result.is_bad and result.case in old.traits
    ]
    return Changes(old.folder, old.info, before, failed, by_kind, tuple(notes), slowdowns)


def _failures_left_out(old: Run, new: Run, left_out: Iterable[Result], absent: Collection[str]) -> Iterator[Change]:
    """With those that the baseline's own budget left out, so that a failure is not forgotten after one night."""
    for result in (new.info.known.applied(each, old.traits.get(each.case)) for each in left_out):
        if result.is_bad and result.reason != NOT_RUN:
            yield Change(Kind.FAILURE_LEFT_OUT, result.case, f"was {_state(result)}")
    for case in old.info.budget.owed if old.info.budget else ():
        if case not in absent and new.info.is_partial_for(case.partition("/")[0]):
            yield Change(Kind.FAILURE_LEFT_OUT, case, "failed before the baseline, which left it out too")


def is_random(result: Result) -> bool:
    """Whether another seed gives other cases in its place. Each strategy of that kind has the seed in its ids."""
    return result.factor == _SEEDED_STRATEGY or bool(
        result.factor and f"{result.factor}-s{result.seed}-" in result.case
    )


def fails_as_before(earlier: Result | None, result: Result) -> bool:
    return bool(earlier and _failure(earlier) == _failure(result))


def _failure(result: Result) -> tuple[str, str]:
    return "fail" if result.outcome == "xfail" else result.outcome, result.reason


def _has_same_data(earlier: Result, result: Result) -> bool:
    return (earlier.case, earlier.seed) == (result.case, result.seed)


def _state(result: Result) -> str:
    return result.outcome + (f" ({result.reason})" if result.reason else "")


def _of_outcome(earlier: Result | None, result: Result, old: RunInfo, new: RunInfo) -> Iterator[Change]:
    is_added = not (earlier or old.is_partial_for(result.op))
    absence = "not in the baseline" if is_added else "not run in the baseline"
    detail = f"{_state(earlier) if earlier else absence} -> {_state(result)}"
    if result.is_bad and result.reason != NOT_RUN:
        yield Change(Kind.STILL_FAILING if fails_as_before(earlier, result) else Kind.NEW_FAILURE, result.case, detail)
    if earlier is None:
        yield from [Change(Kind.ADDED, result.case, detail)] if is_added else []
        return
    if result.outcome == "xfail" and earlier.outcome == "pass":
        yield Change(Kind.NEWLY_KNOWN, result.case, f"{detail}: {result.known}")
    elif result.outcome == "skip" and _could_run(earlier, result):
        yield Change(Kind.NEWLY_SKIPPED, result.case, f"{detail}: {result.message}")
    elif result.outcome == "pass" and earlier.outcome not in ("pass", "skip") and earlier.reason != NOT_RUN:
        if other_check := _other_check(earlier, result, old, new):
            yield Change(Kind.OTHER_RULE, result.case, f"{detail}, but {other_check}")
        else:
            yield Change(
                Kind.FIXED, result.case, detail + ("" if _has_same_data(earlier, result) else ", on other data")
            )
    if earlier.case != result.case and not is_random(result):
        yield Change(Kind.RENAMED, result.case, f"was {earlier.case}")


def _could_run(earlier: Result, skipped: Result) -> bool:
    """A broken install errs also in the cases that the contract keeps from every device."""
    if earlier.outcome == "error":
        return earlier.reason != NOT_RUN and skipped.reason not in _SKIPS_BY_CONTRACT
    if skipped.reason == INCONCLUSIVE and earlier.outcome == "pass" and earlier.max_undetected_error is None:
        return False  # that pass did not know its power, so nothing has been lost
    return earlier.outcome != "skip"


def _other_check(earlier: Result, result: Result, old: RunInfo, new: RunInfo) -> str:
    """What may hide the earlier failure."""
    if earlier.reason == "nondeterministic" and new.repeat < old.repeat:
        return f"with --repeat {new.repeat}, not {old.repeat}"
    if earlier.reason == "overrun" and result.used_padding:
        return "only by --allow-padding"
    if earlier.status is not None and earlier.status == result.status and old.cann != new.cann:
        return f"with the same status, which the contract of CANN {new.cann or NEWEST} expects"
    if earlier.reason != "mismatch":
        return ""
    if earlier.budget != result.budget:
        return f"by {result.budget}, not {earlier.budget}"
    if old.nan_first and not new.nan_first:
        return "without --nan-first"
    return "in another overflow mode" if old.saturation != new.saturation else ""


def _ceilings(run: Run) -> dict[tuple[str, str, str], float]:
    """The most of its tolerance that any passing output of its kind used."""
    ceilings: dict[tuple[str, str, str], float] = {}
    for result in run.results:
        for output in result.outputs if result.outcome == "pass" else ():
            kind = result.op, output.dtype, output.budget
            ceilings[kind] = max(ceilings.get(kind, _ROUNDING_SHARE), output.tolerance_used)
    return ceilings


def _of_error(earlier: Result, result: Result, ceilings: Mapping[tuple[str, str, str], float]) -> list[Change]:
    """On other data a case's error varies by chance, so it is then held against all cases of its kind."""
    details = []
    for old, new in zip(earlier.outputs, result.outputs, strict=False):
        if _has_same_data(earlier, result):
            if new.rmse > _GROWTH * old.rmse:
                details.append(
                    f"{new.output}: RMSE {old.rmse:.3g} -> {new.rmse:.3g}, "
                    f"tolerance used {old.tolerance_used:.0%} -> {new.tolerance_used:.0%}"
                )
        elif (ceiling := ceilings.get((result.op, new.dtype, new.budget))) and new.tolerance_used > _GROWTH * ceiling:
            details.append(
                f"{new.output}: tolerance used {old.tolerance_used:.0%} -> {new.tolerance_used:.0%}, "
                f"and no {new.dtype} case of the baseline used over {ceiling:.0%}"
            )
    return [Change(Kind.ERROR_GREW, result.case, "; ".join(details))] if details else []


def _of_time(earlier: Result, result: Result) -> Iterator[Change]:
    old, new = earlier.device_ms, result.device_ms
    if old is not None and new is not None and new > max(_GROWTH * old, old + _LEAST_SLOWDOWN):
        yield Change(Kind.SLOWER, result.case, f"{old:.3f} ms -> {new:.3f} ms")


def _unmatched(old: Run, new: Run, before: Mapping[str, Result]) -> tuple[list[Result], list[Result]]:
    """The cases that have vanished, failures first, and the random ones that another seed has replaced."""
    still_there = {result.case for result in before.values()}
    redrawn_ops = {each.op for each in new.results if is_random(each) and each.seed != old.info.seed}
    if new.info.seed != old.info.seed and new.info.tier != TIERS[0]:
        redrawn_ops |= set(filter(new.info.is_partial_for, {each.op for each in old.results}))
    gone: list[Result] = []
    regenerated: list[Result] = []
    for result in old.results:
        if result.case not in still_there:
            (regenerated if is_random(result) and result.op in redrawn_ops else gone).append(result)
    return sorted(gone, key=lambda result: not result.is_bad), regenerated


def _differences(old: RunInfo, new: RunInfo) -> Iterator[str]:
    def facts(run: RunInfo) -> dict[str, object]:
        settings = {"SoC": run.soc, "chip": run.chip, "tier": run.tier, "seed": run.seed, "policy": run.policy}
        return {**settings, "--repeat": run.repeat, **run.switches, **run.versions}

    olds, news = facts(old), facts(new)
    differing = [f"{name} {olds.get(name)} -> {value}" for name, value in news.items() if olds.get(name) != value]
    differing += ["other options of the backend"] if old.options != new.options else []
    differing += ["other tolerances"] if old.tolerances != new.tolerances else []
    if differing:
        yield f"since the baseline: {', '.join(differing)}"
    if new.on_device and old.chip != new.chip:
        yield "device times are not compared, as the chips differ"
