import numpy as np

from opgold.declare import FLOATS, binary, on_socs

OPERATOR = binary(
    "hypot",
    api="aclnnHypot",
    in_place=True,
    dtypes=on_socs(FLOATS),
    value=lambda self, other: np.hypot(self, other),
    counterpart=lambda self, other: self.hypot(other),
    error=3,  # float32 roundoffs, relative to the result
)
