"""The factors of an elementwise operator."""

import inspect
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, Literal

from opgold.golden.spec.fields import DTypeName, Range, Rank, Shape
from opgold.golden.spec.input_specs import random_tensor
from opgold.golden.spec.operator import Arguments, Attribute
from opgold.golden.tensor.dtypes import FLOAT32
from opgold.golden.tensor.number_types import DType, Integer
from opgold.golden.tensor.shapes import with_rank
from opgold.golden.tensor.tensors import TensorSpec

Broadcast = Literal["none", "scalar", "row", "column", "self_scalar", "self_row", "self_column", "alternating"]
Ranges = Mapping[str, tuple[float, float]]

_MIXED_INTEGERS = 100  # stays finite in any float that it is promoted to
_OUT = "`out_dtype` asks for a cast of the result, except in place."
_BROADCAST = (
    "`shape` is that of out. With `broadcast`, the second input is a scalar, a row (the last axis alone) or a column "
    "(the last axis is 1); or self is; or they have 1 on alternating axes. `range` is for self alone."
)


def builder(
    inputs: Sequence[str], attributes: Sequence[Attribute], supported: Collection[DType], ranges: Ranges
) -> Callable[..., Arguments]:
    """Each attribute is a factor too."""
    second = inputs[1] if len(inputs) > 1 else None

    def tensor(name: str, dtype: DType, shape: Shape, bounds: Range | None, *, mixed: bool) -> TensorSpec:
        return random_tensor(
            dtype, shape, bounds or _default_range(dtype, ranges.get(name), mixed=mixed), tuple(supported)
        )

    def build(**given: Any) -> Arguments:
        factors = defaults | given
        dtype, shape = factors["dtype"], with_rank(factors["shape"], factors["rank"])
        shapes = _shapes(shape, factors.get("broadcast", "none"))
        # Beside an unsupported dtype, a supported one leaves only the check of self to refuse the call.
        second_dtype = factors.get(f"{second}_dtype") or (dtype if dtype in supported else FLOAT32)
        mixed = second_dtype != dtype
        arguments = {each.name: factors[each.name] for each in attributes}
        arguments["self"] = tensor("self", dtype, shapes[0], factors["range"], mixed=mixed)
        if second:
            arguments[second] = tensor(second, second_dtype, shapes[1], factors[f"{second}_range"], mixed=mixed)
        if factors["out_dtype"] and not factors.get("in_place"):
            arguments["out"] = {"dtype": factors["out_dtype"]}
        return arguments

    empty = inspect.Parameter.empty
    declared: list[tuple[str, Any, Any]] = [("dtype", DTypeName, empty), ("shape", Shape, empty)]
    declared += [("rank", Rank | None, None), ("range", Range | None, None)]
    if second:
        declared += [("broadcast", Broadcast, "none"), (f"{second}_dtype", DTypeName | None, None)]
        declared += [(f"{second}_range", Range | None, None)]
    declared += [("out_dtype", DTypeName | None, None)]
    declared += [(each.name, each.type, empty if each.is_required else each.default) for each in attributes]
    defaults = {name: default for name, _, default in declared if default is not empty}
    build.__annotations__ = {name: annotation for name, annotation, _ in declared}
    build.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
            for name, annotation, default in declared
        ]
    )
    build.__doc__ = f"{_BROADCAST} {_OUT}" if second else _OUT
    return build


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
