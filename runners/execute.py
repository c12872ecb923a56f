"""Take one case through its data, a backend and the comparison, to a result."""

import itertools
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from opgold.golden.case import Case
from opgold.golden.expected import CaseData, Expected, generate
from opgold.golden.judge import POLICY, bad_elements, judge
from opgold.golden.number_types import Float
from opgold.golden.pattern import pattern_of
from opgold.golden.store.manifest import StoreError
from opgold.golden.store.reading import replay
from opgold.golden.tensor import Tensor
from opgold.golden.tolerances import Budget, Tolerances
from opgold.golden.verdict import Verdict
from opgold.runners.backend import Backend, Finding, FindingError, Observation, Runs
from opgold.runners.cpu import CpuBackend
from opgold.runners.result import Outcome, Result


@dataclass(frozen=True)
class Setup:
    backend: Backend = field(default_factory=CpuBackend)
    data: Path | None = None  # stored goldens to replay
    tolerances: Tolerances = field(default_factory=Tolerances)
    repeat: int = 1  # above 1, the runs of a valid case must agree bit for bit


def execute(case: Case, setup: Setup) -> Result:
    started = time.perf_counter()
    return replace(_execute(case, setup), seconds=round(time.perf_counter() - started, 4))


def result_of(case: Case, setup: Setup, outcome: Outcome, reason: str = "", message: str = "") -> Result:
    main_input = case.inputs.get(case.operator.inputs[0].name)
    return Result(
        case=case.id,
        op=case.op,
        backend=setup.backend.name,
        outcome=outcome,
        reason=reason,
        on_device=setup.backend.on_device,
        expect=case.expect,
        rules=" ".join(case.ruling.broken),
        dtype=main_input.dtype.name if main_input else "",
        factor=case.factor,
        level=case.level,
        soc=case.soc,
        seed=case.seed,
        message=message,
        **setup.backend.columns(case),
    )


def _execute(case: Case, setup: Setup) -> Result:
    if not case.available:
        return result_of(case, setup, "skip", "unsupported_soc", f"{case.soc} has no {case.op}")
    stage = "backend_error"
    try:
        if obstacle := setup.backend.obstacle(case):
            return _found(case, setup, obstacle)
        stage = "golden_error"
        data = replay(setup.data, case) if setup.data else generate(case)
        stage = "backend_error"
        seen = setup.backend.observe(case, data.inputs, setup.repeat)
        stage = "harness_error"
        return replace(_judge(case, setup, data, seen), **seen.columns)
    except FindingError as error:
        return _found(case, setup, error.finding)
    except StoreError as error:
        return result_of(case, setup, "error", error.reason, f"{error}; {error.remedy}")
    except Exception as error:  # one broken case must not cost the others
        return result_of(case, setup, "error", stage, f"{type(error).__name__}: {error}")


def _found(case: Case, setup: Setup, finding: Finding) -> Result:
    return replace(result_of(case, setup, finding.outcome, finding.reason, finding.message), checked=finding.checked)


def _judge(case: Case, setup: Setup, data: CaseData, seen: Observation) -> Result:
    if not seen.runs.count:
        assert seen.finding
        return _found(case, setup, seen.finding)
    verdicts = {
        name: max(
            (judge(*_compared(case, setup, run[name], expected, seen)) for run in seen.runs.distinct), key=_badness
        )
        for name, expected in data.expected.items()
    }
    result = _of_values(case, setup, verdicts)
    if result.outcome == "fail":
        result = replace(result, pattern=_pattern(case, setup, data, seen))
    if finding := seen.finding or (_nondeterminism(seen.runs) if setup.repeat > 1 else None):
        # What poison is compared with says nothing more.
        values = f". {result.message}" if result.outcome == "fail" and finding.reason != "unwritten" else ""
        return replace(result, outcome=finding.outcome, reason=finding.reason, message=finding.message + values)
    return result


def _compared(
    case: Case, setup: Setup, actual: Tensor, expected: Expected, seen: Observation
) -> tuple[Tensor, Expected, Budget | None]:
    for scalar in seen.scalars:
        actual = _with_nan_of(scalar, actual, expected.golden)
    return actual, expected, expected.budget(setup.tolerances, case.op, case.tolerance)


def _pattern(case: Case, setup: Setup, data: CaseData, seen: Observation) -> str:
    """Of the first output that has bad elements."""
    for run, (name, expected) in itertools.product(seen.runs.distinct, data.expected.items()):
        if (
            run[name].spec == expected.golden.spec
            and (bad := bad_elements(*_compared(case, setup, run[name], expected, seen))).any()
        ):
            return pattern_of(bad, run[name], is_poison=bool(seen.finding and seen.finding.reason == "unwritten"))
    return ""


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


def _nondeterminism(runs: Runs) -> Finding | None:
    if not runs.differing:
        return None
    first, other = runs.distinct
    verdicts = {name: judge(other[name], Expected(tensor), None) for name, tensor in first.items()}
    name, verdict = max(verdicts.items(), key=lambda item: _badness(item[1]))
    how = verdict.malformed or f"differs in {verdict.bad} of {verdict.elements} elements"
    if worst := verdict.worst:
        how += f", such as index {list(worst.index)}: {worst.actual} after {worst.expected}"
    counted = f"{len(runs.differing)} of {runs.count} runs gave other bits than the first"
    return Finding("fail", "nondeterministic", f"{counted}; in run {runs.differing[0]}, {name} {how}")


def _of_values(case: Case, setup: Setup, verdicts: Mapping[str, Verdict]) -> Result:
    name, worst = max(verdicts.items(), key=lambda item: _badness(item[1]))
    message = "; ".join(f"{each}: {verdict}" for each, verdict in verdicts.items() if verdict.passed == worst.passed)
    result = replace(
        result_of(case, setup, "pass" if worst.passed else "fail", "" if worst.passed else "mismatch", message),
        checked="values",
        policy=POLICY,
        budget=worst.comparison,
        elements=sum(verdict.elements for verdict in verdicts.values()),
        bad=sum(verdict.bad for verdict in verdicts.values()),
        unjudged=sum(verdict.unjudged for verdict in verdicts.values()),
        max_abs_error=max(verdict.max_error for verdict in verdicts.values()),
        tolerance_used=worst.tolerance_used,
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
