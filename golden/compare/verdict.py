"""What a comparison found, for pytest, reports and the terminal alike."""

from dataclasses import dataclass, field, replace

BIT_EXACT = "bit-exact"
# Upper ends of the bins of an error histogram. One more bin is for larger errors, and one for those without a size.
ULP_BINS = (0, 0.5, 1, 2, 4, 16, 256)
ERROR_FIGURES = ("max_abs_error", "max_rel_error", "max_ulp_error", "mere", "mare", "rmse")


@dataclass(frozen=True)
class Worst:
    """An element that used much of its tolerance."""

    index: tuple[int, ...]
    actual: str
    expected: str
    unrounded: float | None  # the reference that the error is measured from, where it is known
    error: float
    allowed: float | None  # None under a rule without a limit for each element


@dataclass(frozen=True)
class Gate:
    """A limit on a figure of the whole output."""

    name: str
    value: float
    limit: float
    must_stay_below: bool = False

    @property
    def holds(self) -> bool:
        return self.value < self.limit if self.must_stay_below else self.value <= self.limit

    @property
    def used(self) -> float:
        return self.value / self.limit if self.limit else 0 if self.holds else float("inf")

    def __str__(self) -> str:
        return f"{self.name} {self.value:.4g} (limit {self.limit:.4g})"


@dataclass(frozen=True, kw_only=True)
class Errors:
    """The same under every policy. Each is infinite where a NaN or an infinity has no pair."""

    max_abs_error: float = 0
    max_rel_error: float = 0
    max_ulp_error: float = 0
    mere: float = 0
    mare: float = 0
    rmse: float = 0
    ulps_needed: float | None = None  # the least budget under which `default` passes; None for an exact output
    ulp_histogram: tuple[int, ...] = ()

    def __str__(self) -> str:
        if self.max_abs_error == float("inf"):
            return "the errors have no size, as a NaN or an infinity has no pair"
        return (
            f"largest error {self.max_abs_error:.3g}, relative {self.max_rel_error:.3g}, {self.max_ulp_error:.3g} ULP; "
            f"MERE {self.mere:.3g}, MARE {self.mare:.3g}, RMSE {self.rmse:.3g}"
        )


@dataclass(frozen=True)
class Opinion:
    """What a plugin's own `compare` says of an output."""

    passed: bool
    text: str


@dataclass(frozen=True)
class Verdict:
    elements: int
    comparison: str  # the rule in a few words
    passed: bool = True
    bad: int = 0  # a published rule may let some pass
    unjudged: int = 0  # elements with more than one right answer, as where partial sums could overflow
    tolerance_used: float = 0  # of whichever limit is nearest
    worst: Worst | None = None
    gates: tuple[Gate, ...] = ()
    errors: Errors = field(default_factory=Errors)
    passes_cann: bool = True
    malformed: str = ""  # why no element could be compared
    opinion: Opinion | None = None
    summary: str = ""  # of a random output, which has no errors to tell of

    def overruled(self, opinion: Opinion | None) -> "Verdict":
        """The figures stay."""
        if opinion is None or self.malformed:
            return self
        bad, used = (0, 0.0) if opinion.passed else (self.bad, float("inf"))
        comparison = "the plugin's compare"
        return replace(
            self, comparison=comparison, passed=opinion.passed, bad=bad, tolerance_used=used, gates=(), opinion=opinion
        )

    def __str__(self) -> str:
        if self.malformed or self.summary:
            return self.malformed or self.summary
        if self.opinion:
            return f"{'passes' if self.passed else 'fails'} {self.comparison}: {self.opinion.text}".removesuffix(": ")
        if not self.elements:
            return "empty, so there is nothing to compare"
        if self.passed and self.unjudged == self.elements:
            return f"all {self.elements} elements are unjudged, as they have no one right value"
        unjudged = f"; {self.unjudged} unjudged, as they have no one right value" if self.unjudged else ""
        return (self._as_pass() if self.passed else self._as_failure()) + unjudged

    def _as_pass(self) -> str:
        counted = f"{self.elements - self.unjudged} of {self.elements}" if self.unjudged else f"all {self.elements}"
        if self.comparison == BIT_EXACT:
            return f"{counted} elements match bit for bit"
        used = f"using {self.tolerance_used:.0%} of the tolerance"
        if self.bad:
            return f"{self.bad} of {self.elements} elements are bad, which {self.comparison} allows, {used}"
        if self.worst and self.worst.allowed is None:
            return f"the {self.elements} elements pass {self.comparison} as a whole, {used}"
        return f"{counted} elements match, {used}"

    def _as_failure(self) -> str:
        parts = []
        if broken := [str(gate) for gate in self.gates if not gate.holds]:
            parts.append(f"fails {self.comparison}: {', '.join(broken)}")
        if self.bad:
            parts.append(f"{self.bad} of {self.elements} elements are bad")
        if worst := self.worst:
            unrounded = "" if worst.unrounded is None else f" (unrounded {worst.unrounded:.12g})"
            allowed = "" if worst.allowed is None else f", allowed {worst.allowed:.3g}"
            parts.append(
                f"worst at index {list(worst.index)}: actual {worst.actual}, expected {worst.expected}{unrounded}, "
                f"error {worst.error:.3g}{allowed}{' (bit-exact)' if self.comparison == BIT_EXACT else ''}"
            )
        return "; ".join(parts)
