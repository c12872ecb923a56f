"""GeScalar: whether each element is at least the scalar `other`."""

import numpy as np

from opgold import declare
from opgold.declare import socs

from . import _checks, _comparisons
from ._values import REALS, WIDE_UNSIGNED

_DTYPES = declare.on_socs(REALS, without=[socs.ASCEND310B], on_950=WIDE_UNSIGNED)
_OUTS = declare.on_socs(_comparisons.EVERY_OUT, without=[socs.ASCEND310B])
_STATUSES = {"dtype": _checks.unless_bfloat16("self"), "out_dtype": _checks.unless_bfloat16("out")}

OPERATOR = _comparisons.with_scalar(
    "ge_scalar", np.greater_equal, "GreaterEqual", _DTYPES, _OUTS, widens=True, statuses=_STATUSES
)
