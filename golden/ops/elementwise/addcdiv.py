"""Addcdiv: `self + value * tensor1 / tensor2` element by element."""

from opgold import declare
from opgold.declare import FLOATS, Integer, TensorSpec, dtypes

from ._scalars import real
from ._scaled_terms import scaled_term
from ._values import ALL_FLOATS, NOT_310


@declare.rule("an input is a float", declare.UNCHECKED, needs=["dtype", "tensor1_dtype", "tensor2_dtype"])
def not_all_integers(self: TensorSpec, tensor1: TensorSpec, tensor2: TensorSpec) -> bool:
    return not all(isinstance(each.dtype, Integer) for each in (self, tensor1, tensor2))


OPERATOR = scaled_term(
    "addcdiv",
    lambda left, right: left / right,
    FLOATS,
    dtypes=declare.on_socs((*ALL_FLOATS, dtypes.INT64), without=NOT_310),
    rules=[real("value"), not_all_integers],
    ranges={"tensor2": (0.1, 4)},
    notes=(
        "The function accepts three inputs of int64, but no source says how it divides them, and torch rejects them.",
        "Upstream's golden.py computes float64 in float32.",
    ),
)
