"""LtTensor: whether each element of `self` is less than the corresponding element of `other`."""

import numpy as np

from opgold import declare
from opgold.declare import socs

from . import _comparisons
from ._values import REALS, WIDE_UNSIGNED

_DTYPES = declare.on_socs((*REALS, *WIDE_UNSIGNED), without=[socs.ASCEND310P])

OPERATOR = _comparisons.of_tensors("lt", np.less, "Less", _DTYPES, _comparisons.out_table(_DTYPES))
