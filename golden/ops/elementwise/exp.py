"""Exp: e to the power of each element."""

import numpy as np

from opgold import declare
from opgold.declare import FLOATS, BoundedArray, DType, dtypes, socs

from ._values import FLOAT_NODE

_DTYPES = (*FLOATS, dtypes.FLOAT64, dtypes.COMPLEX64, dtypes.COMPLEX128, dtypes.BOOL, dtypes.INT64)


def _built_in(self: BoundedArray, dtype: DType, roundoff: float) -> BoundedArray:
    if isinstance(dtype, declare.Complex):
        return declare.exp(self)
    value = np.exp(self.value)
    return declare.bounded(value, 2 * roundoff * value + (value > 0) * 2.0**-149, dtype=dtype).flushed()


OPERATOR = declare.unary(
    "exp",
    api="aclnnExp",
    in_place=True,
    dtypes=declare.on_socs(_DTYPES, without=socs.BEFORE_A2),
    reference=lambda self: np.exp(self),
    built_in_reference=_built_in,
    in_torch=lambda self: self.exp(),
    statuses={"out_dtype": declare.UNCHECKED},
    ranges={"self": (-8, 8)},
    in_chunks=True,
    kernels=[declare.NameMap("exp", {"x": "self"}, fixed={"base": -1, "scale": 1, "shift": 0}, node=FLOAT_NODE)],
    notes=(
        "Unlike torch, the operator accepts no integer dtypes except int64 and bool.",
        "A kernel may compute exp2(x log2 e), and so have an error of up to 2 + 1.5 |x| roundoffs, relative to the "
        "result. CANN's own kernel is allowed only 2. A complex result is allowed 3 more, for the sine and the "
        "product.",
    ),
)
