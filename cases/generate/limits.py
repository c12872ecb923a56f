"""Both sides of the contract: the last legal value, and the first illegal one."""

import itertools
from collections.abc import Iterator

from opgold.cases.generate.candidates import Candidate, Proposal, Task, pinned
from opgold.cases.generate.solver import NEAR, Solver
from opgold.cases.generate.variables import Factors, Variable, with_values

_FAR = 2**17


def limits(solver: Solver) -> Iterator[Task]:
    widths = list({solver.main_dtype(factors).bits: factors for factors in reversed(solver.dtypes)}.values())
    yield from (_sides(solver, variable, widths) for variable in solver.variables)
    yield _lone_values(solver, widths)
    yield _two_at_their_last(solver)
    yield _further_out(solver)


def _sides(solver: Solver, variable: Variable, widths: list[Factors]) -> Task:
    for value in _near_sides(solver, variable):
        for factors in (solver.base, solver.chance("limit", variable, value).choice(solver.dtypes)):
            yield from pinned(solver, solver.candidate(with_values(factors, {variable: value})), {variable: value})
    for factors in widths if variable in solver.lengths else ():  # such a limit is often one of bytes
        yield from _far_sides(solver, factors, variable)


def _further_out(solver: Solver) -> Task:
    """A check of a mode may know a few more values than the contract, and still miss the rest."""
    for variable in (each for each in solver.variables if each not in solver.sizes and not each.is_length):
        for value in (NEAR[0], NEAR[-1], 100):
            if (candidate := solver.candidate(with_values(solver.base, {variable: value}))) and not candidate.is_valid:
                yield from pinned(solver, candidate, {variable: value})


def near_limits(solver: Solver, factors: Factors) -> Task:
    """For another mode of the base. Lengths near 0 are left to `empty`."""
    for variable in (each for each in solver.variables_of(factors) if each in solver.bound or not each.is_length):
        for value in _near_sides(solver, variable) if variable in solver.variables else ():
            yield from pinned(solver, solver.candidate(with_values(factors, {variable: value})), {variable: value})


def _two_at_their_last(solver: Solver) -> Task:
    """As where both pads equal the axis."""
    legal = {
        variable: [value for value in _near_sides(solver, variable) if _is_valid(solver.near(variable)[value])]
        for variable in solver.variables
    }
    for one, other in itertools.combinations([variable for variable in solver.sizes if legal[variable]], 2):
        if other in solver.related(one):
            for first, second in itertools.product((min, max), repeat=2):
                pins = {one: first(legal[one]), other: second(legal[other])}
                yield from pinned(solver, solver.candidate(with_values(solver.base, pins)), pins)


def _lone_values(solver: Solver, widths: list[Factors]) -> Iterator[Proposal]:
    """Of a list such as the pads, one item alone is not zero: the near miss of a shortcut."""
    optional = [
        variable
        for variable in solver.sizes
        if variable.path and not variable.is_length and _is_valid(solver.near(variable)[0])
    ]
    for variable, factors in itertools.product(optional, widths):
        values = {each: 0 for each in optional if each.factor == variable.factor} | {variable: 2}
        if candidate := solver.valid(with_values(factors, values)):
            yield Proposal(
                f"{variable.label}_alone-{solver.main_dtype(factors)}", f"{variable} alone is not zero", candidate
            )


def _is_valid(candidate: Candidate | None) -> bool:
    return bool(candidate and candidate.is_valid)


def _near_sides(solver: Solver, variable: Variable) -> list[int]:
    """The values on each side of every change between valid and not; for an axis or a mode, all valid ones too."""
    valid = {value: _is_valid(candidate) for value, candidate in solver.near(variable).items()}
    return [
        value
        for value, holds in valid.items()
        if any(valid.get(value + step, holds) != holds for step in (-1, 1))
        or (holds and (variable not in solver.sizes or abs(value) <= 2))
    ]


def _far_sides(solver: Solver, factors: Factors, variable: Variable) -> Iterator[Proposal]:
    def holds(value: int) -> bool:
        return _is_valid(solver.candidate(with_values(factors, {variable: value})))

    good, bad = max(NEAR[-1], variable.of(factors)), _FAR
    if holds(good) and not holds(bad):
        while bad - good > 1:
            middle = (good + bad) // 2
            good, bad = (middle, bad) if holds(middle) else (good, middle)
        if thin := solver.thinned(factors, {variable: good}):
            yield from pinned(solver, thin, {variable: good})
            yield from pinned(solver, solver.candidate(with_values(thin.factors, {variable: bad})), {variable: bad})
