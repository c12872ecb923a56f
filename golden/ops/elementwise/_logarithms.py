"""The logarithms to the bases e, 2 and 10."""

import math
from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import BoundedArray, Complex, DType, Operator, socs

from ._functions import if_complex
from ._values import NUMBERS

_NOTE = (
    "The result may have an error of up to {} roundoffs, relative to the result, also near 1. For a complex input, "
    "the modulus may be rounded too. A subnormal may be treated as 0."
)


def logarithm(function: np.ufunc, base: float = math.e, **rest: Any) -> Operator:
    name, is_natural = function.__name__, base == math.e

    def reference(self: BoundedArray, dtype: DType, roundoff: float) -> BoundedArray:
        result = if_complex(declare.bounded(np.log(self)), dtype, 3 * roundoff)
        if not is_natural:
            exact = declare.bounded(function(self.value), dtype=dtype)  # whole at a power of the base
            result = declare.either(exact, result * (1 / math.log(base)))
        is_subnormal = np.abs(self.value) < declare.results.arithmetic_of(dtype).smallest_normal
        if isinstance(dtype, Complex):
            return result.unspecified(is_subnormal)
        return result.allowing(np.where(is_subnormal, -np.inf, result.value))

    node = declare.Node("y", declare.on_950(*declare.FLOATS), in_tables=False)
    kernels = [declare.Kernel("log", {"x": "self"}, write=lambda: {"base": float(base)}, node=node)]
    return declare.unary(
        name,
        api=f"aclnn{name.capitalize()}",
        in_place=True,
        dtypes=declare.on_socs(NUMBERS, without=socs.BEFORE_A2),
        reference=reference,
        in_torch=lambda self: getattr(self, name)(),
        ranges={"self": (0, 9)},
        in_chunks=True,
        notes=(_NOTE.format(4 if is_natural else 6),),
        **{"kernels": kernels, **rest},
    )
