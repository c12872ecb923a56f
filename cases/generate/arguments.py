"""A valid call with one argument changed."""

import itertools
import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from opgold.cases.generate.candidates import Candidate, Proposal, Task
from opgold.cases.generate.solver import Solver
from opgold.cases.generate.variables import Factors
from opgold.cases.loader.variants import label_of
from opgold.golden.spec.fields import Int
from opgold.golden.spec.operator import NULL_PARAMETER
from opgold.golden.tensor.dtypes import DTYPES
from opgold.golden.tensor.fills import Values
from opgold.golden.tensor.number_types import DType
from opgold.golden.tensor.tensors import ND, NO_VIEW, TensorSpec

_MOST_NULLS = 8
_OF_OTHER_RANKS = 0.4  # the share of the wrong sizes that is repeated at the least and the greatest rank
_WRONG_FORMATS = (ND, "FRACTAL_NZ", "NC1HWC0")
_WILD_INTEGERS = (2**31 - 1, 2**31, -(2**31), 2**32, 2**63 - 1, -(2**63))


class Mistake(NamedTuple):
    kind: str
    label: str
    call: Callable[[], Candidate | None]


def arguments(solver: Solver) -> Iterator[Task]:
    """One argument at a time is null, or of another dtype, format or shape. Some of that is valid."""
    ranks = [rank for rank in solver.levels.get("rank", ()) if rank is not None]
    for rank in dict.fromkeys([None, min(ranks, default=None), max(ranks, default=None)]):
        yield _wrong_sizes(solver, rank)
    for turn, factors in enumerate(solver.dtypes[:3]):
        yield _wrong_kinds(solver, factors, every=turn == 0)


def _wrong_sizes(solver: Solver, rank: int | None) -> Task:
    if candidate := solver.valid({**solver.base, "rank": rank} if rank is not None else solver.base):
        for _, label, call in itertools.chain(_wrong_shapes(solver, candidate), _wrong_attributes(solver, candidate)):
            is_kept = rank is None or solver.keeps(_OF_OTHER_RANKS, label, rank)
            if is_kept and (changed := call()) and not changed.is_valid:
                yield Proposal(label + ("" if rank is None else f"-rank_{rank}"), label.replace("-", ": "), changed)


def _wrong_kinds(solver: Solver, factors: Factors, *, every: bool) -> Task:
    if candidate := solver.valid(factors):
        for _, label, call in itertools.chain(_nulls(solver, candidate), _other_kinds(solver, candidate, every=every)):
            if changed := call():
                yield Proposal(f"{label}-{solver.main_dtype(factors)}", label.replace("-", ": "), changed)


def mistakes(solver: Solver, candidate: Candidate) -> Iterator[Mistake]:
    yield from _nulls(solver, candidate)
    yield from _other_kinds(solver, candidate, every=True)
    yield from _wrong_shapes(solver, candidate)
    yield from _wrong_attributes(solver, candidate)


def _nulls(solver: Solver, candidate: Candidate) -> Iterator[Mistake]:
    pointers = [name for name, value in candidate.arguments.items() if isinstance(value, TensorSpec)][:_MOST_NULLS]
    pointers += [each.name for each in solver.operator.attributes if each.pointer]
    for name in pointers:
        yield Mistake("null", f"{name}-null", partial(solver.with_argument, candidate, name, None))
    for name in (
        each.name for each in solver.operator.outputs if each.absent_if_empty and candidate.arguments[each.name]
    ):
        yield Mistake("null", f"{name}-empty", partial(solver.with_spec, candidate, name, shape=(0,), **NO_VIEW))
    for name in (each.name for each in solver.api_of(candidate).parameters if each.required):
        yield Mistake("null", f"{name}-null", partial(solver.with_argument, candidate, NULL_PARAMETER, name))


def retyped(solver: Solver, candidate: Candidate, name: str, dtype: DType) -> Candidate | None:
    if solver.is_output(name):
        return solver.with_spec(candidate, name, dtype=dtype)
    is_read = any(each.name == name and each.read_by_contract for each in solver.operator.inputs)
    changed = solver.candidate(candidate.factors, {name: dtype})
    return None if changed and changed.is_valid and is_read else changed


def _other_kinds(solver: Solver, candidate: Candidate, *, every: bool) -> Iterator[Mistake]:
    def formatted(name: str, label: str) -> Candidate | None:
        changed = solver.with_spec(candidate, name, format=label)
        return None if changed and changed.is_valid else changed

    for name in (name for name in solver.device_tensors(candidate) if candidate.arguments[name]):
        for dtype in DTYPES if every else map(solver.main_dtype, solver.dtypes[:4]):
            yield Mistake(f"dtype of {name}", f"{name}-{dtype}", partial(retyped, solver, candidate, name, dtype))
        for label in _WRONG_FORMATS if every else ():
            yield Mistake("format", f"{name}-{label}", partial(formatted, name, label))


def _wrong_shapes(solver: Solver, candidate: Candidate) -> Iterator[Mistake]:
    fixed = {each.name for each in solver.operator.inputs if each.read_by_contract}
    names = [name for name in solver.device_tensors(candidate) if candidate.arguments[name] and name not in fixed]
    # Tensors that must agree are also changed together, or only their agreement would be tested.
    alike = [
        pair
        for pair in itertools.combinations(names, 2)
        if candidate.arguments[pair[0]].shape == candidate.arguments[pair[1]].shape
    ]

    def reshaped(group: tuple[str, ...], shape: tuple[int, ...]) -> Candidate | None:
        specs = {name: _reshaped(candidate.arguments[name], shape) for name in group}
        return solver.judged(candidate.factors, {**candidate.arguments, **specs})

    for group in [*((name,) for name in names), *alike]:
        for shape in _other_shapes(candidate.arguments[group[0]].shape):
            label = f"{'_'.join(group)}-{label_of(shape)}"
            yield Mistake(f"shape of {group[0]}", label, partial(reshaped, group, shape))


def _reshaped(spec: TensorSpec, shape: tuple[int, ...]) -> TensorSpec:
    """Given values fit only their own shape, so the first of them fills the new one."""
    size = spec.dtype.storage.itemsize
    fill = Values(spec.fill.elements[:size] or bytes(size)) if isinstance(spec.fill, Values) else spec.fill
    marks = tuple(mark for mark in spec.marks if -math.prod(shape) <= mark[0] < math.prod(shape))
    return spec.but(shape=shape, fill=fill, marks=marks, **NO_VIEW)


def _other_shapes(shape: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
    for axis, length in enumerate(shape):
        before, after = shape[:axis], shape[axis + 1 :]
        yield from ((*before, other, *after) for other in {length + 1, length - 1, 1, 2 * length} if other > 0)
        yield from ((*before, *after), (*before, 1, length, *after))
        if after:  # the same count of elements
            yield from ((*before, after[0], length, *after[1:]), (*before, length * after[0], *after[1:]))
    yield (*shape, 1)


def _wrong_attributes(solver: Solver, candidate: Candidate) -> Iterator[Mistake]:
    rank = candidate.arguments[solver.operator.inputs[0].name].rank
    for attribute in solver.operator.attributes:
        value = candidate.arguments[attribute.name]
        others: list[object] = []
        if isinstance(value, tuple):
            others = [(), value[:-1], (*value, 1), (*value, 1, 1)]
            others += [
                (*value[:at], item, *value[at + 1 :]) for at in range(len(value)) for item in (value[at] + 1, 0, -1)
            ]
        elif attribute.type is Int and value is not None:  # cut to 32 bits, two of these would be the valid value
            others = [rank, -rank - 1, value + 2**32, value - 2**32, *_WILD_INTEGERS]
        for other in others:
            changed = partial(_with_attribute, solver, candidate, attribute.name, other)
            yield Mistake(f"value of {attribute.name}", f"{attribute.name}-{label_of(other)}", changed)


def _with_attribute(solver: Solver, candidate: Candidate, name: str, value: object) -> Candidate | None:
    """No call can pass another number than 0 or 1 in a list of flags."""
    old = candidate.arguments[name]
    is_flags = isinstance(old, tuple) and any(isinstance(item, bool) for item in old)
    if is_flags and isinstance(value, tuple) and not set(value) <= {0, 1}:
        return None
    return solver.with_argument(candidate, name, value)
