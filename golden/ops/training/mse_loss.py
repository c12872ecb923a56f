"""MseLoss: the square of `self` less `target`, for each element or as their mean or sum."""

from opgold import declare
from opgold.declare import Arguments, BoundedArray, DType, DTypeName, Range, Shape, Tensor, TensorSpec, dtypes, torch

from . import _losses


def _broadcast(self: TensorSpec, target: TensorSpec) -> Shape | None:
    rank = max(self.rank, target.rank)
    pairs = list(zip(*((1,) * (rank - each.rank) + each.shape for each in (self, target)), strict=True))
    fits = all(one == other or 1 in (one, other) for one, other in pairs)
    return tuple(other if one == 1 else one for one, other in pairs) if fits else None


@declare.rule("self and target broadcast")
def broadcast(self: TensorSpec, target: TensorSpec) -> bool:
    return _broadcast(self, target) is not None


def _promoted(one: DType, other: DType) -> DType:
    return one if one == other else dtypes.FLOAT32


def _out(self: TensorSpec, target: TensorSpec, reduction: int, soc: str) -> TensorSpec:
    dtype, shape = _promoted(self.dtype, target.dtype), _broadcast(self, target) or self.shape
    return TensorSpec(dtype if dtype in _losses.DTYPES[soc] else dtypes.FLOAT32, () if reduction else shape)


def _read(out: TensorSpec, reduction: str = "mean") -> Arguments:
    """A row may give one element the shape [1], which the API refuses."""
    if reduction not in _losses.REDUCTIONS:
        raise declare.NotCoveredError(f"it takes no reduction of {reduction!r}")
    is_scalar = reduction != "none" and out.size == 1
    return {"reduction": _losses.REDUCTIONS.index(reduction)} | ({"out": {"dtype": out.dtype}} if is_scalar else {})


def _write(self: TensorSpec, target: TensorSpec, reduction: int, out: TensorSpec) -> Arguments:
    if not (self.size and self.shape == target.shape and self.dtype == target.dtype == out.dtype):
        raise declare.NotCoveredError("the API casts or broadcasts for mse_loss")
    return {"reduction": _losses.REDUCTIONS[reduction]}


@declare.operator(
    aclnn="aclnnMseLoss(aclTensor *self, aclTensor *target, int64_t reduction, aclTensor *out)",
    graph=declare.Kernel(
        "mse_loss",
        {"predict": "self", "label": "target"},
        _read,
        _write,
        node=declare.Node("y", declare.on_950(*dtypes.FLOATS)),
    ),
    inputs={"self": declare.tensor(dtypes=_losses.DTYPES), "target": declare.tensor()},
    outputs={"out": declare.tensor(_out, free_dtype=True, needs=[broadcast])},
    rules=[
        declare.dtype_supported("target", _losses.DTYPES, or_like="self"),
        declare.rank_at_most(["self", "target"]),
        _losses.REDUCTION_RANGE,
        broadcast,
    ],
    accuracy="sum",
    notes=(
        _losses.NOTE,
        "The result is rounded to the promoted dtype of the inputs before it takes that of `out`.",
        "The mean of no elements is NaN, and their sum 0.",
        "A row of TTK may give a mean or a sum axes of length 1. It is read without them, so `crosscheck` reports "
        "that shape as a difference.",
        "aclnnMseLossOut, which reduces only the first axis, is not covered.",
    ),
)
def mse_loss(self: Tensor, target: Tensor, out: TensorSpec, reduction: int = _losses.MEAN) -> BoundedArray:
    difference = declare.bounded(self) - target
    squares = difference * difference
    if not squares.size:
        return _losses.of_nothing(reduction, out.shape)
    loss = squares if reduction == _losses.NONE else squares.mean() if reduction == _losses.MEAN else squares.sum()
    return loss.cast(_promoted(self.dtype, target.dtype))


@mse_loss.in_torch
def _in_torch(self: "torch.Tensor", target: "torch.Tensor", reduction: int, soc: str) -> "torch.Tensor":
    loss = torch.ops.aten.mse_loss(self.float(), target.float(), reduction)
    return _losses.rounded_in_torch(loss, torch.promote_types(self.dtype, target.dtype), soc)


@mse_loss.factors
def _factors(
    dtype: DType,
    shape: Shape,
    range: Range | None,
    target_dtype: DTypeName | None = None,
    target_shape: Shape | None = None,
) -> Arguments:
    """target is like self, unless its own factors say otherwise."""
    lengths = shape if target_shape is None else target_shape
    return {"target": declare.random_tensor(target_dtype or dtype, lengths, range, dtypes.FLOATS)}
