"""Search for the few conditions that set failing cases apart from passing ones."""

import heapq
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from opgold.golden.spec.conditions import Condition, Members, Population, Test

FEWEST_TO_EXPLAIN = 3  # something always sets one or two cases apart
_MOST_CONDITIONS, _MOST_CAUSES, _BEAM = 4, 8, 24
_MODULI = (2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 4096)
_THRESHOLDS = 12
_DERIVED = (".rows", ".row_bytes", ".size", "))")  # the last is of a magnitude, such as max(abs(x))
# Of two conditions that fit as well, the plainer is more likely the cause.
_ODDNESS: dict[Test, int] = {
    "has": 0,
    "=": 2,
    ">=": 1,
    "multiple": 2,
    "no multiple": 2,
    "<=": 3,
    "one over": 3,
    "lacks": 3,
}


@dataclass(frozen=True)
class Separation:
    conditions: tuple[Condition, ...]
    failing: Members
    passing: Members  # that meet the conditions all the same

    @property
    def is_clean(self) -> bool:
        """A few may pass, where the data happens to hide the fault."""
        return self.passing.bit_count() <= self.failing.bit_count() // 4


def separate(population: Population, failing: Members, passing: Members, *, exactly: bool = False) -> Separation:
    """
    Conditions that every failure meets, and as few passes as can be.

    With `exactly`, a condition may be there for a single pass. That is for one who goes on to test it.
    """
    common = {
        each: members for each, members in _candidates(population, failing).items() if members & failing == failing
    }
    best = Separation((), failing, passing)
    for level in _grown(best, common, lambda each: -each.passing.bit_count()):
        if _earns_its_place(level[0], best) or (exactly and not level[0].passing):
            best = level[0]
        if not best.passing:
            break
    return best


def _earns_its_place(longer: Separation, best: Separation) -> bool:
    """Some threshold can always be fitted to shut out the few cases that pass by luck."""
    before, after = best.passing.bit_count(), longer.passing.bit_count()
    added = len(longer.conditions) - len(best.conditions)
    fitted = sum(each.test != "has" for each in longer.conditions) > sum(each.test != "has" for each in best.conditions)
    least = max(5, best.failing.bit_count() // 4) if fitted and best.conditions else 1
    return after <= before // 2 and before - after >= least * added


def causes(population: Population, failing: Members, passing: Members) -> list[Separation]:
    """One if that will do. Otherwise as many as are clean, and then the failures that are left."""
    whole = separate(population, failing, passing)
    found: list[Separation] = []
    left = failing
    while not whole.is_clean and len(found) < _MOST_CAUSES and (part := _largest_clean_part(population, left, passing)):
        found.append(separate(population, part, passing))
        left &= ~part
    if left.bit_count() > failing.bit_count() // 2:
        return [whole]
    return [*found, separate(population, left, passing)] if left else found


def exact_causes(population: Population, failing: Members, passing: Members, most: int) -> list[Separation]:
    """That no pass meets: one for all failures, or else a few that cover what they can."""
    if not (whole := separate(population, failing, passing, exactly=True)).passing:
        return [whole]
    found: list[Separation] = []
    while failing and len(found) < most and (part := _largest_clean_part(population, failing, passing, exactly=True)):
        found.append(separate(population, part, passing, exactly=True))
        failing &= ~part
    return [each for each in found if not each.passing]


def _largest_clean_part(
    population: Population, failing: Members, passing: Members, *, exactly: bool = False
) -> Members:
    prior = failing.bit_count() / max((failing | passing).bit_count(), 1)

    def gain(each: Separation) -> float:
        hits = each.failing.bit_count()
        return hits and hits * math.log(hits / (hits + each.passing.bit_count()) / prior)

    levels = _grown(Separation((), failing, passing), _candidates(population, failing), gain)
    clean = [
        each
        for level in levels
        for each in level
        if (not each.passing if exactly else each.is_clean)
        if each.failing.bit_count() >= FEWEST_TO_EXPLAIN * len(each.conditions)
    ]
    return max(clean, key=lambda each: each.failing.bit_count() - 4 * each.passing.bit_count()).failing if clean else 0


def _grown(
    start: Separation, candidates: dict[Condition, Members], merit: Callable[[Separation], float]
) -> Iterator[list[Separation]]:
    """A beam search: for one condition, for two and so on, the best few."""
    level = [start]
    for _ in range(_MOST_CONDITIONS):
        distinct: dict[tuple[Members, Members], Separation] = {}
        for each in level:
            for condition, members in candidates.items():
                key = each.failing & members, each.passing & members
                if (
                    key[0]
                    and key[1] != each.passing
                    and (
                        key not in distinct
                        or _oddness((*each.conditions, condition)) < _oddness(distinct[key].conditions)
                    )
                ):
                    distinct[key] = Separation((*each.conditions, condition), *key)
        level = heapq.nlargest(_BEAM, distinct.values(), key=lambda each: (merit(each), -_oddness(each.conditions)))
        if not level:
            return
        yield level


def _oddness(conditions: tuple[Condition, ...]) -> int:
    return sum(2 * _ODDNESS[each.test] + each.name.endswith(_DERIVED) for each in conditions)


def _candidates(population: Population, failing: Members) -> dict[Condition, Members]:
    # The rarer flag first, so that of two that fit alike the more specific is named.
    flags = sorted(population.flags, key=lambda flag: (population.flags[flag].bit_count(), len(flag), flag))
    conditions = [Condition(flag, test) for flag in flags for test in ("has", "lacks")]
    for name in population.number_names:
        values = population.values(name, failing)
        picked = {*values[:: len(values) // _THRESHOLDS + 1], *values[-1:]}
        conditions += [Condition(name, test, value) for value in sorted(picked) for test in ("=", ">=", "<=")]
        moduli = [modulus for modulus in _MODULI if len(values) > 1 and values[-1] >= modulus]
        conditions += [Condition(name, "multiple", modulus) for modulus in reversed(moduli)]
        conditions += [Condition(name, test, modulus) for modulus in moduli for test in ("no multiple", "one over")]
    distinct: dict[Members, Condition] = {}
    for condition in sorted(conditions, key=lambda each: _oddness((each,))):
        if (members := population.meeting([condition])) & failing:
            distinct.setdefault(members, condition)
    return {condition: members for members, condition in distinct.items()}
