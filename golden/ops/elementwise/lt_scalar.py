"""LtScalar: whether each element is less than the scalar `other`."""

import numpy as np

from opgold import declare
from opgold.declare import socs

from . import _comparisons
from ._values import REALS, WIDE_UNSIGNED

_DTYPES = declare.on_socs(REALS, without=[socs.ASCEND310P], on_950=WIDE_UNSIGNED)
_OUTS = _comparisons.out_table(_DTYPES, before_950=WIDE_UNSIGNED)
_STATUSES = {"promotion": declare.unchecked_if("before ascend950", lambda soc: soc != socs.ASCEND950)}

OPERATOR = _comparisons.with_scalar("lt_scalar", np.less, "Less", _DTYPES, _OUTS, statuses=_STATUSES)
