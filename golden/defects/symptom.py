"""The way in which a known failure fails."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Symptom:
    """A field that is empty allows anything."""

    fails_as: tuple[str, ...] = ()  # values of the column `reason`
    statuses: tuple[int, ...] = ()  # of a call that gets an error status
    step: str = ""  # in which the call gets that status, crashes or hangs
    tensors: tuple[str, ...] = ()  # the only ones that may be wrong or damaged

    def __str__(self) -> str:
        text = " or ".join(self.fails_as) or "any failure"
        text += f" of {', '.join(self.tensors)}" if self.tensors else ""
        text += f" with status {' or '.join(map(str, self.statuses))}" if self.statuses else ""
        return text + (f" in {self.step}" if self.step else "")
