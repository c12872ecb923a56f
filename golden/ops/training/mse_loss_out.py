"""MseLossOut: `(self - target)^2`, for each element or as their mean or sum along the first axis."""

from opgold import declare
from opgold.declare import Arguments, BoundedArray, Tensor, TensorSpec, dtypes, torch

from . import _losses, _squared_errors


def has_rows(self: TensorSpec, target: TensorSpec, reduction: int) -> bool:
    """
    A mean or a sum without a row. aclnn_mse_loss_out.cpp writes nothing for no rows, and reduces axis 0 even at rank 0.
    """
    shape = _squared_errors.shape_of(self, target)
    return reduction == _losses.NONE or shape is None or shape[:1] not in ((), (0,))


def _write(self: TensorSpec, target: TensorSpec, reduction: int, out: TensorSpec) -> Arguments:
    if reduction != _losses.NONE:
        raise declare.NotCoveredError("the API reduces with a second kernel")
    return _squared_errors.write_row(self, target, reduction, out)


_NODE = declare.Node("y", declare.on_950(*dtypes.FLOATS), in_tables=False)


@_squared_errors.operator(
    "aclnnMseLossOut",
    lambda shape: shape[1:],
    graph=declare.Kernel("mse_loss", _squared_errors.PORTS, write=_write, node=_NODE),
    well_defined=[has_rows],
    notes=("Each square may be rounded to the promoted dtype too, since one kernel passes it to the next.",),
)
def mse_loss_out(self: Tensor, target: Tensor, out: TensorSpec, reduction: int = _losses.MEAN) -> BoundedArray:
    dtype = _squared_errors.promoted(self.dtype, target.dtype)
    squares = _squared_errors.squares(self, target).cast(dtype)
    if not squares.size:
        return _losses.of_nothing(reduction, out.shape)
    if reduction == _losses.NONE or not squares.ndim:
        return squares
    return (squares.mean(0) if reduction == _losses.MEAN else squares.sum(0)).cast(dtype)


@mse_loss_out.in_torch
def _in_torch(self: "torch.Tensor", target: "torch.Tensor", reduction: int, soc: str) -> "torch.Tensor":
    squares = torch.ops.aten.mse_loss(self.float(), target.float(), _losses.NONE)
    loss = squares if reduction == _losses.NONE else squares.mean(0) if reduction == _losses.MEAN else squares.sum(0)
    return _losses.rounded_in_torch(loss, torch.promote_types(self.dtype, target.dtype), soc)
