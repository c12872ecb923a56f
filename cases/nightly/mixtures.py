"""Several conditions at once: every pair of levels, and random calls that differ from night to night."""

import itertools
import math
import random
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import covertable
import xxhash

from opgold.cases.nightly.bench import MOST_WORK, Bench, Draft, Proposal
from opgold.cases.nightly.changes import PLACES, SPECIALS, SPREADS, VIEWS, Change, special, spread, viewed
from opgold.cases.nightly.slots import Factors, Slot, with_values
from opgold.cases.variants import written

_LENGTH_CLASSES = (1, 16, 35, 260)  # none, aligned, unaligned past a block, past 8 bits
_PAIRED_VIEWS = ("stepped", "permuted", "narrowed", "broadcast")
_PAIRED_DATA = ("positive", "small", "large", "nan", "neginf")
_PAIR_WORK = 2**17
_RANDOM_CASES = 300

# What is varied: ("factor", name), ("length", Slot), ("view", tensor) or ("data", tensor).
Choices = Mapping[tuple[str, Any], Any]


def pairs(bench: Bench) -> Iterator[Proposal]:
    """A covering array, whose rows are bent to the contract. Pairs that this loses get rows of their own."""
    levels = _levels(bench)
    if len(levels) < 2:
        return
    keys = list(levels)
    missing = {
        ((one, first), (other, second))
        for one, other in itertools.combinations(range(len(keys)), 2)
        for first, second in itertools.product(range(len(levels[keys[one]])), range(len(levels[keys[other]])))
    }

    def realised(row: Sequence[tuple[int, int]]) -> Draft | None:
        return _realised(bench, {keys[key]: levels[keys[key]][level] for key, level in row})

    def proposal(row: Sequence[tuple[int, int]], draft: Draft) -> Proposal:
        whole = {**dict.fromkeys(range(len(keys)), 0), **dict(row)}
        missing.difference_update(itertools.combinations(sorted(whole.items()), 2))
        text = ", ".join(_described(keys[key], levels[keys[key]][level]) for key, level in sorted(row) if level)
        return Proposal(xxhash.xxh32_hexdigest(text.encode()), text, draft)

    for turn, whole in enumerate(
        covertable.make([list(range(len(each))) for each in levels.values()], criterion=covertable.criteria.simple)
    ):
        row = [(key, level) for key, level in enumerate(whole) if level]
        bench.chance("row", turn).shuffle(row)
        while not (draft := realised(row)) and row:
            row = row[: len(row) * 3 // 4]
        yield from [proposal(row, draft)] if draft else []

    for pair in sorted(missing):
        if pair in missing and (draft := realised(pair)):
            row = list(pair)
            fitting = (
                other for other in sorted(missing) if all(dict(row).get(key, level) == level for key, level in other)
            )
            for other in itertools.islice(fitting, 1, 5):
                if fuller := realised(list(dict([*row, *other]).items())):
                    row, draft = list(dict([*row, *other]).items()), fuller
            yield proposal(row, draft)
        missing.discard(pair)


def _levels(bench: Bench) -> dict[tuple[str, Any], list[Any]]:
    """The first of each is the base's."""
    shaping = {slot.factor for slot in bench.lengths if slot.factor == (bench.innermost and bench.innermost.factor)}
    levels: dict[tuple[str, Any], list[Any]] = {
        ("factor", name): each for name, each in bench.levels.items() if name not in shaping
    }
    levels |= {("length", slot): [None, *_LENGTH_CLASSES] for slot in bench.lengths if slot.factor in shaping}
    for name in bench.device_tensors(bench.base_draft) if bench.base_draft else ():
        levels["view", name] = [None, *(_PAIRED_VIEWS[:-1] if bench.is_output(name) else _PAIRED_VIEWS)]
    for declared in bench.operator.free_inputs[:1]:
        if not declared.copied:
            levels["data", declared.name] = [None, *_PAIRED_DATA]
    return levels


def _realised(bench: Bench, choices: Choices) -> Draft | None:
    def chosen(kind: str) -> dict[Any, Any]:
        return {
            name: level
            for (each, name), level in choices.items()
            if each == kind and (level is not None or kind == "factor")
        }

    draft = bench.valid(with_values({**bench.base, **chosen("factor")}, chosen("length")), _PAIR_WORK)
    changes = [(name, viewed(kind, written=bench.is_output(name))) for name, kind in chosen("view").items()]
    changes += [
        (name, spread(kind) if kind in SPREADS else special(kind, "edges")) for name, kind in chosen("data").items()
    ]
    if draft and not all(draft.arguments[name] and change(draft.arguments[name]) for name, change in changes):
        return None
    return bench.changed(draft, changes) if changes else draft


def _described(key: tuple[str, Any], level: Any) -> str:
    kind, name = key
    return {"factor": f"{name}: {written(level)}", "length": f"{name} = {level}"}.get(kind, f"{level} {name}")


def randoms(bench: Bench) -> Iterator[Proposal]:
    seed = bench.scope.seed
    for number in range(_RANDOM_CASES // bench.share):
        chance = bench.chance("random", seed, number)
        budget = _log_uniform(chance, 2**12, MOST_WORK // 2)
        attempts = (_random_draft(bench, chance, budget) for _ in range(3))
        if draft := next(filter(None, attempts), None):
            changes = list(_random_changes(bench, draft, chance))
            yield Proposal(f"s{seed}-{number}", f"seed {seed}", bench.changed(draft, changes) or draft)


def _random_draft(bench: Bench, chance: random.Random, budget: int) -> Draft | None:
    factors = dict(bench.context(chance))
    for name, levels in bench.levels.items():
        if (
            chance.random() < 0.3
            and name not in {slot.factor for slot in bench.lengths}
            and factors[name] is bench.base[name]
        ):
            factors[name] = chance.choice(levels)
    values = {slot: _random_value(bench, slot, factors, chance) for slot in bench.slots_of(factors)}
    order = chance.sample(list(values), len(values))
    lengths = [slot for slot in order if slot in bench.lengths]
    while bench.estimate(with_values(factors, values)) > budget and any(values[slot] > 2 for slot in lengths):
        [slot] = chance.choices(lengths, [max(values[each].bit_length() - 1, 0) for each in lengths])
        values[slot] = max(math.isqrt(values[slot]), values[slot] // 8)
    # Back towards the base until the contract takes it, starting with the slots that depend on others.
    order.sort(key=lambda slot: (slot not in bench.bound, slot.is_length))
    for dropped in (0, 1, 2, 4, 8):
        if draft := bench.valid(with_values(factors, {slot: values[slot] for slot in order[dropped:]}), 4 * budget):
            return draft
    return None


def _random_value(bench: Bench, slot: Slot, factors: Factors, chance: random.Random) -> int:
    own = slot.of(factors)
    if slot not in bench.slots:  # of a level that has another form than the base's
        return own
    near = [
        value for value, draft in bench.near(slot).items() if draft and draft.is_valid and (value or not slot.is_length)
    ]
    small = min(chance.choices(near or [own], k=2), key=abs)
    if slot not in bench.sizes or (slot in bench.bound and chance.random() < 0.9):
        return chance.choice([own, small])
    edge = chance.choice(bench.counts)
    if slot.is_length:
        return chance.choices([own, small, edge, _log_uniform(chance, 2, 2**17)], [2, 5, 2, 5])[0]
    return chance.choices([own, small, edge, _log_uniform(chance, 2, 600)], [5, 6, 0.4, 1.5])[0]


def _random_changes(bench: Bench, draft: Draft, chance: random.Random) -> Iterator[tuple[str, Change]]:
    free = {each.name for each in bench.operator.free_inputs}
    for name in draft.arguments:
        roll = chance.random()
        if roll < 0.2 and name in bench.device_tensors(draft):
            yield name, viewed(chance.choice(VIEWS), written=bench.is_output(name))
        elif roll > 0.88 and name in free:
            yield name, special(chance.choice(SPECIALS), chance.choice(PLACES[:-1]))
        elif roll > 0.8 and name in free:
            yield name, spread(chance.choice(SPREADS))


def _log_uniform(chance: random.Random, low: int, high: int) -> int:
    return round(low * (high / low) ** chance.random())
