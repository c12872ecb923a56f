"""Each tensor in each dtype, beside each dtype of the main input and in each mode."""

from collections.abc import Iterator

from opgold.cases.generate.arguments import retyped
from opgold.cases.generate.candidates import Proposal, Task
from opgold.cases.generate.modes import Mode, Modes
from opgold.cases.generate.solver import Solver
from opgold.cases.generate.specials import typed
from opgold.cases.generate.variables import Factors
from opgold.golden.tensor.dtypes import DTYPES
from opgold.golden.tensor.number_types import DType

_OF_A_MODE = 0.1  # the share of the valid mixes that a mode repeats
_DTYPES_OF_A_MODE = 4


def dtype_pairs(solver: Solver) -> Iterator[Task]:
    for mode in (each for each in Modes.of(solver).every if not each.label.startswith("rank")):
        every = typed(mode)
        others = solver.chance("dtype", mode.label).sample(every[1:], len(every) - 1)
        for factors in [every[0], *others][: _DTYPES_OF_A_MODE if mode.label else None]:
            yield _mixes(mode, factors)


def _mixes(mode: Mode, factors: Factors) -> Task:
    """Checks and conversions go by the kind of a dtype, so of each kind and verdict at least one is taken."""
    solver = mode.solver
    if not (start := solver.valid(factors)):
        return
    main, seen = solver.main_dtype(factors), set[object]()
    # A mere level need not repeat what the base refuses in the same way.
    plain = (
        None if mode.is_distinct else solver.valid(next(it for it in solver.dtypes if solver.main_dtype(it) == main))
    )
    for name in (name for name in solver.device_tensors(start)[1:] if start.arguments[name]):
        chance = solver.chance("dtype", mode.label, main, name)
        others: list[DType] = [each for each in DTYPES if each != start.arguments[name].dtype]
        for dtype in chance.sample(others, len(others)):
            if not (found := retyped(solver, start, name, dtype)):
                continue
            broken = found.validation.broken
            in_the_base = broken and plain and plain.arguments.get(name) and retyped(solver, plain, name, dtype)
            if in_the_base and in_the_base.validation.broken == broken:
                continue
            kind = name, broken, type(dtype) if found.is_valid or mode.label else None
            if kind not in seen or (found.is_valid and (not mode.label or chance.random() < _OF_A_MODE)):
                yield Proposal(f"{mode.prefix}{main}-{name}_{dtype}", f"{name} of {dtype} beside {main}", found)
            seen.add(kind)
