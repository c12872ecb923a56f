"""Read mssanitizer's log of one case. Its exit status says nothing, so only the text counts."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

from opgold.runners.observation import Diagnosis, Observation

UNCHECKED = "unchecked"
_OTHER = "sanitizer_error"
_REASONS = {
    "illegal_read": "illegal read",
    "illegal_write": "illegal write",
    "out_of_bounds": "out of bounds",
    "misaligned_access": "misaligned",
    "uninitialized_read": "uninitiali[sz]ed",
    "race": r"hazard|\brace\b",
    "unpaired_sync": "(set|wait)_?flag",
}
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_FINDING = re.compile(r"={6,} *(ERROR|WARNING): *(.*)((?:\s*\n.*?={6,}(?!=| *(?:ERROR|WARNING|SUMMARY):).*)*)")
_START = re.compile(r"\[mssanitizer\] *(?:Start .* on kernel|No active sanitizer tool)")
_CLOSING = re.compile(r"Sanitizer finished on kernel .*?\s*(No error detected|See all detected errors above)")
_ANY_CLOSING = "Sanitizer finished on kernel"
# After each of these, a kernel can still end with "No error detected".
_LEFT_OUT = re.compile(r"\[mssanitizer\].*(?:No active sanitizer tool|temporarily ignored|--cache-size|ERROR:).*")
_OF_THE_GUARDS = "Unused memory"  # no correct kernel uses them
_MOST_DETAILS, _MOST_KINDS, _LONGEST_QUOTE, _MOST_KEPT = 2, 3, 400, 2**20


@dataclass(frozen=True)
class Report:
    """One `====== ERROR` or `====== WARNING`, with the lines below it."""

    is_warning: bool
    heading: str
    details: tuple[str, ...]

    @property
    def reason(self) -> str:
        return next((name for name, words in _REASONS.items() if re.search(words, self.heading, re.IGNORECASE)), _OTHER)

    def __str__(self) -> str:
        """The last frame of a stack is in the kernel's own source."""
        frames = [line.partition(" ")[2] for line in self.details if line.startswith("#")]
        places = [line for line in self.details if not line.startswith("#")][:_MOST_DETAILS]
        text = ", ".join([self.heading.rstrip(":"), *places])[:_LONGEST_QUOTE]
        return text + (f", from {frames[-1]}" if frames else "")


@dataclass(frozen=True)
class SanitizerLog:
    text: str = ""
    was_cut_off: bool = False

    @property
    def mentions_kernels(self) -> bool:
        return bool(self._reports or _ANY_CLOSING in self._plain or _START.search(self._plain))

    def applied(self, seen: Observation, launches: int) -> Observation:
        """`launches` counts the calls that ran to their end. A failure that opgold saw itself keeps its reason."""
        seen = replace(seen, log=self.text.encode(errors="replace")[:_MOST_KEPT])
        if not (found := self.failure):
            return replace(seen, doubt=self._doubt(launches))
        if seen.diagnosis and seen.diagnosis.outcome == "fail":
            found = replace(seen.diagnosis, message=f"{seen.diagnosis.message}; {found.message}")
        return replace(seen, diagnosis=found)

    @cached_property
    def failure(self) -> Diagnosis | None:
        reports = [each for each in self._reports if not each.heading.startswith(_OF_THE_GUARDS)]
        if not reports:
            if self._reports or all(each.startswith("No") for each in _CLOSING.findall(self._plain)):
                return None
            return Diagnosis("fail", _OTHER, f"mssanitizer reports errors: {self._end}")
        reports.sort(key=lambda each: each.is_warning)
        counts, first = Counter(each.reason for each in reports), {each.reason: each for each in reversed(reports)}
        texts = [f"{first[name]}" + (f" (1 of {count:,})" if count > 1 else "") for name, count in counts.items()]
        return Diagnosis("fail", reports[0].reason, f"mssanitizer reports {'; and '.join(texts[:_MOST_KINDS])}")

    def _doubt(self, launches: int) -> Diagnosis | None:
        """An `error` if the check broke off, and a `skip` if the sanitizer had nothing that it could check."""
        if not launches:
            return None
        closed = len(_CLOSING.findall(self._plain))
        begun = max(len(_START.findall(self._plain)), self._plain.count(_ANY_CLOSING))
        if self.was_cut_off and (not closed or closed % launches):  # each launch has the same kernels
            return Diagnosis("error", UNCHECKED, f"mssanitizer died or did not finish, so {self._ends_early}")
        if closed < begun or 0 < closed < launches:
            missing = f"{max(begun, launches) - closed} of {max(begun, launches)} kernels have no closing line"
            return Diagnosis("error", UNCHECKED, f"in mssanitizer's log, {missing}, so {self._ends_early}")
        if left_out := _LEFT_OUT.search(self._plain):
            return Diagnosis("skip", UNCHECKED, f"the case is unchecked, as the log says: {left_out[0].strip()}")
        if not closed:
            why = "the call may launch no AI Core kernel, or the sanitizer may not see it"
            return Diagnosis(
                "skip", UNCHECKED, f"mssanitizer's log has no closing line, so the case is unchecked; {why}"
            )
        return None

    @cached_property
    def _plain(self) -> str:
        return _COLOUR.sub("", self.text).replace("\r", "")

    @cached_property
    def _reports(self) -> list[Report]:
        return [
            Report(level == "WARNING", heading.strip(), tuple(re.findall(r"={6,}\s*([^=\s].*\S)", below)))
            for level, heading, below in _FINDING.findall(self._plain)
        ]

    @property
    def _end(self) -> str:
        return " ".join(self._plain[-2 * _LONGEST_QUOTE :].split())[-_LONGEST_QUOTE:]

    @property
    def _ends_early(self) -> str:
        return "the case is unchecked" + (f". The log ends with: {self._end}" if self._end else "")
