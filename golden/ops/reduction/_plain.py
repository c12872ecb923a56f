"""The parts of a declaration that the reductions without a cast share."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from opgold import declare
from opgold.declare import Arguments, DType, TensorSpec, dtypes, shapes, socs

from . import _axes

Table = Mapping[str, Sequence[DType]]
COMPARABLE = (*dtypes.REALS, dtypes.BFLOAT16, dtypes.BOOL)
EVERY_AXIS = "An empty `dim` means all axes."


def from_310p(supported: Sequence[DType]) -> dict[str, tuple[DType, ...]]:
    return declare.on_socs(supported, without=[socs.ASCEND310B])


def kernel(
    name: str,
    supported: Sequence[DType],
    gives: DType | None = None,
    read: Callable[..., Arguments] = _axes.read_axes,
    **more: Any,
) -> declare.Kernel:
    """Of a tensor and its axes. Its result has the tensor's dtype, unless it `gives` another."""

    def write(self: TensorSpec, out: TensorSpec, **given: Any) -> Arguments:
        if not (self.dtype in supported and out.dtype == (gives or self.dtype) and self.rank and self.size):
            raise declare.NotCoveredError(f"the API does not hand {self} to {name} as it is")
        axes = shapes.named_axes(given.get("dim")) or shapes.axes_of(self.shape, None)
        return {"axes": declare.constant(dtypes.INT64, axes), "keep_dims": given.get("keepdim", False)}

    node = declare.Node("y", declare.on_950(*supported), **more)
    return declare.Kernel(name, {"x": "self", "axes": None}, read, write, node=node)


def operator(table: Table, out: declare.Operand, **more: Any) -> Callable[..., declare.Declaration]:
    """For a reduction along the list `dim`."""
    more = {"attributes": [_axes.DIM, _axes.KEEPDIM], **more}
    inputs = {"self": declare.tensor(dtypes=table)}
    return declare.operator(inputs=inputs, outputs={"out": out}, axis="dim", quantities=_axes.QUANTITIES, **more)


def reduced(*args: Any, **options: Any) -> declare.Operand:
    return declare.tensor(_axes.REDUCED, *args, needs=["dim_range"], **options)
