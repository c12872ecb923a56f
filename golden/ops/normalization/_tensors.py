"""Where the rows of a tensor lie, and which dtype a result takes."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from opgold import declare
from opgold.declare import Array, DType, NameMap, Shape, Tensor, TensorSpec, dtypes, shapes, torch, torch_dtype

ALONG_DIM = "*outer length@dim *inner"


def rows_along(tensor: Tensor, dim: int) -> Array:
    return tensor.wide().reshape(shapes.around(tensor.shape, dim))


def last_axes(shape: Shape, count: int) -> Shape:
    """More axes than there are make a negative case."""
    return ((shapes.ADDED_AXIS,) * count + shape)[len(shape) :]


def count_of_rows(shape: Shape, axes: int) -> int:
    return math.prod(shape[: max(len(shape) - axes, 0)])


def result_like(name: str, supported: Mapping[str, Sequence[DType]], **options: Any) -> declare.Operand:
    """An output that a case may ask for in any dtype. By default it has that of the input, if the SoC supports it."""

    def infer(given: declare.Arguments) -> TensorSpec:
        dtype = given[name].dtype
        return TensorSpec(dtype if dtype in supported[given["soc"]] else dtypes.FLOAT32, given[name].shape)

    return declare.tensor(declare.by_name.function_of("infer", [name, "soc"], infer), free_dtype=True, **options)


def kernel_along_dim(name: str, inputs: Mapping[str, str], **rest: Any) -> NameMap:
    """The API gives it no float64 and no empty tensor, and casts its result to `out`. `rest` goes to `NameMap`."""

    def exports(out: TensorSpec, **given: Any) -> bool:
        if not out.size or out.dtype == dtypes.FLOAT64 or any(given[x].dtype != out.dtype for x in inputs.values()):
            raise declare.NotCoveredError(f"the API does not get {out} from {name} as it is")
        return True

    return NameMap(name, inputs, {"axes": "dim"}, defaults={"axes": (-1,)}, exports=exports, **rest)


def torch_result(result: "torch.Tensor", held_in: DType, out: TensorSpec, soc: str) -> "torch.Tensor":
    held = result.to(torch_dtype(held_in))
    held = held.nan_to_num() if soc in declare.ALWAYS_SATURATING else held
    return held.to(torch_dtype(out.dtype)).reshape(out.shape)
