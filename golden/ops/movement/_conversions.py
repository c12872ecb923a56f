"""Copies that may convert on the way, as the APIs do with a cast before or after their kernel."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from opgold import declare
from opgold.declare import Array, DType, MaskedResult, Number, Tensor, casts, dtypes, torch

NOTE = "The result is compared bit for bit. An element whose dtype changes is converted as by the operator `cast`."
_USUAL = (*dtypes.BASIC, dtypes.BFLOAT16, dtypes.FLOAT64, dtypes.COMPLEX64)


def is_usual(source: DType, target: DType) -> bool:
    """No conversion, or one between everyday dtypes that does not go down from complex to float to integer to bool."""
    return source == target or (source in _USUAL and target in _USUAL and declare.can_cast(source, target))


def through(tensor: Tensor, common: DType, target: DType, soc: str) -> MaskedResult:
    """First to the common dtype of an operator's inputs, and then to that of its output."""
    if common in (tensor.dtype, target):
        return casts.cast(tensor, target, soc)
    between = casts.cast(tensor, common, soc)
    result = casts.cast(Tensor(common, between.elements), target, soc)
    if between.alternative is not None:
        result = replace(result, alternative=casts.cast(Tensor(common, between.alternative), target, soc).elements)
    return replace(result, undefined=between.undefined | result.undefined)


def scalar(value: Number) -> Tensor:
    spec = declare.scalars.as_passed(value)
    return Tensor(spec.dtype, spec.elements().reshape(()))


def moved(move: Callable[..., Array], *parts: MaskedResult) -> MaskedResult:
    """`move` takes an array for each part, and only selects or rearranges their elements, or adds zeros."""
    nans = [np.zeros_like(each.undefined) if each.any_nan is None else each.any_nan for each in parts]
    others = [each.elements if each.alternative is None else each.alternative for each in parts]
    return MaskedResult(
        move(*(each.elements for each in parts)),
        move(*(each.undefined for each in parts)),
        move(*nans) if any(each.any_nan is not None for each in parts) else None,
        move(*others) if any(each.alternative is not None for each in parts) else None,
    )


def chosen(mask: Tensor, if_true: MaskedResult, if_false: MaskedResult) -> MaskedResult:
    def pick(first: Array, second: Array) -> Array:
        return np.where(mask.data != 0, first, second)

    return moved(pick, if_true, if_false)


def _carried(values: "torch.Tensor", dtype: DType) -> "torch.Tensor":
    """As integers of the same width, like a copied input. The backend rounds to an 8-bit float."""
    if isinstance(dtype, declare.Minifloat) or dtype.bits > 64:
        return values
    return values.view(getattr(torch, f"int{dtype.bits}"))


def torch_converted(bits: "torch.Tensor", source: DType, *targets: DType) -> "torch.Tensor":
    """A copied input, cast to each of these dtypes in turn."""
    for target in targets:
        if target != source:
            bits, source = _carried(declare.torch_cast(declare.torch_values(bits, source), target), target), target
    return bits


def torch_scalar(value: Number, dtype: DType) -> "torch.Tensor":
    return _carried(declare.torch_cast(declare.torch_from_numpy(np.array(value)), dtype), dtype)
