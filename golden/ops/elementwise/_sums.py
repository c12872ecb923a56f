"""Sums and differences with a factor `alpha`, of two tensors or of a tensor and a scalar."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import (
    Array,
    BoundedArray,
    Complex,
    DType,
    Integer,
    Number,
    Operator,
    Rule,
    TensorSpec,
    dtypes,
    torch,
)

from ._checks import ANY_OUT
from ._scalars import common, scalar
from ._values import held, intermediate, may_not_wrap

ROUNDING_NOTE = (
    "With alpha 1 the sum is rounded once. Otherwise alpha and the product may be rounded too: to float32 on "
    "ascend950, and to the inputs' dtype elsewhere."
)
SCALAR_NOTE = (
    "The scalar may be rounded to float32 on ascend950, and to the tensor's dtype elsewhere. An overflow of an 8-bit "
    "integer is judged only on ascend950."
)


@declare.rule("alpha is a whole number for integers and bool, and complex only for complex numbers")
def alpha_kind(self: TensorSpec, other: TensorSpec | Number, alpha: Number) -> bool:
    dtype = common(self, other)
    return isinstance(dtype, Complex) or isinstance(alpha, int if isinstance(dtype, Integer) else int | float)


def scaled_sum(
    name: str,
    *,
    sign: int = 1,
    reverse: bool = False,
    rectified: bool = False,
    scalars: Sequence[str] = (),
    rules: Sequence[Rule] = (),
    **rest: Any,
) -> Operator:
    """`self + sign * alpha * other`, or with `reverse` the same with the two swapped. `rectified` adds a ReLU."""

    def in_order(self: Any, other: Any) -> tuple[Any, Any]:
        return (other, self) if reverse else (self, other)

    def joined(kept: Any, scaled: Any, *, is_bool: bool = False) -> Any:
        return kept + scaled if sign > 0 else kept ^ scaled if is_bool else kept - scaled

    def last_step(total: Any) -> Any:
        return np.maximum(total, 0) if rectified else total

    def reference(self: BoundedArray, other: BoundedArray, alpha: Number, dtype: DType, soc: str) -> Any:
        kept, scaled = in_order(self, other)
        term = scaled if alpha == 1 else (held(alpha, dtype, soc) * scaled).cast(intermediate(dtype, soc))
        return last_step(joined(kept, term))

    def integer(self: Array, other: Array, alpha: int, dtype: DType) -> Any:
        (kept, scaled), is_bool = in_order(self, other), dtype == dtypes.BOOL
        factor = np.array(alpha != 0 if is_bool else alpha % 2**64).astype(dtype.storage)
        return last_step(joined(kept, scaled * factor, is_bool=is_bool))

    def undefined(self: Array, other: Array, alpha: complex, dtype: DType, soc: str) -> Array | bool:
        if not isinstance(dtype, Integer):
            return False
        kept, scaled = in_order(self, other)
        return may_not_wrap(joined(kept, alpha * scaled), dtype, soc) | may_not_wrap(alpha * scaled, dtype, soc)

    def in_torch(self: "torch.Tensor", other: "torch.Tensor", alpha: Any) -> Any:
        kept, scaled = in_order(self, other)
        total = joined(kept, scaled.mul(alpha).to(kept.dtype), is_bool=kept.dtype == torch.bool)
        return total.relu() if rectified else total

    return (declare.unary if scalars else declare.binary)(
        name,
        attributes=[*map(scalar, scalars), scalar("alpha", 1)],
        scalars=scalars,
        reference=reference,
        integer=integer,
        in_torch=in_torch,
        undefined=undefined,
        rules=[alpha_kind, *rules],
        in_chunks=True,
        **{"api": f"aclnn{name.capitalize()}", "statuses": ANY_OUT, **rest},
    )
