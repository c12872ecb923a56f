"""MinDim: along one axis, the first smallest element and its index."""

from ._with_values import extreme_with_index

OPERATOR = extreme_with_index("min")
