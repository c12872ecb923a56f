"""MaxN: the largest of the elements that any number of tensors have at each position."""

import numpy as np

from ._lists import extreme_of_all

OPERATOR = extreme_of_all("max", np.maximum)
