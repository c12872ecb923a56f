"""GeTensor: whether each element of `self` is at least the corresponding element of `other`."""

import numpy as np

from opgold import declare
from opgold.declare import socs

from . import _checks, _comparisons
from ._values import REALS, WIDE_UNSIGNED

_DTYPES = declare.on_socs((*REALS, *WIDE_UNSIGNED), without=[socs.ASCEND310B])
_OUTS = declare.on_socs(_comparisons.EVERY_OUT, without=[socs.ASCEND310B])
_STATUSES = dict.fromkeys(("dtype", "other_dtype"), _checks.unless_promoted(_DTYPES))
_STATUSES["out_dtype"] = _checks.unless_bfloat16("out")

OPERATOR = _comparisons.of_tensors("ge", np.greater_equal, "GreaterEqual", _DTYPES, _OUTS, _STATUSES)
