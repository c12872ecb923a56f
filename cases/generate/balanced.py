"""Calls like a network's layers: all lengths moderately large at once, with usual attributes."""

import itertools
import random
from collections.abc import Iterator

from opgold.cases.generate.candidates import Candidate, Proposal, Task
from opgold.cases.generate.changes import MORE_VIEWS, Change, special, viewed
from opgold.cases.generate.classes import Draw, log_uniform
from opgold.cases.generate.contexts import random_levels, with_contents
from opgold.cases.generate.fitting import Fitting
from opgold.cases.generate.modes import Modes
from opgold.cases.generate.quotas import Band, Turn, turns
from opgold.cases.generate.randoms import retypings
from opgold.cases.generate.roles import Roles, cost_of
from opgold.cases.generate.solver import Solver
from opgold.cases.generate.variables import Factors
from opgold.golden.tensor.number_types import DType

_NIGHTLY = (Band(2**18, 30, 120), Band(2**21, 18, 165), Band(2**23, 6, 72), Band(2**25, 0, 15, of_images=0.5))
_PAST_THE_CACHE = (Band(2**26, 4, 60), Band(2**28, 4, 30))  # the L2 cache has up to 192 MiB
_LARGE = 2**20
_SPECIALS_OF_LARGE = ("nan", "inf", "neginf", "negzero")
_TRIES = 3
_OF_AN_IMAGE = (0.4, 0.4, 0.75, 0.75, 1.1)  # times the share of another length; deep layers have small images


def balanced(solver: Solver) -> Iterator[Task]:
    seed = solver.scope.seed
    return (
        _task(turn, _NIGHTLY[turn.band], f"s{seed}-") for turn in turns(solver, Modes.of(solver).forms, _NIGHTLY, seed)
    )


def past_the_cache(solver: Solver) -> Iterator[Task]:
    """For the huge tier: between what a night affords and 2^31."""
    for turn in turns(solver, Modes.of(solver).forms, _PAST_THE_CACHE, 0) if solver.is_first else ():
        yield _task(turn, _PAST_THE_CACHE[turn.band], "balanced-", evenness=1.2)


def _task(turn: Turn, band: Band, prefix: str, evenness: float = 3) -> Task:
    roles, chance = turn.mode.roles, turn.mode.solver.chance("balanced", prefix, turn.label)
    for _ in range(_TRIES):
        cost = log_uniform(chance, band.cost / 4, band.cost)
        factors = random_levels(roles, chance, band.boldness)
        if candidate := _of_cost(roles, factors, cost, chance, evenness, chance.choice(_OF_AN_IMAGE)):
            yield Proposal(prefix + turn.label, "all lengths large", with_contents(roles, candidate, chance))
            return


def _of_cost(
    roles: Roles, factors: Factors, cost: float, chance: random.Random, evenness: float, of_an_image: float
) -> Candidate | None:
    """The estimate knows neither the attributes nor the levels, so the same draw is made again at a corrected cost."""
    seed, asked, fitting = chance.random(), cost, Fitting(roles, factors, chance)
    for most_cost in (16 * cost, 1.5 * cost):
        wanted = Draw(roles, factors, random.Random(seed)).balanced(asked, evenness, of_an_image)
        if not (candidate := fitting.call(wanted, roles.lengths, most_cost)):
            asked /= 16
        elif cost / 2 <= cost_of(candidate) <= 1.5 * cost:
            break
        else:
            asked *= min(cost / max(cost_of(candidate), 1), 4)
    return candidate if candidate and cost / 16 <= cost_of(candidate) <= 1.5 * cost else None


def large_contents(solver: Solver) -> Iterator[Task]:
    """Each view, special value and mix of dtypes once in a call that keeps every core busy."""
    if not (solver.is_first and solver.base_candidate):
        return
    roles, names = Modes.of(solver).forms[0].roles, solver.device_tensors(solver.base_candidate)
    for name, kind in itertools.product(names, MORE_VIEWS):
        if name == names[0] or solver.keeps(0.5, "large", name, kind):
            yield _changed(roles, f"{name}_{kind}", name, viewed(kind, written=solver.is_output(name)))
    for declared, kind in itertools.product(solver.operator.free_inputs, _SPECIALS_OF_LARGE):
        if not (declared.copied or declared.shape_only):
            yield _changed(roles, f"{declared.name}_{kind}", declared.name, special(kind, "edges"))
    mixes = list(retypings(solver))
    for name, dtype in solver.chance("mixes").sample(mixes, min(len(mixes), 6)):
        yield _retyped(roles, name, dtype)


def _large(roles: Roles, label: str) -> Candidate | None:
    solver, chance = roles.solver, roles.solver.chance("large", label)
    cost = _LARGE * (4 if solver.only_copies else 1)
    found = (_of_cost(roles, solver.base, cost, chance, evenness=6, of_an_image=0.75) for _ in range(_TRIES))
    return next(filter(None, found), None)


def _changed(roles: Roles, label: str, name: str, change: Change) -> Task:
    if candidate := roles.solver.changed(_large(roles, label), [(name, change)]):
        yield Proposal(f"large-{label}", f"{label.replace('_', ' ')} in a large call", candidate)


def _retyped(roles: Roles, name: str, dtype: DType) -> Task:
    large = _large(roles, label := f"{name}_{dtype}")
    if (candidate := large and roles.solver.candidate(large.factors, {name: dtype})) and candidate.is_valid:
        yield Proposal(f"large-{label}", f"{name} of {dtype} in a large call", candidate)
