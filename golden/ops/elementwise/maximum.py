"""Maximum: the greater of each pair of elements."""

import numpy as np

from ._extremes import extreme

OPERATOR = extreme("maximum", np.maximum)
