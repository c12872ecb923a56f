"""NeTensor: whether each element of `self` differs from the corresponding element of `other`."""

import numpy as np

from opgold import declare
from opgold.declare import dtypes

from . import _comparisons
from ._values import NOT_310, NUMBERS

_DTYPES = declare.on_socs(NUMBERS, without=NOT_310, on_950=[dtypes.UINT64])

OPERATOR = _comparisons.of_tensors(
    "ne", np.not_equal, "NotEqual", _DTYPES, _comparisons.out_table(_DTYPES), _comparisons.AFTER_EMPTY
)
