"""The reference and the counterpart of a convolution that is not transposed, in 1d to 3d."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from math import prod
from typing import TYPE_CHECKING

import numpy as np

from opgold.golden.numerics import cube
from opgold.golden.numerics.matmul import reproducible_matmul
from opgold.golden.numerics.sums import UNDEFINED, BoundedResult, accumulate
from opgold.golden.ops.convolution._convolution import pad_pairs
from opgold.golden.spec.fields import Ints, Shape
from opgold.golden.tensor.dtypes import FLOAT32, HIFLOAT8
from opgold.golden.tensor.number_types import Array, DType, Float
from opgold.golden.tensor.tensors import Tensor, TensorSpec

if TYPE_CHECKING:
    import torch


def _by_channel(shape: Shape) -> tuple[int, ...]:
    return (-1, *(1 for _ in shape[2:]))


def fold_of(
    x: Shape, weight: Shape, y: Shape, stride: Ints, padding: Ints, dilation: Ints, groups: int
) -> Callable[..., Array]:
    """For `accumulate`, from the shapes: a function of an image, a kernel and perhaps a bias. None may be empty."""
    dims = len(stride)
    steps = weight[2] if dims > 1 else 1  # one slice of the kernel at a time bounds the memory of the patches
    grids = np.ogrid[tuple(map(slice, (*weight[2:], *y[2:])))]
    offsets = []  # per axis, by kernel position and output position, in an image with one zero after each axis
    for axis, (before, _) in enumerate(pad_pairs(padding, dims)):
        length, places = x[2 + axis], grids[axis] * dilation[axis] + grids[dims + axis] * stride[axis] - before
        spacing = prod(each + 1 for each in x[3 + axis :])
        offsets.append(np.where((places >= 0) & (places < length), places, length) * spacing)

    def fold(image: Array, kernel: Array, *addend: Array, matmul: Callable[..., Array] = np.matmul) -> Array:
        image = np.pad(image, [(0, 0), (0, 0), *[(0, 1)] * dims]).reshape(*x[:2], -1)
        total, within_slice = np.zeros(y), sum(offsets[1:])
        for first, weights in zip(np.split(offsets[0], steps), np.split(kernel, steps, axis=2), strict=True):
            patches = image.take(first + within_slice, axis=2).reshape(y[0], groups, -1, prod(y[2:]))
            total += matmul(weights.reshape(groups, y[1] // groups, -1), patches).reshape(y)
        return total + addend[0].reshape(_by_channel(y)) if addend else total

    return fold


def reference(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: Ints,
    padding: Ints,
    dilation: Ints,
    groups: int,
    cube_math_type: int,
    y: TensorSpec,
    soc: str,
    hf32: bool | None,
) -> BoundedResult:
    if y.size == 0:
        return BoundedResult(np.zeros(y.shape), np.zeros(y.shape))
    fold = fold_of(x.shape, weight.shape, y.shape, stride, padding, dilation, groups)
    math = cube.cube_math(x.dtype, weight.dtype, cube_math_type, soc, hf32)
    operands = [each.wide() if each.dtype == math.dtype else math.dtype.nearest(each.wide()) for each in (x, weight)]
    bias_error: Array | float = 0
    if bias:
        operands.append(bias.wide())
        if math.dtype != HIFLOAT8:  # a device may or may not round a wider bias to the operands' dtype
            rounding = np.abs(math.dtype.nearest(bias.wide()) - bias.wide())
            bias_error = np.where(np.isfinite(rounding), rounding, 0).reshape(_by_channel(y.shape))
    one_channel = [(1, 1, *each.shape[2:]) for each in (x, weight, y)]
    taps = fold_of(one_channel[0], one_channel[1], one_channel[2], stride, padding, dilation, 1)(
        *map(np.ones, one_channel[:2])
    )
    sums = accumulate(
        fold,
        operands,
        independent=x.independent and weight.independent,
        value=fold(*operands, matmul=reproducible_matmul),
        count=taps * weight.shape[1] + (1 if bias else 0),
        term_error=cube.HF32_TERM_ERROR if math.hf32 else 0,
        extra_error=bias_error,
        via=None if math.dtype in (y.dtype, FLOAT32) else math.dtype,
    )
    image, kernel = operands[:2]
    if not np.isfinite(kernel).all():  # Inf times the padding is NaN only for a kernel that multiplies it
        wild = np.asarray(~np.isfinite(kernel), np.float64)
        on_padding = fold(np.ones_like(image), wild) < wild.reshape(len(wild), -1).sum(axis=1).reshape(
            _by_channel(y.shape)
        )
        sums = sums.flagged(on_padding, UNDEFINED)
    assert isinstance(y.dtype, Float)
    return replace(sums, hf32=math.hf32).saturating(y.dtype)


def in_torch(
    x: "torch.Tensor",
    weight: "torch.Tensor",
    bias: "torch.Tensor | None",
    stride: Ints,
    padding: Ints,
    dilation: Ints,
    groups: int,
    cube_math_type: int,
    y: TensorSpec,
    dtypes: Mapping[str, DType],
    soc: str,
    hf32: bool | None,
) -> "torch.Tensor":
    import torch
    from torch.nn.functional import conv1d, conv2d, conv3d, pad

    if y.size == 0:  # torch refuses most of these
        return torch.zeros(y.shape)
    math = cube.cube_math(dtypes["x"], dtypes["weight"], cube_math_type, soc, hf32)
    pads = [each for pair in reversed(pad_pairs(padding, len(stride))) for each in pair]
    x = pad(cube.torch_operand(x, math, soc), pads)
    weight = cube.torch_operand(weight, math, soc)
    convolve = (conv1d, conv2d, conv3d)[len(stride) - 1]
    total = convolve(x, weight, None if bias is None else bias.float(), stride, 0, dilation, groups)
    return cube.torch_result(total, math)
