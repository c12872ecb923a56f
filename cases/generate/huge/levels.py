"""Spread the dtypes, functions, ranks and modes of a document over few cases."""

import itertools
import random
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

from opgold.cases.generate.candidates import Candidate
from opgold.cases.generate.huge.limits import Limit
from opgold.cases.generate.solver import Solver
from opgold.cases.generate.variables import Factors, Variable, with_values
from opgold.golden.data import indices
from opgold.golden.tensor.dtypes import BFLOAT16, FLOAT16, FLOAT32, INT32
from opgold.golden.tensor.number_types import DType, Integer
from opgold.golden.tensor.tensors import MAX_RANK, TensorSpec

_T = TypeVar("_T")
_RANK = "rank"


class Dealer:
    """It gives the choice that has so far been seen least in the same company."""

    def __init__(self, solver: Solver, chance: random.Random) -> None:
        assert solver.base_candidate
        self.solver, self.chance, self._base = solver, chance, solver.base_candidate
        self._seen: Counter[tuple[str, Hashable]] = Counter()

    def rarest(self, choices: Sequence[_T], company: Sequence[Hashable]) -> _T:
        return self.rarest_first(choices, company)[0]

    def rarest_first(self, choices: Sequence[_T], company: Sequence[Hashable]) -> list[_T]:
        shuffled = self.chance.sample(list(choices), len(choices))
        return sorted(shuffled, key=lambda choice: sum(self._seen[repr(choice), each] for each in company))

    def note(self, choices: Iterable[object], company: Sequence[Hashable]) -> None:
        self._seen.update((repr(choice), each) for choice in choices for each in company)

    def has_seen(self, choice: object, company: Hashable) -> bool:
        return self._seen[repr(choice), company] > 0

    def levels(self, company: Sequence[Hashable], dtypes: Sequence[DType], *, plain: bool) -> dict[str, Any]:
        """Axes and index dtypes choose the kernel, so each call gets some. Some calls get one mode too."""
        if not self._dtype_factor:
            return {}
        dealt = [self.rarest([(self._dtype_factor, dtype) for dtype in dtypes], company)]
        if not plain:
            dealt += [self.rarest(levels, company) for levels in self._always]
            dealt += (
                [self.rarest(self._modes, [None])] if self.chance.random() < min(len(self._modes) / 12, 0.5) else []
            )
        return dict(dealt)

    def without_modes(self, levels: Mapping[str, Any]) -> dict[str, Any]:
        return {name: level for name, level in levels.items() if name not in dict(self._modes)}

    @cached_property
    def dtypes(self) -> list[DType]:
        """The base's, the usual floats, the narrowest, and numbers of 8 and of 64 bits."""
        valid = sorted(map(self.solver.main_dtype, self.solver.dtypes), key=lambda each: each.name == "bool")
        found = [self.solver.main_dtype(self.solver.base), min(valid, key=lambda dtype: dtype.bits)]
        found += [each for each in valid if each.bits == 8][:1]
        found += [dtype for dtype in (FLOAT16, BFLOAT16, FLOAT32) if dtype in valid]
        return list(dict.fromkeys([*found, *[each for each in valid if each.name == "int64"]]))

    def dtypes_for(self, limit: Limit) -> list[DType]:
        """Those of 64 bits take too much memory for a limit in elements."""
        fit = [each for each in self.dtypes if limit.suits(each) and (limit.in_bytes or each.bits < 64)]
        return fit or self.dtypes

    def with_dtype(self, dtype: DType) -> dict[str, Any]:
        return {self._dtype_factor: dtype} if self._dtype_factor else {}

    @cached_property
    def functions(self) -> dict[str, dict[str, Any]]:
        """By API, the levels that reach it. A first base also tries each flag, alone and beside each level."""
        base = self.solver.base
        found = {candidate.validation.api: {name: level} for name, level, candidate in reversed(self._levels)}
        found[self._base.validation.api] = {}
        flags = [{name: not level} for name, level in base.items() if isinstance(level, bool) and self.solver.is_first]
        for other, flag in itertools.product(list(found.values())[::-1], flags):
            if candidate := self.solver.valid({**base, **other, **flag}):
                found.setdefault(candidate.validation.api, other | flag)
        return found

    @cached_property
    def ranks(self) -> list[dict[str, Any]]:
        """The lowest and the highest, and a matrix."""
        valid = sorted(level for name, level, _ in self._levels if name == _RANK and level)
        return [{_RANK: rank} for rank in dict.fromkeys([*valid[:1], *({2} & {*valid}), *valid[-1:]])]

    @cached_property
    def axes(self) -> list[str]:
        """The factors that choose by a small number, such as an axis or a mode, and so never grow."""
        return list(dict.fromkeys(each.factor for each in self._choosers))

    @cached_property
    def _choosers(self) -> list[Variable]:
        sizes = {variable.factor for variable in self.solver.sizes}
        return [each for each in self.solver.variables if not each.is_length and each.factor not in sizes]

    @cached_property
    def own_axes(self) -> dict[str, Any]:
        """The base's level of the factor that names an axis: it counts from the end too, and not far."""
        solver = self.solver

        def takes(variable: Variable, value: int) -> bool:
            return bool(solver.valid(with_values(solver.base, {variable: value})))

        short = (each for each in self._choosers if not takes(each, MAX_RANK))
        named = [each.factor for each in short if any(takes(each, axis) for axis in range(-1, -6, -1))]
        return {name: solver.base[name] for name in named[:1]}

    @cached_property
    def narrow_indices(self) -> dict[str, Any]:
        narrow = dict.fromkeys(self._index_dtypes, INT32)
        return narrow if self.solver.valid({**self.solver.base, **narrow}) else {}

    @cached_property
    def _index_dtypes(self) -> list[str]:
        base = self.solver.base
        return [name for name in base if name != self._dtype_factor and self._is_index_dtype(base[name])]

    @cached_property
    def _dtype_factor(self) -> str:
        return next((name for name, level in self.solver.base.items() if isinstance(level, DType)), "")

    @cached_property
    def _always(self) -> list[list[tuple[str, Any]]]:
        """Both index dtypes, whether or not the document varies them."""
        base, found = self.solver.base, []
        for name in self.own_axes:
            found.append([(name, base[name]), *((name, level) for each, level, _ in self._levels if each == name)])
        for name in self._index_dtypes:
            found.append([(name, each) for each in indices.DTYPES if self.solver.valid({**base, name: each})])
        return [levels for levels in found if levels]

    @cached_property
    def _modes(self) -> list[tuple[str, Any]]:
        """A few of each factor, so that one with many levels does not crowd out the others."""
        by_factor: dict[str, list[tuple[str, Any]]] = {}
        for name, level, _ in self._levels:
            by_factor.setdefault(name, []).append((name, level))
        dealt = {_RANK, *(levels[0][0] for levels in self._always)}
        rest = (levels for name, levels in by_factor.items() if name not in dealt)
        return [level for levels in rest for level in self.chance.sample(levels, min(len(levels), 3))]

    @cached_property
    def _levels(self) -> list[tuple[str, Any, Candidate]]:
        """Those that leave the lengths alone, and that give another call or other indices."""
        solver = self.solver
        fixed = {self._dtype_factor, *(each.factor for each in solver.variables if each.is_length)}
        found = (
            (name, level, solver.valid({**solver.base, name: level}))
            for name, levels in solver.levels.items()
            for level in (levels[1:] if name not in fixed else ())
        )
        return [(name, level, candidate) for name, level, candidate in found if candidate and self._tells(candidate)]

    def _tells(self, candidate: Candidate) -> bool:
        tensors, old = candidate.tensors, self._base.tensors
        if any(spec.size == 0 < old.get(name, spec).size for name, spec in tensors.items()):
            return False
        if _without_data(candidate.arguments) != _without_data(self._base.arguments):
            return True
        free = {each.name for each in self.solver.operator.free_inputs}
        changed = [name for name, spec in tensors.items() if spec != old[name]]
        return bool(changed) and all(name not in free and _span(tensors[name]) >= _span(old[name]) for name in changed)

    @staticmethod
    def _is_index_dtype(level: Any) -> bool:
        return isinstance(level, DType) and level in indices.DTYPES


def _without_data(arguments: Mapping[str, Any]) -> Factors:
    return {
        name: replace(each, fill=None, marks=()) if isinstance(each, TensorSpec) else each
        for name, each in arguments.items()
    }


def _span(spec: TensorSpec) -> int:
    """Indices that keep to a part of their axis would not reach its far end."""
    least, greatest = indices.extremes(spec) if isinstance(spec.dtype, Integer) and spec.size else (0, 0)
    return greatest - least
