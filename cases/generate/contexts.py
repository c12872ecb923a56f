"""What goes with the sizes of a call: its dtype, levels, axes, views and data."""

import random
from collections.abc import Iterator
from typing import Any

from opgold.cases.generate.candidates import Candidate
from opgold.cases.generate.changes import MORE_VIEWS, PLACES, SPECIALS, SPREADS, Change, special, spread, viewed
from opgold.cases.generate.roles import Roles
from opgold.cases.generate.solver import Solver
from opgold.cases.generate.variables import Factors, with_values
from opgold.golden.tensor.dtypes import FLOATS
from opgold.golden.tensor.number_types import DType

# How often a factor leaves the base's level. Most paths of a kernel are for plain calls, so these stay the commonest.
_OTHER_WORD, _OTHER_DTYPE, _OTHER_NUMBER = 0.6, 0.12, 0.2
_USUAL_FLOAT, _LAST_AXIS, _OTHER_SWITCH = 0.6, 0.25, 0.45
_VIEW, _SPECIAL, _SPREAD = 0.1, 0.08, 0.04


def random_levels(roles: Roles, chance: random.Random) -> Factors:
    """Valid factors with the base's lengths."""
    solver = roles.solver
    floats = [each for each in solver.dtypes if solver.main_dtype(each) in FLOATS]
    typed = chance.choice(floats if floats and chance.random() < _USUAL_FLOAT else solver.dtypes)
    typed = with_values(typed, {each: 0 for each in roles.dependents if roles.least(each) == 0})
    changes = list(_other_levels(roles, typed, chance))
    chance.shuffle(changes)
    if solver.valid(factors := {**typed, **dict(changes)}):
        return factors
    factors = dict(typed)
    for name, level in changes:
        factors |= {name: level} if solver.valid({**factors, name: level}) else {}
    return factors


def _other_levels(roles: Roles, factors: Factors, chance: random.Random) -> Iterator[tuple[str, Any]]:
    solver = roles.solver
    for name, levels in solver.levels.items():
        plain = [each for each in levels if not solver.variables_of({name: each})]
        if plain and name != "shape" and not isinstance(solver.base[name], DType):
            level = chance.choice(plain)
            odds = _OTHER_WORD if isinstance(level, str | bool) else _OTHER_DTYPE if isinstance(level, DType) else 0
            if solver.variables_of({name: solver.base[name]}) or not odds:
                odds = _OTHER_NUMBER
            yield from (
                [(name, level)]
                if chance.random() < (1 if len(plain) == len(levels) == 2 and odds == _OTHER_WORD else odds)
                else []
            )
    rank = len(factors.get("shape") or ())
    for name in dict.fromkeys(each.factor for each in roles.switches):
        [first, *_] = (each for each in roles.switches if each.factor == name)
        near, roll = roles.valid_near(first), chance.random()
        if first.path and roll < _OTHER_SWITCH + _LAST_AXIS and rank:
            count = rank if len(factors[name]) == rank else chance.randint(1, rank)
            yield name, tuple(chance.sample(range(rank), count))
        elif not first.path and roll < _OTHER_SWITCH + _LAST_AXIS * (-1 in near):
            yield name, chance.choice(near) if roll < _OTHER_SWITCH else -1


def with_contents(solver: Solver, candidate: Candidate, chance: random.Random) -> Candidate:
    """Now and then with a view or special data, if the contract takes it."""
    return solver.changed(candidate, list(_changes(solver, candidate, chance))) or candidate


def _changes(solver: Solver, candidate: Candidate, chance: random.Random) -> Iterator[tuple[str, Change]]:
    for declared in solver.operator.free_inputs:
        if (roll := chance.random()) < _SPECIAL:
            yield declared.name, special(chance.choice(SPECIALS), chance.choice(PLACES[:-1]))
        elif roll < _SPECIAL + _SPREAD:
            yield declared.name, spread(chance.choice(SPREADS))
    for name in solver.device_tensors(candidate):
        if chance.random() < _VIEW:
            yield name, viewed(chance.choice(MORE_VIEWS), written=solver.is_output(name))
