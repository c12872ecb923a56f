"""How a case fails, without what differs from one case of a bug to the next."""

import re
from typing import NamedTuple

from opgold.runners.result import Result

_OF_VALUES = ("mismatch", "unwritten", "overread", "nondeterministic")  # only an output element can show these
_OF_CHECKS = ("wrongly_accepted", "wrong_status")  # only an invalid call can show these
_BEFORE_VALUES = ("wrongly_rejected", "device_error", "crash", "timeout")  # a call with these gives no output
# A call is checked in this order, and gets the first reason that holds. So it is free of those in earlier groups.
_CHECKS = (_BEFORE_VALUES, ("overrun", "input_modified", "unwritten"), ("nondeterministic",), ("mismatch",))
_ORDER = {reason: at for at, reasons in enumerate(_CHECKS) for reason in reasons}
_SIDES = ("before the start", "after the end", "gaps of the view", "padding of its blocks")
_CONTENTS = ("all NaN", "all infinite", "all zero")
_LONGEST_FORM = 240
# Lists, paths, the names of dtypes, and any other word with a digit in it.
_PARTICULARS = re.compile(
    r"\[[^\]]*\]|\([-\d, ]*\)|/\S+/|\b(?:torch\.|DT_)\w+|'\w+'|\b(?:bool|half|float|double)\b|-?\w*\d[\w.]*", re.I
)
_LINE_OF_CODE = re.compile(r"\w+\.py:\d+")


class Symptom(NamedTuple):
    """Failures with different ones are never in one finding."""

    outcome: str
    reason: str
    detail: str = ""

    @classmethod
    def of(cls, failure: Result) -> "Symptom":
        return cls(failure.outcome, failure.reason, _detail(failure))

    @property
    def needs_elements(self) -> bool:
        return self.reason in _OF_VALUES

    def is_absent_from(self, result: Result) -> bool:
        """Whether the result shows that its call is free of it. A failure of an earlier check may hide it."""
        if self.reason in _OF_CHECKS and " " in result.rules and result.rules != self.detail:
            return False  # the check of another rule may have answered
        if (self.reason, result.reason) == ("wrongly_accepted", "wrong_status"):
            return True
        if result.outcome == "pass":
            return not (self.needs_elements and result.elements == 0)
        is_later = _ORDER.get(result.reason, 0) > _ORDER.get(self.reason, len(_CHECKS))
        return is_later and bool(result.outputs)


class Appearance(NamedTuple):
    """Of the bad elements. It hints at another bug, but one bug can have several."""

    outputs: tuple[str, ...]
    content: str  # empty for ordinary numbers
    is_one_element: bool

    @classmethod
    def of(cls, failure: Result) -> "Appearance":
        outputs = (_without_number(each.output) for each in failure.outputs if each.verdict == "fail")
        content = next((each for each in _CONTENTS if failure.pattern.endswith(each)), "")
        if failure.reason != "mismatch":
            content = ""
        return cls(tuple(dict.fromkeys(outputs)), content, bool(content) and failure.bad == 1)


def _detail(failure: Result) -> str:
    if failure.reason == "wrongly_accepted":
        return failure.rules  # each rule has a check of its own
    if failure.reason == "wrong_status":
        return str(failure.status or "")
    first_line = re.sub(r"^in launch \d+: ", "", failure.message.partition("\n")[0])
    if failure.reason in ("overrun", "input_modified"):
        tensor, _, rest = first_line.partition(": ")
        sides = [side for side in _SIDES if side in rest]
        return " ".join([_without_number(tensor), *sides]) if rest else ""
    if failure.outcome == "fail" and failure.reason in ("wrongly_rejected", "device_error", "crash"):
        form = _PARTICULARS.sub("_", first_line)[:_LONGEST_FORM]
        return " ".join(filter(None, [str(failure.status or ""), *_LINE_OF_CODE.findall(first_line)[:1], form]))
    return ""


def _without_number(tensor: str) -> str:
    """The members of a list count as one."""
    return re.sub(r"_\d+$", "", tensor)
