"""
Calls that keep most of a base, and move one to three of its integers far away.

A path is mostly open at one end. Its loops get a second round, or its buffer fills, only far from the base's lengths.
"""

import itertools
import math
import random
from collections.abc import Iterator, Mapping, Sequence

from opgold.cases.generate.candidates import Candidate, Proposal, Task
from opgold.cases.generate.classes import ATTRIBUTES, LENGTHS, Span, log_uniform
from opgold.cases.generate.huge.growth import Growth
from opgold.cases.generate.huge.levels import Dealer
from opgold.cases.generate.huge.limits import IN_ELEMENTS
from opgold.cases.generate.neighbours import Neighbours, left_out_of_a_night
from opgold.cases.generate.roles import cost_of
from opgold.cases.generate.solver import Solver
from opgold.cases.generate.variables import Variable, with_values

_A_NIGHT, _NIGHTLY_COST = 10, 2**21
_OF_THE_HUGE_TIER, _HUGE_COST = 24, 2**28
_FIRST_OCTAVE, _LAST_OCTAVE, _COST_AT_16_BITS = 8, 21, 2**36
_MOST_PAST_32_BITS = 3
_HOW_MANY_MOVE = (5, 4, 1)  # weights of one, two and three lengths
_FOLLOWS, _TRIES = 0.6, 3
_ALIGNMENTS = (1, 1, 16, 128)


def far(solver: Solver) -> Iterator[Task]:
    seed = solver.scope.seed
    labels = {seed * _A_NIGHT + number: f"s{seed}-{number}" for number in range(_A_NIGHT)}
    return _tasks(solver, labels, LENGTHS, (0, _NIGHTLY_COST))


def farther(solver: Solver) -> Iterator[Task]:
    """For the huge tier: those that a night cannot afford."""
    labels = {number: str(number) for number in range(_OF_THE_HUGE_TIER)}
    yield from _tasks(solver, labels, LENGTHS[3:], (_NIGHTLY_COST, _HUGE_COST))
    if not solver.base_candidate:
        return
    neighbours = Neighbours(solver)
    yield from (neighbours.task(f"near-{number}") for number in range(left_out_of_a_night(solver.base_candidate)))
    if not solver.is_first:  # whose own strategies sweep each length
        yield from (_doubled(solver, neighbours, length) for length in solver.lengths)
        yield _past_32_bits(solver)


def _doubled(solver: Solver, neighbours: Neighbours, length: Variable) -> Task:
    """
    The lengths at which one row fits a buffer, and two do not, span a factor of 2. So each octave gets a call.

    No other length shrinks, as that might leave the path. The first call past 16 bits may cost more than the others.
    """
    chance = solver.chance("doubled", length)
    phase = 2 ** chance.random()
    for octave in range(max(length.of(solver.base).bit_length(), _FIRST_OCTAVE), _LAST_OCTAVE + 1):
        value, start = round(2**octave * phase) + 1, neighbours.levelled(chance, boldness=0.25)
        found = _with_value(solver, start, length, Span("", value, value), chance)
        if not found or cost_of(found) > (_COST_AT_16_BITS if octave == 16 else _HUGE_COST):
            continue
        yield Proposal(f"{length.label}_{value}", f"{length} near {value}", found)


def _past_32_bits(solver: Solver) -> Task:
    """Each path has index arithmetic of its own. One length grows, and all else stays."""
    base, chance = solver.base_candidate, solver.chance("farther")
    assert base
    growth = Growth(Dealer(solver, chance), base)
    lengths = [each for each in growth.variables if each.is_length and growth.effect(each).tensors]
    for length in chance.sample(lengths, min(len(lengths), _MOST_PAST_32_BITS)):
        name = max(sorted(growth.effect(length).tensors), key=lambda name: base.arguments[name].size)
        for limit in IN_ELEMENTS[::-1]:
            if found := growth.rows(length, {}, name, limit):
                yield Proposal(f"{name}_{limit.label}-{length.label}", f"{name} past {limit}, from {length}", found)
                break


def _tasks(solver: Solver, labels: Mapping[int, str], spans: Sequence[Span], costs: tuple[int, int]) -> Iterator[Task]:
    """Each length meets each class in turn, and the next seed goes on where this one stopped."""
    if not solver.base_candidate:
        return
    attributes = [each for each in solver.variables if not each.is_length]
    moves, of_attributes = (
        [(each, span) for each, span in pairs if not span.low <= each.of(solver.base) <= span.high]
        for pairs in (itertools.product(solver.lengths, spans), itertools.product(attributes, ATTRIBUTES[1:4]))
    )
    solver.chance("far").shuffle(moves)
    neighbours = Neighbours(solver)
    for turn, label in labels.items() if moves else ():
        others = [*moves, *solver.chance("attributes", label).sample(of_attributes, min(len(of_attributes), 4))]
        yield _moved(solver, neighbours, label, moves[turn % len(moves)], others, costs)


def _moved(
    solver: Solver,
    neighbours: Neighbours,
    label: str,
    first: tuple[Variable, Span],
    moves: Sequence[tuple[Variable, Span]],
    costs: tuple[int, int],
) -> Task:
    chance, (least_cost, most_cost) = solver.chance("far", label), costs
    if least_cost and solver.base_candidate:  # the huge tier also has bases beyond its usual cost
        most_cost = max(most_cost, 4 * round(cost_of(solver.base_candidate)))
    for _ in range(_TRIES):
        start = neighbours.levelled(chance, boldness=0.5)
        [count] = chance.choices(range(len(_HOW_MANY_MOVE)), _HOW_MANY_MOVE)
        found, moved = start, list[Variable]()
        for length, span in (first, *chance.choices(moves, k=count)):
            if length not in moved and (further := _with_value(solver, found, length, span, chance)):
                found, moved = further, [*moved, length]
        thin = _thinned(solver, found, moved, most_cost, chance) if moved else None
        if thin and cost_of(thin) > least_cost:
            text = ", ".join(f"{each} = {each.of(thin.factors)}" for each in moved)
            yield Proposal(label, text, neighbours.with_contents(thin, chance))
            return


def _with_value(
    solver: Solver, start: Candidate, length: Variable, span: Span, chance: random.Random
) -> Candidate | None:
    """Equal lengths often follow it, and so do those that must."""
    values = {each: each.of(start.factors) for each in solver.variables_of(start.factors)}
    if length not in values:
        return None
    old, new = values[length], log_uniform(chance, span.low, span.high)
    alignment = chance.choice([*_ALIGNMENTS, min(old & -old, max(_ALIGNMENTS)) or 1])
    new = new // alignment * alignment or new
    equal = {each: new for each, value in values.items() if each.is_length and value == old > 1 and length.is_length}
    options = [{length: new}, equal] if chance.random() >= _FOLLOWS else [equal, {length: new}]
    for step in filter(None, options):
        if found := solver.valid(with_values(start.factors, step), math.inf):
            return found
    # It may have to be a multiple of another integer, such as the groups, or to stay within another length.
    steps = [{length: -(-new // value) * value} for each, value in values.items() if not each.path and 1 < value < new]
    steps.append({length: new, **solver.followed(length, values | {length: new})})
    return next(filter(None, (solver.valid(with_values(start.factors, step), math.inf) for step in steps)), None)


def _thinned(
    solver: Solver, found: Candidate, kept: Sequence[Variable], most_cost: float, chance: random.Random
) -> Candidate | None:
    """Other lengths shrink until the call is cheap enough. Longer ones are likelier to."""
    others = [each for each in solver.variables_of(found.factors) if each.is_length and each not in kept]
    while (cost := cost_of(found)) > most_cost:
        if not (others := [each for each in others if each.of(found.factors) > 1]):
            return None
        [length] = chance.choices(others, [math.log2(each.of(found.factors)) for each in others])
        old = length.of(found.factors)
        new = max(int(old / min(max(cost / most_cost, 2), 8)), 1)
        alignment = min(old & -old, _ALIGNMENTS[2])
        thinner = solver.valid(with_values(found.factors, {length: new // alignment * alignment or new}), math.inf)
        if thinner and cost_of(thinner) < cost:
            found = thinner
        else:
            others.remove(length)
    return found
