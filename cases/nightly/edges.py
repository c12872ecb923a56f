"""Sizes and attributes at the boundaries of the hardware: alone, in pairs, and through what is derived from them."""

import itertools
from collections.abc import Iterator, Mapping

from opgold.cases.nightly.bench import Bench
from opgold.cases.nightly.drafting import Draft, Proposal, pinned
from opgold.cases.nightly.slots import Factors, Slot, with_values
from opgold.golden.hardware import FIELD_LIMITS
from opgold.golden.traits import numbers_of

_AT_FIELD_LIMITS = tuple(limit + step for limit in FIELD_LIMITS for step in (0, 1, 2))
_MOST_SWEPT_ATTRIBUTE = 1025
_DERIVED_TARGETS = (64, 256, 1024, 4096, 65536)
_RACE_BYTES = 28 * 2**20  # three tiles for each of 48 cores
_FLOAT32_EXACT = 2**24
_MEDIUM = 2**20
_MOST_COPIED, _MOST_COMPUTED = 2**26, 3 * 2**22  # of work


def boundaries(bench: Bench) -> Iterator[Proposal]:
    by_width: dict[int, list[Factors]] = {}
    for factors in bench.dtypes:
        by_width.setdefault(bench.main_dtype(factors).bits, []).append(factors)
    for slot in bench.sizes:
        for value, bits in dict.fromkeys(_values_and_widths(bench, slot, list(by_width))):
            chance = bench.chance("boundary", slot, value, bits)
            yield from _at(bench, bench.context(chance, chance.choice(by_width[bits])), slot, value)


def _values_and_widths(bench: Bench, slot: Slot, widths: list[int]) -> Iterator[tuple[int, int]]:
    """A count is tried in one width of element. The limits of fields, and the bytes of a row, are tried in each."""
    hardware, chance = bench.hardware, bench.chance("widths", slot)
    counts = [count for count in bench.counts if slot.is_length or count <= _MOST_SWEPT_ATTRIBUTE]
    counts += _AT_FIELD_LIMITS
    counts += [] if slot.is_length else [-32, -33, -255, -256, -4096, -65536]  # where that crops
    yield from {count: chance.choice(widths) for count in counts}.items()
    yield from itertools.product([limit + 1 for limit in FIELD_LIMITS[: 3 if slot.is_length else 1]], widths)
    if slot == bench.innermost:
        for bits in widths:
            yield from ((length, bits) for length in (*hardware.lengths(bits), *hardware.tile_lengths(bits)))
    elif slot.is_length:
        yield from ((hardware.tiles(bits := chance.choice(widths))[part] + 1, bits) for part in range(8))


def _at(bench: Bench, factors: Factors, slot: Slot, value: int) -> Iterator[Proposal]:
    # A stride longer than its axis is never taken, and a pad beside a short axis is all there is.
    partners = [other for other in bench.related(slot) if other.is_length and not slot.is_length]
    pins = {slot: value}
    if partners and bench.chance("partner", slot, value, bench.main_dtype(factors)).random() < 0.6:
        pins[partners[0]] = 2 * abs(value) + 3
    yield from pinned(bench, bench.fitted(factors, pins) or bench.fitted(factors, {slot: value}), {slot: value})


def boundary_pairs(bench: Bench) -> Iterator[Proposal]:
    cores = bench.hardware.cores[0]
    for one, other in itertools.combinations(bench.sizes, 2):
        pairs = [(257, cores + 1), (cores + 1, 257)]
        if one.is_length and other.is_length:
            pairs += [
                (256, 256),
                (2 * cores + 1, 1025),
                (1025, 2 * cores + 1),
                (4097, 17),
                (17, 4097),
                (1, 300),
                (300, 1),
            ]
        if one.is_length != other.is_length and other not in bench.bound:
            pairs += [(17, 2049)]
        if other in bench.related(one):
            pairs += [(256, 256), (255, 255), (17, 17), (130, 130), (4097, 257), (257, 4097)]
        elif not (one.is_length or other.is_length):
            pairs = [(257, 257)]
        for first, second in dict.fromkeys(pairs):
            pins = {one: first, other: second}
            yield from pinned(bench, bench.fitted(bench.context(bench.chance("pair", *pins.items())), pins), pins)


def derived(bench: Bench) -> Iterator[Proposal]:
    for measure, movers in _derived_measures(bench).items():
        for turn, (target, step) in enumerate(itertools.product(_DERIVED_TARGETS, (-1, 0, 1))):
            context = bench.context(bench.chance("derived", measure, target + step))
            if draft := _solved(bench, context, movers[turn % len(movers)], measure, target + step, upwards=step >= 0):
                value = numbers_of(bench.operator, draft.arguments)[measure]
                label = "".join(each if each.isalnum() else "_" for each in measure.replace("-", "neg")).strip("_")
                yield Proposal(f"{label}_{value}-{bench.main_dtype(draft.factors)}", f"{measure} = {value}", draft)


def _derived_measures(bench: Bench) -> dict[str, list[Slot]]:
    """Those that are no slot themselves, each with the slots that make it grow. Of several that agree, the first."""
    responses: dict[str, dict[Slot, tuple[int, int]]] = {}
    for slot in bench.sizes:
        drafts = [bench.fitted(bench.base, {slot: value}, thin=False) for value in (40, 80)]
        low, high = (numbers_of(bench.operator, draft.arguments) if draft else {} for draft in drafts)
        for measure in (each for each in high if each in low and not each.endswith("_bytes")):
            responses.setdefault(measure, {})[slot] = low[measure], high[measure]
    distinct = {tuple(response.items()): measure for measure, response in reversed(responses.items())}
    found = {
        measure: [slot for slot, (low, high) in response.items() if high > low]
        for measure, response in responses.items()
        if measure in distinct.values() and (40, 80) not in response.values()
    }
    return {measure: movers for measure, movers in found.items() if movers}


def _solved(bench: Bench, factors: Factors, slot: Slot, measure: str, target: int, *, upwards: bool) -> Draft | None:
    """The nearest call at or beyond the target, by the secant method."""
    reached: dict[int, tuple[int, Draft]] = {}
    thin = with_values(factors, {each: min(each.of(factors), 2) for each in bench.lengths})
    start = thin if bench.valid(thin) else factors
    value = 40
    for _ in range(6):
        if value in reached or value < 1 or not (draft := bench.fitted(start, {slot: value})):
            break
        if (found := numbers_of(bench.operator, draft.arguments).get(measure)) is None:  # at this level, no such axis
            break
        reached[value] = found, draft
        if found == target:
            break
        before = list(reached)[-2] if len(reached) > 1 else 0
        slope = (found - (reached[before][0] if before else 0)) / (value - before)
        if slope <= 0:
            break
        value += int(-((found - target) // slope) if upwards else (target - found) // slope)
    beyond = [
        (abs(found - target), draft)
        for found, draft in reached.values()
        if (found >= target if upwards else found <= target)
    ]
    gap, draft = min(beyond, key=lambda each: each[0], default=(target, None))
    return draft if gap <= target // 4 else None


def large(bench: Bench) -> Iterator[Proposal]:
    """Enough for every core to reuse its buffers, which is when races show; and past what float32 counts exactly."""
    if not (bench.base_draft and bench.innermost):
        return
    only_copies = all(output.accuracy == "exact" for output in bench.operator.outputs)
    most_work = _MOST_COPIED if only_copies else _MOST_COMPUTED
    size = bench.base_draft.arguments[bench.operator.inputs[0].name].size

    def grown(factors: Factors, pins: Mapping[Slot, int]) -> list[Proposal]:
        return list(pinned(bench, bench.valid(with_values(factors, pins), most_work), pins))

    for slot in bench.lengths:
        length = slot.of(bench.base) * _MEDIUM // max(size, 1) + 1
        yield from grown(bench.context(bench.chance("large", slot)), {slot: length})
    by_width = sorted(bench.dtypes, key=lambda factors: bench.main_dtype(factors).bits)
    if bench.is_first:  # all lengths grow alike, until the main input is that large or the call too costly
        wide = next((each for each in by_width if bench.main_dtype(each).bits >= 32), by_width[-1])
        growth = (_RACE_BYTES * 8 / bench.main_dtype(wide).bits / max(size, 1)) ** (1 / len(bench.lengths))
        growths = ({slot: round(slot.of(wide) * growth * 0.8**step) | 1 for slot in bench.lengths} for step in range(9))
        yield from next(filter(None, (grown(wide, pins) for pins in growths)), [])
    if only_copies:
        narrow = next((each for each in by_width if bench.main_dtype(each).bits >= 8), by_width[-1])
        thin = {slot: int(slot.is_length or slot == bench.sizes[-1]) for slot in bench.sizes}
        yield from grown(with_values(narrow, thin), {bench.innermost: _FLOAT32_EXACT + 3})
