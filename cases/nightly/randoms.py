"""Random calls, which differ from night to night. They reach the conjunctions that no list foresees."""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass

from opgold.cases.nightly.bench import Bench
from opgold.cases.nightly.changes import PLACES, SPECIALS, SPREADS, VIEWS, Change, special, spread, viewed
from opgold.cases.nightly.drafting import Draft, Proposal
from opgold.cases.nightly.slots import Factors, Slot, with_values
from opgold.golden.number_types import DType


@dataclass(frozen=True)
class _Style:
    count: int  # for an operator's first base; each further one gets a third
    work: tuple[int, int]  # each case's budget is log-uniform between these
    longest: int
    multiples: tuple[int, ...] = (1,)
    fills_budget: bool = False  # the lengths share all of it, so planes and volumes grow as well as single axes


_STYLES = (
    _Style(260, (2**13, 2**14), 9),  # cheap, and full of ones and of near misses of shortcuts
    _Style(90, (2**13, 2**17), 300, multiples=(8, 16, 32)),  # fast paths want everything aligned
    _Style(130, (2**12, 2**18), 2**17),
    _Style(150, (2**14, 2**19), 300, fills_budget=True),
    _Style(18, (2**20, 2**21), 300, fills_budget=True),
)


def randoms(bench: Bench) -> Iterator[Proposal]:
    seed = bench.scope.seed
    styles = [style for style in _STYLES for _ in range(style.count // (1 if bench.is_first else 3))]
    retypings = list(_retypings(bench))
    for number, style in enumerate(styles):
        chance = bench.chance("random", seed, number)
        if draft := next(filter(None, (_draft(bench, chance, style) for _ in range(3))), None):
            if retypings and chance.random() < 0.2:
                retyped = bench.draft(draft.factors, dict([chance.choice(retypings)]))
                draft = retyped if retyped and retyped.is_valid else draft
            changes = list(_changes(bench, draft, chance))
            yield Proposal(f"s{seed}-{number}", f"seed {seed}", bench.changed(draft, changes) or draft)


def _retypings(bench: Bench) -> Iterator[tuple[str, DType]]:
    """Secondary inputs that may have another dtype than the first."""
    for declared in bench.operator.free_inputs[1:]:
        for dtype in map(bench.main_dtype, bench.dtypes):
            draft = bench.draft(bench.base, {declared.name: dtype})
            if draft and draft.is_valid and dtype != bench.main_dtype(bench.base):
                yield declared.name, dtype


def _draft(bench: Bench, chance: random.Random, style: _Style) -> Draft | None:
    factors = dict(bench.context(chance))
    for name, levels in bench.levels.items():
        is_open = factors[name] is bench.base[name] and all(slot.factor != name for slot in bench.lengths)
        if is_open and not isinstance(factors[name], DType) and chance.random() < 0.35:
            factors[name] = chance.choice(levels)
    multiple, budget = chance.choice(style.multiples), _log_uniform(chance, *style.work)
    slots = [slot for slot in bench.slots_of(factors) if slot in bench.slots]
    values = {slot: _value(bench, slot, factors, chance, style, multiple) for slot in chance.sample(slots, len(slots))}

    lengths = [slot for slot in values if slot in bench.lengths]
    if style.fills_budget:
        values |= _shares(
            bench, with_values(factors, values), [each for each in lengths if each not in bench.bound], budget, chance
        )
    while bench.estimate(with_values(factors, values)) > 2 * budget and any(values[slot] > 2 for slot in lengths):
        [slot] = chance.choices(lengths, [max(values[each].bit_length() - 1, 0) for each in lengths])
        smaller = max(math.isqrt(values[slot]), values[slot] // 4)
        values[slot] = smaller - smaller % multiple or smaller
    for slot in (each for each in values if each in bench.bound and values[each] > 0):
        limit = min((values[each] for each in bench.followed(slot, values)), default=0)
        if limit <= 64 and chance.random() < 0.3:  # anywhere in the room that there is
            values[slot] = chance.randint(1, max(limit, 1))
        values |= bench.followed(slot, values)
    # Back towards the base until the contract takes it, starting with the slots that depend on others.
    order = sorted(values, key=lambda slot: (slot not in bench.bound, slot.is_length))
    for dropped in (0, 1, 2, 4, 8):
        if draft := bench.valid(with_values(factors, {slot: values[slot] for slot in order[dropped:]}), 3 * budget):
            return draft
    return None


def _shares(bench: Bench, factors: Factors, lengths: list[Slot], budget: int, chance: random.Random) -> dict[Slot, int]:
    room = max(budget / bench.estimate(with_values(factors, dict.fromkeys(lengths, 1))), 1)
    weights = [chance.expovariate(1) for _ in lengths]
    return {slot: round(room ** (weight / sum(weights))) for slot, weight in zip(lengths, weights, strict=True)}


def _value(bench: Bench, slot: Slot, factors: Factors, chance: random.Random, style: _Style, multiple: int) -> int:
    own = slot.of(factors)
    near = [value for value, draft in bench.near(slot).items() if draft and draft.is_valid] or [own]
    if slot not in bench.sizes:
        return chance.choice([own, chance.choice(near)])
    small = min(chance.choices([value for value in near if value or not slot.is_length] or [own], k=2), key=abs)
    edge = chance.choice([count for count in bench.counts if count <= style.longest])
    wide = _log_uniform(
        chance, 1, style.longest if slot.is_length and slot not in bench.bound else min(style.longest, 300)
    )
    if slot.is_length and slot not in bench.bound:
        value = chance.choices([own, small, edge, wide], [1, 3, 2, 6])[0]
    else:
        least = max(min(near, key=abs), int(slot.is_length))
        value = chance.choices([own, small, least, edge, wide], [4, 5, 3, 0.3, 1.5])[0]
    if min(near) < 0 < value and chance.random() < 0.1:
        return -value
    aligned = multiple > 1 and value > 0 and chance.random() < (0.7 if slot not in bench.bound else 0.3)
    return -(-value // multiple) * multiple if aligned else value


def _changes(bench: Bench, draft: Draft, chance: random.Random) -> Iterator[tuple[str, Change]]:
    for declared in bench.operator.free_inputs:
        roll = chance.random()
        if roll < 0.1:
            yield declared.name, special(chance.choice(SPECIALS), chance.choice(PLACES[:-1]))
        elif roll < 0.16:
            yield declared.name, spread(chance.choice(SPREADS))
    for name in bench.device_tensors(draft):
        if chance.random() < 0.15:
            yield name, viewed(chance.choice(VIEWS), written=bench.is_output(name))


def _log_uniform(chance: random.Random, low: int, high: int) -> int:
    return round(low * math.pow(high / low, chance.random()))
