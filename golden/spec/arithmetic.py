"""How the device computes, where that is a choice: a property of each case, which its golden follows."""

import numpy as np

from opgold.golden.spec.fields import Record
from opgold.golden.spec.socs import ASCEND310B, ASCEND310P, ASCEND910, ASCEND950
from opgold.golden.tensor.number_types import Array, Complex, Float
from opgold.golden.tensor.tensors import Tensor
from opgold.system.errors import InputError
from opgold.system.mapped import converted

ALWAYS_SATURATING = (ASCEND310B, ASCEND310P, ASCEND910)


class Arithmetic(Record):
    hf32: bool | None = None  # whether float32 products are taken in HF32; None leaves it to the attributes
    saturation: bool = False  # an overflow gives the largest value, and NaN gives 0


def saturates(soc: str, *, asked: bool) -> bool:
    if asked and soc == ASCEND950:
        raise InputError(f"{soc} has no saturation mode; give another --soc, or leave out --saturation")
    return asked or soc in ALWAYS_SATURATING


def saturated(tensor: Tensor) -> Tensor:
    """What saturation mode makes of a computed result."""
    dtype = tensor.dtype
    if not isinstance(dtype, Float | Complex):
        return tensor

    def convert(piece: Array) -> Array:
        return (
            dtype.round(clamped(dtype.widen(piece), dtype.bounds[1]))
            if isinstance(dtype, Float)
            else np.nan_to_num(piece)
        )

    return Tensor(dtype, converted(tensor.data.ravel(), convert).reshape(tensor.shape))


def clamped(values: Array, largest: float) -> Array:
    return np.asarray(np.clip(np.where(np.isnan(values), 0, values), -largest, largest))
