"""Both sides of the contract: the last legal value, the first illegal one, and one thing wrong at a time."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

from opgold.cases.nightly.bench import NEAR, SMALL_WORK, Bench, Draft, Proposal, pinned, with_argument, with_spec
from opgold.cases.nightly.slots import Factors, Slot, with_values
from opgold.cases.variants import label_of, written
from opgold.golden.dtypes import DTYPES
from opgold.golden.fields import Int
from opgold.golden.operator import NULL_PARAMETER
from opgold.golden.tensor import ND, TensorSpec

_FAR = 2**17
_WRONG_FORMATS = (ND, "FRACTAL_NZ", "NC1HWC0")
_WILD_INTEGERS = (2**31 - 1, 2**31, -(2**31), 2**32, 2**63 - 1, -(2**63))


def limits(bench: Bench) -> Iterator[Proposal]:
    widths = list({bench.main_dtype(factors).bits: factors for factors in reversed(bench.dtypes)}.values())
    sides = {slot: _near_sides(bench, slot) for slot in bench.slots}
    for slot in bench.slots:
        for value in sides[slot]:
            for factors in (bench.base, bench.chance("limit", slot, value).choice(bench.dtypes)):
                yield from pinned(bench, bench.draft(with_values(factors, {slot: value})), {slot: value})
        for factors in widths if slot in bench.lengths else ():  # such a limit is often one of bytes
            yield from _far_sides(bench, factors, slot)
    yield from _lone_values(bench, widths)
    # Two at their last legal values at once, as where both pads equal the axis.
    legal = {slot: [value for value in values if _is_valid(bench.near(slot)[value])] for slot, values in sides.items()}
    for one, other in itertools.combinations([slot for slot in bench.sizes if legal[slot]], 2):
        if other in bench.related(one):
            for first, second in itertools.product((min, max), repeat=2):
                pins = {one: first(legal[one]), other: second(legal[other])}
                yield from pinned(bench, bench.draft(with_values(bench.base, pins)), pins)


def _lone_values(bench: Bench, widths: list[Factors]) -> Iterator[Proposal]:
    """Of a list such as the pads, one item alone is not zero: the near miss of a shortcut."""
    optional = [slot for slot in bench.sizes if slot.path and not slot.is_length and _is_valid(bench.near(slot)[0])]
    for slot, factors in itertools.product(optional, widths):
        values = {each: 0 for each in optional if each.factor == slot.factor} | {slot: 2}
        if draft := bench.valid(with_values(factors, values)):
            yield Proposal(f"{slot.label}_alone-{bench.main_dtype(factors)}", f"{slot} alone is not zero", draft)


def _is_valid(draft: Draft | None) -> bool:
    return bool(draft and draft.is_valid)


def _near_sides(bench: Bench, slot: Slot) -> list[int]:
    """The values on each side of every change between valid and not; for an axis or a mode, all valid ones too."""
    valid = {value: _is_valid(draft) for value, draft in bench.near(slot).items()}
    return [
        value
        for value, holds in valid.items()
        if any(valid.get(value + step, holds) != holds for step in (-1, 1))
        or (holds and (slot not in bench.sizes or abs(value) <= 2))
    ]


def _far_sides(bench: Bench, factors: Factors, slot: Slot) -> Iterator[Proposal]:
    def holds(value: int) -> bool:
        return _is_valid(bench.draft(with_values(factors, {slot: value})))

    good, bad = max(NEAR[-1], slot.of(factors)), _FAR
    if holds(good) and not holds(bad):
        while bad - good > 1:
            middle = (good + bad) // 2
            good, bad = (middle, bad) if holds(middle) else (good, middle)
        if thin := bench.thinned(factors, {slot: good}):
            yield from pinned(bench, thin, {slot: good})
            yield from pinned(bench, bench.draft(with_values(thin.factors, {slot: bad})), {slot: bad})


def empties(bench: Bench) -> Iterator[Proposal]:
    """Each length at 0 and at 1 with each level, and tensors of rank 0."""
    others = [("", None), *((factor, level) for factor, levels in bench.levels.items() for level in levels[1:])]
    for slot, length, (turn, (factor, level)) in itertools.product(bench.lengths, (0, 1), enumerate(others)):
        factors = {**bench.base, factor: level} if factor else bench.base
        if factor == slot.factor or slot not in bench.slots_of(factors):
            continue
        draft = bench.draft(with_values(factors, {slot: length}))
        if draft and (not factor or draft.is_valid) and draft.work <= SMALL_WORK:
            more = (f"-{factor}_{label_of(level)}", f", {factor}: {written(level)}") if factor else ("", "")
            yield Proposal(
                f"{slot.label}_{length}{more[0] if len(more[0]) < 60 else turn}", f"{slot} = {length}{more[1]}", draft
            )
    for factors in bench.dtypes:
        yield from _smallest(bench, factors)


def _smallest(bench: Bench, factors: Factors) -> Iterator[Proposal]:
    dtype = bench.main_dtype(factors)
    ones = with_values(factors, {slot: 1 for slot in bench.sizes if slot.of(factors) > 1})
    for label, least in (("one_element", ones), ("all_empty", with_values(ones, dict.fromkeys(bench.lengths, 0)))):
        if draft := bench.valid(least):
            yield Proposal(f"{label}-{dtype}", label.replace("_", " "), draft)
    for rank, axis in itertools.product((0, 1), (0, -1)) if "rank" in factors else ():
        axes = {slot: axis for slot in bench.slots if slot not in bench.sizes and not slot.is_length}
        draft = bench.draft({**with_values(ones, axes), "rank": rank})
        yield from [Proposal(f"rank_{rank}_{label_of(axis)}-{dtype}", f"rank {rank}", draft)] if draft else []
        yield from _scalars(bench, draft, f"rank_{rank}_{label_of(axis)}-{dtype}")
    yield from _scalars(bench, bench.valid(factors), str(dtype))


def _scalars(bench: Bench, draft: Draft | None, label: str) -> Iterator[Proposal]:
    """Shapes () and (1,) are not the same to a kernel's checks."""
    if not (draft and draft.is_valid):
        return
    lone = [name for name, spec in draft.arguments.items() if isinstance(spec, TensorSpec) and spec.shape in ((), (1,))]
    for names in dict.fromkeys([*((name,) for name in lone), *itertools.combinations(lone, 2)]):
        swapped = {name: replace(spec := draft.arguments[name], shape=() if spec.shape else (1,)) for name in names}
        if (other := bench.judged(draft.factors, {**draft.arguments, **swapped})) and other.is_valid:
            yield Proposal(f"{label}-{'_'.join(names)}_reranked", f"() and (1,) swapped in {', '.join(names)}", other)


def arguments(bench: Bench) -> Iterator[Proposal]:
    """One argument at a time is null, or of another dtype, format or shape. Some of that is valid."""
    ranks = [rank for rank in bench.levels.get("rank", ()) if rank is not None]
    for rank in dict.fromkeys([None, min(ranks, default=None), max(ranks, default=None)]):
        if draft := bench.valid({**bench.base, "rank": rank} if rank is not None else bench.base):
            for label, changed in itertools.chain(_wrong_shapes(bench, draft), _wrong_attributes(bench, draft)):
                if changed and not changed.is_valid:
                    yield Proposal(label + ("" if rank is None else f"-rank_{rank}"), label.replace("-", ": "), changed)
    for turn, factors in enumerate(bench.dtypes[:3]):
        if draft := bench.valid(factors):
            for label, changed in itertools.chain(_nulls(bench, draft), _other_kinds(bench, draft, every=turn == 0)):
                if changed:
                    yield Proposal(f"{label}-{bench.main_dtype(factors)}", label.replace("-", ": "), changed)


def _nulls(bench: Bench, draft: Draft) -> Iterator[tuple[str, Draft | None]]:
    pointers = [name for name, value in draft.arguments.items() if isinstance(value, TensorSpec | tuple)]
    yield from ((f"{name}-null", with_argument(bench, draft, name, None)) for name in pointers)
    for parameter in bench.api_of(draft).parameters:
        if parameter.required:
            yield f"{parameter.name}-null", with_argument(bench, draft, NULL_PARAMETER, parameter.name)


def _other_kinds(bench: Bench, draft: Draft, *, every: bool) -> Iterator[tuple[str, Draft | None]]:
    read = {each.name for each in bench.operator.inputs if each.read_by_contract}
    for name in (name for name in bench.device_tensors(draft) if draft.arguments[name]):
        for dtype in DTYPES if every else map(bench.main_dtype, bench.dtypes[:4]):
            if bench.is_output(name):
                yield f"{name}-{dtype}", with_spec(bench, draft, name, dtype=dtype)
            elif (changed := bench.draft(draft.factors, {name: dtype})) and not (changed.is_valid and name in read):
                yield f"{name}-{dtype}", changed
        for label in _WRONG_FORMATS if every else ():
            if (changed := with_spec(bench, draft, name, format=label)) and not changed.is_valid:
                yield f"{name}-{label}", changed


def _wrong_shapes(bench: Bench, draft: Draft) -> Iterator[tuple[str, Draft | None]]:
    fixed = {each.name for each in bench.operator.inputs if each.read_by_contract}
    names = [name for name in bench.device_tensors(draft) if draft.arguments[name] and name not in fixed]
    # Tensors that must agree are also changed together, or only their agreement would be tested.
    alike = [
        pair
        for pair in itertools.combinations(names, 2)
        if draft.arguments[pair[0]].shape == draft.arguments[pair[1]].shape
    ]
    for group in [*((name,) for name in names), *alike]:
        for shape in _other_shapes(draft.arguments[group[0]].shape):
            specs = {name: replace(draft.arguments[name], shape=shape) for name in group}
            yield f"{'_'.join(group)}-{label_of(shape)}", bench.judged(draft.factors, {**draft.arguments, **specs})


def _other_shapes(shape: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
    for axis, length in enumerate(shape):
        before, after = shape[:axis], shape[axis + 1 :]
        yield from ((*before, other, *after) for other in {length + 1, length - 1, 1, 2 * length} if other > 0)
        yield from ((*before, *after), (*before, 1, length, *after))
        if after:  # the same count of elements
            yield from ((*before, after[0], length, *after[1:]), (*before, length * after[0], *after[1:]))
    yield (*shape, 1)


def _wrong_attributes(bench: Bench, draft: Draft) -> Iterator[tuple[str, Draft | None]]:
    rank = draft.arguments[bench.operator.inputs[0].name].rank
    for attribute in bench.operator.attributes:
        value = draft.arguments[attribute.name]
        others: list[object] = []
        if isinstance(value, tuple):
            others = [(), value[:-1], (*value, 1), (*value, 1, 1)]
            others += [
                (*value[:at], item, *value[at + 1 :]) for at in range(len(value)) for item in (value[at] + 1, 0, -1)
            ]
        elif attribute.type is Int:  # cut to 32 bits, two of these would be the valid value
            others = [rank, -rank - 1, value + 2**32, value - 2**32, *_WILD_INTEGERS]
        yield from (
            (f"{attribute.name}-{label_of(other)}", with_argument(bench, draft, attribute.name, other))
            for other in others
        )
