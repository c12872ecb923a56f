"""Take one case through its data, a backend and the comparison, to a result."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from opgold.golden.compare.policies.names import DEFAULT
from opgold.golden.data.recorded import ChangedFileError
from opgold.golden.expected import CaseData, generate_inputs
from opgold.golden.spec.case import NO_GOLDEN, Case
from opgold.golden.spec.tolerances import Tolerances
from opgold.golden.store.fingerprint import identity
from opgold.golden.store.manifest import StoreError
from opgold.golden.store.reading import replay
from opgold.golden.tensor.tensors import Tensor
from opgold.golden.ttk.messages import PluginError
from opgold.golden.ttk.plugin_operator import PluginOperator, is_grown
from opgold.golden.ttk.row import KERNEL, members_of
from opgold.runners.backend import Backend
from opgold.runners.lookahead import EarlyData, Lookahead
from opgold.runners.observation import Diagnosis, DiagnosisError, Observation
from opgold.runners.result import Outcome, Result
from opgold.runners.seeding import ignored_seed
from opgold.runners.torch.cpu import CpuBackend
from opgold.runners.values import nondeterminism, with_values
from opgold.runners.verdicts import rules_note, why_no_peer
from opgold.runners.versioned import run_under
from opgold.system.memory_budget import MemoryBudget
from opgold.system.tracebacks import explained

REFUSED = "refused"  # the reason of a skip


@dataclass(frozen=True)
class Setup:
    backend: Backend = field(default_factory=CpuBackend)
    data: Path | None = None  # stored goldens to replay
    tolerances: Tolerances = field(default_factory=Tolerances)
    repeat: int = 1  # above 1, the runs of a valid case must agree bit for bit
    policy: str = DEFAULT
    memory_budget: MemoryBudget = field(default_factory=MemoryBudget)


OnFailure = Callable[[CaseData, Observation], None]  # gets what a failed case was given, and what it gave


def execute(
    case: Case, setup: Setup, on_failure: OnFailure = lambda data, seen: None, lookahead: Lookahead | None = None
) -> Result:
    early = lookahead.taken(case) if lookahead else None
    if not early and (result := without_running(case, setup)):
        return result
    version, case = setup.backend.cann or case.cann, case.newest
    run = partial(_execute, setup=setup, on_failure=on_failure, early=early, lookahead=lookahead)
    with early or setup.memory_budget.held(setup.backend.memory_for(case)):
        started = time.perf_counter()
        result = run_under(version, case, setup.backend.able, run, partial(_found, case, setup))
        seconds = time.perf_counter() - started + (early.seconds_saved if early else 0)
    return replace(result, seconds=round(seconds, 4))


def result_of(case: Case, setup: Setup, outcome: Outcome, reason: str = "", message: str = "") -> Result:
    main_input = case.main_input
    return Result(
        case=case.id,
        op=case.op,
        backend=setup.backend.name,
        outcome=outcome,
        reason=reason,
        on_device=setup.backend.on_device,
        expect=case.expect,
        rules=" ".join(case.validation.broken),
        dtype=main_input.dtype.name if main_input else "",
        factor=case.factor,
        level=case.level,
        soc=case.chip.name,
        seed=case.seed,
        identity=identity(case),
        message=message,
        **setup.backend.columns(case),
    )


def without_running(case: Case, setup: Setup) -> Result | None:
    """The result of a case that no backend need be asked about."""
    skip_reason = case.skip_reason
    is_stored = skip_reason and skip_reason.reason == NO_GOLDEN and setup.data and (setup.data / case.id).exists()
    if skip_reason and not is_stored:
        return result_of(case, setup, skip_reason.outcome, skip_reason.reason, skip_reason.message)
    if lack := setup.backend.lacks(case):
        return _found(case, setup, lack)
    if message := why_no_peer(case, setup.policy):
        return result_of(case, setup, "skip", "no_peer", message)
    if skip_reason := setup.memory_budget.skip_reason(setup.backend.memory_for(case)):
        return result_of(case, setup, skip_reason.outcome, skip_reason.reason, skip_reason.message)
    return None


def _data_of(setup: Setup, case: Case) -> CaseData:
    return replay(setup.data, case) if setup.data else case.source.data_of(case)


def inputs_of(case: Case, setup: Setup) -> tuple[Case, Mapping[str, Tensor]]:
    """For a case that is not judged again. Only a plugin makes its golden all the same."""
    if case.source.has_contract and not setup.data:
        return case, generate_inputs(case)
    data = _data_of(setup, case)
    return _shaped_as_made(case, data), data.inputs


def _execute(
    case: Case, setup: Setup, on_failure: OnFailure, early: EarlyData | None, lookahead: Lookahead | None
) -> Result:
    stage = "backend_error"
    try:
        if skip_reason := setup.backend.skip_reason(case):
            return _found(case, setup, skip_reason)
        stage = "golden_error"
        data = early.data() if early else _data_of(setup, case)
        if lookahead:
            lookahead.start(setup.backend, setup.memory_budget, partial(_data_of, setup))
        if case.expect == "ok" and (unjudged := tuple(name for name in case.outputs if name not in data.expected)):
            case = replace(case, unjudged=unjudged)
        case = _shaped_as_made(case, data)
        stage = "backend_error"
        if case.operator.is_random and case.expect == "ok":  # the same seed must give the same bits
            setup = replace(setup, repeat=max(setup.repeat, 2))
        seen = _observe(case, setup, data)
        stage = "harness_error"
        result = replace(_judge(case, setup, data, seen), **seen.columns)
        if result.outcome == "fail":
            on_failure(data, seen)
        return result
    except DiagnosisError as error:
        return _found(case, setup, error.diagnosis)
    except PluginError as error:
        return result_of(case, setup, "error", error.reason, error.message)
    except ChangedFileError as error:
        return result_of(case, setup, "error", error.reason, str(error))
    except StoreError as error:
        return result_of(case, setup, "error", error.reason, f"{error}; {error.remedy}")
    except Exception as error:  # one broken case must not cost the others
        return result_of(case, setup, "error", stage, explained(error))


def _observe(case: Case, setup: Setup, data: CaseData) -> Observation:
    seen = setup.backend.observe(case, data.inputs, setup.repeat)
    if not case.operator.is_random or seen.diagnosis or len(seen.runs.distinct) != 1:
        return seen
    return replace(seen, diagnosis=ignored_seed(case, data, seen.runs.distinct[0], setup.backend.observe))


def _shaped_as_made(case: Case, data: CaseData) -> Case:
    """Where the plugin of a kernel row gives a tensor another count of elements, it wins, as in TTK."""
    if not (isinstance(case.source, PluginOperator) and case.source.row.level == KERNEL):
        return case
    row = case.source.row
    may_be_larger = members_of([slot for slot in row.outputs if slot.name in row.open_outputs])
    made = {**data.inputs, **{name: each.golden for name, each in data.expected.items()}}
    changed = {
        name: replace(spec, shape=tensor.shape)
        for name, tensor in made.items()
        if (spec := case.arguments[name]).size < tensor.data.size
        or (spec.size > tensor.data.size and name not in may_be_larger)
    }
    return replace(case, arguments={**case.arguments, **changed}) if changed else case


def _is_a_refusal(case: Case, diagnosis: Diagnosis) -> bool:
    """A grown case is only probably valid, so a backend may turn it down."""
    return diagnosis.reason == "wrongly_rejected" and is_grown(case)


def _found(case: Case, setup: Setup, diagnosis: Diagnosis) -> Result:
    if _is_a_refusal(case, diagnosis):
        said = diagnosis.message.removeprefix("the call is valid, but ")
        diagnosis = Diagnosis("skip", REFUSED, f"the call was generated from a row, and may be invalid: {said}")
    return replace(
        result_of(case, setup, diagnosis.outcome, diagnosis.reason, diagnosis.message), checked=diagnosis.checked
    )


def _judge(case: Case, setup: Setup, data: CaseData, seen: Observation) -> Result:
    if not seen.runs.count:
        assert seen.diagnosis
        return _found(case, setup, seen.diagnosis)
    result = with_values(result_of(case, setup, "pass"), case, data, seen, setup.policy, setup.tolerances)
    if note := rules_note(data, setup.policy):
        result = replace(result, message=f"{result.message}; {note}")
    if diagnosis := seen.diagnosis or (nondeterminism(seen.runs) if setup.repeat > 1 else None):
        if seen.runs.ways and _is_a_refusal(case, diagnosis):  # in one way of compiling; a mere repeat must not differ
            return result if result.outcome == "fail" else _found(case, setup, diagnosis)
        # What poison is compared with says nothing more.
        values = (
            f". {result.message}"
            if result.outcome == "fail" and diagnosis.reason not in ("unwritten", "overread")
            else ""
        )
        return replace(result, outcome=diagnosis.outcome, reason=diagnosis.reason, message=diagnosis.message + values)
    if (doubt := seen.doubt) and result.outcome == "pass":
        return replace(result, outcome=doubt.outcome, reason=doubt.reason, message=doubt.message)
    return result
