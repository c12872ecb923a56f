"""Floor: each element, rounded down."""

import numpy as np

from opgold import declare
from opgold.declare import dtypes

from ._functions import rounding
from ._values import ALL_FLOATS, NOT_310, float_node

OPERATOR = rounding(
    "floor",
    lambda self: np.floor(self),
    declare.on_socs((*ALL_FLOATS, *dtypes.INTEGERS), without=NOT_310),
    rules=[declare.no_private_format(["self", "out"])],
    kernels=[float_node("Floor")],
)
