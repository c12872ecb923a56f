"""Which lengths an operator's own indices count over. Past what their dtype holds, a call has no right answer."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from opgold.cases.generate.candidates import Candidate
from opgold.cases.generate.huge_levels import tensors_of
from opgold.cases.generate.solver import Solver
from opgold.cases.generate.variables import Variable, with_values
from opgold.golden.expected import generate
from opgold.golden.tensor.dtypes import INT32
from opgold.golden.tensor.fills import Computed

_FEWEST = 8


def counted_lengths(
    solver: Solver, small: Candidate, lengths: Sequence[Variable]
) -> Iterator[tuple[int, list[Variable]]]:
    """For each such tensor its greatest value, and the lengths. Only the goldens of small calls can tell."""
    largest = max(spec.size for spec in tensors_of(small).values())
    exact = {each.name for each in solver.operator.outputs if each.accuracy == "exact"}
    names = [
        name
        for name, spec in tensors_of(small).items()
        if spec.dtype == INT32 and (name in exact or isinstance(spec.fill, Computed))
    ]
    before = _greatest(solver, small, names) if names else {}
    if not (names := [name for name, value in before.items() if value < largest]):
        return
    longer = {each: with_values(small.factors, {each: 16 * each.of(small.factors) + 5}) for each in lengths}
    after = {each: _greatest(solver, solver.valid(factors, math.inf), names) for each, factors in longer.items()}
    for name in names:
        counted = [each for each in lengths if after[each].get(name, 0) > 3 * before[name] + 3]
        is_unsure = not counted and small.arguments[name].size < _FEWEST  # so few may all stay low by chance
        yield INT32.bounds[1], list(lengths) if is_unsure else counted


def _greatest(solver: Solver, candidate: Candidate | None, names: Sequence[str]) -> Mapping[str, int]:
    """Of those that are never negative. The seed must not decide which cases exist."""
    if candidate:
        scope = replace(solver.scope, seed=0)
        with suppress(Exception):  # a reference that fails is reported by the cases that run it
            data = generate(scope.named("positions", candidate.arguments, candidate.validation, solver.variation.place))
            tensors = {**data.inputs, **{name: each.golden for name, each in data.expected.items()}}
            return {name: int(tensors[name].data.max()) for name in names if tensors[name].data.min() >= 0}
    return {}
