"""Sigmoid: `1 / (1 + exp(-x))` for each element."""

import numpy as np

from opgold import declare
from opgold.declare import socs

from ._functions import BY_LIST, IN_OUT_NOTE, in_dtype_of_out
from ._values import NUMBERS, float_node

OPERATOR = declare.unary(
    "sigmoid",
    api="aclnnSigmoid",
    in_place=True,
    dtypes=declare.on_socs(NUMBERS, without=[socs.ASCEND310B]),
    computed_in=in_dtype_of_out,
    reference=lambda self: 1 / (1 + np.exp(-self)),
    in_torch=lambda self: self.sigmoid(),
    statuses=BY_LIST,
    ranges={"self": (-8, 8)},
    in_chunks=True,
    kernels=[float_node("Sigmoid")],
    notes=(
        "The error bound comes from the formula, which the kernel of ascend950 follows. So (1 + tanh(x / 2)) / 2 "
        "fails for negative x.",
        IN_OUT_NOTE,
        "Upstream's golden.py computes float16 in float16, and so exceeds the error bound that its kernel meets.",
    ),
)
