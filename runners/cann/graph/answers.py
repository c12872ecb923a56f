"""Judge GE's answer against what the case expects."""

from dataclasses import replace

from opgold.golden.spec.case import Case
from opgold.runners.cann.graph import errors
from opgold.runners.cann.graph.bridge import THROWN
from opgold.runners.cann.graph.errors import said
from opgold.runners.cann.graph.messages import Reply
from opgold.runners.cann.runtime.messages import Status
from opgold.runners.observation import Diagnosis

_VALID = "the call is valid, but "


def judge_reply(case: Case, reply: Reply) -> Diagnosis | None:
    """None for a valid case that ran. A pass holds only once a control has shown that the operator is installed."""
    status = reply.fault or reply.error_status
    if status and errors.is_out_of_memory(status):
        return Diagnosis("error", "out_of_memory", said(status))
    if reply.fault:
        return _judge_fault(case, reply.fault)
    if status and (errors.is_install_fault(status) or (case.expect == "ok" and errors.has_no_engine(status))):
        return not_installed(status)
    if case.expect == "ok" and not status:
        return None
    if case.expect == "ok" and status:
        return Diagnosis("fail", "wrongly_rejected", _VALID + said(status), "status")
    if status:
        return Diagnosis("pass", "", f"{_breaks(case)}, and {said(status)}", "status")
    return Diagnosis("fail", "wrongly_accepted", f"{_breaks(case)}, but GE compiled and ran it", "status")


def not_installed(status: Status) -> Diagnosis:
    remedy = "install CANN's operator package for this SoC, or the vendor's"
    return Diagnosis("error", "install_fault", f"{said(status)}. That error does not come from the operator; {remedy}")


def placed(diagnosis: Diagnosis, way: str) -> Diagnosis:
    """A failure, with the way in which its graph was compiled."""
    if diagnosis.outcome != "fail":
        return diagnosis
    opening = _VALID if diagnosis.message.startswith(_VALID) else ""
    return replace(diagnosis, message=f"{opening}with {way}, {diagnosis.message.removeprefix(opening)}")


def _judge_fault(case: Case, fault: Status) -> Diagnosis:
    if fault.code == THROWN:
        return Diagnosis("fail", "crash", said(fault))
    if case.expect == "reject":
        return Diagnosis("fail", "wrongly_accepted", f"{_breaks(case)}, but was launched; then {said(fault)}", "status")
    return Diagnosis("fail", "timeout" if errors.is_timeout(fault) else "device_error", said(fault))


def _breaks(case: Case) -> str:
    return f"the call breaks {', '.join(case.validation.broken)}"
