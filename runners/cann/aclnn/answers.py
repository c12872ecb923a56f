"""Judge the statuses of a call against what the case expects."""

from opgold.golden.spec.case import Case
from opgold.runners.cann.runtime import statuses
from opgold.runners.cann.runtime.messages import Reply, Status, Step
from opgold.runners.observation import Diagnosis


def judge_statuses(case: Case, reply: Reply, *, launched: bool) -> Diagnosis | None:
    """None for a valid case that ran to its end."""
    if status := reply.fault or reply.error_status:
        if statuses.is_install_fault(status):
            return Diagnosis(
                "error",
                "install_fault",
                f"{said(status)}. That error comes from the installation, not from the operator",
            )
        if status.code == statuses.OUT_OF_MEMORY:
            return Diagnosis("error", "out_of_memory", said(status))
    if reply.fault:
        return _judge_fault(case, reply, reply.fault)
    if case.expect == "reject":
        return (
            _judge_refusal(case, reply.error_status)
            if reply.error_status
            else _judge_acceptance(case, launched=launched)
        )
    if reply.error_status is None:
        return None
    if (reply.error_status.step, reply.error_status.code) == (Step.PHASE_2, statuses.RUNTIME_ERROR):
        return Diagnosis("fail", "device_error", said(reply.error_status))
    return Diagnosis("fail", "wrongly_rejected", f"the call is valid, but {said(reply.error_status)}", "status")


def said(status: Status) -> str:
    return f"{status.step.value} returned {statuses.described(status.code, status.text)}"


def _judge_fault(case: Case, reply: Reply, fault: Status) -> Diagnosis:
    if case.expect == "reject" and fault.step is Step.SYNCHRONISE and not reply.error_status:
        return Diagnosis("fail", "wrongly_accepted", f"{_breaks(case)}, but was accepted; then {said(fault)}", "status")
    return Diagnosis("fail", "timeout" if fault.code == statuses.WAIT_EXPIRED else "device_error", said(fault))


def _judge_refusal(case: Case, error_status: Status) -> Diagnosis:
    if error_status.code in case.validation.statuses:
        return Diagnosis("pass", "", f"{_breaks(case)}, and {said(error_status)}", "status")
    if case.validation.unchecked:  # such a rule has no status of its own, but may trip another check
        return Diagnosis(
            "skip", "unchecked_rule", f"{_breaks(case)}, not all of them checked, and {said(error_status)}"
        )
    return Diagnosis(
        "fail", "wrong_status", f"{_breaks(case)} and should get {_allowed(case)}, but {said(error_status)}", "status"
    )


def _judge_acceptance(case: Case, *, launched: bool) -> Diagnosis:
    accepted = f"{_breaks(case)} and should get {_allowed(case)}, but"
    if launched:
        return Diagnosis("fail", "wrongly_accepted", f"{accepted} both phases accepted it", "status")
    if statuses.INNER_ERROR in case.validation.statuses:
        return Diagnosis("skip", "not_launched", "only phase 2 could still refuse it, and it is not safe to launch")
    return Diagnosis("fail", "wrongly_accepted", f"{accepted} phase 1 accepted it; it was not launched", "status")


def _breaks(case: Case) -> str:
    return f"the call breaks {', '.join(case.validation.broken)}"


def _allowed(case: Case) -> str:
    return " or ".join(map(str, case.validation.statuses))
