"""What can be said of a call from outside: the stuff of which the triggers of kernel bugs are made."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import numpy as np

from opgold.golden.spec import by_name
from opgold.golden.spec.case import Case
from opgold.golden.spec.contract import Validation, inferred
from opgold.golden.spec.operator import NULL_PARAMETER, Arguments, Operator
from opgold.golden.tensor import fills
from opgold.golden.tensor.layout import row_major_strides
from opgold.golden.tensor.number_types import Array, Complex, DType, Float, Integer, part_of
from opgold.golden.tensor.pages import is_sparse
from opgold.golden.tensor.tensors import ND, TensorSpec

_MOST_ITEMS_NAMED = 16  # of a list; a longer one is known by its extremes alone
SMALL, LARGE = 0.05, 20  # from these magnitudes on, the values of a range are called so
MAGNITUDE = "max(abs("  # how the name of that number starts
BROKEN_RULE, EXPECTED_STATUS, NULL = "the broken rule ", "the expected status ", "a null "  # how these flags start


@dataclass(frozen=True)
class Traits:
    """Each completes the sentence "the case has ..."."""

    flags: frozenset[str]
    numbers: Mapping[str, int]


def traits_of(case: Case) -> Traits:
    flags = {*_flags(case), *(f"{factor}: {level}" for factor, level in case.levels)}
    return Traits(frozenset(flags), numbers_of(case.operator, case.arguments))


def trigger_traits_of(case: Case) -> Traits:
    """All that a trigger may name. The further ones are too fine for a measure of coverage."""
    found = traits_of(case)
    flags, numbers = set[str](), dict(found.numbers)
    if statuses := case.validation.statuses:
        flags.add(f"the expected status {' or '.join(map(str, sorted(statuses)))}")
    # Of the sizes that are nearly always zero together, none is safe to name alone.
    if case.expect == "ok":
        is_filled = all(spec.size for spec in tensors_in(case.arguments).values())
        flags.add("no empty tensor" if is_filled else "at least one tensor that is empty")
    for name, value in case.attributes.items():
        if isinstance(value, float):
            flags |= {f"a negative value in {name}"} if value < 0 else set()
            flags |= {f"{name} = {value}"} if value in (0, 1) or not math.isfinite(value) else set()
            if value and math.isfinite(value):
                numbers[f"floor(log2(abs({name})))"] = exponent_of(value)
    for declared in case.operator.free_inputs:
        if (spec := case.arguments[declared.name]) and spec.size and (largest := magnitude_of(spec)) >= LARGE:
            numbers[f"{MAGNITUDE}{declared.name}))"] = int(min(largest, 2**62))
    return Traits(found.flags | flags, numbers)


def magnitude_of(spec: TensorSpec) -> float:
    return max(map(abs, range_of(spec)))


def range_of(spec: TensorSpec) -> tuple[float, float]:
    """That its data is taken from, or that of the finite floats which it is given. Otherwise both ends are 0."""
    if isinstance(spec.fill, fills.Values) and isinstance(spec.dtype, Float):
        values = spec.dtype.widen(np.frombuffer(spec.fill.elements, spec.dtype.storage))
        if (finite := values[np.isfinite(values)]).size:
            return float(finite.min()), float(finite.max())
    return (spec.fill.low, spec.fill.high) if isinstance(spec.fill, fills.Uniform) else (0, 0)


def exponent_of(value: float) -> int:
    return math.frexp(value)[1] - 1


def work_of(operator: Operator, arguments: Arguments, validation: Validation) -> int:
    """Roughly, in elements touched."""
    elements = 0
    for spec in arguments.values():
        if isinstance(spec, TensorSpec):
            elements += _touched(spec) if spec.is_view or spec.format != ND else math.prod(spec.shape)
    if operator.work and not validation.broken:
        return max(by_name.call(operator.work, operator.with_lists(arguments)), elements)
    return elements


def _touched(spec: TensorSpec) -> int:
    if blocks := spec.blocks:
        return math.prod(blocks.storage_shape)
    is_held_whole = spec.is_view and not is_sparse(spec.size, spec.extent, spec.dtype.bits)
    return spec.layout.storage_size if is_held_whole else spec.size


def numbers_of(operator: Operator, arguments: Arguments) -> dict[str, int]:
    numbers: dict[str, int] = {}
    known = operator.with_lists(arguments)
    for quantity in operator.quantities:
        with suppress(IndexError, ZeroDivisionError):  # a negative case may not have what it is made of
            if by_name.can_call(quantity, known):
                numbers[quantity.__name__] = by_name.call(quantity, known)
    for name, value in arguments.items():
        if type(value) is int:
            numbers[name] = value
    for name, items in _lists(operator, arguments).items():
        if items:
            numbers |= {f"max({name})": max(items), f"min({name})": min(items)}
        if len(items) <= _MOST_ITEMS_NAMED:
            numbers |= {f"{name}[{place}]": item for place, item in _placed(name, items, arguments)}
    for name, spec in islice(tensors_in(arguments).items(), _MOST_ITEMS_NAMED):
        numbers |= {f"{name}.rank": spec.rank, f"{name}.size": spec.size}
        numbers |= {f"{name}.shape[{axis}]": spec.shape[axis] for axis in range(-1, -spec.rank - 1, -1)}
        if spec.rank:
            numbers |= {f"{name}.shape[0]": spec.shape[0], f"{name}.rows": spec.size // max(spec.shape[-1], 1)}
            numbers[f"{name}.row_bytes"] = spec.shape[-1] * spec.dtype.bits // 8
    return numbers


def tensors_in(arguments: Arguments) -> dict[str, TensorSpec]:
    return {name: spec for name, spec in arguments.items() if isinstance(spec, TensorSpec)}


def _lists(operator: Operator, arguments: Arguments) -> dict[str, Sequence[int]]:
    """Attributes that are lists, and inputs that are read like them."""
    lists: dict[str, Sequence[int]] = {name: value for name, value in arguments.items() if isinstance(value, tuple)}
    for declared in operator.inputs:
        spec = arguments[declared.name]
        if (
            declared.read_by_contract
            and spec
            and isinstance(spec.dtype, Integer)
            and isinstance(spec.fill, fills.Values)
        ):
            lists[declared.name] = spec.integers()
    return lists


def _placed(name: str, items: Sequence[int], arguments: Arguments) -> Iterator[tuple[int, int]]:
    """A matrix has a row for each axis of some tensor, so its items are counted from the end, like the axes."""
    by_axis = isinstance(arguments[name], TensorSpec) and arguments[name].rank > 1
    return enumerate(items, -len(items) if by_axis else 0)


def _flags(case: Case) -> Iterator[str]:
    operator, arguments, main = case.operator, case.arguments, case.main_input
    if main:
        yield from (f"dtype {main.dtype}", f"a dtype of {main.dtype.bits} bits")
        kinds = {Float: "a float", Integer: "an integer", Complex: "a complex"}
        yield from (f"{text} dtype" for kind, text in kinds.items() if isinstance(main.dtype, kind))
    if len(operator.apis) > 1:
        yield f"the API {case.api.name}"
    optional = {each.name for group in (operator.inputs, operator.attributes) for each in group if each.optional}
    for name, value in arguments.items():
        if value is None:
            yield f"no {name}" if name in optional else f"a null {name}"
        elif isinstance(value, DType | bool | str) and name != NULL_PARAMETER:
            yield f"{name} = {str(value).lower()}"
        elif isinstance(value, TensorSpec):
            yield from _tensor_flags(name, value, main)
            yield from [f"a {name}"] if name in optional else []
    for declared in operator.free_inputs:
        if (spec := arguments[declared.name]) and spec.size:
            yield from _data_flags(declared.name, spec)
    for name, items in _lists(operator, arguments).items():
        yield from [f"a zero in {name}"] if 0 in items else []
        yield from [f"a negative value in {name}"] if min(items, default=0) < 0 else []
        yield from [f"unequal values in {name}"] if len(set(items)) > 1 else []
    if case.validation.broken:
        yield from _negative_flags(case)


def _negative_flags(case: Case) -> Iterator[str]:
    """Which rule is broken, and where."""
    yield from (f"the broken rule {rule}" for rule in case.validation.broken)
    if NULL_PARAMETER in case.arguments:
        yield f"a null {case.arguments[NULL_PARAMETER]}"
    for name, items in _lists(case.operator, case.arguments).items():
        if 1 < len(items) <= _MOST_ITEMS_NAMED:
            for place, item in _placed(name, items, case.arguments):
                if items.count(item) == 1 and item in (min(items), max(items)):
                    yield f"{name}[{place}] as the {'largest' if item == max(items) else 'least'}"
    for output in (each for each in case.operator.outputs if case.available and not each.listed):
        given, right = case.arguments[output.name], inferred(case.operator, output, {**case.arguments, "soc": case.soc})
        if given and right and given.rank == right.rank:
            for axis in range(-given.rank, 0):
                if given.shape[axis] != right.shape[axis]:
                    how = "long" if given.shape[axis] > right.shape[axis] else "short"
                    yield f"{output.name} too {how} on axis {axis}"


def _tensor_flags(name: str, spec: TensorSpec, main: TensorSpec | None) -> Iterator[str]:
    yield f"{name} in format {spec.format}"
    if spec is not main and not (main and spec.dtype == main.dtype):
        yield from (f"{name} of dtype {spec.dtype}", f"{name} of another dtype")
    if spec.size == 0:
        yield f"an empty {name}"
    elif spec.is_view:
        yield from (f"{kind} view of {name}" for kind in _view_kinds(spec))


def _view_kinds(spec: TensorSpec) -> Iterator[str]:
    long_axes = [axis for axis in range(spec.rank) if spec.shape[axis] > 1]
    strides = [spec.layout.strides[axis] for axis in long_axes]
    moving = [stride for stride in strides if stride]
    if spec.offset:
        yield "an offset"
    if strides == [row_major_strides(spec.shape)[axis] for axis in long_axes]:
        return
    yield "a non-contiguous"
    if 0 in strides:
        yield "a broadcast"
    elif moving != sorted(moving, reverse=True):
        yield "a permuted"
    else:
        yield "a stepped" if moving[-1] > 1 else "a narrowed"


def _data_flags(name: str, spec: TensorSpec) -> Iterator[str]:
    fill = spec.fill
    for position, element in spec.marks:
        place = {0: "first in", -1: "last in", spec.size - 1: "last in"}.get(position, "inside")
        for kind in _kinds(spec, element):
            yield from (f"{kind} in {name}", f"{kind} {place} {name}")
    if isinstance(fill, fills.Values) and len(fill.elements) == spec.dtype.storage.itemsize:
        yield f"one value throughout {name}"
        for kind in _kinds(spec, fill.elements):
            yield from (f"{kind} in {name}", f"{kind} throughout {name}")
    elif isinstance(fill, fills.Values | fills.Uniform):
        given = fill.elements if isinstance(fill, fills.Values) else fill.include
        yield from (f"{kind} in {name}" for kind in _kinds(spec, given))
    if isinstance(fill, fills.Among):
        yield f"ties in {name}"
    if isinstance(fill, fills.Uniform):
        yield from [f"values of one sign in {name}"] if fill.low * fill.high >= 0 else []
        largest = magnitude_of(spec)
        yield from [f"{'small' if largest < 1 else 'large'} values in {name}"] if not SMALL < largest < LARGE else []
    if isinstance(fill, fills.AnyBits | fills.AnyFinite):
        yield f"random bits in {name}"


def _kinds(spec: TensorSpec, elements: bytes) -> list[str]:
    dtype = part_of(spec.dtype)
    return [kind for kind, mask in special_masks(dtype, np.frombuffer(elements, dtype.storage)).items() if mask.any()]


def special_masks(dtype: object, data: Array) -> dict[str, Array]:
    """Where the data has each kind of special value."""
    if isinstance(dtype, Integer):
        return {
            "an extreme": np.isin(values := dtype.widen(data), np.array(dtype.bounds, values.dtype))
            & (data != 0)
            & (dtype.bits > 8 or data.dtype != np.bool_)
        }
    if not isinstance(dtype, Float):
        return {}
    values = dtype.widen(data)
    return {
        "NaN": np.isnan(values),
        "+Inf": values == np.inf,
        "-Inf": values == -np.inf,
        "-0": (values == 0) & np.signbit(values),
        "a subnormal": np.abs(values) == dtype.ulp(np.zeros(())),
        "an extreme": np.abs(values) == dtype.bounds[1],
    }
