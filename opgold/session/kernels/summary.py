"""What `check_kernel` tells: in words, and as the reports of a run."""

import platform
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import torch
import xxhash

from opgold import __version__
from opgold.cases.grown.example import specs_in
from opgold.cases.grown.form import Form
from opgold.golden.compare.power import INCONCLUSIVE
from opgold.golden.spec.traits import Traits
from opgold.reports.analysis.findings import find
from opgold.reports.records import folder
from opgold.reports.records.kept import KeptFailures
from opgold.reports.records.run_info import RunInfo
from opgold.reports.writers.language.catalogue import Language
from opgold.runners.result import Result
from opgold.runners.torch.hardware import caveat_of, subject_of
from opgold.session.kernels.bench import REFUSED, Bench, Tried
from opgold.session.kernels.search import Search
from opgold.system.limits import KEEP_MIB

if TYPE_CHECKING:
    import pandas

_MOST_LISTED = 3


@dataclass(frozen=True, repr=False)
class KernelCheck:
    """What came of the calls. Its text is what `check_kernel` prints."""

    passed: int
    refused: int  # the kernel raised
    invalid: int  # the reference raised, or `accepts` was false
    inconclusive: int
    text: str
    _run: folder.Run

    @property
    def results(self) -> "pandas.DataFrame":
        """A row for each call, with the columns of results.csv."""
        from opgold.reports.records.loading import frame_of

        return frame_of(self._run.results, self._run.info, per_output=False)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<KernelCheck: {self.passed} passed, {self.refused} refused>"


def check_of(search: Search, forms: Sequence[Form], seconds: float) -> KernelCheck:
    results = [each.result for each in search.tried]
    run = folder.Run(Path(), _info(search.bench, results), results, _traits(search))
    passes = [each for each in search.tried if each.result.outcome == "pass"]
    refusals = [each for each in results if each.reason == REFUSED]
    weak = sum(each.reason == INCONCLUSIVE for each in results) + search.unbounded.total()
    counts = {"failed": len(search.failures), "passed": len(passes), "refused by the kernel": len(refusals)}
    counts |= {"inconclusive": weak, "not valid": search.invalid, "not run": search.schedule.left}
    lines = [
        f"{run.info.title}",
        f"  calls in {seconds:.0f} s: {', '.join(f'{n:,} {what}' for what, n in counts.items() if n)}",
    ]
    lines += [f"  {line}" for line in (*_lengths(forms, passes), *_refusals(refusals), *_limits(search, passes))]
    return KernelCheck(len(passes), len(refusals), search.invalid, weak, "\n".join(lines), run)


def failure_text(search: Search, smallest: Tried, call: str, check: KernelCheck) -> str:
    result, run = smallest.result, check._run
    [finding] = (each for each in find(run.results, run.traits) if any(it is result for it in each.results))
    confirmed = [*smallest.data, *_least_lengths(search, smallest)]
    shared = finding.explanation if finding.explanation.startswith("all") else ""
    triggers = [*confirmed, *([shared] if shared and (not confirmed or shared.endswith("no passing case has")) else [])]
    lines = [f"{search.bench.name} is wrong ({result.reason}) for {result.level}", f"  {result.message}"]
    lines += [f"  bad elements: {result.pattern}"] if result.pattern else []
    lines += [f"  trigger: {trigger}" for trigger in triggers]
    return "\n".join([*lines, "To repeat it:", call, check.text])


def write_reports(check: KernelCheck, tried: Sequence[Tried], call: str, out: Path, language: Language) -> None:
    from opgold.reports.analysis.report import report_of
    from opgold.reports.writers import files

    rerun = f"# the smallest failure of this run\n{call}"
    with folder.held(out):
        folder.begin(out, check._run.info, [])
        kept = KeptFailures(out, KEEP_MIB * 2**20)
        results = [
            replace(each.result, files=kept.put(each.result.case, each.files), rerun=rerun * each.result.is_bad)
            for each in reversed(tried)  # the smallest failures are the last
        ]
        files.write_reports(report_of(replace(check._run, folder=out, results=results[::-1]), None), language)


def _traits(search: Search) -> dict[str, Traits]:
    return {each.result.case: each.traits for each in search.tried}


def _info(bench: Bench, results: Sequence[Result]) -> RunInfo:
    backend, terms, device = bench.backend, bench.terms, str(bench.device)
    return RunInfo(
        backend=backend.name,
        on_device=backend.on_device,
        soc=terms.soc,
        seed=terms.seed,
        tier="nightly",
        policy=terms.policy,
        started=datetime.now().astimezone().isoformat(timespec="seconds"),
        versions={
            "opgold": __version__,
            "python": platform.python_version(),
            "numpy": np.__version__,
            "torch": str(torch.__version__),
        },
        suite=xxhash.xxh3_64_hexdigest("".join(each.identity for each in results).encode()),
        suite_size=len(results),
        repeat=terms.repeat,
        chip=backend.machine.chip if backend.on_device else "",
        subject=subject_of(bench.name, device, backend.machine.chip),
        abilities=replace(backend.abilities, real_hardware=backend.on_device, timing=device != "cpu").names,
        caveat="" if backend.on_device else caveat_of(backend.machine.chip),
    )


def _lengths(forms: Sequence[Form], passes: Sequence[Tried]) -> list[str]:
    reached: dict[str, set[int]] = {}
    for each in passes:
        ties = each.trial.form.ties
        lengths = ties.lengths(each.trial.counts)
        for tie in ties.ties:
            step = f", in steps of {tie.unit}," if tie.unit > 1 else ""
            reached.setdefault(f"{tie.slots[0]}{step}", set()).add(lengths[tie.slots[0]])
    spans = "; ".join(f"{name} from {min(each):,} to {max(each):,}" for name, each in reached.items())
    fixed = dict.fromkeys(str(slot) for form in forms for slot in form.ties.fixed)
    return [
        *([f"passed with {spans}"] if spans else []),
        *([f"kept as in the examples: {', '.join(fixed)}"] if fixed else []),
    ]


def _refusals(refusals: Sequence[Result]) -> list[str]:
    """By the line that raised."""
    places = Counter(each.message.partition(": ")[0] for each in refusals)
    first = {each.message.partition(": ")[0]: each for each in sorted(refusals, key=lambda each: -len(each.level))}
    return [
        f"{count:,} refused, such as {first[place].level}: {first[place].message}"
        for place, count in places.most_common(_MOST_LISTED)
    ]


def _limits(search: Search, passes: Sequence[Tried]) -> list[str]:
    lines = [f"{count:,} could not be judged: {text}" for text, count in search.unbounded.most_common(_MOST_LISTED)]
    lines += [f"kept equal: {pair}; the kernel assumes this, and does not check it" for pair in search.assumed]
    if strayed := sum(bool(each.strays) for each in search.tried):
        lines.append(f"in {strayed:,} calls torch's own result is beyond the bound, and counts as a second right value")
    if errors := [error for each in passes if (error := each.result.max_undetected_error)]:
        lines.append(
            f"a relative error of {np.median(errors):.2g} in every element would have passed half of the calls"
        )
    return lines


def _least_lengths(search: Search, smallest: Tried) -> list[str]:
    """From the calls that differ from it in one length alone, and pass."""
    trial, ties, found = smallest.trial, smallest.trial.form.ties, {}
    passes = [each.trial for each in search.tried if each.result.outcome == "pass" and each.trial.form is trial.form]
    alike = (each for each in passes if (each.seed, each.kinds) == (trial.seed, trial.kinds))
    for other in sorted(alike, key=lambda each: each.counts):
        if len(differing := [at for at, count in enumerate(other.counts) if count != trial.counts[at]]) == 1:
            slot = ties.ties[differing[0]].slots[0]
            bad, good = (specs_in(each.arguments)[slot.name].shape[slot.axis or 0] for each in (trial, other))
            found[slot] = f"{slot} = {bad}; it passes with {good}"
    return list(found.values())
