"""What the mean squared errors share, of all elements and along the first axis."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from opgold import declare
from opgold.declare import Arguments, BoundedArray, DType, DTypeName, Range, Shape, Tensor, TensorSpec, dtypes

from . import _losses

PORTS = {"predict": "self", "label": "target"}


def shape_of(self: TensorSpec, target: TensorSpec) -> Shape | None:
    return declare.shapes.broadcast_shape(self.shape, target.shape)


@declare.rule("self and target broadcast")
def broadcast(self: TensorSpec, target: TensorSpec) -> bool:
    return shape_of(self, target) is not None


def promoted(one: DType, other: DType) -> DType:
    return one if one == other else dtypes.FLOAT32


def squares(self: Tensor, target: Tensor) -> BoundedArray:
    difference = declare.bounded(self) - target
    return difference * difference


def _work(self: TensorSpec, target: TensorSpec) -> int:
    """The squares can be far more than the elements of all tensors."""
    return self.size + target.size + math.prod(shape_of(self, target) or ())


def write_row(self: TensorSpec, target: TensorSpec, reduction: int, out: TensorSpec) -> Arguments:
    if not (self.size and self.shape == target.shape and self.dtype == target.dtype == out.dtype):
        raise declare.NotCoveredError("the API casts or broadcasts for mse_loss")
    return {"reduction": _losses.REDUCTIONS[reduction]}


def _factors(
    dtype: DType,
    shape: Shape,
    range: Range | None,
    target_dtype: DTypeName | None = None,
    target_shape: Shape | None = None,
) -> Arguments:
    """target has the same properties as self, unless its own factors say otherwise."""
    lengths = shape if target_shape is None else target_shape
    return {"target": declare.random_tensor(target_dtype or dtype, lengths, range, dtypes.FLOATS)}


def operator(
    api: str, reduced: Callable[[Shape], Shape], notes: Sequence[str], **more: Any
) -> Callable[..., declare.Declaration]:
    """`reduced` gives the shape of a mean or a sum from that of the squares."""

    def out(self: TensorSpec, target: TensorSpec, reduction: int, soc: str) -> TensorSpec:
        dtype, shape = promoted(self.dtype, target.dtype), shape_of(self, target) or self.shape
        return TensorSpec(
            dtype if dtype in _losses.DTYPES[soc] else dtypes.FLOAT32, reduced(shape) if reduction else shape
        )

    return declare.operator(
        aclnn=f"{api}(aclTensor *self, aclTensor *target, int64_t reduction, aclTensor *out)",
        inputs={"self": declare.tensor(dtypes=_losses.DTYPES), "target": declare.tensor()},
        outputs={"out": declare.tensor(out, free_dtype=True, needs=[broadcast])},
        rules=[
            declare.dtype_supported("target", _losses.DTYPES, or_like="self"),
            declare.rank_at_most(["self", "target"]),
            _losses.REDUCTION_RANGE,
            broadcast,
        ],
        accuracy="sum",
        factors=_factors,
        work=_work,
        notes=(
            _losses.NOTE,
            "The result is rounded to the promoted dtype of the inputs before it is cast to the dtype of `out`.",
            *notes,
        ),
        **more,
    )
