"""Empty tensors, axes of length 1, and rank 0."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

from opgold.cases.generate.candidates import Candidate, Proposal, Task, pinned
from opgold.cases.generate.solver import SMALL_WORK, Solver
from opgold.cases.generate.variables import Factors, Variable, with_values
from opgold.cases.loader.variants import label_of, written
from opgold.golden.tensor.number_types import DType
from opgold.golden.tensor.tensors import TensorSpec


def empties(solver: Solver) -> Iterator[Task]:
    """Each length at 0 and at 1 with each level, and tensors of rank 0."""
    yield from (_with_levels(solver, variable, length) for variable in solver.lengths for length in (0, 1))
    yield from (_smallest(solver, factors) for factors in solver.dtypes)


def each_length(solver: Solver, factors: Factors) -> Task:
    """For another mode of the base."""
    lengths = [each for each in solver.lengths if each in solver.variables_of(factors)]
    for variable, length in itertools.product(dict.fromkeys([*lengths[:3], *lengths[-3:]]), (0, 1)):
        yield from pinned(solver, solver.candidate(with_values(factors, {variable: length})), {variable: length})


def _with_levels(solver: Solver, variable: Variable, length: int) -> Task:
    others = [("", None), *((factor, level) for factor, levels in solver.levels.items() for level in levels[1:])]
    for factor, level in others:
        factors = {**solver.base, factor: level} if factor else solver.base
        if factor == variable.factor or variable not in solver.variables_of(factors):
            continue
        is_alike = isinstance(level, DType) or factor in ("rank", "range")  # such levels are many
        if is_alike and not solver.keeps(
            0.5 if length == 0 else 0.25, "empty", variable, length, factor, label_of(level)
        ):
            continue
        candidate = solver.candidate(with_values(factors, {variable: length}))
        if candidate and (not factor or candidate.is_valid) and candidate.work <= SMALL_WORK:
            label, text = (f"-{factor}_{label_of(level)}"[:60], f", {factor}: {written(level)}") if factor else ("", "")
            yield Proposal(f"{variable.label}_{length}{label}", f"{variable} = {length}{text}", candidate)


def _smallest(solver: Solver, factors: Factors) -> Iterator[Proposal]:
    dtype = solver.main_dtype(factors)
    ones = with_values(factors, {variable: 1 for variable in solver.sizes if variable.of(factors) > 1})
    for label, least in (("one_element", ones), ("all_empty", with_values(ones, dict.fromkeys(solver.lengths, 0)))):
        if candidate := solver.valid(least):
            yield Proposal(f"{label}-{dtype}", label.replace("_", " "), candidate)
    for rank, axis in itertools.product((0, 1), (0, -1)) if "rank" in factors else ():
        axes = {
            variable: axis for variable in solver.variables if variable not in solver.sizes and not variable.is_length
        }
        candidate = solver.candidate({**with_values(ones, axes), "rank": rank})
        yield from [Proposal(f"rank_{rank}_{label_of(axis)}-{dtype}", f"rank {rank}", candidate)] if candidate else []
        yield from _scalars(solver, candidate, f"rank_{rank}_{label_of(axis)}-{dtype}")
    yield from _scalars(solver, solver.valid(factors), str(dtype))


def _scalars(solver: Solver, candidate: Candidate | None, label: str) -> Iterator[Proposal]:
    """Shapes () and (1,) are not the same to a kernel's checks."""
    if not (candidate and candidate.is_valid):
        return
    lone = [
        name for name, spec in candidate.arguments.items() if isinstance(spec, TensorSpec) and spec.shape in ((), (1,))
    ]
    for names in dict.fromkeys([*((name,) for name in lone), *itertools.combinations(lone, 2)]):
        swapped = {name: replace(spec := candidate.arguments[name], shape=() if spec.shape else (1,)) for name in names}
        if (other := solver.judged(candidate.factors, {**candidate.arguments, **swapped})) and other.is_valid:
            yield Proposal(f"{label}-{'_'.join(names)}_reranked", f"() and (1,) swapped in {', '.join(names)}", other)
