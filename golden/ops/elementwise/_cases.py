"""The factors of an elementwise operator."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Literal

from opgold import declare
from opgold.declare import Arguments, DType, DTypeName, Integer, Range, Rank, Shape, TensorSpec, by_name, dtypes

from ._parts import Parts

Smaller = Literal["none", "scalar", "row", "column"]
Broadcast = Literal["none", "scalar", "row", "column", "self_scalar", "self_row", "self_column", "alternating"]

_MIXED_INTEGERS = 100  # stays finite in any float that it is promoted to
_OUT = "`out_dtype` asks for a cast of the result, except in place."
_BROADCAST = (
    "`shape` is the shape of out. `broadcast` makes the second input a scalar, a row (only the last axis) or a column "
    "(the last axis is 1). It can also make self such a tensor, or give both inputs the length 1 on alternating axes. "
    "`range` applies to self only."
)


def builder(parts: Parts) -> Callable[..., Arguments]:
    """Each attribute is a factor too."""
    first, *others = parts.inputs

    def tensor(name: str, dtype: DType, shape: Shape, bounds: Range | None, *, mixed: bool) -> TensorSpec:
        if parts.among and not bounds and dtype in parts.supported:
            return TensorSpec(dtype, shape, _among(parts.among, dtype))
        bounds = bounds or _default_range(dtype, (parts.ranges or {}).get(name), mixed=mixed)
        return declare.random_tensor(dtype, shape, bounds, parts.supported)

    def call(factors: Arguments) -> Arguments:
        dtype, shape = factors["dtype"], declare.with_rank(factors["shape"], factors["rank"])
        shapes = list(_shapes(shape, factors.get("broadcast", "none")))
        shapes += [_shapes(shape, factors.get(f"{name}_broadcast", "none"))[1] for name in others[1:]]
        # Beside an unsupported dtype, a supported one leaves only the check of self to refuse the call.
        usual = dtype if dtype in parts.supported else supported_one(parts)
        typed = {name: factors[f"{name}_dtype"] or usual for name in others}
        mixed = any(each != dtype for each in typed.values())
        arguments = {each.name: factors[each.name] for each in parts.all_attributes}
        arguments[first] = tensor(first, dtype, shapes[0], factors["range"], mixed=mixed)
        for name, own_shape in zip(others, shapes[1:], strict=False):
            arguments[name] = tensor(name, typed[name], own_shape, factors[f"{name}_range"], mixed=mixed)
        arguments |= {name: None for name in parts.optional if not factors[name]}
        if factors["out_dtype"] and not factors.get("in_place"):
            arguments["out"] = {"dtype": factors["out_dtype"]}
        return arguments

    factor = by_name.parameter
    factors = [factor("dtype", DTypeName), factor("shape", Shape)]
    factors += [factor("rank", Rank | None, None), factor("range", Range | None, None)]
    for at, name in enumerate(others):
        factors += [factor(f"{name}_broadcast", Smaller, "none") if at else factor("broadcast", Broadcast, "none")]
        factors += [factor(f"{name}_dtype", DTypeName | None, None), factor(f"{name}_range", Range | None, None)]
    factors += [factor("out_dtype", DTypeName | None, None)]
    factors += [factor(name, declare.Flag, True) for name in parts.optional]
    for each in parts.all_attributes:
        kind = each.type | None if each.optional else each.type
        factors += [factor(each.name, kind) if each.is_required else factor(each.name, kind, each.default)]
    return by_name.function_of(
        "build", factors, call, doc=f"{_BROADCAST.replace(' self ', f' {first} ')} {_OUT}" if others else _OUT
    )


@cache
def _among(values: Callable[[DType], Sequence[declare.Number]], dtype: DType) -> declare.fills.Among:
    return declare.fills.among(dtype, values(dtype))


def supported_one(parts: Parts) -> DType:
    return dtypes.FLOAT32 if parts.reference or parts.value or parts.predicate else parts.supported[0]


def _default_range(dtype: DType, declared: tuple[float, float] | None, *, mixed: bool) -> Range | None:
    """Integers get half of their bits, so that a product fits."""
    if not isinstance(dtype, Integer):
        return declared
    least, greatest = dtype.bounds
    reach = min(math.isqrt(greatest), _MIXED_INTEGERS if mixed else greatest)
    low, high = declared or (-reach, reach)
    return max(math.ceil(low), least), min(math.floor(high), greatest)


def _shapes(shape: Shape, broadcast: Broadcast) -> tuple[Shape, Shape]:
    if broadcast == "alternating":
        even, odd = (tuple(1 if at % 2 == side else length for at, length in enumerate(shape)) for side in (0, 1))
        return even, odd
    smaller = {"none": shape, "scalar": (), "row": shape[-1:], "column": (*shape[:-1], 1)[: len(shape)]}
    return (smaller[broadcast[5:]], shape) if broadcast.startswith("self_") else (shape, smaller[broadcast])
