"""Where the rows of a tensor lie, and which dtype a result takes."""

import math
from collections.abc import Mapping
from typing import Any

from opgold import declare
from opgold.declare import DType, NameMap, Shape, Tensor, TensorSpec, dtypes, shapes, torch, torch_dtype

ALONG_DIM = "*outer length@dim *inner"
FLOAT32_NOTE = (
    "float16 and bfloat16 are held to float32 arithmetic. Only the kernels of ascend950 are published, so that is "
    "assumed of the other SoCs."
)


def rows_along(tensor: Tensor, dim: int) -> declare.BoundedArray:
    return declare.bounded(tensor).reshape(shapes.around(tensor.shape, dim))


def last_axes(shape: Shape, count: int) -> Shape:
    """More axes than there are make a negative case."""
    return ((shapes.ADDED_AXIS,) * count + shape)[len(shape) :]


def count_of_rows(shape: Shape, axes: int) -> int:
    return math.prod(shape[: max(len(shape) - axes, 0)])


def kernel_along_dim(name: str, inputs: Mapping[str, str], output: str, **rest: Any) -> NameMap:
    """The API gives it no float64 and no empty tensor, and casts its result to `out`. `rest` goes to `NameMap`."""

    def differs(out: TensorSpec, **given: Any) -> bool:
        return not out.size or out.dtype == dtypes.FLOAT64 or any(given[x].dtype != out.dtype for x in inputs.values())

    not_exported = {f"the API does not get {{out}} from {name} as it is": differs}
    node = declare.Node(output, declare.on_950(*dtypes.FLOATS), least_rank=1)
    return NameMap(name, inputs, {"axes": "dim"}, {"axes": (-1,)}, not_exported=not_exported, node=node, **rest)


def torch_result(result: "torch.Tensor", held_in: DType, out: TensorSpec, soc: str) -> "torch.Tensor":
    held = result.to(torch_dtype(held_in))
    held = held.nan_to_num() if soc in declare.ALWAYS_SATURATING else held
    return held.to(torch_dtype(out.dtype)).reshape(out.shape)
