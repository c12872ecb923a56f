"""Minimum: the smaller of each pair of elements."""

import numpy as np

from ._extremes import extreme

OPERATOR = extreme("minimum", np.minimum)
