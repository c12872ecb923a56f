"""GtScalar: whether each element is greater than the scalar `other`."""

import numpy as np

from opgold import declare
from opgold.declare import socs

from . import _comparisons
from ._values import REALS, WIDE_UNSIGNED

_DTYPES = declare.on_socs(REALS, without=[socs.ASCEND310B], on_950=WIDE_UNSIGNED)
_OUTS = declare.on_socs(_comparisons.EVERY_OUT, without=[socs.ASCEND310B])

OPERATOR = _comparisons.with_scalar("gt_scalar", np.greater, "Greater", _DTYPES, _OUTS, widens=True)
