"""EqScalar: whether each element equals the scalar `other`."""

import numpy as np

from opgold import declare
from opgold.declare import dtypes, socs

from . import _checks, _comparisons
from ._values import NOT_310, NUMBERS

_DTYPES = declare.on_socs(NUMBERS, without=NOT_310, on_950=[dtypes.UINT64])
_OUTS = {**_comparisons.out_table(_DTYPES), socs.ASCEND910: (*_DTYPES[socs.ASCEND910], dtypes.UINT32, dtypes.UINT64)}

OPERATOR = _comparisons.with_scalar(
    "eq_scalar", np.equal, "Equal", _DTYPES, _OUTS, statuses={"dtype": _checks.unless_promoted(_DTYPES)}
)
