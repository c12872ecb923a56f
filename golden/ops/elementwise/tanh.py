"""Tanh: the hyperbolic tangent of each element."""

import numpy as np

from opgold import declare
from opgold.declare import FLOATS, socs

from ._values import WHOLE

OPERATOR = declare.unary(
    "tanh",
    api="aclnnTanh",
    in_place=True,
    dtypes=declare.on_socs((*FLOATS, *WHOLE), without=[socs.ASCEND310B, socs.ASCEND310P]),
    reference=lambda self: np.tanh(self),
    in_torch=lambda self: self.tanh(),
    rules=[declare.no_private_format(["self", "out"]), declare.same_format(["self", "out"])],
    ranges={"self": (-3, 3)},
    in_chunks=True,
    kernels=[declare.Node("y", declare.on_950(*FLOATS), type="Tanh")],
    notes=(
        "Unlike torch, the operator accepts neither float64 nor complex numbers.",
        "The result may have an error of up to 4 roundoffs of float32, relative to the result. That is the error of 1 "
        "- 2 / (exp(2x) + 1) at 0.6, where the kernel of ascend950 changes to a polynomial. A kernel that uses only "
        "that formula fails near zero.",
    ),
)
