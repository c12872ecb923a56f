"""EqTensor: whether each element of `self` equals the corresponding element of `other`."""

import numpy as np

from opgold import declare
from opgold.declare import dtypes, socs

from . import _checks, _comparisons
from ._values import NOT_310, NUMBERS

_DTYPES = declare.on_socs(NUMBERS, without=NOT_310, on_950=[dtypes.UINT64])
_DTYPES[socs.ASCEND910] += (dtypes.UINT32, dtypes.UINT64)
_STATUSES = dict.fromkeys(("dtype", "other_dtype"), _checks.unless_promoted(_DTYPES))

OPERATOR = _comparisons.of_tensors("eq", np.equal, "Equal", _DTYPES, _comparisons.out_table(_DTYPES), _STATUSES)
