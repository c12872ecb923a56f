"""Families crossed: each way to break a rule where a check is often skipped, and views and special data at size."""

import itertools
from collections.abc import Iterator
from functools import partial

from opgold.cases.generate.arguments import Mistake, mistakes
from opgold.cases.generate.balanced import large_contents
from opgold.cases.generate.candidates import Candidate, Proposal, Task, pinned
from opgold.cases.generate.modes import Mode, Modes
from opgold.cases.generate.solver import Solver
from opgold.cases.generate.variables import Factors, Variable, with_values
from opgold.cases.loader.variants import label_of

_TRIES = 6  # for each argument and kind of mistake
_WIDE = 300


def crossed(solver: Solver) -> Iterator[Task]:
    modes = Modes.of(solver)
    for mode in (each for each in modes.every if each.is_distinct):
        is_whole = not mode.label or not mode.label.startswith("rank") or len(modes.forms) <= 4
        for label, factors in _contexts(mode) if is_whole else ():
            yield _broken(mode, mode.prefix + label, factors)
    yield from large_contents(solver)
    levels = [each for each in modes.every if not each.is_distinct]
    yield from (_broken(mode, mode.label, mode.factors, every=False) for mode in levels)
    base = modes.forms[0]
    for factors in base.solver.dtypes[1:]:  # a dtype may have a route, and checks, of its own
        yield _broken(base, str(solver.main_dtype(factors)), factors, every=False)
    yield _two_small_lengths(base)


def _two_small_lengths(mode: Mode) -> Task:
    """One empty axis may make a function return before it looks at another."""
    solver = mode.solver
    for pair, values in itertools.product(itertools.combinations(solver.lengths, 2), ((0, 0), (0, 1), (1, 0))):
        pins = dict(zip(pair, values, strict=True))
        factors = solver.context(solver.chance("two small", *pins.items()))
        yield from pinned(solver, solver.candidate(with_values(factors, pins)), pins)


def _contexts(mode: Mode) -> Iterator[tuple[str, Factors]]:
    roles, factors = mode.roles, mode.factors
    lengths = [each for each in roles.lengths if each in mode.solver.variables_of(factors)]
    if mode.label:
        yield "plain", factors
    for variable in lengths if not mode.label else lengths[:1]:
        yield f"{variable.label}_0", with_values(factors, {variable: 0})
    least = {each: roles.least(each) for each in (*roles.attributes, *roles.dependents)}
    if least:
        yield "least_attributes", with_values(factors, least)
    if not mode.label:
        yield "ones", with_values(factors, least | dict.fromkeys(lengths, 1))


def _broken(mode: Mode, context: str, factors: Factors, *, every: bool = True) -> Task:
    """One call for each kind of mistake. For a mere level, one for each rule that a few of them break."""
    solver, chance = mode.solver, mode.solver.chance("cross", context)
    if not (candidate := solver.valid(factors)):
        return
    kinds: dict[str, list[Mistake]] = {}
    for mistake in (*_wrong_values(solver, factors), *mistakes(solver, candidate)):
        kinds.setdefault(mistake.kind, []).append(mistake)
    rules: set[tuple[str, ...]] = set()
    for options in kinds.values():
        for _, label, call in chance.sample(options, min(len(options), _TRIES if every else 1)):
            if (found := call()) and not found.is_valid:
                if every or found.validation.broken not in rules:
                    yield Proposal(f"{context}-{label}", f"{label.replace('-', ': ')} with {context}", found)
                rules.add(found.validation.broken)
                break


def _wrong_values(solver: Solver, factors: Factors) -> Iterator[Mistake]:
    """The first illegal one on each side, as the base has them."""

    def changed(variable: Variable, value: int) -> Candidate | None:
        return solver.candidate(with_values(factors, {variable: value}))

    for variable in (each for each in solver.variables if each in solver.variables_of(factors)):
        valid = {value for value, candidate in solver.near(variable).items() if candidate and candidate.is_valid}
        firsts = [value for value in solver.near(variable) if value not in valid and {value - 1, value + 1} & valid]
        for value in [*firsts, *([_WIDE] if variable in solver.bound and variable in solver.sizes else [])]:
            side = "below" if value < max(valid, default=0) else "above"
            yield Mistake(
                f"{variable} {side}", f"{variable.label}_{label_of(value)}", partial(changed, variable, value)
            )
