"""
Whether findings mislead, over the planted faults of `sim`, alone and in pairs.

The oracle uses no finding. Which faults a case meets is known from a run with each fault alone, and a confirmed
trigger is held against the nightly cases of another seed, which the run has not seen.
"""

import argparse
import random
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from operator import attrgetter

from opgold import load_cases
from opgold.golden.spec.case import Case
from opgold.golden.spec.traits import Traits, traits_of, work_of
from opgold.golden.store.fingerprint import identity
from opgold.reports.analysis.findings import Finding
from opgold.reports.analysis.report import Report
from opgold.runners.result import Result
from opgold.session.job import Job, Options
from opgold.session.running import Course, run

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
_MOST_WORK = {"conv2d": 2**23}  # its fault needs large weights
_USUAL_WORK, _FATAL_CASES = 2**17, 30
_SECONDS = 600  # for extra calls: so many that the figures do not depend on the machine
_FEWEST_FLIPPED = 5  # fresh cases that break one condition alone, for a verdict on that condition


@dataclass(frozen=True)
class Sample:
    op: str
    nightly: int  # cases of a run, beside the core tier
    fresh: int

    @cache  # noqa: B019
    def cases(self, *, is_fresh: bool) -> list[Case]:
        nightly = load_cases(ops=self.op, tier="nightly", seed=int(is_fresh))
        most_work = _MOST_WORK.get(self.op, _USUAL_WORK)
        cheap = [
            it for it in nightly if it.expect != "ok" or work_of(it.operator, it.arguments, it.validation) <= most_work
        ]
        if is_fresh:
            seen = set(map(identity, self.cases(is_fresh=False)))
            return _some([each for each in cheap if each.expect == "ok" and identity(each) not in seen], self.fresh)
        core = [each for each in cheap if each.tier == "core"]
        return core + _some([each for each in cheap if each.tier != "core"], self.nightly)

    def report(self, faults: Sequence[str], *, is_fresh: bool = False, explain: float = 0) -> Report:
        cases = self.cases(is_fresh=is_fresh)
        cases = _some(cases, _FATAL_CASES) if set(faults) & set(FATAL_FAULTS) else cases
        job = Job.of(Options(backend="sim", backend_options={"faults": list(faults)}, repeat=2))
        return run(cases, job, Course(explain=explain))[0]

    @cache  # noqa: B019
    def alone(self, fault: str, *, is_fresh: bool) -> Mapping[str, Result]:
        return {each.case: each for each in self.report([fault], is_fresh=is_fresh).results}

    @cache  # noqa: B019
    def fresh_traits(self) -> Mapping[str, Traits]:
        return {case.id: traits_of(case) for case in self.cases(is_fresh=True)}

    def meeting(self, fault: str) -> set[str]:
        return {case for case, result in self.alone(fault, is_fresh=False).items() if result.is_bad}


def _some(cases: Sequence[Case], count: int) -> list[Case]:
    return random.Random(0).sample(cases, min(count, len(cases)))


def is_shared(sample: Sample, finding: Finding, faults: Sequence[str]) -> bool:
    """Whether it has a case that meets only one fault, and another that meets only the other."""
    cases = {each.case for each in finding.results}
    return len(faults) == 2 and all(
        cases & sample.meeting(one) - sample.meeting(other) for one, other in (faults, faults[::-1])
    )


def fresh_outcomes(sample: Sample, finding: Finding, faults: Sequence[str]) -> dict[str, bool]:
    """For each fresh case that tells: whether a fault alone makes it fail for the finding's reason."""
    reason = finding.results[0].reason

    def causes(fault: str, likeness: Callable[[Result], object]) -> bool:
        alone = sample.alone(fault, is_fresh=False)
        return any(likeness(alone[each.case]) == likeness(each) for each in finding.results)

    # The other fault may change the message, as by another status.
    own = [it for it in faults if causes(it, _says)] or [it for it in faults if causes(it, attrgetter("reason"))]
    causing = [sample.alone(fault, is_fresh=True) for fault in own]
    outcomes = {}
    assert causing, f"no fault alone explains {finding.summary}"
    for case in causing[0]:
        results = [each[case] for each in causing]
        if any(each.reason == reason for each in results):
            outcomes[case] = True
        elif all(each.outcome == "pass" for each in results) and results[0].elements:
            outcomes[case] = False
    return outcomes


def _says(result: Result) -> tuple[str, str]:
    return result.reason, result.message.partition(". ")[0]


def why_false(finding: Finding, outcomes: Mapping[str, bool], traits: Mapping[str, Traits]) -> Iterator[str]:
    broken = {case: [each for each in finding.conditions if not each.holds(traits[case])] for case in outcomes}
    meeting = [case for case in outcomes if not broken[case]]
    if passing := [case for case in meeting if not outcomes[case]]:
        yield f"{len(passing)} of {len(meeting)} fresh cases meet it and pass, such as {passing[0]}"
    for condition in finding.conditions:
        flipped = [outcomes[case] for case in outcomes if broken[case] == [condition]]
        if len(flipped) >= _FEWEST_FLIPPED and 2 * sum(flipped) > len(flipped):
            yield f"{sum(flipped)} of {len(flipped)} fresh cases fail without {condition}"


def judged(
    sample: Sample, faults: Sequence[str], *, seconds: float = _SECONDS, is_verbose: bool = False
) -> Counter[str]:
    """Prints what is wrong."""
    counts = Counter({"alone" if len(faults) == 1 else "pairs": 1})
    findings = sample.report(faults, explain=seconds).findings
    for finding in findings:
        problems = []
        if is_shared(sample, finding, faults):
            counts["shared"] += 1
            problems.append("SHARED")
        if finding.is_confirmed:
            outcomes, traits = fresh_outcomes(sample, finding, faults), sample.fresh_traits()
            reasons = list(why_false(finding, outcomes, traits))
            is_met = any(all(each.holds(traits[case]) for each in finding.conditions) for case in outcomes)
            counts.update({"confirmed": 1, "met by fresh cases": is_met, "false": bool(reasons)})
            problems += [f"FALSE: {each}" for each in reasons]
        counts.update({"findings": 1, "extra calls": finding.trigger.calls if finding.trigger else 0})
        if problems or is_verbose:
            print(f"{' + '.join(faults)}: {finding.summary}", *problems, sep="\n    ", flush=True)
    return counts


def plantings(sample: Sample, *, in_full: bool) -> Iterator[tuple[str, ...]]:
    """Of the faults that some case of the operator meets. Unless `in_full`, each has one of the operator's own."""
    own = OWN_FAULTS[sample.op]
    met = [each for each in (*own, *GENERAL_FAULTS) if sample.meeting(each)]
    yield from ((each,) for each in (*met, *FATAL_FAULTS) if in_full or each in set(own) & set(met))
    yield from (pair for pair in combinations(met, 2) if pair[0] in own or (in_full and _both_show(sample, pair)))


def _both_show(sample: Sample, pair: Sequence[str]) -> bool:
    """Otherwise one hides the other in every case, and the run is that of a single fault."""
    said = [_says(each) for each in sample.report(pair).results]
    return all(said != list(map(_says, sample.alone(fault, is_fresh=False).values())) for fault in pair)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--op", action="append", choices=OWN_FAULTS)
    parser.add_argument("--fault", action="append", help="only the runs that have it")
    parser.add_argument("--nightly", type=int, default=80, help="cases of each run, beside the core tier")
    parser.add_argument("--fresh", type=int, default=400, help="cases that a trigger is held against")
    parser.add_argument(
        "--all-pairs",
        action="store_true",
        help="plant the general faults in full on each operator, not only on the first",
    )
    parser.add_argument("--verbose", action="store_true")
    asked = parser.parse_args()
    total = Counter[str]()
    for op in asked.op or OWN_FAULTS:
        sample, counts = Sample(op, asked.nightly, asked.fresh), Counter[str]()
        for faults in plantings(sample, in_full=asked.all_pairs or op == next(iter(OWN_FAULTS))):
            if not asked.fault or set(faults) & set(asked.fault):
                counts.update(judged(sample, faults, is_verbose=asked.verbose))
        total.update(counts)
        print(f"{op}: {_in_words(counts)}", flush=True)
    print(f"total: {_in_words(total)}")
    return int(bool(total["false"]))


def _in_words(counts: Counter[str]) -> str:
    columns = ("alone", "pairs", "findings", "confirmed", "met by fresh cases", "false", "shared", "extra calls")
    return ", ".join(f"{counts[column]:,} {column}" for column in columns)


if __name__ == "__main__":
    raise SystemExit(main())
