"""Sizes and attributes at the boundaries of the hardware: alone, in pairs, and through what is derived from them."""

import itertools
from collections.abc import Iterator, Mapping

from opgold.cases.generate.candidates import Candidate, Proposal, Task, pinned
from opgold.cases.generate.solver import Solver
from opgold.cases.generate.variables import Factors, Variable, with_values
from opgold.golden.spec.hardware import FIELD_LIMITS
from opgold.golden.spec.traits import numbers_of

_AT_FIELD_LIMITS = tuple(limit + step for limit in FIELD_LIMITS for step in (0, 1, 2))
_MOST_SWEPT_ATTRIBUTE = 1025
_DERIVED_TARGETS = (64, 256, 1024, 4096, 65536)
_RACE_BYTES = 28 * 2**20  # three tiles for each of 48 cores
_FLOAT32_EXACT = 2**24
_MEDIUM = 2**20
_MOST_COPIED, _MOST_COMPUTED = 2**26, 3 * 2**22  # of work


def boundaries(solver: Solver) -> Iterator[Task]:
    by_width: dict[int, list[Factors]] = {}
    for factors in solver.dtypes:
        by_width.setdefault(solver.main_dtype(factors).bits, []).append(factors)
    for variable in solver.sizes:
        for value, bits in dict.fromkeys(_values_and_widths(solver, variable, list(by_width))):
            if solver.keeps(_share_of(solver, variable, value), "edge", variable, value, bits):
                yield _at(solver, by_width[bits], variable, value)


def _share_of(solver: Solver, variable: Variable, value: int) -> float:
    """One less than a boundary, or its double, mostly takes a neighbour's path. So do the axes of a further base."""
    size = abs(value)
    is_at_a_field = any(abs(size - limit) <= 2 for limit in (*FIELD_LIMITS, solver.hardware.cores[0]))
    is_at_a_power = any((size - step).bit_count() == 1 for step in (0, 1))
    if variable == solver.innermost:
        return 1 if solver.is_first or is_at_a_field or is_at_a_power else 0.4
    return 1 if is_at_a_field else 0.25 if not is_at_a_power else 1 if solver.is_first else 0.5


def _values_and_widths(solver: Solver, variable: Variable, widths: list[int]) -> Iterator[tuple[int, int]]:
    """A count is tried in one width of element. The limits of fields, and the bytes of a row, are tried in each."""
    hardware, chance = solver.hardware, solver.chance("widths", variable)
    counts = [count for count in solver.counts if variable.is_length or count <= _MOST_SWEPT_ATTRIBUTE]
    counts += _AT_FIELD_LIMITS
    counts += [] if variable.is_length else [-32, -33, -255, -256, -4096, -65536]  # where that crops
    yield from {count: chance.choice(widths) for count in counts}.items()
    yield from itertools.product([limit + 1 for limit in FIELD_LIMITS[: 3 if variable.is_length else 1]], widths)
    if variable == solver.innermost:
        for bits in widths:
            yield from ((length, bits) for length in (*hardware.lengths(bits), *hardware.tile_lengths(bits)))
    elif variable.is_length:
        yield from ((hardware.tiles(bits := chance.choice(widths))[part] + 1, bits) for part in range(8))


def _at(solver: Solver, of_one_width: list[Factors], variable: Variable, value: int) -> Task:
    chance = solver.chance("boundary", variable, value, solver.main_dtype(of_one_width[0]).bits)
    factors = solver.context(chance, chance.choice(of_one_width))
    # A stride longer than its axis is never taken, and a pad beside a short axis is all there is.
    partners = [other for other in solver.related(variable) if other.is_length and not variable.is_length]
    pins = {variable: value}
    if partners and solver.chance("partner", variable, value, solver.main_dtype(factors)).random() < 0.6:
        pins[partners[0]] = 2 * abs(value) + 3
    yield from pinned(
        solver, solver.fitted(factors, pins) or solver.fitted(factors, {variable: value}), {variable: value}
    )


def boundary_pairs(solver: Solver) -> Iterator[Task]:
    cores = solver.hardware.cores[0]
    for one, other in itertools.combinations(solver.sizes, 2):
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
        if one.is_length != other.is_length and other not in solver.bound:
            pairs += [(17, 2049)]
        if other in solver.related(one):
            pairs += [(256, 256), (255, 255), (17, 17), (130, 130), (4097, 257), (257, 4097)]
        elif not (one.is_length or other.is_length):
            pairs = [(257, 257)]
        yield from (_both(solver, {one: first, other: second}) for first, second in dict.fromkeys(pairs))


def _both(solver: Solver, pins: Mapping[Variable, int]) -> Task:
    yield from pinned(solver, solver.fitted(solver.context(solver.chance("pair", *pins.items())), pins), pins)


def derived(solver: Solver) -> Iterator[Task]:
    return (_around_targets(solver, measure, movers) for measure, movers in _derived_measures(solver).items())


def _around_targets(solver: Solver, measure: str, movers: list[Variable]) -> Task:
    label = "".join(each if each.isalnum() else "_" for each in measure.replace("-", "neg")).strip("_")
    for turn, (target, step) in enumerate(itertools.product(_DERIVED_TARGETS, (-1, 0, 1))):
        context, mover = solver.context(solver.chance("derived", measure, target + step)), movers[turn % len(movers)]
        if candidate := _solved(solver, context, mover, measure, target + step, upwards=step >= 0):
            value = numbers_of(solver.operator, candidate.arguments)[measure]
            yield Proposal(f"{label}_{value}-{solver.main_dtype(candidate.factors)}", f"{measure} = {value}", candidate)


def _derived_measures(solver: Solver) -> dict[str, list[Variable]]:
    """Those that are no slot themselves, each with the slots that make it grow. Of several that agree, the first."""
    responses: dict[str, dict[Variable, tuple[int, int]]] = {}
    for variable in solver.sizes:
        candidates = [solver.fitted(solver.base, {variable: value}, thin=False) for value in (40, 80)]
        low, high = (numbers_of(solver.operator, candidate.arguments) if candidate else {} for candidate in candidates)
        for measure in (each for each in high if each in low and not each.endswith("_bytes")):
            responses.setdefault(measure, {})[variable] = low[measure], high[measure]
    distinct = {tuple(response.items()): measure for measure, response in reversed(responses.items())}
    found = {
        measure: [variable for variable, (low, high) in response.items() if high > low]
        for measure, response in responses.items()
        if measure in distinct.values() and (40, 80) not in response.values()
    }
    return {measure: movers for measure, movers in found.items() if movers}


def _solved(
    solver: Solver, factors: Factors, variable: Variable, measure: str, target: int, *, upwards: bool
) -> Candidate | None:
    """The nearest call at or beyond the target, by the secant method."""
    reached: dict[int, tuple[int, Candidate]] = {}
    thin = with_values(factors, {each: min(each.of(factors), 2) for each in solver.lengths})
    start = thin if solver.valid(thin) else factors
    value = 40
    for _ in range(6):
        if value in reached or value < 1 or not (candidate := solver.fitted(start, {variable: value})):
            break
        if (
            found := numbers_of(solver.operator, candidate.arguments).get(measure)
        ) is None:  # at this level, no such axis
            break
        reached[value] = found, candidate
        if found == target:
            break
        before = list(reached)[-2] if len(reached) > 1 else 0
        slope = (found - (reached[before][0] if before else 0)) / (value - before)
        if slope <= 0:
            break
        value += int(-((found - target) // slope) if upwards else (target - found) // slope)
    beyond = [
        (abs(found - target), candidate)
        for found, candidate in reached.values()
        if (found >= target if upwards else found <= target)
    ]
    gap, candidate = min(beyond, key=lambda each: each[0], default=(target, None))
    return candidate if gap <= target // 4 else None


def large(solver: Solver) -> Iterator[Task]:
    yield _large(solver)


def _large(solver: Solver) -> Task:
    """Enough for every core to reuse its buffers, which is when races show; and past what float32 counts exactly."""
    if not (solver.base_candidate and solver.innermost):
        return
    most_work = _MOST_COPIED if solver.only_copies else _MOST_COMPUTED
    size = solver.base_candidate.arguments[solver.operator.inputs[0].name].size

    def grown(factors: Factors, pins: Mapping[Variable, int]) -> list[Proposal]:
        return list(pinned(solver, solver.valid(with_values(factors, pins), most_work), pins))

    for variable in solver.lengths:
        length = variable.of(solver.base) * _MEDIUM // max(size, 1) + 1
        yield from grown(solver.context(solver.chance("large", variable)), {variable: length})
    by_width = sorted(solver.dtypes, key=lambda factors: solver.main_dtype(factors).bits)
    if solver.is_first:  # all lengths grow alike, until the main input is that large or the call too costly
        wide = next((each for each in by_width if solver.main_dtype(each).bits >= 32), by_width[-1])
        growth = (_RACE_BYTES * 8 / solver.main_dtype(wide).bits / max(size, 1)) ** (1 / len(solver.lengths))
        growths = (
            {variable: round(variable.of(wide) * growth * 0.8**step) | 1 for variable in solver.lengths}
            for step in range(9)
        )
        yield from next(filter(None, (grown(wide, pins) for pins in growths)), [])
    if solver.only_copies:
        narrow = next((each for each in by_width if solver.main_dtype(each).bits >= 8), by_width[-1])
        thin = {variable: int(variable.is_length or variable == solver.sizes[-1]) for variable in solver.sizes}
        yield from grown(with_values(narrow, thin), {solver.innermost: _FLOAT32_EXACT + 3})
