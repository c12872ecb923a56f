"""The constants of gelu's tanh form."""

import math

SLOPE, CUBIC = math.sqrt(8 / math.pi), 0.044715
SUM_ROUNDOFFS = 5  # of 1 + erf, or 1 + tanh
