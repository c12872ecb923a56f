"""Addcmul: `self + value * tensor1 * tensor2` element by element."""

import numpy as np

from opgold import declare
from opgold.declare import FLOATS, Array, DType, Integer, Number, TensorSpec, dtypes

from ._scaled_terms import scaled_term
from ._values import ALL_FLOATS, KERNEL_INTEGERS, NOT_310, outside


@declare.rule("value is not complex, and is a whole number for integers", declare.UNCHECKED)
def value_kind(self: TensorSpec, tensor1: TensorSpec, tensor2: TensorSpec, value: Number) -> bool:
    are_whole = all(isinstance(each.dtype, Integer) for each in (self, tensor1, tensor2))
    return isinstance(value, int if are_whole else int | float)


def _integer(self: Array, tensor1: Array, tensor2: Array, value: int) -> Array:
    return np.asarray(self + tensor1 * tensor2 * np.array(value % 2**64).astype(self.dtype))


def _undefined(self: Array, tensor1: Array, tensor2: Array, value: int, dtype: DType) -> Array | bool:
    return isinstance(dtype, Integer) and dtype.bits == 8 and outside(self + value * tensor1 * tensor2, dtype)


OPERATOR = scaled_term(
    "addcmul",
    lambda left, right: left * right,
    (*FLOATS, dtypes.INT32),
    dtypes=declare.on_socs((*ALL_FLOATS, *KERNEL_INTEGERS, dtypes.INT64), without=NOT_310),
    integer=_integer,
    undefined=_undefined,
    rules=[declare.no_private_format(["self", "tensor1", "tensor2", "out"]), value_kind],
    notes=(
        "Integers wrap around. An overflow of an 8-bit integer is not judged, as no kernel for such integers is "
        "published.",
    ),
)
