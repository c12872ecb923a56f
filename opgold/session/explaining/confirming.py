"""
Find the conditions that fit all calls so far, try to refute them with further calls, and repeat until none does.

A call that meets all conditions should fail. One edit that breaks a single condition should make it pass.
"""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple, TypeVar

from opgold.cases.generate.edits import Edit, Knob, edits_of, kinds_of, multiples_of, nudges_of, ranges_of
from opgold.cases.generate.shrinking import weight
from opgold.golden.spec.case import Case
from opgold.golden.spec.conditions import Condition, Members, Population
from opgold.golden.spec.traits import MAGNITUDE, Traits, trigger_traits_of
from opgold.reports.analysis.separation import Separation, exact_causes, separate
from opgold.session.explaining.calls import Calls, Sample, broken_by

Conditions = tuple[Condition, ...]

_MOST_ROUNDS, _MOST_CAUSES, _MOST_SURPRISES = 10, 3, 4
_ROUNDS_OF_FLIPS = 4  # where nothing could be confirmed
_BASES, _THOROUGH_BASES = 10, 3  # in one round; of a thorough one, each thing is changed once
_KEPT_OF_A_BASE, _FLIPS_OF_A_BASE, _NUDGES, _KINDS = 5, 2, 6, 10
_RIVALS = 4  # calls from which a number is told from others
_ENTRIES, _WAYS_IN = 10, 3  # other cases that are edited to meet the conditions, and the ways for each
# For a confirmation: failing calls, and for each condition the calls that it was flipped in.
_LEAST_KEPT, _LEAST_FLIPS = 30, 3
_BOUNDS, _REMAINDERS = (">=", "<="), ("multiple", "no multiple", "one over")
_T = TypeVar("_T")


class _Step(NamedTuple):
    failing: Sample
    edited: Sample


class Confirmer:
    def __init__(self, calls: Calls, of_the_run: Sequence[Sample], others: Sequence[Case], seed: str) -> None:
        """`others` are cases that do not fail so. Edits of them may meet a trigger from quite another side."""
        self._calls, self._of_the_run, self._others = calls, of_the_run, others
        self._other_traits = dict(enumerate(map(trigger_traits_of, others)))
        self._chance = random.Random(seed)
        self._steps: list[_Step] = []
        self._withstood: list[Conditions] = []  # a whole round of calls that were made to refute them
        self._fitting: list[Conditions] = []  # those that no call contradicts
        self._has_flipped_all = False  # or has tried to; otherwise the time ended first

    def search(self) -> None:
        """Raises `NoMoreCallsError`; what has been confirmed by then stays so."""
        for _ in range(_MOST_ROUNDS):
            self._fitting = [each.conditions for each in exact_causes(*self._evidence(), _MOST_CAUSES)]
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
                break
        self._has_flipped_all = True

    def confirmed(self) -> list[Conditions]:
        return [each for each in self._fitting if each in self._withstood and self._is_proven(each)]

    def correlated(self, confirmed: Sequence[Conditions]) -> tuple[Conditions, bool]:
        """Conditions of all failures that are left, and whether each has ended a failure when it was flipped."""
        conditions = self._loosely_fitting(confirmed)
        flips = self._flips(conditions)
        needed = tuple(each for each in conditions if flips[each])
        kept = needed if needed and self._has_flipped_all else conditions
        return kept, bool(needed) and kept == needed

    def wider(self, conditions: Conditions) -> Conditions:
        """Each bound that has no passing call just outside it, moved up to the nearest that it has."""
        passes = [each for each in (*self._of_the_run, *self._calls.samples) if each.fails is False]
        found = []
        for bound in (each for each in conditions if each.test in _BOUNDS):
            outside = (each.traits.numbers.get(bound.name) for each in passes if each.breaks(conditions) == [bound])
            if values := [each for each in outside if each is not None]:
                found.append(bound._replace(value=max(values) + 1 if bound.test == ">=" else min(values) - 1))
        return tuple(each for each in found if each not in conditions)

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

    def _loosely_fitting(self, confirmed: Sequence[Conditions]) -> Conditions:
        population, failing, passing = self._evidence()
        for conditions in confirmed:
            failing &= ~population.meeting(conditions)
        for conditions in (each for each in self._fitting if each in self._withstood and each not in confirmed):
            meeting = population.meeting(conditions)
            if failing and not failing & ~meeting and not passing & meeting:
                return conditions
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
        def bases() -> list[Sample]:
            failing = (each for each in self._calls.samples if each.fails and not each.breaks(conditions))
            return [each for each in failing if all(map(each.breaks, others))]

        variety, left = _Variety(conditions, bases()), [] if may_pass else list(self._other_traits)
        for _ in range(min(_ENTRIES, len(left))):
            left.remove(at := variety.taken(left, self._other_traits.__getitem__))
            yield from map(self._calls.sample, self._entering(self._others[at], conditions))
        for condition in (each for each in conditions if each.test in _BOUNDS + _REMAINDERS and bases()):
            yield from self._at_the_edge(condition, conditions, bases())
            if condition.name.startswith(MAGNITUDE):
                yield from self._with_other_signs(condition, conditions, bases())

        variety, used = _Variety(conditions, bases()), list[Sample]()
        has_flag = any(each.test in ("has", "lacks") for each in conditions)
        for turn in range(_BASES):
            if not (free := [each for each in bases() if each not in used]):
                break
            base = self._chance.choice(free) if turn % 2 else variety.taken(free, lambda each: each.traits)
            used.append(base)
            ways = self._edits(_case(base), conditions)
            is_thorough, flips = turn < _THOROUGH_BASES, self._flips(conditions)
            wanted = Counter[Conditions]({(): 1 if may_pass else len(ways) if is_thorough else _KEPT_OF_A_BASE})
            wanted.update({(it,): _FLIPS_OF_A_BASE for it in conditions if is_thorough or flips[it] <= _LEAST_FLIPS})
            yield from self._around(base, self._in_turns(ways, 2 * len(ways)), conditions, wanted)
            if is_thorough and not may_pass and (has_flag or _case(base).expect != "ok"):
                # A flag such as "a permuted view" stands for several kinds, and each must fail. So does a broken rule.
                wanted = Counter[Conditions]({(): _KINDS} | {(each,): _FLIPS_OF_A_BASE for each in conditions})
                kinds = self._in_turns(kinds_of(_case(base), self._chance), 3 * _KINDS)
                yield from self._around(base, kinds, conditions, wanted)

    def _at_the_edge(self, edge: Condition, conditions: Conditions, bases: Sequence[Sample]) -> Iterator[Sample]:
        """Calls that only just meet or break it: from the nearest call, and from some that tell it from its rivals."""
        is_bound = edge.test in _BOUNDS
        nearest = min(
            bases, key=lambda it: (is_bound * abs(it.traits.numbers[edge.name] - edge.value), weight(_case(it)))
        )
        variety, light = _Variety((edge,), bases), sorted(bases, key=lambda each: weight(_case(each)))
        for base in dict.fromkeys([nearest, *islice(variety.telling_rivals_apart(light), _RIVALS)]):
            case = _case(base)
            ways = nudges_of(case) if is_bound else multiples_of(case, edge.value, int(edge.test == "one over"))
            wanted = Counter[Conditions]({(): 0 if is_bound else _NUDGES, (edge,): _NUDGES})
            yield from self._around(base, self._in_turns(ways, 3 * len(ways)), conditions, wanted)

    def _with_other_signs(self, edge: Condition, conditions: Conditions, bases: Sequence[Sample]) -> Iterator[Sample]:
        """A magnitude says nothing of the signs, nor that any element comes near to it."""
        nearest = min(bases, key=lambda it: (abs(it.traits.numbers[edge.name] - edge.value), weight(_case(it))))
        ranges = self._in_turns(ranges_of(_case(nearest), self._chance), 3 * _KINDS)
        return self._around(nearest, ranges, conditions, Counter[Conditions]({(): _KINDS}))

    def _edits(self, case: Case, conditions: Conditions) -> list[Iterator[Edit]]:
        return edits_of(case, self._others, [each.value for each in conditions if each.value], self._chance)

    def _entering(self, case: Case, conditions: Conditions) -> list[Case]:
        """A few ways for the case to meet the conditions, with an edit for each that it breaks."""
        found = [case]
        while found and (broken := broken_by(trigger_traits_of(found[0]), conditions)):
            ways = self._edits(found[0], tuple(broken))
            edited = (each.case for each in self._in_turns(ways, len(ways)))
            nearer = (each for each in edited if len(broken_by(trigger_traits_of(each), conditions)) < len(broken))
            found = list(islice(nearer, _WAYS_IN if len(broken) == 1 else 1))
        return found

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
            if wanted[broken := tuple(broken_by(trigger_traits_of(edit.case), conditions))] > 0:
                yield (sample := self._step(base, edit.case))
                wanted[broken] -= sample.fails is not None
                if broken and broken[0].test in _BOUNDS and edit.knob and sample.fails is not None:
                    yield from self._towards_the_bound(base, edit.knob, edit.value, broken[0], fails=sample.fails)
            if not wanted.total():
                return

    def _towards_the_bound(
        self, base: Sample, knob: Knob, value: int, bound: Condition, *, fails: bool
    ) -> list[Sample]:
        """A bisection. At `value` the call breaks the bound; if it `fails` all the same, the real one lies beyond."""
        beyond = bound.value + (1 if bound.test == "<=" else -1)
        passes = (edited for _, edited in self._steps if edited.fails is False)
        if not fails and any(each.traits.numbers.get(bound.name) == beyond for each in passes):
            return []
        far = min(value, 0) if value < knob.value else 4 * abs(value)
        failing, passing = (value, far) if fails else (knob.value, value)
        found = []
        while abs(failing - passing) > 1:
            middle = (failing + passing) // 2
            valid = ((at, knob.at(at)) for at in (middle, middle + 1) if at not in (failing, passing))
            middle, case = next((each for each in valid if each[1]), (middle, None))
            if case and bound.holds(trigger_traits_of(case)):
                failing = middle
                continue
            found += [self._step(base, case)] if case else []
            failing, passing = (middle, passing) if case and found[-1].fails else (failing, middle)
        return found

    def _step(self, base: Sample, case: Case) -> Sample:
        self._steps.append(_Step(base, sample := self._calls.sample(case)))
        return sample


def _case(sample: Sample) -> Case:
    assert sample.case
    return sample.case


class _Variety:
    """Chooses calls that are unlike those chosen before."""

    def __init__(self, conditions: Conditions, failing: Sequence[Sample]) -> None:
        # A number that is usually equal to one in a condition may be the one that really matters.
        numbers = [each.traits.numbers for each in failing]
        self._rivals = [
            (condition.name, name)
            for condition in conditions
            for name in (numbers[0] if numbers and condition.name in numbers[0] else ())
            if 2 * sum(each.get(name) == each.get(condition.name) for each in numbers) > len(numbers)
        ]
        self._seen: set[object] = set()

    def taken(self, items: Sequence[_T], traits_of: Callable[[_T], Traits]) -> _T:
        def novelty(item: _T) -> tuple[int, int]:
            new = self._marks(traits_of(item)) - self._seen
            return len(new.intersection(self._rivals)), len(new)

        self._seen |= self._marks(traits_of(chosen := max(items, key=novelty)))
        return chosen

    def telling_rivals_apart(self, samples: Sequence[Sample]) -> Iterator[Sample]:
        """Each that does so for a further one."""
        left: set[object] = set(self._rivals)
        for sample in samples:
            if apart := left & self._marks(sample.traits):
                left -= apart
                yield sample

    def _marks(self, traits: Traits) -> set[object]:
        """Its flags, the order of magnitude of each number, and the rivals that it tells apart."""
        numbers = traits.numbers
        apart = (pair for pair in self._rivals if numbers.get(pair[0]) != numbers.get(pair[1]))
        return {*traits.flags, *((name, value.bit_length()) for name, value in numbers.items()), *apart}
