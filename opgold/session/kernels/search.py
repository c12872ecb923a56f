"""Run the examples and what grows from them, and make a failure small."""

import math
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from opgold.cases.generate.shrinking import lower_values
from opgold.cases.grown.example import Example, specs_in
from opgold.cases.grown.form import Form
from opgold.cases.grown.learning import learned
from opgold.cases.grown.trials import EXAMPLE, Trial
from opgold.golden.tensor.tensors import NO_VIEW
from opgold.golden.traced.shadows import UnboundedError
from opgold.runners.torch.hardware import DEVICE_ERROR
from opgold.session.kernels.bench import REFUSED, Bench, InvalidCallError, Tried
from opgold.session.kernels.pasting import with_seeded_data
from opgold.session.kernels.schedule import Schedule
from opgold.system.errors import InputError

SHRUNK = "shrunk"
_AFTER_A_FAILURE, _FOR_SHRINKING = 3, 12  # seconds; the first are for cases to tell the trigger by
_FOR_LEARNING = 20  # seconds, at least
_ODD, _REDRAWS = 37, 6
_OF_SIZES = ("overrun", "overread", "unwritten", "crash")


class DeviceLostError(Exception):
    """The last call that was tried has left the device unable to take another."""


@dataclass(eq=False)
class Search:
    bench: Bench
    schedule: Schedule
    tried: list[Tried] = field(default_factory=list)
    invalid: int = 0
    unbounded: Counter[str] = field(default_factory=Counter)
    assumed: dict[str, None] = field(default_factory=dict)  # lengths that the kernel takes for equal, unchecked
    _delicate: dict[Form, list[int]] = field(default_factory=dict)

    @property
    def failures(self) -> list[Tried]:
        return [each for each in self.tried if each.result.outcome == "fail"]

    def run_example(self, number: int, form: Form) -> None:
        try:
            self._run(Trial.of_example(form))
        except InvalidCallError as error:
            raise InputError(f"example {number} cannot be judged: {error}") from error.__cause__

    def grow(self, examples: Sequence[Example], deadline: float) -> list[Form]:
        """The forms of the examples, but for those that would give the same calls as an earlier one."""
        own = {each.trial.form.example: at for at, each in enumerate(self.tried)}
        probe, forms, signatures = self.tried[0].trial.form.probe, dict[object, Form](), set()
        for example in sorted(examples, key=lambda each: each not in own or not self.tried[own[each]].result.is_bad):
            if time.monotonic() > deadline and example.signature in signatures:
                continue
            signatures.add(example.signature)
            tried = self.tried[own[example]] if example in own else None
            fixed = tried.trial.form if tried else Form.fixed(replace(probe, example=example))
            form = self._with_twins_settled(learned(fixed, max(deadline - time.monotonic(), _FOR_LEARNING)))
            if tried:  # with its ties, so that a failure of it can be shrunk
                self.tried[own[example]] = tried = replace(tried, trial=Trial.of_example(form))
                self.schedule.note(tried.trial, tried.result.seconds or 0)
            if forms.setdefault(form.essence, form) is form:
                self._grown(Trial(form, form.base, "edge"))  # for a first measure of its cost
        return list(forms.values())

    def sweep(self, deadline: float) -> None:
        failed_at = time.monotonic() if self.failures else math.inf
        for trial in self.schedule.trials(deadline):
            for each in self._until_taken(trial):
                if (tried := self._grown(each)) and tried.result.reason != REFUSED:
                    failed_at = min(failed_at, time.monotonic()) if tried.result.is_bad else failed_at
                    break
            if time.monotonic() > failed_at + _AFTER_A_FAILURE:
                return

    def shrunk(self) -> Tried:
        """The smallest failure, made as small and plain as it gets while it fails for the same reason."""
        deadline = time.monotonic() + _FOR_SHRINKING
        best = min(self.failures, key=lambda each: sum(spec.size for spec in specs_in(each.trial.arguments).values()))

        def take_first(trials: Iterator[Trial]) -> bool:
            nonlocal best
            for trial in trials if best.result.reason != "wrongly_rejected" else ():
                if time.monotonic() > deadline:
                    break
                tried = self._grown(replace(trial, strategy=SHRUNK))
                if tried and tried.result.reason == best.result.reason:
                    best = tried
                    return True
            return False

        before = None
        while best is not before:
            before = best
            take_first(_plainer(best.trial))
            for at in range(len(best.trial.counts)):
                take_first(_shorter(best.trial, at))
        plainest = best
        deadline += 2
        take_first(with_seeded_data(best.trial, self.bench.inputs_of(best.trial)))
        return replace(best, data=plainest.data)

    def _with_twins_settled(self, form: Form) -> Form:
        """
        A kernel that is only meant for such lengths being equal refuses the others, or mistakes the tensors' sizes.

        Then they stay equal. One that has the sizes right is held to the values too.
        """
        for at, later in form.twins:
            results = []
            for longer in (at, later):
                equal = {each: max(form.base[at], form.base[later]) for each in (at, later)}
                counts = tuple(
                    equal.get(place, count) * (2 if place == longer else 1) for place, count in enumerate(form.base)
                )
                with suppress(InvalidCallError, UnboundedError):
                    results.append(self._tried(Trial(form, counts, "edge")).result)
            is_blind = any(
                each.reason in _OF_SIZES or (each.reason == "mismatch" and not each.worst_index) for each in results
            )
            if is_blind:
                self.assumed[" and ".join(str(form.ties.ties[each].slots[0]) for each in (at, later))] = None
            if is_blind or any(each.reason == REFUSED for each in results):
                return self._with_twins_settled(replace(form, ties=form.ties.joined(at, later)))
        return form

    def _tried(self, trial: Trial) -> Tried:
        tried = self.bench.tried(trial)
        if tried.result.reason == DEVICE_ERROR:
            self.tried.append(tried)
            raise DeviceLostError
        return tried

    def _run(self, trial: Trial) -> Tried:
        tried = self._tried(trial)
        if tried.result.outcome == "error":
            raise RuntimeError(f"{tried.result.level} cannot be judged ({tried.result.reason}): {tried.result.message}")
        self.tried.append(tried)
        if tried.result.reason != REFUSED:
            self.schedule.note(trial, tried.result.seconds or 0)
        return tried

    def _grown(self, trial: Trial) -> Tried | None:
        try:
            return self._run(trial)
        except InvalidCallError:
            self.invalid += 1
        except UnboundedError as error:
            self.unbounded[str(error)] += 1
        return None

    def _until_taken(self, trial: Trial) -> Iterator[Trial]:
        """A kernel that wants some length aligned would refuse most calls, and its other lengths would go untested."""
        yield trial
        ties, seen = trial.form.ties, {trial.counts}
        steps = [math.gcd(count, 64) for count in ties.counts]
        for change in (
            lambda at, count: -(-count // steps[at]) * steps[at],
            lambda at, count: 1 << max(count - 1, 0).bit_length(),
            lambda at, count: ties.counts[at],
        ):
            delicate = self._delicate_counts(trial.form)
            counts = tuple(change(at, count) if at in delicate else count for at, count in enumerate(trial.counts))
            other = replace(trial, counts=counts)
            if counts not in seen and self.schedule.is_affordable(other):
                seen.add(counts)
                yield other

    def _delicate_counts(self, form: Form) -> Sequence[int]:
        if form not in self._delicate:
            own = form.ties.counts
            start = next((each for each in (form.base, tuple(min(n, 64) for n in own)) if self._takes(form, each)), own)
            odd = [(*start[:at], _ODD, *start[at + 1 :]) for at in range(len(start))]
            self._delicate[form] = [at for at, counts in enumerate(odd) if not self._takes(form, counts)]
        return self._delicate[form]

    def _takes(self, form: Form, counts: tuple[int, ...]) -> bool:
        tried = self._grown(Trial(form, counts, "edge"))
        return bool(tried and tried.result.reason != REFUSED)


def _plainer(trial: Trial) -> Iterator[Trial]:
    for name in trial.kinds:
        yield replace(trial, kinds={other: kind for other, kind in trial.kinds.items() if other != name})
    for name, spec in trial.changed.items():
        yield replace(trial, changed={other: each for other, each in trial.changed.items() if other != name})
        if spec.is_view and spec.fill and trial.strategy != EXAMPLE:
            yield replace(trial, changed={**trial.changed, name: replace(spec, **NO_VIEW)})


def _shorter(trial: Trial, at: int) -> Iterator[Trial]:
    for count in lower_values(trial.counts[at], 1):
        for turn in range(_REDRAWS if count < 3 or count == trial.counts[at] - 1 else 1):  # it can pass by chance
            yield replace(trial, counts=(*trial.counts[:at], count, *trial.counts[at + 1 :]), seed=trial.seed + turn)
