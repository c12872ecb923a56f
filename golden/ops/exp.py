"""Exp: e to the power of each element."""

import numpy as np

from opgold.golden.dtypes import BOOL, COMPLEX64, COMPLEX128, FLOAT64, INT64
from opgold.golden.errors import NotCoveredError
from opgold.golden.operator import Arguments, Kernel
from opgold.golden.ops._elementwise import FLOATS, on_socs, unary
from opgold.golden.rules import UNCHECKED
from opgold.golden.socs import ASCEND310B, ASCEND310P, ASCEND910


def _read(base: float = -1, scale: float = 1, shift: float = 0) -> Arguments:
    if (base, scale, shift) != (-1, 1, 0):
        raise NotCoveredError("aclnnExp has no base, scale or shift")
    return {}


OPERATOR = unary(
    "exp",
    api="aclnnExp",
    in_place=True,
    dtypes=on_socs((*FLOATS, FLOAT64, COMPLEX64, COMPLEX128, BOOL, INT64), without=[ASCEND310B, ASCEND310P, ASCEND910]),
    value=lambda self: np.exp(self),
    counterpart=lambda self: self.exp(),
    error=lambda result, roundoff: (5 if np.iscomplexobj(result) else 2) * roundoff * np.abs(result),
    may_flush=True,
    refusals={"out_dtype": UNCHECKED},
    ranges={"self": (-8, 8)},
    kernels=[Kernel("exp", {"x": "self"}, _read)],
    summary=__doc__,
    notes=(
        "Unlike torch, it takes no integers but int64 and bool.",
        "It may err by 2 roundoffs, relative to the result. A complex one gets 5, for the sine and the product.",
    ),
)
