"""LeTensor: whether each element of `self` is at most the corresponding element of `other`."""

import numpy as np

from opgold import declare
from opgold.declare import dtypes, socs

from . import _comparisons
from ._values import REALS

_DTYPES = declare.on_socs((*REALS, dtypes.UINT16), without=[socs.ASCEND310B], on_950=[dtypes.UINT64])

OPERATOR = _comparisons.of_tensors(
    "le", np.less_equal, "LessEqual", _DTYPES, _comparisons.out_table(_DTYPES), _comparisons.AFTER_EMPTY
)
