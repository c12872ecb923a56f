"""Who is at fault when GE fails. Nearly every failure has the same status, so it is mostly the text that tells."""

import re

from opgold.runners.cann.graph.bridge import THROWN, UNREGISTERED
from opgold.runners.cann.runtime import statuses
from opgold.runners.cann.runtime.messages import Status, Step

_FAILED = 0xFFFFFFFF
_OUT_OF_MEMORY = (statuses.OUT_OF_MEMORY, 245000)
_TIMEOUTS = (statuses.WAIT_EXPIRED, 545601)
# Only where a text gives one as a code, since a shape may have such a length too.
_CODE = re.compile(r"(?:\bret(?:urn)?|\bresult|code|status|\berror)\W{0,4}(\d{6})\b", re.IGNORECASE)
_DEVICE = re.compile(
    r"\bEE(?!1001)\d{4}\b|(?:ai ?core|ai ?cpu|ai ?vec(?:tor)?|vector ?core)[\w ]{0,20}? (?:error|exception|timeout)"
    r"|rtStreamSynchronize|rtSynchronizeStream|rtModelExecute|fault kernel_name",
    re.IGNORECASE,
)
_MEMORY = re.compile(r"\bEL0004\b|out of memory|bad_alloc", re.IGNORECASE)
_NOT_INSTALLED = re.compile(
    r"\b(?:EZ0501|E13010)\b"  # no proto
    r"|Cannot find [^\n]{0,200}?infer_(?:shape|datatype) func"
    r"|\b(?:E10062|E20002|E2100[12]|E4000[123]|E40020)\b"  # GE's start, its environment, its files and its Python
    r"|Construct session failed|ModuleNotFoundError"
)
# Each store of kernels says this if it lacks the operator. One that has it names what it does not take.
_NOT_IN_STORE = re.compile(r"not found in this op store|store not include this op")
_OF_THE_CALL = re.compile(r"\b(?:data ?type|dtype|format|attribute|shape|implementation)\b", re.IGNORECASE)


def is_device_fault(status: Status) -> bool:
    is_known = any(statuses.is_device_fault(code) or code in _TIMEOUTS for code in _codes(status))
    return status.step is Step.RUN_GRAPH and (is_known or bool(_DEVICE.search(status.text)))


def is_timeout(status: Status) -> bool:
    return any(code in _TIMEOUTS for code in _codes(status))


def is_out_of_memory(status: Status) -> bool:
    return any(code in _OUT_OF_MEMORY for code in _codes(status)) or bool(_MEMORY.search(status.text))


def is_install_fault(status: Status) -> bool:
    text = status.text
    in_no_store = _NOT_IN_STORE.search(text) and not _OF_THE_CALL.search(text)
    lacks_files = statuses.is_install_fault(status) or statuses.INSTALL_MESSAGE.search(text)
    return bool(status.code == UNREGISTERED or _NOT_INSTALLED.search(text) or in_no_store or lacks_files)


def has_no_engine(status: Status) -> bool:
    """An engine that has the operator, and does not take this call, gives its reason as EZ3002 first."""
    return "EZ3003" in status.text and not re.search(r"EZ3002|is unsupported\. Reason", status.text)


def described(code: int, text: str) -> str:
    return statuses.described(code, text).replace(str(_FAILED), "FAILED", 1)


def said(status: Status) -> str:
    if status.code == UNREGISTERED:
        return " ".join(status.text.split()).rstrip(".")
    if status.code == THROWN:
        return f"{status.step.value} threw an exception: {' '.join(status.text.split()).rstrip('.')}"
    return f"{status.step.value} returned {described(status.code, status.text)}".rstrip(".")


def _codes(status: Status) -> list[int]:
    return [status.code, *map(int, _CODE.findall(status.text))]
