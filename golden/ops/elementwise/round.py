"""Round: each element, rounded to the nearest whole number, with ties to even."""

from opgold import declare
from opgold.declare import FLOATS, dtypes

from ._functions import rounding
from ._values import ALL_FLOATS, NOT_310

_NODE = declare.Node("y", declare.on_950(*FLOATS, dtypes.INT32))

OPERATOR = rounding(
    "round",
    lambda self: self.round(),
    declare.on_socs((*ALL_FLOATS, dtypes.INT32, dtypes.INT64), without=NOT_310),
    rules=[declare.no_private_format(["self", "out"])],
    kernels=[declare.NameMap("round", {"x": "self"}, fixed={"decimals": 0}, node=_NODE)],
)
