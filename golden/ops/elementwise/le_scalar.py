"""LeScalar: whether each element is at most the scalar `other`."""

import numpy as np

from opgold import declare
from opgold.declare import dtypes, socs

from . import _comparisons
from ._values import REALS

_DTYPES = declare.on_socs(REALS, without=[socs.ASCEND310B], on_950=[dtypes.UINT16, dtypes.UINT64])
_OUTS = _comparisons.out_table(_DTYPES, before_950=[dtypes.UINT16])

OPERATOR = _comparisons.with_scalar("le_scalar", np.less_equal, "LessEqual", _DTYPES, _OUTS)
