"""MseLoss: `(self - target)^2`, for each element or as their mean or sum."""

from opgold import declare
from opgold.declare import Arguments, BoundedArray, Tensor, TensorSpec, dtypes, torch

from . import _losses, _squared_errors


def _read(out: TensorSpec, reduction: str = "mean") -> Arguments:
    """A row may give one element the shape [1], which the API refuses."""
    if reduction not in _losses.REDUCTIONS:
        raise declare.NotCoveredError(f"it takes no reduction of {reduction!r}")
    is_scalar = reduction != "none" and out.size == 1
    return {"reduction": _losses.REDUCTIONS.index(reduction)} | ({"out": {"dtype": out.dtype}} if is_scalar else {})


_NODE = declare.Node("y", declare.on_950(*dtypes.FLOATS))


@_squared_errors.operator(
    "aclnnMseLoss",
    lambda shape: (),
    graph=declare.Kernel("mse_loss", _squared_errors.PORTS, _read, _squared_errors.write_row, node=_NODE),
    notes=(
        "The mean of no elements is NaN, and their sum 0.",
        "In a TTK row, the result of a mean or a sum may have axes of length 1. The row is read without those axes, "
        "so `crosscheck` reports that shape as a difference.",
    ),
)
def mse_loss(self: Tensor, target: Tensor, out: TensorSpec, reduction: int = _losses.MEAN) -> BoundedArray:
    squares = _squared_errors.squares(self, target)
    if not squares.size:
        return _losses.of_nothing(reduction, out.shape)
    loss = squares if reduction == _losses.NONE else squares.mean() if reduction == _losses.MEAN else squares.sum()
    return loss.cast(_squared_errors.promoted(self.dtype, target.dtype))


@mse_loss.in_torch
def _in_torch(self: "torch.Tensor", target: "torch.Tensor", reduction: int, soc: str) -> "torch.Tensor":
    loss = torch.ops.aten.mse_loss(self.float(), target.float(), reduction)
    return _losses.rounded_in_torch(loss, torch.promote_types(self.dtype, target.dtype), soc)
