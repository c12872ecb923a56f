"""Random calls, which differ from night to night. They reach the conjunctions that no list foresees."""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass

from opgold.cases.generate.candidates import Candidate, Proposal, Task
from opgold.cases.generate.changes import PLACES, SPECIALS, SPREADS, VIEWS, Change, special, spread, viewed
from opgold.cases.generate.classes import log_uniform
from opgold.cases.generate.solver import Solver
from opgold.cases.generate.variables import Factors, Variable, with_values
from opgold.golden.tensor.number_types import DType


@dataclass(frozen=True)
class _Style:
    count: int  # for an operator's first base; each further one gets a third
    work: tuple[int, int]  # each case's budget is log-uniform between these
    longest: int
    share: float  # that a night keeps, beside the cases of `triple`
    multiples: tuple[int, ...] = (1,)
    fills_budget: bool = False  # the lengths share all of it, so planes and volumes grow as well as single axes


_STYLES = (
    _Style(260, (2**13, 2**14), 9, 0.6),  # cheap, and full of ones and of near misses of shortcuts
    _Style(90, (2**13, 2**17), 300, 0.4, multiples=(8, 16, 32)),  # fast paths want everything aligned
    _Style(130, (2**12, 2**18), 2**17, 0.4),
    _Style(150, (2**14, 2**19), 300, 0.15, fills_budget=True),
    _Style(18, (2**20, 2**21), 300, 0.15, fills_budget=True),
)


def randoms(solver: Solver) -> Iterator[Task]:
    styles = [style for style in _STYLES for _ in range(style.count // (1 if solver.is_first else 3))]
    mixes = list(retypings(solver))
    kept = ((number, style) for number, style in enumerate(styles) if solver.keeps(style.share, "random", number))
    return (_random(solver, number, style, mixes) for number, style in kept)


def _random(solver: Solver, number: int, style: _Style, mixes: list[tuple[str, DType]]) -> Task:
    seed = solver.scope.seed
    chance = solver.chance("random", seed, number)
    if candidate := next(filter(None, (_candidate(solver, chance, style) for _ in range(3))), None):
        if mixes and chance.random() < 0.2:
            retyped = solver.candidate(candidate.factors, dict([chance.choice(mixes)]))
            candidate = retyped if retyped and retyped.is_valid else candidate
        changes = list(_changes(solver, candidate, chance))
        yield Proposal(f"s{seed}-{number}", f"seed {seed}", solver.changed(candidate, changes) or candidate)


def retypings(solver: Solver) -> Iterator[tuple[str, DType]]:
    """Secondary inputs that may have another dtype than the first."""
    for declared in solver.operator.free_inputs[1:]:
        for dtype in map(solver.main_dtype, solver.dtypes):
            candidate = solver.candidate(solver.base, {declared.name: dtype})
            if candidate and candidate.is_valid and dtype != solver.main_dtype(solver.base):
                yield declared.name, dtype


def _candidate(solver: Solver, chance: random.Random, style: _Style) -> Candidate | None:
    factors = dict(solver.context(chance))
    for name, levels in solver.levels.items():
        is_open = factors[name] is solver.base[name] and all(variable.factor != name for variable in solver.lengths)
        if is_open and not isinstance(factors[name], DType) and chance.random() < 0.35:
            factors[name] = chance.choice(levels)
    multiple, budget = chance.choice(style.multiples), log_uniform(chance, *style.work)
    variables = [variable for variable in solver.variables_of(factors) if variable in solver.variables]
    values = {
        variable: _value(solver, variable, factors, chance, style, multiple)
        for variable in chance.sample(variables, len(variables))
    }

    lengths = [variable for variable in values if variable in solver.lengths]
    if style.fills_budget:
        values |= _shares(
            solver, with_values(factors, values), [each for each in lengths if each not in solver.bound], budget, chance
        )
    while solver.estimate(with_values(factors, values)) > 2 * budget and any(
        values[variable] > 2 for variable in lengths
    ):
        [variable] = chance.choices(lengths, [max(values[each].bit_length() - 1, 0) for each in lengths])
        smaller = max(math.isqrt(values[variable]), values[variable] // 4)
        values[variable] = smaller - smaller % multiple or smaller
    for variable in (each for each in values if each in solver.bound and values[each] > 0):
        limit = min((values[each] for each in solver.followed(variable, values)), default=0)
        if limit <= 64 and chance.random() < 0.3:  # anywhere in the range that is left
            values[variable] = chance.randint(1, max(limit, 1))
        values |= solver.followed(variable, values)
    # Back towards the base until the contract takes it, starting with the slots that depend on others.
    order = sorted(values, key=lambda variable: (variable not in solver.bound, variable.is_length))
    for dropped in (0, 1, 2, 4, 8):
        if candidate := solver.valid(
            with_values(factors, {variable: values[variable] for variable in order[dropped:]}), 3 * budget
        ):
            return candidate
    return None


def _shares(
    solver: Solver, factors: Factors, lengths: list[Variable], budget: int, chance: random.Random
) -> dict[Variable, int]:
    growth = max(budget / solver.estimate(with_values(factors, dict.fromkeys(lengths, 1))), 1)
    weights = [chance.expovariate(1) for _ in lengths]
    return {
        variable: round(growth ** (weight / sum(weights))) for variable, weight in zip(lengths, weights, strict=True)
    }


def _value(
    solver: Solver, variable: Variable, factors: Factors, chance: random.Random, style: _Style, multiple: int
) -> int:
    own = variable.of(factors)
    near = [value for value, candidate in solver.near(variable).items() if candidate and candidate.is_valid] or [own]
    if variable not in solver.sizes:
        return chance.choice([own, chance.choice(near)])
    small = min(chance.choices([value for value in near if value or not variable.is_length] or [own], k=2), key=abs)
    edge = chance.choice([count for count in solver.counts if count <= style.longest])
    wide = log_uniform(
        chance, 1, style.longest if variable.is_length and variable not in solver.bound else min(style.longest, 300)
    )
    if variable.is_length and variable not in solver.bound:
        value = chance.choices([own, small, edge, wide], [1, 3, 2, 6])[0]
    else:
        least = max(min(near, key=abs), int(variable.is_length))
        value = chance.choices([own, small, least, edge, wide], [4, 5, 3, 0.3, 1.5])[0]
    if min(near) < 0 < value and chance.random() < 0.1:
        return -value
    aligned = multiple > 1 and value > 0 and chance.random() < (0.7 if variable not in solver.bound else 0.3)
    return -(-value // multiple) * multiple if aligned else value


def _changes(solver: Solver, candidate: Candidate, chance: random.Random) -> Iterator[tuple[str, Change]]:
    for declared in solver.operator.free_inputs:
        roll = chance.random()
        if roll < 0.1:
            yield declared.name, special(chance.choice(SPECIALS), chance.choice(PLACES[:-1]))
        elif roll < 0.16:
            yield declared.name, spread(chance.choice(SPREADS))
    for name in solver.device_tensors(candidate):
        if chance.random() < 0.15:
            yield name, viewed(chance.choice(VIEWS), written=solver.is_output(name))
