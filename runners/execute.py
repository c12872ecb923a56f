"""Take one case through its data, a backend and the comparison, to a result."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from opgold.golden.case import Case
from opgold.golden.expected import CaseData, generate
from opgold.golden.judge import POLICY, judge
from opgold.golden.store.manifest import StoreError
from opgold.golden.store.reading import replay
from opgold.golden.tensor import Tensor
from opgold.golden.tolerances import Tolerances
from opgold.runners.backend import CPU, Backend
from opgold.runners.result import Outcome, Result


@dataclass(frozen=True)
class Setup:
    backend: Backend = CPU
    data: Path | None = None  # stored goldens to replay
    tolerances: Tolerances = field(default_factory=Tolerances)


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
    )


def _execute(case: Case, setup: Setup) -> Result:
    if not case.available:
        return result_of(case, setup, "skip", "unsupported_soc", f"{case.soc} has no {case.op}")
    stage = "golden_error"
    try:
        data = replay(setup.data, case) if setup.data else generate(case)
        stage = "backend_error"
        outputs = setup.backend.call(case, data.inputs)
        stage = "harness_error"
        if outputs is None or case.expect == "reject":
            return _judge_refusal(case, setup, refused=outputs is None)
        return _judge_values(case, setup, data, outputs)
    except StoreError as error:
        return result_of(case, setup, "error", error.reason, f"{error}; {error.remedy}")
    except Exception as error:  # one broken case must not cost the others
        return result_of(case, setup, "error", stage, f"{type(error).__name__}: {error}")


def _judge_refusal(case: Case, setup: Setup, refused: bool) -> Result:
    rules = ", ".join(case.ruling.broken)
    if case.expect == "ok":
        result = result_of(case, setup, "fail", "wrongly_rejected", "the call is valid, but was refused")
    elif not refused:
        result = result_of(case, setup, "fail", "wrongly_accepted", f"the call breaks {rules}, but was accepted")
    else:
        result = result_of(case, setup, "pass", message=f"the contract refuses it ({rules}); no kernel was asked")
    return replace(result, checked="contract")


def _judge_values(case: Case, setup: Setup, data: CaseData, outputs: Mapping[str, Tensor]) -> Result:
    verdicts = {
        name: judge(outputs[name], expected, expected.budget(setup.tolerances, case.op, case.tolerance))
        for name, expected in data.expected.items()
    }
    name, worst = max(verdicts.items(), key=lambda item: (not item[1].passed, item[1].tolerance_used))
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
