"""Divide the failures of one operator among their causes."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from opgold.golden.spec.conditions import Condition, Members, Population
from opgold.golden.spec.traits import Traits
from opgold.reports.analysis.separation import FEWEST_TO_EXPLAIN, Separation, causes, separate
from opgold.reports.analysis.symptoms import Appearance, Symptom
from opgold.reports.records.triggers import Trigger
from opgold.runners.result import Result

_MOST_DETAILS = 8  # of one reason; beyond it, the messages probably differ by chance
_Key = TypeVar("_Key", bound=Hashable)


@dataclass(frozen=True)
class Cause:
    separation: Separation
    trigger: Trigger | None = None
    is_confirmed: bool = False


class Grouping:
    def __init__(self, results: Sequence[Result], traits: Sequence[Traits], triggers: Sequence[Trigger]) -> None:
        self.results, self.population, self._triggers = results, Population(traits), triggers

    def where(self, holds: Callable[[Result], bool]) -> Members:
        return self.population.where(map(holds, self.results))

    def among(self, members: Members) -> tuple[Result, ...]:
        return tuple(self.results[index] for index in self.population.indices(members))

    def causes(self, failing: Members) -> list[Cause]:
        return [cause for symptom, members in self._by_symptom(failing) for cause in self._causes(symptom, members)]

    def _by_symptom(self, failing: Members) -> Iterator[tuple[Symptom, Members]]:
        for (outcome, reason), members in self._divided(failing, lambda each: (each.outcome, each.reason)).items():
            parts = self._divided(members, Symptom.of)
            if len(parts) > _MOST_DETAILS and reason != "wrongly_accepted":
                parts = {symptom: part for symptom, part in parts.items() if part.bit_count() >= FEWEST_TO_EXPLAIN}
                yield from [(Symptom(outcome, reason), rest)] if (rest := members & ~sum(parts.values())) else []
            yield from parts.items()

    def _divided(self, members: Members, key_of: Callable[[Result], _Key]) -> dict[_Key, Members]:
        """The largest part first."""
        parts: dict[_Key, Members] = {}
        for index in self.population.indices(members):
            key = key_of(self.results[index])
            parts[key] = parts.get(key, 0) | 1 << index
        return dict(sorted(parts.items(), key=lambda item: -item[1].bit_count()))

    def _causes(self, symptom: Symptom, failing: Members) -> Iterator[Cause]:
        passing = self.where(symptom.is_absent_from)
        triggers = [each for each in self._triggers if each.symptom == symptom]
        confirmed = [(each, self.population.meeting(each.conditions)) for each in triggers if each.is_confirmed]
        alike = self.where(lambda each: each.is_bad and Symptom.of(each) == symptom) if confirmed else 0
        hidden = self.where(lambda each: each.outcome in ("fail", "xfail")) & ~alike & ~passing
        for trigger, meeting in sorted(confirmed, key=lambda each: -(each[1] & failing).bit_count()):
            # A case of another shard may refute it, and another bug may hide many cases that would.
            is_in_sight = 2 * (meeting & hidden).bit_count() <= (meeting & alike).bit_count()
            if meeting & failing and is_in_sight and not meeting & passing:
                yield Cause(Separation(trigger.conditions, meeting & failing, 0), trigger, is_confirmed=True)
                failing &= ~meeting
        found: list[Separation] = []
        for members in self._divided(failing, Appearance.of).values():
            for part in causes(self.population, members, passing):
                self._add_or_merge(found, part, passing)
        yield from (self._with_trigger(part, triggers, passing) for part in found)

    def _add_or_merge(self, found: list[Separation], part: Separation, passing: Members) -> None:
        """One bug can give NaN in one case and a wrong number in the next. The same conditions then fit both."""
        for at, other in enumerate(found):
            if other.is_clean and other.failing.bit_count() >= FEWEST_TO_EXPLAIN:
                if not part.failing & ~self.population.meeting(other.conditions):
                    found[at] = Separation(other.conditions, other.failing | part.failing, other.passing)
                    return
                both = separate(self.population, other.failing | part.failing, passing)
                if both.is_clean and _form(both.conditions) == _form(other.conditions):
                    found[at] = both
                    return
        found.append(part)

    def _with_trigger(self, part: Separation, triggers: Sequence[Trigger], passing: Members) -> Cause:
        """Conditions that extra calls have tested take the place of those that only fit the run."""
        cases = {result.case for result in self.among(part.failing)}
        own = [each for each in triggers if each.case in cases]
        for trigger in (each for each in own if each.is_tested):
            # Extra calls have no levels, so a level stays where nothing else was found.
            conditions = trigger.conditions or tuple(each for each in part.conditions if is_level(each.name))
            if not part.failing & ~(meeting := self.population.meeting(conditions)):
                return Cause(Separation(conditions, part.failing, meeting & passing), trigger)
        return Cause(part, next(iter(own), None))


def is_level(flag: str) -> bool:
    """Whether it says how a file describes the case, as "bias: false" does, and not what the call has."""
    return ": " in flag


def _form(conditions: Sequence[Condition]) -> set[tuple[str, str]]:
    return {(each.name, each.test) for each in conditions}
