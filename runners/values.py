"""Judge the outputs that a backend gave, and put the figures into a result."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from opgold.golden.compare.judge import inspect, judge
from opgold.golden.compare.pattern import pattern_of, picture_of
from opgold.golden.compare.policies.names import DUAL
from opgold.golden.compare.verdict import ERROR_FIGURES, Verdict
from opgold.golden.expected import CaseData, Expected, evaluate, may_be_another_answer
from opgold.golden.spec.case import Case
from opgold.golden.spec.tolerances import Budget, Tolerances
from opgold.golden.tensor.number_types import Float
from opgold.golden.tensor.tensors import Tensor
from opgold.golden.ttk.hooks import Review, review
from opgold.runners.backend import Diagnosis, Observation, Outputs, Runs
from opgold.runners.result import OutputResult, Result
from opgold.runners.torch import cpu


def with_values(
    result: Result, case: Case, data: CaseData, seen: Observation, policy: str, tolerances: Tolerances
) -> Result:
    """Of several runs, the worst counts."""
    needs_peer = policy in DUAL and any(expected.unrounded for expected in data.expected.values())
    peers = (cpu.call(case, data.inputs) if needs_peer else None) or {}
    verdicts, outputs = {}, []
    reviews = [review(case.row, _nearest(case, data, run), run, policy) for run in seen.runs.distinct]

    def judged(name: str, run: Review) -> tuple[Verdict, Tensor, Expected, Budget | None]:
        expected = run.expected[name]
        actual = _with_nans_of(seen.scalars, run.actual[name], expected.golden)
        budget = expected.budget(tolerances, case.op, case.tolerance)
        verdict = judge(actual, expected, budget, policy, peers.get(name))
        return verdict.overruled(run.opinions.get(name)), actual, expected, budget

    for name in data.expected:
        verdict, actual, expected, budget = max(
            (judged(name, run) for run in reviews), key=lambda each: _badness(each[0])
        )
        output = _output(name, case, expected, verdict)
        if not (verdict.passed or verdict.malformed):
            found = inspect(actual, expected, budget, policy, peers.get(name))
            output = replace(output, worst=tuple(found.worst))
            if found.bad.any():
                is_poison = bool(seen.diagnosis and seen.diagnosis.reason == "unwritten")
                output = replace(output, picture=picture_of(found.bad))
                result = replace(result, pattern=result.pattern or pattern_of(found.bad, actual, is_poison=is_poison))
        verdicts[name] = verdict
        outputs.append(output)
    result = _summed_up(replace(result, checked="values", policy=policy, outputs=tuple(outputs)), verdicts)
    left_out = "".join(f"; {name}: not compared, as its plugin gives no golden" for name in case.unjudged)
    return replace(result, message=result.message + left_out)


def _nearest(case: Case, data: CaseData, actual: Outputs) -> CaseData:
    if not may_be_another_answer(case.operator, data.expected, actual):
        return data
    call = (case.operator, data.inputs, case.attributes, case.outputs, case.soc, case.arithmetic)
    return replace(data, expected=evaluate(*call, near=actual))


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


def _output(name: str, case: Case, expected: Expected, verdict: Verdict) -> OutputResult:
    # No table of tolerances governs a case with a budget of its own, and a plugin's golden has no error scale.
    errors = replace(verdict.errors, ulps_needed=None) if case.tolerance or case.row else verdict.errors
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
        **vars(errors),
    )


def _summed_up(result: Result, verdicts: dict[str, Verdict]) -> Result:
    name, worst = max(verdicts.items(), key=lambda item: _badness(item[1]))
    outputs = result.outputs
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


def _with_nans_of(scalars: Sequence[Tensor], actual: Tensor, golden: Tensor) -> Tensor:
    for scalar in scalars:
        actual = _with_nan_of(scalar, actual, golden)
    return actual


def _with_nan_of(scalar: Tensor, actual: Tensor, golden: Tensor) -> Tensor:
    """Where the golden has a NaN scalar's bits, one other NaN is as right: CANN turns float16 0x7E00 into 0x7FFF."""
    comparable = isinstance(scalar.dtype, Float) and scalar.dtype == golden.dtype and actual.spec == golden.spec
    if not (comparable and np.isnan(scalar.wide()).all()):
        return actual
    bits = f"u{scalar.data.itemsize}"
    from_scalar = (golden.data.view(bits) == scalar.data.view(bits).reshape(())) & np.isnan(actual.wide())
    converted = np.isin(actual.data.view(bits), actual.data.view(bits)[from_scalar][:1])
    return Tensor(actual.dtype, np.where(from_scalar & converted, golden.data, actual.data))


def _badness(verdict: Verdict) -> tuple[bool, float]:
    return not verdict.passed, verdict.tolerance_used


def _in_a_word(passed: bool) -> Literal["pass", "fail"]:
    return "pass" if passed else "fail"
