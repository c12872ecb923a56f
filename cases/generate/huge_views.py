"""Views whose few elements lie so far apart that an offset into their storage no longer fits 32 bits."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from opgold.cases.generate.candidates import Candidate, Proposal, Task
from opgold.cases.generate.huge_growth import USUAL_BYTES, bytes_of
from opgold.cases.generate.huge_levels import Dealer
from opgold.cases.generate.huge_limits import LIMITS, Limit
from opgold.cases.generate.solver import Solver
from opgold.cases.generate.variables import Factors, with_values
from opgold.golden.tensor.layout import row_major_strides
from opgold.golden.tensor.tensors import TensorSpec

# A "stride" passes the limit itself. A "span" stays below it, and passes it only times the length of its axis.
_KINDS = {
    "offset": "the offset",
    "outer_stride": "the outer stride",
    "outer_span": "the outer stride times its length",
    "row_span": "the stride of a row times their number",
    "transposed_stride": "the last stride",
    "transposed_span": "the last stride times its length",
    "stepped_span": "a step on every axis",
}
_ALIGNMENT = 512  # elements; a kernel may take another path for rows that are aligned
_LONGEST = 67  # each element may lie on a page of its own
_MOST_SWEPT = 3  # tensors
_MOST_ELEMENTS = 2**13


def views(solver: Solver, names: Sequence[str]) -> Task:
    """In the first base, each tensor passes each limit. The largest pass the highest one in every way."""
    dealer, base = Dealer(solver, solver.chance("huge views")), solver.base_candidate
    assert base
    by_size = sorted(names, key=lambda name: -base.arguments[name].size)
    for name in names:
        if not solver.is_first:
            yield from _first_view(dealer, name, list(_KINDS), LIMITS[-2:], {})
            continue
        for kinds in ([each] for each in _KINDS) if name in by_size[:_MOST_SWEPT] else [list(_KINDS)]:
            yield from _first_view(dealer, name, kinds, LIMITS[-1:], {})
        for limit in LIMITS[:-1]:
            yield from _first_view(dealer, name, list(_KINDS), [limit], {})
    for api, level in dealer.functions.items():
        small = solver.valid({**solver.base, **level})
        for name in solver.device_tensors(small) if small else ():
            if not dealer.has_seen(api, name):
                yield from _first_view(dealer, name, list(_KINDS), LIMITS[-2:], level)


def _first_view(dealer: Dealer, name: str, kinds: Sequence[str], limits: Sequence[Limit], fixed: Factors) -> Task:
    """Of those that apply and that the contract allows."""
    solver = dealer.solver
    for kind, limit in dealer.rarest_first(list(itertools.product(kinds, limits)), [name, None]):
        company = [name, kind, limit]
        for plain in (False, True):
            levels = {**dealer.levels(company, dealer.dtypes_for(limit), plain=plain), **fixed}
            small = solver.valid({**solver.base, **levels})
            for each in _resized(solver, small, name, kind) if small and name in solver.device_tensors(small) else ():
                view = far_view(each.arguments[name], kind, limit, is_aligned=dealer.chance.random() < 0.5)
                found = solver.with_argument(each, name, view) if view else None
                if found and found.is_valid and bytes_of(found) <= USUAL_BYTES:
                    alike = itertools.product([kind], LIMITS)
                    dealer.note([*alike, *levels.items(), found.validation.api], [*company, None])
                    label = f"view-{name}_{kind}_{limit.label}-{solver.main_dtype(found.factors)}"
                    function = f"-{found.validation.api}" if fixed else ""
                    yield Proposal(label + function, f"view of {name} with {_KINDS[kind]} past {limit}", found)
                    return


def _resized(solver: Solver, small: Candidate, name: str, kind: str) -> Iterator[Candidate]:
    """The axis with the far stride gets a length of 2, to keep the storage small. A span needs 4 to stay below 2^31."""
    lengths = [each for each in solver.variables_of(small.factors) if each.is_length]
    clipped = {each: min(each.of(small.factors), _LONGEST) for each in lengths}
    small = solver.valid(with_values(small.factors, clipped)) or small
    if not small.arguments.get(name) or small.arguments[name].size > _MOST_ELEMENTS:
        return
    axis = _far_axis(small.arguments[name], kind)
    wanted = 2 if kind.endswith("_stride") else 5
    if axis is not None and (wanted == 2 or small.arguments[name].shape[axis] < 4):
        for variable in lengths:
            other = solver.valid(with_values(small.factors, {variable: wanted}))
            if other and (spec := other.arguments.get(name)) and spec.shape[axis : axis + 1] == (wanted,):
                yield other
    yield small


def _far_axis(spec: TensorSpec, kind: str) -> int | None:
    long_axes = [axis for axis, length in enumerate(spec.shape) if length > 1]
    place, fewest = {"row": (-2, 3), "transposed": (-1, 2)}.get(kind.partition("_")[0], (0, 1))
    return long_axes[place] if len(long_axes) >= fewest and kind != "offset" else None


def far_view(spec: TensorSpec, kind: str, limit: Limit, *, is_aligned: bool) -> TensorSpec | None:
    """None where the kind does not apply. Cut to 32 bits, a far place falls into a gap or before the storage."""
    if spec.dtype.bits < 8 or spec.size == 0 or not limit.suits(spec.dtype):
        return None

    def above(least: int) -> int:
        return (least // _ALIGNMENT + 1) * _ALIGNMENT + (0 if is_aligned else 3)

    far, axis, shape = limit.elements(spec.dtype) + spec.size, _far_axis(spec, kind), spec.shape
    if kind == "offset":
        return replace(spec, offset=above(far), storage_shape=None)
    if axis is None or (kind.endswith("_span") and (spec.size if kind == "stepped_span" else shape[axis]) < 3):
        return None
    if kind == "stepped_span":
        step = above(far * 9 // 8 // (spec.size - 1))
        strides = [stride * step for stride in row_major_strides(shape)]
    else:
        strides = list(row_major_strides((*shape[:axis], 1, *shape[axis + 1 :])))
        if kind == "row_span":  # the axes before it step over all of its rows
            rows = math.prod(shape[: axis + 1])
            step = above(far * 9 // 8 // (rows - 1))
            strides[: axis + 1] = [stride * step for stride in row_major_strides(shape[: axis + 1])]
        else:
            strides[axis] = above(far if kind.endswith("_stride") else far * 9 // 8 // (shape[axis] - 1))
    return replace(spec, strides=tuple(strides), offset=0, storage_shape=None)
