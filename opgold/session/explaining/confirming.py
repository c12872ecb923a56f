"""
Find the conditions that fit all calls so far, try to refute them with further calls, and repeat until none does.

A call that meets all conditions should fail. One edit that breaks a single condition should make it pass.
"""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from opgold.cases.generate.edits import Edit, edits_of
from opgold.cases.generate.shrinking import weight
from opgold.golden.spec.case import Case
from opgold.golden.spec.conditions import Condition, Members, Population
from opgold.golden.spec.traits import traits_of
from opgold.reports.analysis.separation import Separation, causes, separate
from opgold.session.explaining.calls import Calls, Sample, broken_by

Conditions = tuple[Condition, ...]

_MOST_ROUNDS, _MOST_CAUSES, _MOST_SURPRISES = 10, 3, 4
_ROUNDS_OF_FLIPS = 4  # where nothing could be confirmed
_BASES, _THOROUGH_BASES = 12, 3  # in one round; of a thorough one, each thing is changed once
_KEPT_OF_A_BASE, _FLIPS_OF_A_BASE, _EDITS_OF_A_PASS = 6, 2, 20
_LEAST_KEPT, _LEAST_FLIPS = (
    30,
    3,
)  # for a confirmation: failing calls, and for each condition the calls it was flipped in
_BOUNDS = (">=", "<=")


class _Step(NamedTuple):
    failing: Sample
    edited: Sample


class Confirmer:
    def __init__(self, calls: Calls, of_the_run: Sequence[Sample], others: Sequence[Case], seed: str) -> None:
        """`others` are some passing cases. Edits of them may meet a trigger from quite another side."""
        self._calls, self._of_the_run, self._others = calls, of_the_run, others
        self._chance = random.Random(seed)
        self._steps: list[_Step] = []
        self._withstood: list[Conditions] = []  # a whole round of calls that were made to refute them
        self._fitting: list[Conditions] = []  # those that no call contradicts

    def search(self) -> None:
        """Raises `NoMoreCallsError`; what has been confirmed by then stays so."""
        for _ in range(_MOST_ROUNDS):
            self._fitting = self._exact_causes()
            if not (untried := [each for each in self._fitting if each not in self._withstood]):
                return
            for conditions in untried:
                if not self._is_refuted(conditions, may_pass=False):
                    self._withstood.append(conditions)

    def search_for_bystanders(self, confirmed: Sequence[Conditions]) -> None:
        """For the failures that are left. A condition is dropped once a call fails without it."""
        for _ in range(_ROUNDS_OF_FLIPS):
            conditions = self._loosely_fitting(confirmed)
            if not (conditions and self._is_refuted(conditions, may_pass=True)):
                return

    def confirmed(self) -> list[Conditions]:
        return [each for each in self._fitting if each in self._withstood and self._is_proven(each)]

    def needed(self, confirmed: Sequence[Conditions]) -> Conditions:
        """Conditions of all failures that are left, each of which has made a failure go away when it was flipped."""
        conditions = self._loosely_fitting(confirmed)
        flips = self._flips(conditions)
        return tuple(each for each in conditions if flips[each])

    def _is_proven(self, conditions: Conditions) -> bool:
        meeting = [each.fails for each in self._calls.samples if not each.breaks(conditions)]
        flips = self._flips(conditions)
        # A flip may meet a second bug, but that must then depend on something else.
        names = {each.name for each in conditions}
        others = [other for other in self._fitting if any(each.name not in names for each in other)]
        return (
            False not in meeting
            and meeting.count(True) >= _LEAST_KEPT
            and all(flips[each] >= _LEAST_FLIPS for each in conditions)
            and not any(
                edited.fails and edited.breaks(conditions) and all(map(edited.breaks, others))
                for failing, edited in self._steps
                if not failing.breaks(conditions) and all(map(failing.breaks, others))
            )
        )

    def _flips(self, conditions: Conditions) -> Counter[Condition]:
        """In how many failing calls one edit has broken that condition alone, and so ended the failure."""
        found = {
            (failing, broken[0])
            for failing, edited in self._steps
            if edited.fails is False and not failing.breaks(conditions)
            if len(broken := edited.breaks(conditions)) == 1
        }
        return Counter(condition for _, condition in found)

    def _evidence(self) -> tuple[Population, Members, Members]:
        samples = [*self._of_the_run, *self._calls.samples]
        population = Population([each.traits for each in samples])
        failing, passing = (population.where(each.fails is fails for each in samples) for fails in (True, False))
        return population, failing, passing

    def _exact_causes(self) -> list[Conditions]:
        population, failing, passing = self._evidence()
        if not (whole := separate(population, failing, passing, exactly=True)).passing:
            return [whole.conditions]
        parts = causes(population, failing, passing, most=_MOST_CAUSES)
        exact = (separate(population, part.failing, passing, exactly=True) for part in parts if len(parts) > 1)
        return [each.conditions for each in exact if not each.passing]

    def _loosely_fitting(self, confirmed: Sequence[Conditions]) -> Conditions:
        population, failing, passing = self._evidence()
        for conditions in confirmed:
            failing &= ~population.meeting(conditions)
        return (separate(population, failing, passing) if failing else Separation((), 0, 0)).conditions

    def _is_refuted(self, conditions: Conditions, *, may_pass: bool) -> bool:
        """With `may_pass`, they do not claim that each call which meets them fails."""
        others = [] if may_pass else [each for each in self._fitting if each != conditions]
        surprises = 0
        for sample in self._challenges(conditions, others, may_pass=may_pass):
            is_within = not sample.breaks(conditions)
            if sample.fails is False and is_within and not may_pass:
                surprises += 1
            if sample.fails and not is_within and all(map(sample.breaks, others)):
                surprises += 1
            if surprises >= _MOST_SURPRISES:
                break
        return bool(surprises)

    def _challenges(self, conditions: Conditions, others: Sequence[Conditions], *, may_pass: bool) -> Iterator[Sample]:
        hints = [each.value for each in conditions if each.value]
        used: list[Sample] = []
        for turn in range(_BASES):
            if not (base := self._base(conditions, others, used)):
                break
            used.append(base)
            assert base.case
            ways = edits_of(base.case, self._others, hints, self._chance)
            is_thorough, flips = turn < _THOROUGH_BASES, self._flips(conditions)
            wanted = Counter[Conditions]({(): 1 if may_pass else len(ways) if is_thorough else _KEPT_OF_A_BASE})
            wanted.update({(it,): _FLIPS_OF_A_BASE for it in conditions if is_thorough or flips[it] <= _LEAST_FLIPS})
            yield from self._around(base, self._in_turns(ways, 2 * len(ways)), conditions, wanted)
        for other in () if may_pass else self._others:
            edits = (it.case for it in self._in_turns(edits_of(other, [], hints, self._chance), _EDITS_OF_A_PASS))
            if entering := next((each for each in edits if not broken_by(traits_of(each), conditions)), None):
                yield self._calls.sample(entering)

    def _base(self, conditions: Conditions, others: Sequence[Conditions], used: Sequence[Sample]) -> Sample | None:
        """First those at each bound. Then by turns the one that is least like the used ones, and any."""
        failing = [each for each in self._calls.samples if each.fails and not each.breaks(conditions)]
        if not (free := [each for each in failing if each not in used and all(map(each.breaks, others))]):
            return None
        bounds = [each for each in conditions if each.test in _BOUNDS]
        if len(used) < len(bounds):
            bound = bounds[len(used)]
            return min(free, key=lambda it: (abs(it.traits.numbers[bound.name] - bound.value), _weight(it)))
        if len(used) % 2:
            return self._chance.choice(free)
        seen = {mark for each in used for mark in _marks(each)}
        return max(free, key=lambda each: len(_marks(each) - seen))

    def _in_turns(self, ways: list[Iterator[Edit]], most: int) -> Iterator[Edit]:
        self._chance.shuffle(ways)
        count = 0
        while ways and count < most:
            self._calls.check_time()
            if edit := next(way := ways.pop(0), None):
                ways.append(way)
                count += 1
                yield edit

    def _around(
        self, base: Sample, edits: Iterator[Edit], conditions: Conditions, wanted: Counter[Conditions]
    ) -> Iterator[Sample]:
        """`wanted` says how many calls are to break which conditions."""
        for edit in edits:
            if wanted[broken := tuple(broken_by(traits_of(edit.case), conditions))] > 0:
                yield (sample := self._step(base, edit.case))
                wanted[broken] -= sample.fails is not None
                if broken and broken[0].test in _BOUNDS and sample.fails is False:
                    yield from self._towards_the_bound(base, edit, broken[0])
            if not wanted.total():
                return

    def _towards_the_bound(self, base: Sample, edit: Edit, bound: Condition) -> Iterator[Sample]:
        """A bisection between the base and an edit that passes, unless a call just beyond the bound has passed."""
        beyond = bound.value + (1 if bound.test == "<=" else -1)
        passes = (edited for _, edited in self._steps if edited.fails is False)
        if not edit.knob or any(each.traits.numbers.get(bound.name) == beyond for each in passes):
            return
        failing, passing, found = edit.knob.value, edit.value, list[Sample]()
        while abs(failing - passing) > 1:
            middle = (failing + passing) // 2
            valid = ((at, edit.knob.at(at)) for at in (middle, middle + 1) if at not in (failing, passing))
            middle, case = next((each for each in valid if each[1]), (middle, None))
            if not case:
                break
            if not bound.holds(traits_of(case)):
                found.append(self._step(base, case))
                if not found[-1].fails:
                    passing = middle
                    continue
            failing = middle
        yield from found  # only now, since the caller stops at a few surprises

    def _step(self, base: Sample, case: Case) -> Sample:
        self._steps.append(_Step(base, sample := self._calls.sample(case)))
        return sample


def _weight(sample: Sample) -> tuple[int, ...]:
    assert sample.case
    return weight(sample.case)


def _marks(sample: Sample) -> set[object]:
    """Its flags, and the order of magnitude of each number."""
    return {*sample.traits.flags, *((name, value.bit_length()) for name, value in sample.traits.numbers.items())}
