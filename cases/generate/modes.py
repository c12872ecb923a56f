"""The other forms of a base: each rank, function and level, as factors whose integers can all be swept."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from opgold.cases.generate.roles import Roles
from opgold.cases.generate.solver import Solver
from opgold.cases.generate.variables import Factors, with_values
from opgold.cases.loader.cursor import choices
from opgold.cases.loader.variants import Level, label_of
from opgold.golden.spec.fields import DTypeName, Flag
from opgold.golden.tensor.dtypes import FLOATS, INT32, INT64
from opgold.golden.tensor.number_types import DType
from opgold.golden.tensor.shapes import with_rank

_RANKS = range(1, 9)
_LONGEST_LABEL = 40


@dataclass(frozen=True)
class Mode:
    label: str  # empty for the base
    roles: Roles
    factors: Factors
    is_distinct: bool = True  # it has integers or a function of its own, and not only another level

    @property
    def solver(self) -> Solver:
        return self.roles.solver

    @property
    def prefix(self) -> str:
        return f"{self.label}-" if self.label else ""


class Modes:
    def __init__(self, solver: Solver) -> None:
        self._base = solver

    @classmethod
    def of(cls, solver: Solver) -> "Modes":
        """Several strategies ask, and what is learnt of a form takes time."""
        found: Modes = solver.learnt.setdefault(cls, cls(solver))
        return found

    @cached_property
    def forms(self) -> list[Mode]:
        """The base, and each rank or level that has other integers. Each has a solver of its own."""
        base = self._base
        found = {frozenset(base.variables): ("", base.base)}
        for label, factors in (*self._ranks(), *self._shaping_levels()):
            variables = frozenset(base.variables_of(factors))
            is_new = label.startswith("rank") or not variables <= set(base.variables)
            if is_new and all(label != known for known, _ in found.values()):
                found.setdefault(variables, (label, factors))
        return [Mode(label, Roles(self._solver_for(factors)), factors) for label, factors in found.values()]

    @cached_property
    def every(self) -> list[Mode]:
        """The forms, and the base with each level that is a word, a flag, an axis or the like."""
        first = self.forms[0]
        solver, found = first.solver, list(self.forms)
        apis = {candidate.validation.api for mode in found if (candidate := mode.solver.base_candidate)}
        for label, factors in _switches(solver):
            if candidate := solver.valid(factors):
                found.append(Mode(label, first.roles, factors, is_distinct=candidate.validation.api not in apis))
                apis.add(candidate.validation.api)
        return found

    def _solver_for(self, factors: Factors) -> Solver:
        """With every word, flag and usual dtype that a factor can take, whether the document lists it or not."""
        base, variation = self._base, self._base.variation
        levels = {name: list(each) for name, each in variation.levels.items() if name != "rank"}
        for name, annotation in variation.annotations.items():
            known: Sequence[Any] = (False, True) if annotation == Flag else choices(annotation)
            if annotation in (DTypeName, DTypeName | None):
                known = base.operator.dtypes[base.scope.contract_soc] if name == "dtype" else (*FLOATS, INT32, INT64)
            levels[name] = [*levels.get(name, ()), *(Level("", level, variation.place) for level in known)]
        solver = Solver(base.scope, replace(variation, base=factors, levels=levels), is_first=base.is_first)
        solver.learn_from(base)
        return solver

    def _shaping_levels(self) -> Iterator[tuple[str, Factors]]:
        for name, levels in self._base.levels.items():
            for level in levels[1:]:
                if self._base.variables_of({name: level}) and name != "shape":
                    yield _label(name, level), {**self._base.base, name: level}

    def _ranks(self) -> Iterator[tuple[str, Factors]]:
        """The factor `rank` adds axes of a fixed length. Written out, each is an integer like the others."""
        solver = self._base
        shape = solver.base.get("shape")
        for rank in _RANKS if "rank" in solver.base and isinstance(shape, tuple) else ():
            if not (ranked := solver.valid({**solver.base, "rank": rank})):
                continue
            written = {**solver.base, "rank": None, "shape": with_rank(solver.base["shape"], rank)}
            built = {
                name: value
                for name, value in ranked.arguments.items()
                if solver.variables_of({name: written.get(name)}) and isinstance(value, int | tuple)
            }
            main = ranked.arguments[solver.operator.inputs[0].name]
            shapes = [main.shape] if _shape_is_of_main_input(solver) else []
            for each in (*shapes, written["shape"]):
                stretched = _stretched(solver, {**written, "shape": each}, rank)
                options = ({**written, **built, "shape": each}, stretched, {**stretched, **built})
                if found := next((option for option in options if _has_rank_of(solver, option, main.rank)), None):
                    yield f"rank_{rank}", found
                    break


def _shape_is_of_main_input(solver: Solver) -> bool:
    main = solver.base_candidate and solver.base_candidate.arguments[solver.operator.inputs[0].name]
    return bool(main and main.shape == solver.base["shape"])


def _has_rank_of(solver: Solver, factors: Factors, rank: int) -> bool:
    candidate = solver.valid(factors)
    return bool(candidate and candidate.arguments[solver.operator.inputs[0].name].rank == rank)


def _stretched(solver: Solver, factors: Factors, rank: int) -> Factors:
    """Each other list gains or loses as many items at its front as the shape does."""
    added = rank - len(solver.base["shape"])
    lists = {
        name: (level[:1] * added + level)[max(-added, 0) :]
        for name, level in factors.items()
        if name != "shape" and isinstance(level, tuple) and solver.variables_of({name: level})
    }
    return {**factors, **lists}


def _switches(solver: Solver) -> Iterator[tuple[str, Factors]]:
    for name, levels in solver.levels.items():
        for level in levels[1:]:
            is_data = isinstance(level, DType) or (isinstance(level, tuple) and name not in solver.holders)
            if not (is_data or solver.variables_of({name: level})):
                yield _label(name, level), {**solver.base, name: level}
    for variable in (each for each in solver.variables if each not in solver.sizes and not each.is_length):
        for value in solver.near(variable):
            if value != variable.of(solver.base):
                yield f"{variable.label}_{label_of(value)}", with_values(solver.base, {variable: value})


def _label(name: str, level: Any) -> str:
    return f"{name}_{label_of(level)}"[:_LONGEST_LABEL]
