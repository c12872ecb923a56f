"""Put the verdicts on a backend's outputs, and their figures, into a result."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

from opgold.golden.compare.judge import inspect, judge
from opgold.golden.compare.pattern import pattern_of, picture_of
from opgold.golden.compare.power import INCONCLUSIVE
from opgold.golden.compare.verdict import ERROR_FIGURES, Verdict
from opgold.golden.expected import CaseData, Expected, evaluate
from opgold.golden.spec.case import Case
from opgold.golden.spec.tolerances import Tolerances
from opgold.runners.observation import Diagnosis, Observation, Runs
from opgold.runners.result import IGNORED_TOLERANCE, OutputResult, Result
from opgold.runners.verdicts import Judged, ignores_tolerance, inconclusive, judge_outputs


def with_values(
    result: Result, case: Case, data: CaseData, seen: Observation, policy: str, tolerances: Tolerances
) -> Result:
    """Of several runs, the worst counts."""
    verdicts, outputs = {}, []
    if seen.is_built_in and case.operator.built_in_reference:
        data = replace(data, expected=evaluate(case, data.inputs, built_in=True))
    runs = [judge_outputs(case, data, run, policy, tolerances, seen.scalars) for run in seen.runs.distinct]
    for name in data.expected:
        worst = max((run[name] for run in runs), key=lambda each: _badness(each.verdict))
        output = _output(name, case, worst)
        if not (worst.verdict.passed or worst.verdict.malformed):
            found = inspect(worst.actual, worst.expected, worst.budget, policy, worst.peer)
            output = replace(output, worst=tuple(found.worst))
            if found.bad.any():
                is_poison = bool(seen.diagnosis and seen.diagnosis.reason == "unwritten")
                pattern = result.pattern or pattern_of(found.bad, worst.actual, is_poison=is_poison)
                output, result = replace(output, picture=picture_of(found.bad)), replace(result, pattern=pattern)
        verdicts[name] = worst.verdict
        outputs.append(output)
    result = _summed_up(replace(result, checked="values", policy=policy, outputs=tuple(outputs)), verdicts)
    if result.outcome == "pass" and (why := inconclusive(runs[0])):
        result = replace(result, outcome="skip", reason=INCONCLUSIVE, message=why)
    notes = [f"{name}: not compared, as its plugin gives no golden" for name in case.unjudged]
    notes += ["on other data than its name says, which would have let a wrong output pass"] if data.is_replaced else []
    notes += [IGNORED_TOLERANCE] if ignores_tolerance(case, runs[0]) else []
    wrong = [way for way, run in zip(seen.runs.ways, runs, strict=False) if _has_failed(run)]
    notes += [f"only with {' and '.join(wrong)}"] if 0 < len(wrong) < len(runs) else []
    return replace(result, message="; ".join([result.message, *notes]))


def _has_failed(run: Mapping[str, Judged]) -> bool:
    return not all(each.verdict.passed for each in run.values())


def nondeterminism(runs: Runs) -> Diagnosis | None:
    if not runs.differing:
        return None
    first, other = runs.distinct
    verdicts = {name: judge(other[name], Expected(tensor), None) for name, tensor in first.items()}
    name, verdict = max(verdicts.items(), key=lambda item: _badness(item[1]))
    how = verdict.malformed or f"differs in {verdict.bad} of {verdict.elements} elements"
    if worst := verdict.worst:
        how += f", such as index {list(worst.index)}: {worst.actual} after {worst.expected}"
    counted = f"{len(runs.differing)} of {runs.count} runs gave other bits than the first"
    return Diagnosis("fail", "nondeterministic", f"{counted}; in run {runs.differing[0]}, {name} {how}")


def _output(name: str, case: Case, judged: Judged) -> OutputResult:
    expected, verdict = judged.expected, judged.verdict
    # No table of tolerances governs a case with a budget of its own, and a plugin's golden has no error scale.
    errors = replace(verdict.errors, ulps_needed=None) if case.tolerance or expected.standard else verdict.errors
    return OutputResult(
        output=name,
        dtype=expected.golden.dtype.name,
        shape=expected.golden.shape,
        hf32=expected.hf32,
        budget=verdict.comparison,
        verdict=_in_a_word(verdict.passed),
        cann=_in_a_word(verdict.passes_cann),
        elements=verdict.elements,
        bad=verdict.bad,
        unjudged=verdict.unjudged,
        tolerance_used=verdict.tolerance_used,
        max_undetected_error=judged.power.undetected,
        **vars(errors),
    )


def _summed_up(result: Result, verdicts: dict[str, Verdict]) -> Result:
    name, worst = max(verdicts.items(), key=lambda item: _badness(item[1]))
    outputs = result.outputs
    undetected = [each.max_undetected_error for each in outputs if each.max_undetected_error is not None]
    result = replace(
        result,
        outcome=_in_a_word(worst.passed),
        reason="" if worst.passed else "mismatch",
        message="; ".join(f"{each}: {verdict}" for each, verdict in verdicts.items() if verdict.passed == worst.passed),
        budget=worst.comparison,
        cann=_in_a_word(all(verdict.passes_cann for verdict in verdicts.values())),
        hf32=any(output.hf32 for output in outputs),
        elements=sum(output.elements for output in outputs),
        bad=sum(output.bad for output in outputs),
        unjudged=sum(output.unjudged for output in outputs),
        tolerance_used=worst.tolerance_used,
        max_undetected_error=max(undetected, default=None),
        **{figure: max(getattr(output, figure) for output in outputs) for figure in ERROR_FIGURES},
    )
    if worst.worst is None:
        return result
    return replace(
        result,
        worst_output=name,
        worst_index=str(list(worst.worst.index)),
        worst_actual=worst.worst.actual,
        worst_expected=worst.worst.expected,
        worst_allowed=worst.worst.allowed,
    )


def _badness(verdict: Verdict) -> tuple[bool, float]:
    return not verdict.passed, verdict.tolerance_used


def _in_a_word(passed: bool) -> Literal["pass", "fail"]:
    return "pass" if passed else "fail"
