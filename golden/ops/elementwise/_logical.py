"""What the logical operators share: each input is first cast to bool."""

from collections.abc import Sequence
from typing import Any

from opgold import declare
from opgold.declare import Complex, DType, Integer, Number, dtypes


def half_zeros(dtype: DType) -> Sequence[Number]:
    """The others become 0 in a narrower dtype, or have no real part."""
    if isinstance(dtype, Integer):
        least, greatest = dtype.bounds
        return 0, 0, 0, 1, greatest // 2 + 1, least or greatest
    return (
        (0, 0, 0, 1, 1j, -0.5)
        if isinstance(dtype, Complex)
        else (0, 0, -0.0, 1, -0.5, 1e-4 if dtype == dtypes.FLOAT16 else 1e-30)
    )


def kernel(type: str, *others: DType, inputs: int = 2, **rest: Any) -> declare.NameMap:
    """For bool and `others`. The function casts the rest."""
    table = (dtypes.BOOL, *others)
    node = declare.Node(
        "y", declare.on_950(*table), type=type, checks={"broadcast": True} if inputs > 1 else {}, **rest
    )
    ports = {"x1": "self", "x2": "other"} if inputs > 1 else {"x": "self"}
    not_exported = {"the function casts self to bool first": lambda self: self.dtype not in table}
    return declare.NameMap(declare.snake_case(type), ports, not_exported=not_exported, node=node)


OF_TRUTHS: dict[str, Any] = {"promotion": lambda: dtypes.BOOL, "among": half_zeros}
NOTE = "An element is true unless it is 0, so NaN is true. Without a `range`, half of the data is 0."
