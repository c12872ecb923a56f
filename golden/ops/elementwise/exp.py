"""Exp: e to the power of each element."""

import numpy as np

from opgold.golden.ops.elementwise._elementwise import unary
from opgold.golden.spec.operator import Arguments, Kernel
from opgold.golden.spec.rules import UNCHECKED
from opgold.golden.spec.socs import ASCEND310B, ASCEND310P, ASCEND910, on_socs
from opgold.golden.tensor.dtypes import BOOL, COMPLEX64, COMPLEX128, FLOAT64, FLOATS, INT64
from opgold.system.errors import NotCoveredError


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
    in_torch=lambda self: self.exp(),
    error=lambda result, roundoff: (5 if np.iscomplexobj(result) else 2) * roundoff * np.abs(result),
    may_flush=True,
    statuses={"out_dtype": UNCHECKED},
    ranges={"self": (-8, 8)},
    kernels=[Kernel("exp", {"x": "self"}, _read)],
    summary=__doc__,
    notes=(
        "Unlike torch, it takes no integers but int64 and bool.",
        "It may err by 2 roundoffs, relative to the result. A complex one gets 5, for the sine and the product.",
    ),
)
