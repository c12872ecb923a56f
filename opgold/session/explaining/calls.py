"""The extra calls for one finding, and what each has shown."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, replace

from opgold.golden.spec.case import Case
from opgold.golden.spec.conditions import Condition
from opgold.golden.spec.traits import Traits, trigger_traits_of
from opgold.reports.analysis.grouping import is_level
from opgold.reports.analysis.symptoms import Symptom
from opgold.runners.execute import Setup, execute
from opgold.runners.result import DEVICE_DEAD, Result


class NoMoreCallsError(Exception):
    """The time is up, or the device is dead."""


@dataclass(frozen=True, eq=False)
class Sample:
    traits: Traits
    fails: bool | None  # None if the call says nothing, as when it is skipped or fails in another way
    case: Case | None = None  # only of an extra call

    def breaks(self, conditions: Iterable[Condition]) -> list[Condition]:
        return broken_by(self.traits, conditions)


def broken_by(traits: Traits, conditions: Iterable[Condition]) -> list[Condition]:
    return [each for each in conditions if not each.holds(traits)]


def without_levels(traits: Traits) -> Traits:
    return Traits(frozenset(flag for flag in traits.flags if not is_level(flag)), traits.numbers)


def detached(case: Case) -> Case:
    """Ready to be changed: it keeps its data, and no longer says which levels it has."""
    return replace(case, levels=(), twin=None, generated=False, drawn_as=case.drawn_as or (case.seed, case.id))


class Calls:
    def __init__(self, setup: Setup, symptom: Symptom) -> None:
        self._setup, self._symptom = setup, symptom
        self.count = 0
        self.until = 0.0  # by time.monotonic()
        self.dead_device: Result | None = None
        self.samples: list[Sample] = []
        self._by_call: dict[object, Sample] = {}

    def check_time(self) -> None:
        if self.dead_device or time.monotonic() > self.until:
            raise NoMoreCallsError

    def fails(self, case: Case) -> bool | None:
        """Always by a new call."""
        self.check_time()
        self.count += 1
        result = execute(case, self._setup)
        if result.reason == DEVICE_DEAD:
            self.dead_device = result
        if result.is_bad and not result.cause and Symptom.of(result) == self._symptom:
            return True
        return False if self._symptom.is_absent_from(result) else None

    def sample(self, case: Case) -> Sample:
        if (call := (case.drawn_as, *case.arguments.items())) not in self._by_call:
            self._by_call[call] = Sample(trigger_traits_of(case), self.fails(case), case)
            self.samples.append(self._by_call[call])
        return self._by_call[call]
