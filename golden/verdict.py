"""What a comparison found, for pytest, reports and the terminal alike."""

from dataclasses import dataclass

from opgold.golden.tolerances import Budget


@dataclass(frozen=True)
class Worst:
    """The element that used most of its tolerance."""

    index: tuple[int, ...]
    actual: str
    expected: str
    unrounded: float | None  # the reference that the error is measured from, where it is known
    error: float
    allowed: float


@dataclass(frozen=True)
class Verdict:
    elements: int
    budget: Budget | None  # None: bit for bit
    bad: int = 0
    unjudged: int = 0  # elements with more than one right answer, as where partial sums could overflow
    max_error: float = 0
    tolerance_used: float = 0  # the worst element's error over its allowed error
    worst: Worst | None = None
    malformed: str = ""  # why no element could be compared

    @property
    def passed(self) -> bool:
        return not self.bad and not self.malformed

    @property
    def comparison(self) -> str:
        return str(self.budget) if self.budget else "bit-exact"

    def __str__(self) -> str:
        if self.malformed:
            return self.malformed
        if not self.elements:
            return "empty, so there is nothing to compare"
        unjudged = f"; {self.unjudged} unjudged, as they overflow or could" if self.unjudged else ""
        if self.passed and self.budget:
            return f"all {self.elements} elements match, using {self.tolerance_used:.0%} of the tolerance{unjudged}"
        if self.passed:
            return f"all {self.elements} elements match bit for bit"
        worst = self.worst
        assert worst is not None
        unrounded = "" if worst.unrounded is None else f" (unrounded {worst.unrounded:.12g})"
        return (
            f"{self.bad} of {self.elements} elements are bad; worst at index {list(worst.index)}: "
            f"actual {worst.actual}, expected {worst.expected}{unrounded}, error {worst.error:.3g}, "
            f"allowed {worst.allowed:.3g}{'' if self.budget else ' (bit-exact)'}{unjudged}"
        )
