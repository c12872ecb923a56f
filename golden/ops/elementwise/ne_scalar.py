"""NeScalar: whether each element differs from the scalar `other`."""

import numpy as np

from opgold import declare
from opgold.declare import dtypes

from . import _comparisons
from ._values import NOT_310, NUMBERS

_DTYPES = declare.on_socs(NUMBERS, without=NOT_310, on_950=[dtypes.UINT64])

OPERATOR = _comparisons.with_scalar("ne_scalar", np.not_equal, "NotEqual", _DTYPES, _comparisons.out_table(_DTYPES))
