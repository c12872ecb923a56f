"""Both sides of the contract: the last legal value, and the first illegal one."""

import itertools
from collections.abc import Iterator

from opgold.cases.nightly.bench import NEAR, Bench
from opgold.cases.nightly.drafting import Draft, Proposal, pinned
from opgold.cases.nightly.slots import Factors, Slot, with_values

_FAR = 2**17


def limits(bench: Bench) -> Iterator[Proposal]:
    widths = list({bench.main_dtype(factors).bits: factors for factors in reversed(bench.dtypes)}.values())
    sides = {slot: _near_sides(bench, slot) for slot in bench.slots}
    for slot in bench.slots:
        for value in sides[slot]:
            for factors in (bench.base, bench.chance("limit", slot, value).choice(bench.dtypes)):
                yield from pinned(bench, bench.draft(with_values(factors, {slot: value})), {slot: value})
        for factors in widths if slot in bench.lengths else ():  # such a limit is often one of bytes
            yield from _far_sides(bench, factors, slot)
    yield from _lone_values(bench, widths)
    # Two at their last legal values at once, as where both pads equal the axis.
    legal = {slot: [value for value in values if _is_valid(bench.near(slot)[value])] for slot, values in sides.items()}
    for one, other in itertools.combinations([slot for slot in bench.sizes if legal[slot]], 2):
        if other in bench.related(one):
            for first, second in itertools.product((min, max), repeat=2):
                pins = {one: first(legal[one]), other: second(legal[other])}
                yield from pinned(bench, bench.draft(with_values(bench.base, pins)), pins)


def _lone_values(bench: Bench, widths: list[Factors]) -> Iterator[Proposal]:
    """Of a list such as the pads, one item alone is not zero: the near miss of a shortcut."""
    optional = [slot for slot in bench.sizes if slot.path and not slot.is_length and _is_valid(bench.near(slot)[0])]
    for slot, factors in itertools.product(optional, widths):
        values = {each: 0 for each in optional if each.factor == slot.factor} | {slot: 2}
        if draft := bench.valid(with_values(factors, values)):
            yield Proposal(f"{slot.label}_alone-{bench.main_dtype(factors)}", f"{slot} alone is not zero", draft)


def _is_valid(draft: Draft | None) -> bool:
    return bool(draft and draft.is_valid)


def _near_sides(bench: Bench, slot: Slot) -> list[int]:
    """The values on each side of every change between valid and not; for an axis or a mode, all valid ones too."""
    valid = {value: _is_valid(draft) for value, draft in bench.near(slot).items()}
    return [
        value
        for value, holds in valid.items()
        if any(valid.get(value + step, holds) != holds for step in (-1, 1))
        or (holds and (slot not in bench.sizes or abs(value) <= 2))
    ]


def _far_sides(bench: Bench, factors: Factors, slot: Slot) -> Iterator[Proposal]:
    def holds(value: int) -> bool:
        return _is_valid(bench.draft(with_values(factors, {slot: value})))

    good, bad = max(NEAR[-1], slot.of(factors)), _FAR
    if holds(good) and not holds(bad):
        while bad - good > 1:
            middle = (good + bad) // 2
            good, bad = (middle, bad) if holds(middle) else (good, middle)
        if thin := bench.thinned(factors, {slot: good}):
            yield from pinned(bench, thin, {slot: good})
            yield from pinned(bench, bench.draft(with_values(thin.factors, {slot: bad})), {slot: bad})
