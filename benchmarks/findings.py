"""
Whether findings mislead, over the planted faults of `sim`, alone and in pairs.

The oracle uses no finding. Which fault a failure comes from is known from a run with each fault alone, and a confirmed
trigger is held against nightly cases that the run has not seen.
"""

import argparse
import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, islice
from operator import attrgetter

from opgold import load_cases
from opgold.golden.expected import evaluate, generate_inputs
from opgold.golden.spec.case import Case
from opgold.golden.spec.conditions import Condition
from opgold.golden.spec.traits import Traits, trigger_traits_of, work_of
from opgold.reports.analysis.findings import Finding
from opgold.reports.analysis.report import Report, report_of
from opgold.runners.result import Result
from opgold.session.engine import Ending
from opgold.session.explaining.running import explained
from opgold.session.job import Job, Options
from opgold.session.running import Course, among, run

OWN_FAULTS = {
    "repeat_interleave_grad": ("zero_repeats_last_axis", "zero_repeats_inner_axis"),
    "pad_v2": ("complex_pad_refused",),
    "circular_pad_grad": ("pad_equal_to_axis_refused",),
    "arg_max_grad": ("any_indices_shape", "no_axis_limit"),
    "conv2d": ("weight_pad_in_8_bits",),
}
GENERAL_FAULTS = (
    *("overrun", "underrun", "gap_overrun", "workspace_overrun", "input_modified", "nondeterministic"),
    *("long_float16_rows", "stale_on_core", "wrong_status"),
)
# Each case that meets one of these costs a new process, and no value of it is compared. They are planted alone.
FATAL_FAULTS = ("crash", "device_error", "kernel_missing")
# Together, these give every call the very bytes that one fault without a test of the axis would.
INSEPARABLE = OWN_FAULTS["repeat_interleave_grad"]
_MOST_WORK = {"conv2d": 2**20}  # of a nightly case; this fault needs large weights
_USUAL_WORK, _FATAL_CASES, _RARE_CASES = 2**14, 12, 3
_SECONDS = 600  # for extra calls: so many that the figures do not depend on the machine
_FEWEST_FLIPPED, _MOST_FLIPPED = 5, 15  # unseen cases that break one condition alone, for a verdict on that condition
_COLUMNS = (
    "alone",
    "pairs",
    "hidden",
    "findings",
    "confirmed",
    "met by unseen cases",
    "masked",
    "false",
    "shared",
    "inseparable",
)


class Sample:
    """The cases of one operator, and what they have given without extra calls."""

    def __init__(self, op: str, nightly: int, unseen: int) -> None:
        self.op, self._most_unseen = op, unseen
        every, most_work = load_cases(ops=op, tier="nightly"), _MOST_WORK.get(op, _USUAL_WORK)
        others = [
            it
            for it in every
            if it.tier != "core"
            and (it.expect != "ok" or work_of(it.operator, it.arguments, it.validation) <= most_work)
        ]
        random.Random(0).shuffle(others)
        rest = [(each, trigger_traits_of(each)) for each in others[nightly:] if len(each.validation.broken) <= 1]
        rare = {case.id: case for case in _for_rare_faults(rest)}
        self.cases = [*(each for each in every if each.tier == "core"), *others[:nightly], *rare.values()]
        self._unseen = [(case, traits) for case, traits in rest if case.id not in rare]
        self._results: dict[tuple[tuple[str, ...], str], Result] = {}

    def cases_for(self, faults: Sequence[str]) -> list[Case]:
        return random.Random(0).sample(self.cases, _FATAL_CASES) if set(faults) & set(FATAL_FAULTS) else self.cases

    def report(self, faults: Sequence[str]) -> Report:
        return run(self.cases_for(faults), _job(faults), Course())[0]

    def explained(self, report: Report, faults: Sequence[str]) -> Report:
        whole, _ = explained(report.run, Ending([]), None, among(self.cases), _job(faults), Course(explain=_SECONDS))
        return report_of(whole)

    def alone(self, fault: str) -> dict[str, Result]:
        return self.results((fault,), self.cases_for([fault]))

    def results(self, faults: tuple[str, ...], cases: Sequence[Case]) -> dict[str, Result]:
        if new := [each for each in cases if (faults, each.id) not in self._results]:
            self._results |= {(faults, each.case): each for each in run(new, _job(faults), Course())[0].results}
        return {each.id: self._results[faults, each.id] for each in cases}

    def unseen(self, finding: Finding, broken: list[Condition]) -> list[Case]:
        """Some that break just these of its conditions."""
        first = finding.results[0]
        alike = ((case, traits) for case, traits in self._unseen if case.expect == first.expect)
        found = (case for case, traits in alike if [it for it in finding.conditions if not it.holds(traits)] == broken)
        is_fatal = first.reason in FATAL_FAULTS
        return list(islice(found, _FEWEST_FLIPPED if is_fatal else _MOST_FLIPPED if broken else self._most_unseen))


def _for_rare_faults(cases: Sequence[tuple[Case, Traits]]) -> Iterator[Case]:
    """A whole night would meet these, and so must the sample."""
    valid = [(case, traits) for case, traits in cases if case.expect == "ok"]
    first, output = next(iter(valid[0][0].inputs)), next(iter(valid[0][0].outputs))
    long_rows = ["dtype float16", f"{output}.shape[-1] >= 256"]
    for texts in (long_rows, [f"NaN first in {first}"], [f"a stepped view of {output}"]):
        conditions = list(map(Condition.parsed, texts))
        yield from islice((case for case, traits in valid if all(it.holds(traits) for it in conditions)), _RARE_CASES)


def _job(faults: Sequence[str]) -> Job:
    return Job.of(Options(backend="sim", backend_options={"faults": list(faults)}, repeat=2))


def _says(result: Result) -> tuple[str, str]:
    return result.reason, result.message.partition(". ")[0]


def blamed(sample: Sample, failure: Result, faults: Sequence[str]) -> list[str]:
    """Those that alone make its case fail most like it. The other may change the message, as by another status."""
    likenesses: tuple[Callable[[Result], object], ...] = (_says, attrgetter("reason"), attrgetter("outcome"))
    for likeness in likenesses:
        if found := [it for it in faults if likeness(sample.alone(it)[failure.case]) == likeness(failure)]:
            return found
    return list(faults)


def causes_of(sample: Sample, finding: Finding, faults: Sequence[str]) -> set[str]:
    """The faults that have a failure of it to themselves. With two, it is shared."""
    return {found[0] for each in finding.results if len(found := blamed(sample, each, faults)) == 1}


def outcomes(sample: Sample, finding: Finding, faults: Sequence[str], broken: list[Condition]) -> dict[str, bool]:
    """For each unseen case that tells: whether the finding's own faults make it fail for the same reason."""
    cases, first = sample.unseen(finding, broken), finding.results[0]
    runs: list[tuple[str, ...]] = [(fault,) for fault in causes_of(sample, finding, faults)]
    runs = runs or [tuple(faults)]  # it may take both
    given = [sample.results(each, cases) for each in runs]
    found = {}
    for case in cases:
        results = [each[case.id] for each in given]
        if any(each.reason == first.reason for each in results):
            found[case.id] = True
        elif all(each.outcome == "pass" for each in results) and (results[0].elements != 0 or not first.elements):
            found[case.id] = False
    return found


def is_masked(case: Case, faults: Sequence[str]) -> bool:
    """Whether the zeros that a fault writes are the right values, so that no run could see it."""
    if "long_float16_rows" not in faults or case.expect != "ok":
        return False
    golden = next(iter(evaluate(case, generate_inputs(case)).values())).golden
    is_met = golden.dtype.name == "float16" and golden.shape[-1:] > (255,)
    return is_met and not golden.dtype.widen(golden.data[..., -8:]).any()


def why_false(sample: Sample, finding: Finding, faults: Sequence[str], others: Sequence[Finding] = ()) -> Iterator[str]:
    """A case that meets the confirmed trigger of one of the `others` has a reason of its own to fail."""
    meeting = outcomes(sample, finding, faults, [])
    passes = (each for each in sample.unseen(finding, []) if meeting.get(each.id) is False)
    if passing := [each.id for each in passes if not is_masked(each, faults)]:
        yield f"{len(passing)} of {len(meeting)} unseen cases meet it and pass, such as {passing[0]}"
    # The failures of invalid calls are tested status by status, and such a condition does not claim to be needed.
    for condition in (each for each in finding.conditions if not each.name.startswith("the expected status")):
        found = outcomes(sample, finding, faults, [condition])
        cases = (each for each in sample.unseen(finding, [condition]) if each.id in found)
        flipped = [found[case.id] for case in cases if not any(_is_explained(case, each) for each in others)]
        if len(flipped) >= _FEWEST_FLIPPED and 2 * sum(flipped) > len(flipped):
            yield f"{sum(flipped)} of {len(flipped)} unseen cases fail without {condition}"


def _is_explained(case: Case, finding: Finding) -> bool:
    traits, is_alike = trigger_traits_of(case), case.expect == finding.results[0].expect
    return is_alike and finding.is_confirmed and all(each.holds(traits) for each in finding.conditions)


def judged(sample: Sample, faults: Sequence[str], *, is_verbose: bool = False) -> Counter[str]:
    """Prints what is wrong."""
    counts, report = Counter({"alone" if len(faults) == 1 else "pairs": 1}), sample.report(faults)
    said = list(map(_says, report.results))
    if len(faults) > 1 and any(said == list(map(_says, sample.alone(each).values())) for each in faults):
        return counts + Counter(hidden=1)  # one hides the other in every case, so the run is that of a single fault
    findings = sample.explained(report, faults).findings
    for finding in findings:
        problems = []
        if len(causes_of(sample, finding, faults)) > 1:
            problems.append(kind := "inseparable" if tuple(faults) == INSEPARABLE else "shared")
            counts[kind] += 1
        if finding.is_confirmed:
            others = [it for it in findings if it is not finding and it.results[0].reason == finding.results[0].reason]
            reasons, meeting = list(why_false(sample, finding, faults, others)), outcomes(sample, finding, faults, [])
            counts.update({"confirmed": 1, "met by unseen cases": bool(meeting), "false": bool(reasons)})
            counts["masked"] += not (reasons or all(meeting.values()))
            problems += [f"false: {each}" for each in reasons]
        counts.update({"findings": 1, "extra calls": finding.trigger.calls if finding.trigger else 0})
        if problems or is_verbose:
            print(f"{' + '.join(faults)}: {finding.summary}", *problems, sep="\n    ", flush=True)
    return counts


def plantings(sample: Sample, *, in_full: bool) -> Iterator[tuple[str, ...]]:
    """Of the faults that some case of the operator meets. Unless `in_full`, each has one of the operator's own."""
    own = OWN_FAULTS[sample.op]
    met = [fault for fault in (*own, *GENERAL_FAULTS) if any(each.is_bad for each in sample.alone(fault).values())]
    if unmet := [each for each in (*own, *GENERAL_FAULTS) if each not in met]:
        print(f"{sample.op}: no case meets {', '.join(unmet)}", flush=True)
    yield from ((each,) for each in (*met, *FATAL_FAULTS) if in_full or each in set(own) & set(met))
    yield from (pair for pair in combinations(met, 2) if in_full or pair[0] in own)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--op", action="append", choices=OWN_FAULTS)
    parser.add_argument("--fault", action="append", help="only the runs that have it")
    parser.add_argument("--nightly", type=int, default=40, help="cases of each run, beside the core tier")
    parser.add_argument("--unseen", type=int, default=60, help="cases that meet a trigger, and must fail")
    parser.add_argument(
        "--all-pairs",
        action="store_true",
        help="plant the general faults in full on each operator, not only on the first",
    )
    parser.add_argument("--verbose", action="store_true")
    asked = parser.parse_args()
    total = Counter[str]()
    for op in asked.op or OWN_FAULTS:
        sample, counts = Sample(op, asked.nightly, asked.unseen), Counter[str]()
        for faults in plantings(sample, in_full=asked.all_pairs or op == next(iter(OWN_FAULTS))):
            if not asked.fault or set(faults) & set(asked.fault):
                counts.update(judged(sample, faults, is_verbose=asked.verbose))
        total.update(counts)
        print(f"{op}: {_in_words(counts)}", flush=True)
    print(f"total: {_in_words(total)}")
    return int(bool(total["false"] or total["shared"]))


def _in_words(counts: Counter[str]) -> str:
    return ", ".join(f"{counts[column]:,} {column}" for column in (*_COLUMNS, "extra calls"))


if __name__ == "__main__":
    raise SystemExit(main())
