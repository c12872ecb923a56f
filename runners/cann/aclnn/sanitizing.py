"""A case under mssanitizer: after its checked launches, one more without guards and poison, and then the log."""

from collections.abc import Callable
from dataclasses import replace

from opgold.runners.cann.aclnn.answers import judge_statuses
from opgold.runners.cann.aclnn.checked_launch import CheckedLaunches
from opgold.runners.cann.runtime.device import Device
from opgold.runners.cann.runtime.messages import Unguarded
from opgold.runners.cann.wrap.sanitizer_log import SanitizerLog
from opgold.runners.memory.damage import extra_padding
from opgold.runners.observation import Diagnosis, DiagnosisError, Observation


def sanitized(
    seen: Observation,
    checked: CheckedLaunches,
    device: Device,
    take_log: Callable[[], SanitizerLog],
    *,
    is_primed: bool,
) -> Observation:
    calls = seen.columns["calls"]
    if is_primed:  # nothing tells the primer's kernels from those of the case
        device.take_log()
    if checked.case.expect != "ok" or seen.runs.count < calls:
        return take_log().applied(seen, launches=0)
    fault = _unguarded_launch(checked, device)
    seen = replace(seen, columns={**seen.columns, "calls": calls + 1})
    seen = take_log().applied(seen, launches=1 if is_primed else calls + 1)
    if not fault or seen.diagnosis:
        return seen
    # A call that the guards have kept from faulting goes beyond its tensors.
    fault = replace(fault, message=f"in the launch without guards: {fault.message}")
    return replace(seen, diagnosis=fault) if fault.outcome == "fail" else replace(seen, doubt=fault)


def _unguarded_launch(checked: CheckedLaunches, device: Device) -> Diagnosis | None:
    """The gaps of a view are filled, as a correct kernel may read them and write them back."""
    binding, case = checked.binding, checked.case
    unfilled = (at for at, buffer in enumerate(binding.buffers) if buffer.role == "output" and buffer.is_dense)
    unguarded = Unguarded(frozenset(unfilled), extra_padding(case.soc) if checked.allow_padding else None)
    try:
        reply = device.call(replace(binding.call(0, checked.faults, launch=True), unguarded=unguarded))
    except DiagnosisError as error:
        return error.diagnosis
    return judge_statuses(case, reply, launched=True)
