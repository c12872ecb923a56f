"""What the status codes of aclnn and of the runtime say about who is at fault."""

import re

from opgold.runners.cann.runtime.messages import Status

ALREADY_INITIALISED = 100002
OUT_OF_MEMORY = 207001
RUNTIME_ERROR = 361001  # a runtime call failed inside the operator library, which hides its code
INNER_ERROR = 561103
WAIT_EXPIRED = 507046
OVERFLOW_NOTICES = (207003, 207016, 207017)  # the work is done; Inf and NaN are judged like any value
# A hand-written API gives these where tiling rejects a call, and also for a kernel that is not installed.
CATCH_ALLS = (RUNTIME_ERROR, 561000, INNER_ERROR)

_NO_USABLE_DEVICE = (207004, 500000, 507008, 507033)
_NO_KERNEL_OR_METADATA = (561003, *range(561107, 561114), *range(561116, 561120))
# libnnopbase's messages for an unset variable, a missing or unreadable file, and a missing kernel or tiling library.
INSTALL_MESSAGE = re.compile(r"\bEZ10(0[2-5]|13)\b|tiling function does not exist|does not has any binary")
_TASK_ABORTED = 107022
_LONGEST_TEXT = 600
_MEANINGS = {
    161001: "null pointer",
    161002: "invalid parameter",
    OUT_OF_MEMORY: "out of device memory",
    207004: "no device",
    RUNTIME_ERROR: "runtime error",
    507014: "AI core timeout",
    507015: "AI core exception",
    507034: "vector core timeout",
    507035: "vector core exception",
    WAIT_EXPIRED: "stream timeout",
    561000: "inner error",
    561001: "shape inference failed",
    561002: "tiling failed",
    561003: "no kernel binary",
    INNER_ERROR: "an inner step failed",
    561107: "operator tree not found",
    561108: "kernel metadata unreadable",
    561112: "kernel package missing",
}


def is_device_fault(code: int) -> bool:
    return code // 1000 == 507 or code == _TASK_ABORTED


def is_install_fault(status: Status) -> bool:
    if status.code in _NO_USABLE_DEVICE + _NO_KERNEL_OR_METADATA:
        return True
    return status.code in (*CATCH_ALLS, 561001, 561002) and bool(INSTALL_MESSAGE.search(status.text))


def described(code: int, text: str = "") -> str:
    meaning = f" ({_MEANINGS[code]})" if code in _MEANINGS else ""
    text = " ".join(text.split())
    return f"{code}{meaning}" + (f": {text[:_LONGEST_TEXT]}" if text else "")
