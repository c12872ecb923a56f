"""Ceil: each element, rounded up."""

import numpy as np

from opgold import declare
from opgold.declare import socs

from ._functions import rounding
from ._values import ALL_FLOATS, float_node

OPERATOR = rounding(
    "ceil",
    lambda self: np.ceil(self),
    declare.on_socs(ALL_FLOATS, without=[socs.ASCEND310B]),
    kernels=[float_node("Ceil")],
)
