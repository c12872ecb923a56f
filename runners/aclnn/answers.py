"""Judge the statuses of a call against what the case expects."""

from opgold.golden.case import Case
from opgold.runners.aclnn import statuses
from opgold.runners.aclnn.messages import Reply, Status, Step
from opgold.runners.backend import Finding


def judge_statuses(case: Case, reply: Reply, *, launched: bool) -> Finding | None:
    """None for a valid case that ran to its end."""
    if status := reply.fault or reply.refusal:
        if statuses.is_install_fault(status):
            return Finding("error", "install_fault", f"{said(status)}. That is the install's fault, not a refusal")
        if status.code == statuses.OUT_OF_MEMORY:
            return Finding("error", "out_of_memory", said(status))
    if reply.fault:
        return _judge_fault(case, reply, reply.fault)
    if case.expect == "reject":
        return _judge_refusal(case, reply.refusal) if reply.refusal else _judge_acceptance(case, launched=launched)
    if reply.refusal is None:
        return None
    if (reply.refusal.step, reply.refusal.code) == (Step.PHASE_2, statuses.RUNTIME_ERROR):
        return Finding("fail", "device_error", said(reply.refusal))
    return Finding("fail", "wrongly_rejected", f"the call is valid, but {said(reply.refusal)}", "status")


def said(status: Status) -> str:
    return f"{status.step.value} returned {statuses.described(status.code, status.text)}"


def _judge_fault(case: Case, reply: Reply, fault: Status) -> Finding:
    if case.expect == "reject" and fault.step is Step.SYNCHRONISE and not reply.refusal:
        return Finding("fail", "wrongly_accepted", f"{_breaks(case)}, but was accepted; then {said(fault)}", "status")
    return Finding("fail", "timeout" if fault.code == statuses.WAIT_EXPIRED else "device_error", said(fault))


def _judge_refusal(case: Case, refusal: Status) -> Finding:
    if refusal.code in case.ruling.statuses:
        return Finding("pass", "", f"{_breaks(case)}, and {said(refusal)}", "status")
    if case.ruling.unchecked:  # such a rule has no status of its own, but may trip another check
        return Finding("skip", "unchecked_rule", f"{_breaks(case)}, not all of them checked, and {said(refusal)}")
    return Finding(
        "fail", "wrong_status", f"{_breaks(case)} and should get {_allowed(case)}, but {said(refusal)}", "status"
    )


def _judge_acceptance(case: Case, *, launched: bool) -> Finding:
    accepted = f"{_breaks(case)} and should get {_allowed(case)}, but"
    if launched:
        return Finding("fail", "wrongly_accepted", f"{accepted} both phases accepted it", "status")
    if statuses.INNER_ERROR in case.ruling.statuses:
        return Finding("skip", "not_launched", "only phase 2 could still refuse it, and it is not safe to launch")
    return Finding("fail", "wrongly_accepted", f"{accepted} phase 1 accepted it; it was not launched", "status")


def _breaks(case: Case) -> str:
    return f"the call breaks {', '.join(case.ruling.broken)}"


def _allowed(case: Case) -> str:
    return " or ".join(map(str, case.ruling.statuses))
