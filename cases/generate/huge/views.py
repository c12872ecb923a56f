"""Views whose few elements lie so far apart that an offset into their storage no longer fits 32 bits."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from opgold.cases.generate.candidates import Candidate, Proposal, Task
from opgold.cases.generate.huge.growth import USUAL_BYTES, bytes_of
from opgold.cases.generate.huge.levels import Dealer
from opgold.cases.generate.huge.limits import IN_BYTES, IN_ELEMENTS, LIMITS, PAST_UINT32, Limit
from opgold.cases.generate.huge.probes import reads_far_elements
from opgold.cases.generate.solver import Solver
from opgold.cases.generate.variables import Factors, with_values
from opgold.cases.loader.variants import label_of
from opgold.golden.tensor.layout import row_major_strides
from opgold.golden.tensor.tensors import TensorSpec

# A "stride" passes the limit itself. A "span" stays below it, and passes it only times the length of its axis.
_KINDS = {
    "offset": "the offset",
    "outer_stride": "the outer stride",
    "outer_span": "the outer stride times its length",
    "row_stride": "the stride of a row",
    "row_span": "the stride of a row times their number",
    "transposed_stride": "the last stride",
    "transposed_span": "the last stride times its length",
    "stepped_span": "a step on every axis",
}
_ALIGNMENT = 512  # elements; a kernel may take another path for rows that are aligned
_LONGEST = 67  # each element may lie on a page of its own
_ROW_BYTES = (20, 32, 64, 268, 1024)  # part of a block, whole blocks, and beyond a vector
_MOST_SWEPT, _FEW = 3, 2  # tensors: of the first base, and of a further one
_MOST_ELEMENTS = 2**13


def views(solver: Solver, names: Sequence[str]) -> Task:
    """In the first base, each tensor passes each limit. The largest pass the highest one in every way."""
    dealer, base = Dealer(solver, solver.chance("huge views")), solver.base_candidate
    assert base
    by_size = sorted(names, key=lambda name: -base.arguments[name].size)
    for name in names if solver.is_first else dealer.chance.sample(names, min(len(names), _FEW)):
        is_swept = solver.is_first and name in by_size[:_MOST_SWEPT]
        for kinds in ([each] for each in _KINDS) if is_swept else [list(_KINDS)]:
            yield from _first_view(dealer, name, kinds, [PAST_UINT32] if solver.is_first else IN_ELEMENTS, {})
        for limits in ([each] for each in LIMITS[:-1]) if is_swept else [IN_BYTES] if solver.is_first else ():
            yield from _first_view(dealer, name, list(_KINDS), limits, {})
    # A copy has a kernel for each class of ranks. Those that read are one set, and those that write another.
    ends = {solver.is_output(name): name for name in reversed(by_size)} if solver.is_first else {}
    for name, level in itertools.product(ends.values(), dealer.ranks):
        yield from _first_view(dealer, name, ["row_stride"], [PAST_UINT32], level) if level["rank"] > 1 else ()
    for api, level in dealer.functions.items():
        small = solver.valid({**solver.base, **level})
        for name in solver.device_tensors(small) if small else ():
            if not dealer.has_seen(api, name):
                yield from _first_view(dealer, name, list(_KINDS), IN_ELEMENTS, level)


def _first_view(dealer: Dealer, name: str, kinds: Sequence[str], limits: Sequence[Limit], fixed: Factors) -> Task:
    """Of those that apply and that the contract allows."""
    solver = dealer.solver
    for kind, limit in dealer.rarest_first(list(itertools.product(kinds, limits)), [name, None]):
        company = [name, kind, limit]
        dtypes = [each for each in dealer.dtypes_for(limit) if each.bits >= 8] or dealer.dtypes
        for plain in (False, True):
            levels = {**dealer.levels(company, dtypes, plain=plain), **fixed}
            small = solver.valid({**solver.base, **levels})
            for each in _resized(dealer, small, name, kind) if small and name in solver.device_tensors(small) else ():
                view = far_view(each.arguments[name], kind, limit, is_aligned=dealer.chance.random() < 0.5)
                found = solver.with_argument(each, name, view) if view else None
                if not (found and found.is_valid and bytes_of(found) <= USUAL_BYTES):
                    continue
                if reads_far_elements(solver, found, name, limit.elements(found.arguments[name].dtype)):
                    alike = itertools.product([kind], LIMITS)
                    dealer.note([*alike, *levels.items(), found.validation.api], [*company, None])
                    label = f"view-{name}_{kind}_{limit.label}-{solver.main_dtype(found.factors)}"
                    more = "".join(f"-{factor}_{label_of(level)}" for factor, level in fixed.items())
                    yield Proposal(label + more, f"view of {name} with {_KINDS[kind]} past {limit}", found)
                    return


def _resized(dealer: Dealer, small: Candidate, name: str, kind: str) -> Iterator[Candidate]:
    """The axis with the far stride gets a length of 2, to keep the storage small. A span needs 4 to stay below 2^31."""
    solver = dealer.solver
    lengths = [each for each in solver.variables_of(small.factors) if each.is_length]

    def with_axis(candidate: Candidate, axis: int, length: int) -> Candidate:
        for variable in lengths:
            other = solver.valid(with_values(candidate.factors, {variable: length}))
            spec = other and other.arguments.get(name)
            if other and spec and spec.rank > axis and spec.shape[axis] == length and spec.size <= _MOST_ELEMENTS:
                return other
        return candidate

    clipped = {each: min(each.of(small.factors), _LONGEST) for each in lengths}
    small = solver.valid(with_values(small.factors, clipped)) or small
    if not (spec := small.arguments.get(name)) or spec.size > _MOST_ELEMENTS:
        return
    axis, wanted = _far_axis(spec, kind), 2 if kind.endswith("_stride") else 5
    if axis is not None and (wanted == 2 or spec.shape[axis] < 4):
        small = with_axis(small, axis, wanted)
    if spec.rank and axis != spec.rank - 1 and kind != "stepped_span":
        dealer.note([row := dealer.rarest(_ROW_BYTES, [name, kind])], [name, kind])
        yield with_axis(small, spec.rank - 1, max(row * 8 // spec.dtype.bits, 2))
    yield small


def _far_axis(spec: TensorSpec, kind: str) -> int | None:
    long_axes = [axis for axis, length in enumerate(spec.shape) if length > 1]
    place, fewest = {"row": (-2, 2), "transposed": (-1, 2)}.get(kind.partition("_")[0], (0, 1))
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
        gap = int(kind == "row_stride")  # on every axis, so that no two can be taken as one
        strides = list(row_major_strides(tuple(1 if at == axis else each + gap for at, each in enumerate(shape))))
        far += math.prod(each + gap for each in shape)
        if kind == "row_span":  # the axes before it step over all of its rows
            rows = math.prod(shape[: axis + 1])
            step = above(far * 9 // 8 // (rows - 1))
            strides[: axis + 1] = [stride * step for stride in row_major_strides(shape[: axis + 1])]
        else:
            strides[axis] = above(far if kind.endswith("_stride") else far * 9 // 8 // (shape[axis] - 1))
    return replace(spec, strides=tuple(strides), offset=0, storage_shape=None)
