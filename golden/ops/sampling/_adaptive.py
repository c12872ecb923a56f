"""What the adaptive average pools and their backward functions share."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import Arguments, BoundedArray, DType, Ints, Shape, Tensor, TensorSpec, dtypes, results, torch

from . import _axis_maps, _images
from ._axis_maps import AxisMap

_NOTE = (
    "Of n windows on an axis of length L, window i runs from floor(i L / n) up to ceil((i + 1) L / n). The batch axis "
    "may be omitted. The channels always come first."
)
CUBE_NOTE = (
    "On {socs}, a call with several windows is two matrix products in float16. Four such roundings are allowed, and a "
    "NaN, an infinity or a sum beyond float16 makes its plane undefined."
)
_CUBE_ROUNDINGS = 4


def _windows(old: Shape, new: Shape, dims: int) -> list[AxisMap]:
    def along(axis: int, length: int, count: int) -> AxisMap:
        windows = np.arange(count)
        starts, stops = windows * length // count, -(-(windows + 1) * length // count)
        targets = np.repeat(windows, stops - starts)
        before = (stops - starts).cumsum() - (stops - starts)
        return AxisMap(axis, length, count, np.arange(targets.size) + (starts - before)[targets], targets)

    return [along(axis, old[axis], new[axis]) for axis in range(len(old) - dims, len(old))]


def is_one_window(pooled: Shape, dims: int) -> bool:
    return math.prod(pooled[-dims:]) == 1


def _on_cube(result: BoundedArray, values: declare.Array, sizes: declare.Array, maps: list[AxisMap]) -> BoundedArray:
    totals = _axis_maps.applying(maps)(np.abs(values))
    error = results.unit_roundoff(dtypes.FLOAT16) * sizes + results.least_subnormal(dtypes.FLOAT16) * (1 + totals)
    is_too_large = totals > dtypes.FLOAT16.bounds[1]
    result = _axis_maps.spoiled_by_products(result, np.where(is_too_large, np.inf, 0), maps)
    return _axis_maps.spoiled_by_products(result.widened(_CUBE_ROUNDINGS * error), values, maps)


def pooled(self: Tensor, out: TensorSpec, dims: int, *, on_cube: bool = False) -> BoundedArray:
    maps = _windows(self.shape, out.shape, dims)
    add, counts = _axis_maps.applying(maps), _axis_maps.term_counts(maps, out.rank)
    means = declare.fold(add, self, divisor=counts, count=counts)
    if not on_cube or is_one_window(out.shape, dims):
        return means
    return _on_cube(means, self.wide(), add(np.abs(self.wide())) / counts, maps)


def shared_out(grad_output: Tensor, grad_input: TensorSpec, dims: int, *, on_cube: bool = False) -> BoundedArray:
    maps = _windows(grad_input.shape, grad_output.shape, dims)
    counts, gradient = _axis_maps.term_counts(maps, grad_input.rank), declare.bounded(grad_output)
    if is_one_window(grad_output.shape, dims):  # the API multiplies by a reciprocal that it holds in the dtype
        reciprocal = declare.bounded(1 / counts).cast(dtypes.FLOAT32)
        share = gradient * (reciprocal.cast(grad_input.dtype) if grad_input.dtype.bits < 32 else reciprocal)
        return declare.either(gradient / counts, share).moved(lambda each: np.broadcast_to(each, grad_input.shape))
    back = [each.transposed() for each in maps]
    add = _axis_maps.applying(back)
    sums = declare.fold(add, gradient / counts, count=_axis_maps.term_counts(back, grad_input.rank))
    return _on_cube(sums, gradient.value, add(np.abs(gradient.value) / counts), back) if on_cube else sums


def torch_pool(x: "torch.Tensor", output_size: Sequence[int]) -> "torch.Tensor":
    found: torch.Tensor = getattr(torch.nn.functional, f"adaptive_avg_pool{len(output_size)}d")(x, tuple(output_size))
    return found


def torch_gradient(gradient: "torch.Tensor", shape: Shape, dims: int, *, widened: bool) -> "torch.Tensor":
    size = gradient.shape[-dims:]
    return declare.torch_gradient(lambda x: torch_pool(x, size), shape, gradient, widened=widened).contiguous()


def labelled(spec: TensorSpec, dims: int) -> TensorSpec:
    """As torch_npu labels a tensor, unless it has a format."""
    return replace(spec, format=spec.format or _images.CHANNELS_FIRST.get(spec.rank - 2)) if dims == 2 else spec


def _pooled_shape(self: TensorSpec, output_size: Ints) -> Shape:
    return (*self.shape[: self.rank - len(output_size)], *output_size)


def reciprocal_is_normal(grad_output: TensorSpec, self: TensorSpec) -> bool:
    """
    One window of more than 2^16 elements in float16. aclnn_adaptive_avg_pool2d_backward.cpp and its 3d form round the
    reciprocal of that count to float16, which keeps too few of its digits to judge.
    """
    is_whole = grad_output.shape[-2:] == (1, 1) and self.dtype == dtypes.FLOAT16
    return not is_whole or self.size <= 2**16 * grad_output.size


def _quantities(dims: int) -> list[Callable[..., int]]:
    return [declare.size_of("planes", "self", None, -dims), declare.size_of("plane_size", "self", -dims)]


def forward(
    dims: int,
    table: Mapping[str, Sequence[DType]],
    *,
    rules: Sequence[declare.Rule],
    notes: Sequence[str] = (),
    **more: Any,
) -> Callable[..., declare.Declaration]:
    def factors(dtype: DType, shape: Shape, range: declare.Range | None) -> Arguments:
        return {"self": labelled(declare.random_tensor(dtype, shape, range, declare.FLOATS), dims)}

    needs = ["self_rank", "output_size_range"]
    return declare.operator(
        inputs={"self": declare.tensor(dtypes=table)},
        attributes=[declare.Attribute("output_size", Ints, pointer=True)],
        outputs={"out": declare.tensor(_pooled_shape, like="self", format_of="self", needs=needs)},
        rules=[
            declare.rank_in("self", (dims + 1, dims + 2)),
            declare.count_in("output_size", [dims]),
            *rules,
            declare.same_format(["self", "out"]).but(needs=["output_size_count"]),
        ],
        accuracy="sum",
        in_torch=lambda self, output_size: torch_pool(self.float(), output_size),
        factors=factors,
        quantities=_quantities(dims),
        skips_empty=True,
        notes=(_NOTE, "The allowed error is the error of a float32 sum in any order, and of the division.", *notes),
        **more,
    )


def backward(
    dims: int,
    table: Mapping[str, Sequence[DType]],
    *,
    rules: Sequence[declare.Rule],
    wrong_shape: declare.Status,
    notes: Sequence[str] = (),
    **more: Any,
) -> Callable[..., declare.Declaration]:
    def factors(dtype: DType, shape: Shape, range: declare.Range | None, output_size: Shape = (3,) * dims) -> Arguments:
        """`shape` is the shape of self, and `output_size` has the last lengths of grad_output."""
        self = labelled(TensorSpec(dtype, shape), dims)
        pooled = (*shape[:-dims], *output_size[-len(shape) :])
        return {"grad_output": labelled(declare.random_tensor(dtype, pooled, range, _images.REALS), dims), "self": self}

    @declare.rule(f"grad_output has the shape of self, except in the last {dims} axes", needs=["self_rank"])
    def grad_output_shape(grad_output: TensorSpec, self: TensorSpec) -> bool:
        return grad_output.rank == self.rank and grad_output.shape[:-dims] == self.shape[:-dims]

    def in_torch(grad_output: "torch.Tensor", grad_input: TensorSpec) -> "torch.Tensor":
        return torch_gradient(grad_output, grad_input.shape, dims, widened=True)

    return declare.operator(
        inputs={
            "grad_output": declare.tensor(dtypes=table),
            "self": declare.tensor(like="grad_output", shape_only=True),
        },
        outputs={"grad_input": declare.like("self", format_of="self", wrong_shape=wrong_shape)},
        rules=[
            declare.rank_in("self", (dims + 1, dims + 2)),
            grad_output_shape,
            declare.no_private_format(["grad_output"]),
            *rules,
        ],
        accuracy="sum",
        in_torch=in_torch,
        factors=factors,
        quantities=_quantities(dims),
        skips_empty=True,
        well_defined=[reciprocal_is_normal],
        notes=(
            _NOTE,
            "With one window, the API rounds the reciprocal of its size to the dtype. That is allowed.",
            *notes,
        ),
        **more,
    )


def axes_not_empty(*tensors: str) -> declare.Rule:
    """The rule of the 3d functions."""

    def holds(soc: str, **given: Any) -> bool:
        return all(all(given[name].shape[soc == declare.socs.ASCEND950 :]) for name in tensors)

    text = f"no axis of {' or '.join(tensors)} is empty, except the first on ascend950"
    return declare.Rule("not_empty", text, holds, uses=tensors, needs=["self_rank"])


def read_3d(data_format: str = "NDHWC") -> Arguments:
    if data_format not in ("NCDHW", "CDHW"):
        raise declare.NotCoveredError(f"its function has no data_format {data_format!r}")
    return {}
