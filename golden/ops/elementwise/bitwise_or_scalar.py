"""BitwiseOrScalar: the OR of the bits of each integer and of the scalar `other`."""

import numpy as np

from opgold import declare
from opgold.declare import dtypes

from ._bitwise import with_scalar
from ._values import WIDE_UNSIGNED

OPERATOR = with_scalar(np.bitwise_or, WIDE_UNSIGNED, dtypes.INTEGERS)


HISTORY = [declare.added_dtypes("9.1.0", "self", [dtypes.UINT32, dtypes.UINT64])]
