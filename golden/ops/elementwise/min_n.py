"""MinN: the smallest of the elements that any number of tensors have at each position."""

import numpy as np

from opgold import declare

from ._lists import extreme_of_all

OPERATOR = extreme_of_all("min", np.minimum)


HISTORY = [declare.added_check("9.0.0", "one_dtype", "out_dtype")]
