"""Tanh: the hyperbolic tangent of each element."""

import numpy as np

from opgold.golden.ops.elementwise._elementwise import WHOLE, unary
from opgold.golden.spec.constraints import no_private_format
from opgold.golden.spec.rules import INVALID, Rule
from opgold.golden.spec.socs import ASCEND310B, ASCEND310P, on_socs
from opgold.golden.tensor.dtypes import FLOATS

same_format = Rule("same_format", "out has the format of self", lambda self, out: self.format == out.format, INVALID)

OPERATOR = unary(
    "tanh",
    api="aclnnTanh",
    in_place=True,
    dtypes=on_socs((*FLOATS, *WHOLE), without=[ASCEND310B, ASCEND310P]),
    value=lambda self: np.tanh(self),
    in_torch=lambda self: self.tanh(),
    error=4,
    may_flush=True,
    rules=[no_private_format(["self", "out"]), same_format],
    ranges={"self": (-3, 3)},
    kernels=["tanh"],
    summary=__doc__,
    notes=(
        "Unlike torch, it takes neither float64 nor complex numbers.",
        "It may err by 4 roundoffs of float32, relative to the result: what 1 - 2 / (exp(2x) + 1) loses at 0.6, "
        "where the kernel of ascend950 changes to a polynomial. That formula alone fails near zero.",
    ),
)
