"""Where the rows of a tensor lie, and which dtype a result takes."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from opgold import declare
from opgold.declare import (
    DType,
    Ints,
    NameMap,
    Rule,
    Shape,
    Tensor,
    TensorSpec,
    by_name,
    dtypes,
    shapes,
    socs,
    torch,
    torch_dtype,
)

ALONG_DIM = "*outer length@dim *inner"
FLOAT32_NOTE = (
    "float16 and bfloat16 are checked against the error bound of float32 arithmetic. Only the kernels of ascend950 "
    "are published, so the same is assumed for the other SoCs."
)


def rows_along(tensor: Tensor, dim: int) -> declare.BoundedArray:
    return declare.bounded(tensor).reshape(shapes.around(tensor.shape, dim))


def last_axes(shape: Shape, count: int) -> Shape:
    """More axes than there are make a negative case."""
    return ((shapes.ADDED_AXIS,) * count + shape)[len(shape) :]


def count_of_rows(shape: Shape, axes: int) -> int:
    return math.prod(shape[: max(len(shape) - axes, 0)])


def one_per_row(shape: Shape, axes: int) -> Shape:
    kept = shape[: max(len(shape) - axes, 0)]
    return kept + (1,) * (len(shape) - len(kept))


def row_count(input: TensorSpec, normalized_shape: Ints) -> int:
    return count_of_rows(input.shape, len(normalized_shape))


def row_length(input: TensorSpec, normalized_shape: Ints) -> int:
    return math.prod(input.shape[max(input.rank - len(normalized_shape), 0) :])


def rows_beside(name: str, gamma: str) -> Callable[..., int]:
    """The quantity `row_count`, where a row has the axes of that input."""
    return by_name.function_of(
        "row_count", [name, gamma], lambda given: count_of_rows(given[name].shape, given[gamma].rank)
    )


@declare.rule("normalized_shape is the shape of one or more last axes of input")
def normalized_axes(input: TensorSpec, normalized_shape: Ints) -> bool:
    return len(normalized_shape) > 0 and input.shape[-len(normalized_shape) :] == normalized_shape


@declare.rule("epsilon is not negative", declare.TILING)
def epsilon_not_negative(epsilon: float) -> bool:
    return not epsilon < -(2.0**-150)  # as a float


def gamma_dtype(name: str) -> Rule:
    def holds(gamma: TensorSpec, soc: str, **given: TensorSpec) -> bool:
        return gamma.dtype == given[name].dtype or (gamma.dtype == dtypes.FLOAT32 and soc in socs.FROM_A2)

    return Rule(
        "gamma_dtype",
        f"gamma has the dtype of {name}; on Atlas A2 and later it may also be float32",
        holds,
        uses=(name,),
    )


def last_axis_fills_a_block(name: str, table: Mapping[str, Sequence[DType]], needs: str) -> Rule:
    def holds(soc: str, **given: TensorSpec) -> bool:
        x = given[name]
        return x.dtype not in table[soc] or not 0 < x.shape[-1] * x.dtype.bits < 8 * declare.BLOCK

    text = "the last axis has 32 bytes or more"
    return Rule("last_axis_fills_a_block", text, holds, declare.UNCHECKED, [needs], [socs.ASCEND310P], (name,))


def kernel_along_dim(name: str, inputs: Mapping[str, str], output: str, axes: str = "axes", **rest: Any) -> NameMap:
    """The API gives it no float64 and no empty tensor, and casts its result to `out`. `rest` goes to `NameMap`."""

    def differs(out: TensorSpec, **given: Any) -> bool:
        return not out.size or out.dtype == dtypes.FLOAT64 or any(given[x].dtype != out.dtype for x in inputs.values())

    not_exported = {f"the API does not get {{out}} from {name} as it is": differs}
    node = declare.Node(output, declare.on_950(*dtypes.FLOATS), least_rank=1)
    return NameMap(name, inputs, {axes: "dim"}, {axes: (-1,)}, not_exported=not_exported, node=node, **rest)


def torch_result(result: "torch.Tensor", held_in: DType, out: TensorSpec, soc: str) -> "torch.Tensor":
    held = result.to(torch_dtype(held_in))
    held = held.nan_to_num() if soc in declare.ALWAYS_SATURATING else held
    return held.to(torch_dtype(out.dtype)).reshape(out.shape)
