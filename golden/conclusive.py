"""Other data for a case whose own would let a wrong output pass. Only its golden can tell."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np

from opgold.golden.compare.power import Power, powers_of, why_inconclusive
from opgold.golden.data import exact
from opgold.golden.expected import CaseData, Expected, generate
from opgold.golden.spec.case import Case
from opgold.golden.tensor import fills
from opgold.golden.tensor.dtypes import FLOATS
from opgold.golden.tensor.number_types import Float, Integer, part_of
from opgold.golden.tensor.tensors import TensorSpec
from opgold.system.errors import InputError

_MOST_UNDETECTED = 0.03  # so that an error of 5% fails, however the output is rounded
_ORDINARY = (1e-4, 1e4)  # normal numbers in every dtype of 16 bits
_FEW, _REDRAWS = 16, 3  # so few outputs can be near zero by chance


def conclusive(case: Case) -> tuple[Case, CaseData]:
    """
    The case with the first data that is strong enough, or else the best. Its id, shapes and attributes stay.

    One that is written down keeps its ranges and values too, so it can only be drawn again.
    """
    data = generate(case)
    if not _may_change(case):
        return case, data
    best, least = (case, data), _weakness(case, data)
    for other in _with_other_data(case) if least else ():
        data = replace(generate(other), is_replaced=other.arguments is not case.arguments)
        if (weakness := _weakness(other, data)) < least:
            best, least = (other, data), weakness
        if not least:
            break
    return best[0], replace(best[1], is_conclusive=least < np.inf)


def with_final_data(case: Case) -> Case:
    """As a case that is written down, for those who change it or draw its inputs themselves."""
    if not _may_change(case):
        return case
    final = conclusive(case)[0]
    return replace(final, generated=False, drawn_as=final.drawn_as or (case.seed, case.id))


def _may_change(case: Case) -> bool:
    return case.expect == "ok" and not case.drawn_as and (case.generated or _hangs_on_chance(case))


def _hangs_on_chance(case: Case) -> bool:
    is_random = any(isinstance(spec.fill, fills.Random) for spec in case.inputs.values())
    return is_random and any(0 < spec.size <= _FEW for spec in case.outputs.values())


def _weakness(case: Case, data: CaseData) -> float:
    """0 if there is none."""
    if not case.tolerance and all(map(_is_plainly_strong, data.expected.values())):
        return 0
    powers = powers_of(case, data.expected)
    if why_inconclusive(powers):
        return np.inf
    goldens = {name: each.golden for name, each in data.expected.items() if not each.random}
    excesses = (_excess(powers[name], golden.spec) for name, golden in goldens.items())
    return max(excesses, default=0) if case.generated else 0


def _is_plainly_strong(expected: Expected) -> bool:
    """One ordinary element with a small error settles it for most cases, at a tenth of the cost."""
    sums, dtype = expected.unrounded, expected.golden.dtype
    if not (sums and dtype in FLOATS and (sums.via or dtype).bits >= 16 and sums.overflow is None):
        return False
    some = sums.at(slice(None, None, sums.value.size // _FEW + 1))
    sizes, (least, most) = np.abs(some.value), _ORDINARY
    is_single = some.alternative is None or some.alternative == some.value
    return bool((is_single & (sizes > least) & (sizes < most) & (some.scale < sizes * _MOST_UNDETECTED / 10)).any())


def _excess(power: Power, output: TensorSpec) -> float:
    """No data makes up for a coarse dtype."""
    part = part_of(output.dtype)
    if not (isinstance(part, Float) and power.undetected):
        return 0
    return max(power.undetected - max(_MOST_UNDETECTED, 1.5 * float(part.ulp(np.ones(())))), 0)


def _with_other_data(case: Case) -> Iterator[Case]:
    """What is nearest to its own comes first."""
    names = {each.name for each in case.operator.free_inputs if not each.shape_only}
    free = {name: spec for name, spec in case.inputs.items() if spec.size and name in names}
    if _hangs_on_chance(case):
        for turn in range(1, _REDRAWS + 1):
            yield replace(case, drawn_as=(case.seed, f"{case.id}#{turn}"))
    if not case.generated:
        return
    by_size = sorted(free, key=lambda name: -free[name].size)
    changes: list[Callable[[str, TensorSpec], TensorSpec]] = [
        lambda _, spec: _plain(spec, keeps_special=True),
        lambda _, spec: _plain(spec, keeps_special=False),
        lambda _, spec: exact.signs(spec),
        *(_sparse_only(name, change) for change in (exact.sparse, _very_sparse) for name in by_size[:2]),
    ]
    tried: list[Mapping[str, TensorSpec]] = [free]
    for change in changes:
        with suppress(InputError):  # the dtype lacks those values
            if (specs := {name: change(name, spec) for name, spec in free.items()}) not in tried:
                tried.append(specs)
                yield replace(case, arguments={**case.arguments, **specs})


def _plain(spec: TensorSpec, *, keeps_special: bool) -> TensorSpec:
    """A value that filled the tensor stays in its last element."""
    dtype, marks = spec.dtype, spec.marks if keeps_special else ()
    is_filled = isinstance(spec.fill, fills.Values) and spec.size > 1 == spec.elements().size
    if keeps_special and is_filled:
        marks = ((-1, spec.elements().tobytes()),)
    ends = (1, min(3, dtype.bounds[1])) if isinstance(dtype, Integer) else (-1, 1)
    return replace(spec, fill=fills.uniform(dtype, *ends), marks=marks)


def _very_sparse(spec: TensorSpec) -> TensorSpec:
    """For terms that are scaled first, and so are not exact."""
    return exact.sparse(spec, most=3)


def _sparse_only(chosen: str, sparse: Callable[[TensorSpec], TensorSpec]) -> Callable[[str, TensorSpec], TensorSpec]:
    return lambda name, spec: sparse(spec) if name == chosen else exact.signs(spec)
