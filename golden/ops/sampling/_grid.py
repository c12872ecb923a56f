"""What the grid samplers and their backward functions share: rules, factors, nodes and both implementations."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import (
    Arguments,
    Array,
    Attribute,
    BoundedArray,
    DType,
    Flag,
    Shape,
    Tensor,
    TensorSpec,
    dtypes,
    socs,
)

from . import _grid_sums, _images
from ._grid_points import BICUBIC, BILINEAR, NEAREST, REFLECTION, TAPS_PER_AXIS, axes_of
from ._images import torch_first, torch_laid_out, torch_wide

PARAMETERS = "aclTensor *input, aclTensor *grid, int64_t interpolationMode, int64_t paddingMode, bool alignCorners"
BACKWARD_PARAMETERS = (
    f"aclTensor *gradOutput, {PARAMETERS}, aclBoolArray *outputMask, aclTensor *inputGrad, aclTensor *gridGrad"
)
GRADIENTS = {"inputGrad": "grad_input", "gridGrad": "grad_grid"}
FROM_TRAINING = declare.on_socs(_images.REALS, without=[socs.ASCEND310B, socs.ASCEND310P])
MOST_CORE_CHANNELS = 2048
_LONGEST = {dtypes.FLOAT16: 128, dtypes.BFLOAT16: 16, dtypes.FLOAT32: 2**15}  # a place is then within 1/16 of a pixel

_ATTRIBUTES = (
    Attribute("interpolation_mode", declare.Int, default=BILINEAR),
    Attribute("padding_mode", declare.Int, default=0),
    Attribute("align_corners", Flag, default=False),
)
_CODES = {"interpolation_mode": ("bilinear", "nearest", "bicubic"), "padding_mode": ("zeros", "border", "reflection")}
_NOTES = (
    "`interpolation_mode` is 0 for bilinear, 1 for nearest and, in 2d, 2 for bicubic. `padding_mode` is 0 for zeros, 1 "
    "for border and 2 for reflection. A point of `grid` has its coordinates in the order x, y, z.",
    "A point's position in the image may have the error of float32. Within that error of a tie, nearest may take "
    "either pixel. At an exact tie it must take the even pixel.",
    "A point is undefined if it is not finite, or more than 2^24 pixels away. A result is also undefined if a NaN or "
    "an infinity is multiplied by a weight of 0.",
)
_BEFORE_A2_NOTE = (
    "Before A2, positions and weights may be rounded to float16. The kernel of ascend310b adds in float16, and the AI "
    "CPU kernel is not published."
)
_BACKWARD_NOTES = (
    *_NOTES,
    "An undefined point makes all of `grad_input` undefined for its image. `grad_grid` is undefined where a term is "
    "not finite. Next to a pixel or the border, `grad_grid` may have the slope of either side.",
    "The kernels of ascend950 round positions and weights to a 16-bit dtype, and accumulate `grad_input` in that "
    "dtype. That is allowed only on this SoC; upstream's own tests compute in float32.",
    "An output that `output_mask` excludes must be passed anyway. It is not written, and so is unjudged.",
)


def _image(spec: TensorSpec) -> TensorSpec:
    """A 2d function reads every format as NCHW."""
    return spec if spec.rank == 5 else replace(spec, format=None)


def sampled_shape(input: TensorSpec, grid: TensorSpec) -> Shape:
    return _images.resized(_image(input), grid.shape[1:-1])


def channels(input: TensorSpec) -> int:
    return math.prod(_images.channels_first(input.shape, _image(input))[1:2])


def pixels(input: TensorSpec) -> int:
    return math.prod(_images.lengths_of(_image(input)))


def points(grid: TensorSpec) -> int:
    return math.prod(grid.shape[1:-1])


def _work(input: TensorSpec, grid: TensorSpec, interpolation_mode: int) -> int:
    taps: int = TAPS_PER_AXIS.get(interpolation_mode, 1) ** min(max(grid.rank - 2, 0), 3)
    return input.size + 4 * taps * math.prod(grid.shape[:-1]) * (channels(input) + 3)


def _holder(dtype: DType, soc: str, *, backward: bool) -> declare.Ieee:
    is_narrow = soc == socs.ASCEND950 if backward else soc in socs.BEFORE_A2
    return dtype if is_narrow and isinstance(dtype, declare.Ieee) else declare.results.arithmetic_of(dtype)


def _rules(dims: int, checks_image: declare.Status) -> list[declare.Rule]:
    @declare.rule(f"grid has the batch of input, then {dims} axes, then one of length {dims}", needs=["input_rank"])
    def grid_shape(input: TensorSpec, grid: TensorSpec) -> bool:
        return grid.rank == input.rank and (grid.shape[0], grid.shape[-1]) == (input.shape[0], dims)

    @declare.rule("no axis of the image is empty", checks_image, needs=["input_rank"])
    def image_not_empty(input: TensorSpec) -> bool:
        return pixels(input) > 0

    modes = declare.between("interpolation_mode", BILINEAR, BICUBIC if dims == 2 else NEAREST)
    paddings = declare.between("padding_mode", 0, REFLECTION)
    return [declare.rank_in("input", [dims + 2]), grid_shape, image_not_empty, modes, paddings]


def _factors(dims: int, *, backward: bool) -> Callable[..., Arguments]:
    def factors(
        dtype: DType,
        shape: Shape,
        range: declare.Range | None,
        points: Shape = (3, 5, 4)[-dims:],
        grid_range: declare.Range = (-1.25, 1.25),
        on_steps: Flag = False,
        channels_last: Flag = False,
    ) -> Arguments:
        """
        `shape` has the channels first, and `points` is the shape of the grid's points. With `on_steps`, its coordinates
        are multiples of 1/8, which hit pixels, ties and the border exactly. `channels_last` is for 3d.
        """
        format = (_images.CHANNELS_LAST if channels_last else _images.CHANNELS_FIRST)[dims] if dims == 3 else None
        input = _images.random_image(dtype, shape, range, format)
        grid = declare.random_tensor(dtype, (*shape[:1], *points, dims), grid_range, _images.REALS)
        if on_steps and dtype in _images.REALS:
            grid = replace(grid, fill=declare.fills.among(dtype, (np.arange(-12, 13) / 8).tolist()))
        gradient = {"grad_output": replace(input, shape=sampled_shape(input, grid))} if backward else {}
        return {"input": input, "grid": grid, **gradient}

    return factors


def _places_are_sharp(*, backward: bool) -> Callable[..., bool]:
    def places_are_sharp(input: TensorSpec, soc: str) -> bool:
        """
        An axis so long that the dtype of a position cannot distinguish the pixels well, which aclnnGridSampler2D.md
        warns about. In float32, that is a length above 2^15. If a kernel keeps positions in 16 bits, it is a length
        above 128 in float16, or above 16 in bfloat16.
        """
        longest = _LONGEST.get(_holder(input.dtype, soc, backward=backward), math.inf)
        return max(_images.lengths_of(_image(input)), default=0) <= longest

    return places_are_sharp


def _names(kernel: str, inputs: Mapping[str, str], node: declare.Node, **more: Any) -> declare.NameMap:
    attributes = {each.name: each.name for each in _ATTRIBUTES}
    return declare.NameMap(kernel, inputs, attributes, codes=_CODES, node=node, **more)


_CHANNELS_LAST = {"the API transposes channels that are last": lambda input: _images.is_channels_last(_image(input))}


def forward_kernel(kernel: str = "grid_sample", **more: Any) -> declare.NameMap:
    return _names(kernel, {"x": "input", "grid": "grid"}, not_exported=_CHANNELS_LAST, **more)


# One node takes both ranks. Without channel_last, tiling refuses the default scheduler_mode.
GRID_SAMPLE = forward_kernel(
    ignored={"channel_last": False, "scheduler_mode": 0},
    node=declare.Node("y", dict.fromkeys(socs.FROM_A2, declare.FLOATS), in_tables=False),
)


def backward_kernel(kernel: str, type: str, is_transposed: Callable[..., bool]) -> declare.NameMap:
    """Before ascend950, and there with many channels, the kernel reads the channels last."""
    reasons = {
        **_CHANNELS_LAST,
        "the kernel reads so many channels last": is_transposed,
        "the kernel writes both gradients": lambda output_mask: output_mask != (True, True),
    }
    node = declare.Node(("dx", "dgrid"), declare.on_950(*declare.FLOATS), type=type, in_tables=False)
    return _names(kernel, {"grad": "grad_output", "x": "input", "grid": "grid"}, node, not_exported=reasons)


def _rows(tensor: Tensor, like: TensorSpec) -> Array:
    values = np.asarray(tensor.wide(), np.float64)
    values = values if _images.is_channels_last(_image(like)) else np.moveaxis(values, 1, -1)
    return values.reshape(math.prod(values.shape[:-1]), values.shape[-1])


def _from_rows(rows: BoundedArray, spec: TensorSpec) -> BoundedArray:
    if _images.is_channels_last(_image(spec)):
        return rows.reshape(spec.shape)
    last = (spec.shape[0], *spec.shape[2:], spec.shape[1])
    return rows.moved(lambda each: np.moveaxis(each.reshape(last), -1, 1))


def sampled(input: Tensor, grid: Tensor, out: TensorSpec, given: Arguments) -> BoundedArray:
    lengths = _images.lengths_of(_image(replace(out, shape=input.shape)))
    axes = axes_of(grid, lengths, _holder(input.dtype, given["soc"], backward=False), given)
    return _from_rows(_grid_sums.sampled(_rows(input, out), axes, input.shape[0]), out)


def gradients(grad_output: Tensor, input: Tensor, grid: Tensor, given: Arguments) -> list[BoundedArray]:
    spec, mask, batch = given["grad_input"], given["output_mask"], input.shape[0]
    found = [
        declare.bounded(np.zeros(each.shape)).unspecified(not asked)
        for each, asked in zip((input, grid), mask, strict=True)
    ]
    if not grad_output.data.size:
        return found
    axes = axes_of(grid, _images.lengths_of(_image(spec)), _holder(input.dtype, given["soc"], backward=True), given)
    gradient = _rows(grad_output, spec)
    if mask[0]:
        found[0] = _from_rows(_grid_sums.image_gradient(gradient, axes, batch), spec)
    if mask[1]:
        found[1] = _grid_sums.grid_gradient(_rows(input, spec), gradient, axes, batch).reshape(grid.shape)
    return found


def torch_sampled(input: Any, grid: Any, spec: TensorSpec, given: Arguments) -> Any:
    sample = getattr(declare.torch.ops.aten, f"grid_sampler_{input.dim() - 2}d")
    modes = [given[each.name] for each in _ATTRIBUTES]
    return torch_laid_out(sample(torch_first(input, _image(spec)), grid, *modes), _image(spec))


def torch_gradients(grad_output: Any, input: Any, grid: Any, spec: TensorSpec, given: Arguments) -> tuple[Any, Any]:
    if not grad_output.numel():
        return input.new_zeros(input.shape), grid.new_zeros(grid.shape)
    backward = getattr(declare.torch.ops.aten, f"grid_sampler_{input.dim() - 2}d_backward")
    images = [torch_first(each, _image(spec)) for each in (grad_output, input)]
    grad_input, grad_grid = backward(*images, grid, *(given[each.name] for each in _ATTRIBUTES), [True, True])
    return torch_laid_out(grad_input, _image(spec)), grad_grid.contiguous()


def _near(grid: Any) -> Any:
    """Without the points that are undefined for their distance. torch's CPU kernel can crash when it reflects one."""
    wide = torch_wide(grid)
    return wide.where(wide.abs() <= 2**26, 0)


def _sampled_in_torch(input: Any, grid: Any, out: TensorSpec, **given: Any) -> Any:
    return torch_sampled(torch_wide(input), _near(grid), out, given)


def _gradients_in_torch(grad_output: Any, input: Any, grid: Any, grad_input: TensorSpec, **given: Any) -> Any:
    return torch_gradients(torch_wide(grad_output), torch_wide(input), _near(grid), grad_input, given)


def forward(
    dims: int,
    table: Mapping[str, Sequence[DType]],
    *,
    rules: Sequence[declare.Rule],
    checks_image: declare.Status = declare.INVALID,
    well_defined: Sequence[Callable[..., bool]] = (),
    notes: Sequence[str] = (),
    **more: Any,
) -> Callable[..., declare.Declaration]:
    out = declare.tensor(sampled_shape, like="input", format_of="input", needs=["grid_shape"])
    return declare.operator(
        inputs={"input": declare.tensor(dtypes=table), "grid": declare.tensor(like="input")},
        attributes=_ATTRIBUTES,
        outputs={"out": out},
        rules=[*_rules(dims, checks_image), *rules],
        in_torch=_sampled_in_torch,
        factors=_factors(dims, backward=False),
        quantities=[channels, pixels, points],
        work=_work,
        skips_empty=True,
        well_defined=[_places_are_sharp(backward=False), *well_defined],
        notes=(*_NOTES, _BEFORE_A2_NOTE, *notes),
        **more,
    )


@declare.rule("grad_output has the shape of the sampled image", needs=["grid_shape"])
def grad_output_shape(grad_output: TensorSpec, input: TensorSpec, grid: TensorSpec) -> bool:
    return grad_output.shape == sampled_shape(input, grid)


@declare.rule("output_mask is not null", declare.UNCHECKED)
def output_mask_given(output_mask: tuple[bool, ...] | None) -> bool:
    return output_mask is not None


def something_is_written(input: TensorSpec, grid: TensorSpec, output_mask: tuple[bool, ...] | None) -> bool:
    """
    A mask that asks for nothing, or a call in which only one of input and grid is empty.
    aclnn_grid_sampler2d_backward.cpp then returns at once, so a gradient that would be 0 is not written.
    """
    return any(output_mask or [True]) and bool(input.size) == bool(grid.size)


def _gradient(like: str, at: int) -> declare.Operand:
    def written(output_mask: tuple[bool, ...] | None) -> bool:
        return any((output_mask or ())[at : at + 1])

    return declare.like(like, format_of=like, written=written)


def backward(
    dims: int,
    *,
    rules: Sequence[declare.Rule] = (),
    checks_image: declare.Status = declare.INVALID,
    well_defined: Sequence[Callable[..., bool]] = (),
    **more: Any,
) -> Callable[..., declare.Declaration]:
    mask = Attribute("output_mask", tuple[Flag, ...], default=(True, True), pointer=True, optional=True)
    format = declare.ND if dims == 2 else _images.CHANNELS_FIRST[dims]
    return declare.operator(
        inputs={
            "input": declare.tensor(dtypes=FROM_TRAINING, format=format),
            "grid": declare.tensor(like="input"),
            "grad_output": declare.tensor(like="input", format=format),
        },
        attributes=[*_ATTRIBUTES, mask],
        outputs={"grad_input": _gradient("input", 0), "grad_grid": _gradient("grid", 1)},
        rules=[
            *_rules(dims, checks_image),
            *(grad_output_shape, output_mask_given, declare.count_in("output_mask", [2]), *rules),
        ],
        accuracy="sum",
        in_torch=_gradients_in_torch,
        factors=_factors(dims, backward=True),
        quantities=[channels, pixels, points],
        work=lambda input, grid, interpolation_mode: 3 * _work(input, grid, interpolation_mode),
        well_defined=[_places_are_sharp(backward=True), something_is_written, *well_defined],
        notes=_BACKWARD_NOTES,
        **more,
    )
