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
    for name in (name for name in solver.device_tensors(start)[1:] if start.arguments[name]):
        chance = solver.chance("dtype", mode.label, main, name)
        others: list[DType] = [each for each in DTYPES if each != start.arguments[name].dtype]
        for dtype in chance.sample(others, len(others)):
            if not (found := retyped(solver, start, name, dtype)):
                continue
            broken = found.validation.broken
            if mode.label and broken and _is_so_in_the_base(mode, factors, name, dtype, broken):
                continue
            kind = name, broken, type(dtype) if found.is_valid or mode.label else None
            if kind not in seen or (found.is_valid and (not mode.label or chance.random() < _OF_A_MODE)):
                yield Proposal(f"{mode.prefix}{main}-{name}_{dtype}", f"{name} of {dtype} beside {main}", found)
            seen.add(kind)


def _is_so_in_the_base(mode: Mode, factors: Factors, name: str, dtype: DType, broken: tuple[str, ...]) -> bool:
    solver = mode.solver
    plain = next(each for each in solver.dtypes if solver.main_dtype(each) == solver.main_dtype(factors))
    start = solver.valid(plain)
    found = retyped(solver, start, name, dtype) if start and start.arguments.get(name) else None
    return bool(found and found.validation.broken == broken and not mode.is_distinct)
